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

_MOST_LISTED_CATEGORIES = 1000
_PLAIN = str | int | float | bool | None
_NEEDS_ESCAPING = re.compile(r'["\\\x00-\x1f]')  # msgspec cannot match such a key


class TypedRows:
    def __init__(self, schema: Schema) -> None:
        self._decoder = _decoder(schema)
        self._required_cells = _getter_of_first_fields(len(schema.required))

    def parse(self, body: bytes) -> list[tuple[Any, ...]] | None:
        """The required cells of each row, in which a number column has only floats and None."""
        if self._decoder is None:
            return None
        try:
            return list(map(self._required_cells, self._decoder.decode(body).rows))
        except (msgspec.MsgspecError, RecursionError, UnicodeError):
            return None


def _decoder(schema: Schema) -> msgspec.json.Decoder[Any] | None:
    """For `{"rows": [...]}`. A row's first fields are the required ones, and the rest optional."""
    required = [schema.features[column] for column in schema.required]
    names = [feature.name for feature in required]
    names += {*schema.columns, schema.target.name} - set(names)
    if any(map(_NEEDS_ESCAPING.search, names)):
        return None
    fields: list[Any] = [(_field(i), _cell_type(feature)) for i, feature in enumerate(required)]
    fields += [(_field(i), _PLAIN, None) for i in range(len(required), len(names))]
    rename = {_field(i): name for i, name in enumerate(names)}
    row = msgspec.defstruct("Row", fields, rename=rename, gc=False, forbid_unknown_fields=True)
    body = msgspec.defstruct("Body", [("rows", list[row])], forbid_unknown_fields=True)  # type: ignore[valid-type]
    return msgspec.json.Decoder(body)


def _field(index: int) -> str:
    """A column's own name may be no identifier."""
    return f"cell{index}"


def _getter_of_first_fields(count: int) -> Callable[[Any], tuple[Any, ...]]:
    if count > 1:  # for fewer, attrgetter gives no tuple
        return attrgetter(*map(_field, range(count)))
    return lambda row: msgspec.structs.astuple(row)[:count]


def _cell_type(feature: Feature) -> Any:
    if feature.type == "numeric":
        return float | None
    is_words = feature.type == "categorical" and not feature.has_number_labels
    if is_words and len(feature.categories) <= _MOST_LISTED_CATEGORIES:
        return Literal[feature.categories] | None
    return _PLAIN
