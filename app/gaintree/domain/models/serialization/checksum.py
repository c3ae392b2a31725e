"""A checksum of what a document's scores and counts rest on, which tells that it was edited.

It is of the values and not of their text, so a document may be reformatted or renamed. It guards
against mistakes, not against forgery.
"""

import json
import math
import zlib
from typing import Any

import numpy as np

from gaintree.domain.types import Json

_LISTS = (
    *("kind", "column", "threshold", "first_child", "unknown_child", "category_starts"),
    *("categories", "rows", "unknown", "value", "trust", "class_rows", "class_weights"),
    *("probabilities", "base", "tree_starts", "outputs", "values"),
)


def checksum_of(document: Json) -> str:
    columns = [document["target"], *document["features"]]
    described = {
        "columns": [[column["type"], column["categories"]] for column in columns],
        "decision": [document.get("positive"), document.get("threshold")],
        "evaluation": document["evaluation"],
    }
    checksum = zlib.crc32(json.dumps(_canonical(described), sort_keys=True).encode())
    lists = document.get("tree") or document["ensemble"]
    for name in _LISTS:
        numbers = np.add(lists.get(name, ()), 0.0, dtype=np.float64)  # adding zero clears -0.0
        checksum = zlib.crc32(numbers.astype("<f8", copy=False).data, checksum)
    return f"{checksum:08x}"


def _canonical(value: Any) -> Any:
    """Other programs write 1.0 as 1, and add or drop keys whose value is null."""
    if isinstance(value, dict):
        parts = {key: _canonical(part) for key, part in value.items()}
        return {key: part for key, part in parts.items() if part is not None}
    if isinstance(value, list | tuple):
        return [_canonical(part) for part in value]
    if isinstance(value, int | float):
        return float(value) + 0.0 if math.isfinite(value) else None
    return value
