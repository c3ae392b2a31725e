"""Encoding rows that arrive as Python values.

They never go through a data frame: that would cost a single row a hundred times as much.
"""

import math
import struct
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.features import CellError, Feature
from gaintree.domain.schema.schema import Names, Schema
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError

Picker = Callable[[Any], tuple[Any, ...]]  # from a row to its required cells

_PLAIN_NUMBERS = frozenset({float, int, type(None)})
_SPARE_SPELLINGS = 64  # remembered for a feature, beyond two for each category
_LONGEST_SPELLING = 200


class Encoded(NamedTuple):
    values: Floats  # [the model's features, rows]; only the required ones are filled
    cell: Callable[[int, int], object]  # what was sent in a row for a feature


class _CellEncoder(dict[Any, float]):
    """A feature's `encode` as a lookup, which remembers the spellings of its categories."""

    def __init__(self, feature: Feature) -> None:
        self.feature = feature
        self[None] = math.nan

    def __missing__(self, cell: object) -> float:
        value = self.feature.encode(cell)
        if value >= 0 and self.feature.has_labels and self._may_remember(cell):
            self[cell] = value
        return value

    def _may_remember(self, cell: object) -> bool:
        feature = self.feature
        # As keys, 1 and True are the same, which is right only for these kinds of feature.
        is_safe_key = type(cell) is str or feature.is_boolean or feature.has_number_labels
        has_room = len(self) < 2 * len(feature.categories) + _SPARE_SPELLINGS
        return is_safe_key and has_room and len(str(cell)) < _LONGEST_SPELLING


