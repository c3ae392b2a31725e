"""The one training function, behind the route, the job and the page."""

from dataclasses import replace

import numpy as np

from app.domain.algorithms import auto, c45, cart, id3
from app.domain.algorithms.plan import Algorithm, Plan
from app.domain.arrays import Floats
from app.domain.errors import InvalidInputError, quote, quote_all
from app.domain.evaluation import estimate, findings, fits_needed
from app.domain.model import Json, Model
from app.domain.progress import Progress
from app.domain.rules import NO_LIMIT
from app.services.capacity import Claim
from app.services.options import TrainOptions
from app.services.uploads import Upload
from app.tables.options import Limits
from app.tables.preparing import Prepared, prepare
from app.tables.reading import read_table
from app.tables.writing import as_records

ALGORITHMS: dict[str, Algorithm] = {
    "auto": auto.learn,
    "id3": id3.learn,
    "c45": c45.learn,
    "cart": cart.learn,
}
PREVIEW_ROWS = 8
_READING, _FITTING = 0.1, 0.88  # shares of the progress; storing is the rest


def train(upload: Upload, limits: Limits, claim: Claim, progress: Progress | None = None) -> Model:
    progress = progress or Progress()
    claim.for_fit()
    prepared, options = _read(upload, limits, claim)
    progress.advance(_READING)
    data, learn = prepared.data, ALGORITHMS[prepared.algorithm]
    plan = Plan(
        class_weights=_class_weights(prepared, options),
        prune=prepared.algorithm != "id3" if options.prune is None else options.prune,
        max_depth=options.max_depth or NO_LIMIT,
        max_leaves=options.max_leaves or NO_LIMIT,
        min_leaf=options.min_leaf,
    )
    trials = fits_needed(len(data)) if options.evaluate else 0
    share = _FITTING / (trials + 1)
    evaluation = None
    if trials:
        classes = prepared.target.categories
        evaluation = estimate(data, learn, plan, classes, progress.part(share * trials))
    elif options.evaluate:
        prepared.notes.append("With one row there is nothing left to evaluate on.")
    model = Model(
        learn(data, np.arange(len(data)), plan, progress.part(share)),
        prepared.features,
        prepared.target,
        prepared.columns,
        prepared.algorithm,
        name=options.name,
        ignored=prepared.ignored,
        reading=prepared.reading,
        evaluation=evaluation,
    )
    in_effect = {"target": model.target.name, "task": model.task, "prune": plan.prune}
    given = {name: value for name, value in options if value not in (None, []) and name != "name"}
    return replace(model, options=given | in_effect, notes=(*prepared.notes, *findings(model)))


def preview(upload: Upload, limits: Limits, claim: Claim) -> Json:
    """How a table would be read for training, without training."""
    sent, options = upload.open(TrainOptions)
    table = read_table(sent, options.for_reading(), limits)
    claim.for_table(len(table), len(table.columns))
    rows = [list(row.values()) for part in as_records(table, PREVIEW_ROWS) for row in part]
    shown: Json = {"rows": len(table), "first_rows": rows, "reading": table.source.reading}
    try:
        found = prepare(table, options.for_columns(), options.for_reading(), limits)
    except InvalidInputError as error:  # the caller needs the columns to choose a way out
        columns = [{"name": name, "type": None, "ignored": None} for name in table.names]
        unknown = dict.fromkeys(("target", "task"))
        return shown | unknown | {"columns": columns, "notes": [], "problem": str(error)}
    types = {feature.name: feature.type for feature in (*found.features, found.target)}
    reasons = {column["name"]: column["reason"] for column in found.ignored}
    return shown | {
        "columns": [
            {"name": name, "type": types.get(name), "ignored": reasons.get(name)}
            for name in table.names
        ],
        "target": found.target.name,
        "task": "classification" if found.target.categories else "regression",
        "reading": found.reading,
        "notes": found.notes,
        "problem": None,
    }


def _read(upload: Upload, limits: Limits, claim: Claim) -> tuple[Prepared, TrainOptions]:
    """Apart from `train`, so that the file's bytes are freed before the fit."""
    sent, options = upload.open(TrainOptions)
    table = read_table(sent, options.for_reading(), limits)
    claim.for_table(len(table), len(table.columns))
    return prepare(table, options.for_columns(), options.for_reading(), limits), options


def _class_weights(prepared: Prepared, options: TrainOptions) -> Floats:
    data, target, given = prepared.data, prepared.target, options.class_weight
    weights = np.ones(data.classes)
    if given is None:
        return weights
    if not data.classes:
        raise InvalidInputError("class_weight does not apply to regression. Leave it out.")
    counts = np.bincount(data.target.astype(np.int64), minlength=data.classes)
    if given == "balanced":
        weights = 1 / counts
    else:
        for label, weight in given.items():
            code = target.encode(label)
            if not code >= 0:
                raise InvalidInputError(
                    f"class_weight names {quote(label)}, but the classes are "
                    f"{quote_all(target.categories)}."
                )
            weights[int(code)] = weight
    return weights * (len(data) / float(weights @ counts))
