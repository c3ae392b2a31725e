"""The usual body of a prediction, parsed straight into the cells that a model needs.

With no dictionary made for a row and no text for a known category, this takes half the time of a
general parser. It gives no cell a meaning, and leaves whatever it does not expect to that parser.
"""

import re
from typing import Any, Literal

import msgspec

from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.schema import Schema

_MOST_LISTED = 1000  # categories
_NEEDS_ESCAPING = re.compile(r'["\\\x00-\x1f]')  # msgspec cannot match such a key


class TypedRows:
    def __init__(self, schema: Schema) -> None:
        features = {f"cell{column}": schema.features[column] for column in schema.required}
        names = {field: feature.name for field, feature in features.items()}
        self._decoder: msgspec.json.Decoder[Any] | None = None
        if not any(map(_NEEDS_ESCAPING.search, names.values())):
            fields = [(field, _cell_type(feature)) for field, feature in features.items()]
            row = msgspec.defstruct("Row", fields, rename=names, gc=False)
            body = msgspec.defstruct("Body", [("rows", list[row])], forbid_unknown_fields=True)  # type: ignore[valid-type]
            self._decoder = msgspec.json.Decoder(body)

    def parse(self, body: bytes) -> list[tuple[Any, ...]] | None:
        """The required cells of each row, in which a number column has only floats and None."""
        if self._decoder is None:
            return None
        try:
            return list(map(msgspec.structs.astuple, self._decoder.decode(body).rows))
        except (msgspec.MsgspecError, RecursionError, UnicodeError):
            return None


def _cell_type(feature: Feature) -> Any:
    if feature.type == "numeric":
        return float | None
    is_words = feature.type == "categorical" and not feature.has_number_labels
    if is_words and len(feature.categories) <= _MOST_LISTED:
        return Literal[feature.categories] | None
    return Any