class RowEncoder:
    """Its lists have an item for each required feature."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        features = [schema.features[column] for column in schema.required]
        self._names = [feature.name for feature in features]
        self._required = np.array(schema.required, np.int64)
        self._positions = {column: position for position, column in enumerate(schema.required)}
        self._encoders = [_CellEncoder(feature) for feature in features]
        # Whether a number is its own encoding.
        self._is_plain = [f.type == "numeric" and not f.blank_numbers for f in features]
        self._pick_by_name = _picker(self._names)
        self._last_picker: tuple[object, Picker] | None = None  # after the keys that it is for

    def encode(
        self, rows: Sequence[Any], columns: Sequence[str] | None = None, first: int = 1
    ) -> Encoded:
        """Rows as objects, or as arrays in the order of `columns` or else of the training table.

        `first` is the number that messages give the first of them.
        """
        return self.encode_cells(self.pick(rows, columns, first), first)

    def encode_cells(
        self, cells: list[tuple[Any, ...]], first: int = 1, are_typed: bool = False
    ) -> Encoded:
        """Rows of just the required cells. If they `are_typed`, numbers need no check."""
        if len(cells) != 1:
            columns = list(zip(*cells, strict=True))
            return self.encode_columns(columns, len(cells), first, are_typed)
        # One row is the commonest request, and is quicker without being turned into columns.
        (row,) = cells
        values = np.zeros((len(self.schema.features), 1))
        try:
            values[self._required, 0] = [
                cell if is_plain and type(cell) in _PLAIN_NUMBERS else encoder[cell]
                for cell, encoder, is_plain in zip(row, self._encoders, self._is_plain)  # noqa: B905 - a keyword is slow
            ]
        except (CellError, TypeError, OverflowError):
            self._refuse_first_fault(cells, first)
            raise
        return Encoded(values, lambda _, feature: row[self._positions[feature]])

    def encode_columns(
        self, columns: Sequence[Any], size: int, first: int = 1, are_typed: bool = False
    ) -> Encoded:
        """The required columns, each a sequence of cells or an array of floats."""
        if size == 1:
            row = tuple([_as_python(cells)[0] for cells in columns])
            return self.encode_cells([row], first)
        values = np.zeros((len(self.schema.features), size))
        try:
            if size:
                self._fill(values, columns, are_typed)
        except (CellError, TypeError, OverflowError):
            self._refuse_first_fault(zip(*map(_as_python, columns), strict=True), first)
            raise

        def sent_cell(row: int, feature: int) -> object:
            column = columns[self._positions[feature]]
            return _as_python(column[row : row + 1])[0]

        return Encoded(values, sent_cell)

    def _fill(self, values: Floats, columns: Sequence[Any], are_typed: bool) -> None:
        """For two rows or more, of which `itemgetter` gives a tuple."""
        floats = struct.Struct(f"{values.shape[1]}d")  # fills an array quicker than NumPy does
        for feature, column, encoder, is_plain in zip(
            self.schema.required, columns, self._encoders, self._is_plain, strict=True
        ):
            if is_plain and type(column) is np.ndarray:
                values[feature] = column
                continue
            is_encoded = is_plain and (are_typed or set(map(type, column)) <= _PLAIN_NUMBERS)
            if not is_encoded:
                column = itemgetter(*_as_python(column))(encoder)  # all lookups in one call
            try:
                floats.pack_into(values[feature].data, 0, *column)
            except (struct.error, OverflowError):  # it has a None, which NumPy makes NaN
                values[feature] = column

    def pick(
        self, rows: Sequence[Any], columns: Sequence[str] | None = None, first: int = 1
    ) -> list[tuple[Any, ...]]:
        """The required cells of each row. A row that lacks one is refused."""
        if self._names:
            try:
                return list(map(self._pick_by_name, rows))
            except (KeyError, TypeError):
                pass  # some row is an array, or spells a name another way
        order = self.schema.columns if columns is None else tuple(columns)
        _check_distinct(order)
        are_arrays = bool(rows) and set(map(type, rows)) <= {list, tuple}
        if are_arrays and set(map(len, rows)) == {len(order)}:
            return list(map(self._picker_for(order, by_key=False), rows))
        return [self._pick_one(row, order, number) for number, row in enumerate(rows, first)]

    def pick_columns(self, columns: Sequence[Any], names: tuple[str, ...]) -> tuple[Any, ...]:
        """The required ones of these."""
        return self._picker_for(names, by_key=False)(columns)

    def _pick_one(self, row: Any, order: tuple[str, ...], number: int) -> tuple[Any, ...]:
        is_object = isinstance(row, dict)
        if not is_object:
            if not isinstance(row, list | tuple):
                raise InvalidInputError(f"Row {number} is {quote(row)}, not an object or an array.")
            check_lengths([row], order, number)
        try:
            picker = self._picker_for(tuple(row) if is_object else order, by_key=is_object)
        except InvalidInputError as error:
            raise InvalidInputError(f"Row {number}: {error}") from None
        return picker(row)

    def _picker_for(self, keys: tuple[str, ...], by_key: bool) -> Picker:
        """Rows mostly come with the same names, so the last picker is kept."""
        if self._last_picker:
            last_keys, picker = self._last_picker
            if last_keys == (keys, by_key):
                return picker
        _check_distinct(keys)
        names = Names(list(keys))
        indexes = [names.bind(self.schema, name) for name in self._names]
        picker = _picker([keys[index] for index in indexes] if by_key else indexes)
        self._last_picker = ((keys, by_key), picker)
        return picker

    def _refuse_first_fault(self, cells: Iterable[tuple[Any, ...]], first: int) -> None:
        """Go through the cells again one by one, to say where the quick way failed."""
        for number, row in enumerate(cells, first):
            for cell, encoder in zip(row, self._encoders, strict=True):
                try:
                    encoder.feature.encode(cell)
                except CellError as fault:
                    raise InvalidInputError(
                        f"In row {number}, column {quote(encoder.feature.name)}, the cell "
                        f"{quote(cell)} {fault}"
                    ) from None


def check_lengths(rows: Sequence[Any], names: Sequence[str], first: int = 1) -> None:
    """Refuse the first array that does not have a value for each name."""
    for number, row in enumerate(rows, first):
        if len(row) != len(names):
            span = f", from {quote(names[0])} to {quote(names[-1])}" if names else ""
            raise InvalidInputError(
                f"Row {number} has {len(row)} values, but there are {len(names)} columns{span}. "
                "Send null for an unknown value, or name the values that you send in columns."
            )


def _check_distinct(names: tuple[str, ...]) -> None:
    if len(set(names)) < len(names):
        raise InvalidInputError("columns has the same name twice.")


def _as_python(cells: Any) -> Any:
    return cells.tolist() if type(cells) is np.ndarray else cells


def _picker(keys: Sequence[Any]) -> Picker:
    """Like `itemgetter`, but always giving a tuple."""
    if len(keys) > 1:
        return itemgetter(*keys)
    return lambda row: tuple(row[key] for key in keys)
