"""A model's document as JSON."""

import orjson

from gaintree.domain.models.model import Model
from gaintree.domain.models.serialization.writing import document_of


def as_json(model: Model) -> str:
    return orjson.dumps(document_of(model), option=orjson.OPT_SERIALIZE_NUMPY).decode()
