"""The usual body of a prediction, parsed straight into the cells that a model needs.

With no dictionary made for a row and no text for a known category, this takes half the time. It is
the parser of `parse_rows`, told what to expect: it gives no cell a meaning, and it declines a body
with any other key, whose value it would pass over unchecked.
"""

import re
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Literal

import msgspec

from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.schema import Schema

_MOST_LISTED = 1000  # categories
_PLAIN = str | int | float | bool | None
_NEEDS_ESCAPING = re.compile(r'["\\\x00-\x1f]')  # msgspec cannot match such a key


class TypedRows:
    def __init__(self, schema: Schema) -> None:
        required = {f"cell{column}": schema.features[column] for column in schema.required}
        names = {field: feature.name for field, feature in required.items()}
        unused = {*schema.columns, schema.target.name} - set(names.values())
        names |= {f"unused{place}": name for place, name in enumerate(unused)}
        # For one name, attrgetter gives no tuple.
        self._required_cells: Callable[[Any], tuple[Any, ...]] = (
            attrgetter(*required)
            if len(required) > 1
            else lambda row: msgspec.structs.astuple(row)[: len(required)]
        )
        self._decoder: msgspec.json.Decoder[Any] | None = None
        if not any(map(_NEEDS_ESCAPING.search, names.values())):
            fields: list[Any] = [(field, _cell_type(f)) for field, f in required.items()]
            fields += [(field, _PLAIN, None) for field in names if field not in required]
            row = msgspec.defstruct(
                "Row", fields, rename=names, gc=False, forbid_unknown_fields=True
            )
            body = msgspec.defstruct("Body", [("rows", list[row])], forbid_unknown_fields=True)  # type: ignore[valid-type]
            self._decoder = msgspec.json.Decoder(body)

    def parse(self, body: bytes) -> list[tuple[Any, ...]] | None:
        """The required cells of each row, in which a number column has only floats and None."""
        if self._decoder is None:
            return None
        try:
            return list(map(self._required_cells, self._decoder.decode(body).rows))
        except (msgspec.MsgspecError, RecursionError, UnicodeError):
            return None


def _cell_type(feature: Feature) -> Any:
    if feature.type == "numeric":
        return float | None
    is_words = feature.type == "categorical" and not feature.has_number_labels
    if is_words and len(feature.categories) <= _MOST_LISTED:
        return Literal[feature.categories] | None
    return _PLAIN
