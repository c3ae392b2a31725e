"""A model as one versioned JSON document: what is stored, exported and imported."""

from dataclasses import asdict

import orjson

from gaintree.domain.models.document import tree_to_lists
from gaintree.domain.models.ensemble_document import ensemble_to_lists
from gaintree.domain.models.model import Model
from gaintree.domain.types import Json

FORMAT, VERSION = "gaintree", 2


def as_json(model: Model) -> str:
    document: Json = {
        "format": FORMAT,
        "version": VERSION,
        "name": model.name,
        "algorithm": model.algorithm,
        "target": asdict(model.target),
        "features": [asdict(feature) for feature in model.features],
        "columns": model.columns,
        "options": model.options,
        "ignored": model.ignored,
        "notes": model.notes,
        "reading": model.reading,
        "evaluation": model.evaluation,
        "rows": model.rows,
        "data_sha256": model.data_sha256,
        "positive": model.positive,
        "threshold": model.decision.threshold,
        "profiles": model.profiles,
    }
    if model.ensemble:
        document["ensemble"] = ensemble_to_lists(model.ensemble)
    else:
        document["tree"] = tree_to_lists(model.tree)
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY).decode()
