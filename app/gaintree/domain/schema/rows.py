"""Encoding rows that arrive as Python values. They never go through a data frame: that would cost
a single row a hundred times as much."""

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

Picker = Callable[[Any], tuple[Any, ...]]

_PLAIN_NUMBERS = frozenset({float, int, type(None)})
_SPARE_SPELLINGS = 64


class Encoded(NamedTuple):
    values: Floats  # [the model's features, rows]; only the required ones are filled
    cell: Callable[[int, int], object]  # what was sent in a row for a feature


class _Codes(dict[Any, float]):
    """A feature's `encode`, remembering the spellings of its categories."""

    def __init__(self, feature: Feature) -> None:
        self.feature = feature
        self[None] = math.nan

    def __missing__(self, cell: object) -> float:
        feature = self.feature
        value = feature.encode(cell)
        # As keys, 1 and True are the same, which is right only for these kinds of feature.
        is_exact = type(cell) is str or feature.type == "boolean" or feature.has_number_labels
        has_room = len(self) < 2 * len(feature.categories) + _SPARE_SPELLINGS
        if is_exact and has_room and value >= 0 and not feature.is_ordered and len(str(cell)) < 200:
            self[cell] = value
        return value


class RowEncoder:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        features = [schema.features[column] for column in schema.required]
        self._names = [feature.name for feature in features]
        self._places = {column: place for place, column in enumerate(schema.required)}
        self._required = np.array(schema.required, np.int64)
        self._codes = [_Codes(feature) for feature in features]
        self._is_plain = [f.type == "numeric" and not f.blank_numbers for f in features]
        self._by_name = _picker(self._names)
        self._last_binding: tuple[object, Picker] | None = None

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
            return self.encode_columns([*zip(*cells, strict=True)], len(cells), first, are_typed)
        values = np.zeros((len(self.schema.features), 1))
        try:
            values[self._required, 0] = [
                cell if is_plain and type(cell) in _PLAIN_NUMBERS else codes[cell]
                for cell, codes, is_plain in zip(cells[0], self._codes, self._is_plain)  # noqa: B905 - a keyword is slow
            ]
        except (CellError, TypeError, OverflowError):
            self._refuse(cells, first)
            raise
        return Encoded(values, lambda _, column: cells[0][self._places[column]])

    def encode_columns(
        self, columns: Sequence[Any], size: int, first: int = 1, are_typed: bool = False
    ) -> Encoded:
        """The required columns, each a sequence of cells or an array of floats."""
        if size == 1:
            return self.encode_cells([tuple([_listed(cells)[0] for cells in columns])], first)
        values = np.zeros((len(self.schema.features), size))
        try:
            if size:
                self._fill(values, columns, are_typed)
        except (CellError, TypeError, OverflowError):
            self._refuse(zip(*map(_listed, columns), strict=True), first)
            raise
        places = self._places
        return Encoded(values, lambda row, at: _listed(columns[places[at]][row : row + 1])[0])

    def _fill(self, values: Floats, columns: Sequence[Any], are_typed: bool) -> None:
        floats = struct.Struct(f"{values.shape[1]}d")  # fills an array quicker than NumPy does
        for feature, column, codes, is_plain in zip(
            self.schema.required, columns, self._codes, self._is_plain, strict=True
        ):
            if is_plain and type(column) is np.ndarray:
                values[feature] = column
                continue
            if not (is_plain and (are_typed or set(map(type, column)) <= _PLAIN_NUMBERS)):
                column = itemgetter(*_listed(column))(codes)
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
                return list(map(self._by_name, rows))
            except (KeyError, TypeError):
                pass
        order = self.schema.columns if columns is None else tuple(columns)
        _check_distinct(order)
        if rows and set(map(type, rows)) <= {list, tuple} and set(map(len, rows)) == {len(order)}:
            return list(map(self._picker_for(order, False), rows))
        cells = []
        for number, row in enumerate(rows, first):
            if not isinstance(row, dict | list | tuple):
                raise InvalidInputError(f"Row {number} is {quote(row)}, not an object or an array.")
            is_object = isinstance(row, dict)
            if not is_object and len(row) != len(order):
                check_lengths([row], order, number)
            try:
                cells.append(self._picker_for(tuple(row) if is_object else order, is_object)(row))
            except InvalidInputError as error:
                raise InvalidInputError(f"Row {number}: {error}") from None
        return cells

    def pick_columns(self, columns: Sequence[Any], names: tuple[str, ...]) -> tuple[Any, ...]:
        """The required ones of these."""
        return self._picker_for(names, False)(columns)

    def _picker_for(self, keys: tuple[str, ...], by_key: bool) -> Picker:
        """Rows mostly come with the same names, so the last binding is kept."""
        last = self._last_binding
        if last is None or last[0] != (keys, by_key):
            _check_distinct(keys)
            names = Names(list(keys))
            places = [names.bind(self.schema, name) for name in self._names]
            picker = _picker([keys[place] for place in places] if by_key else places)
            last = self._last_binding = ((keys, by_key), picker)
        return last[1]

    def _refuse(self, cells: Iterable[tuple[Any, ...]], first: int) -> None:
        for number, row in enumerate(cells, first):
            for cell, codes in zip(row, self._codes, strict=True):
                try:
                    codes.feature.encode(cell)
                except CellError as fault:
                    raise InvalidInputError(
                        f"In row {number}, column {quote(codes.feature.name)}, the cell "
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


def _listed(cells: Any) -> Any:
    return cells.tolist() if type(cells) is np.ndarray else cells


def _picker(keys: Sequence[Any]) -> Picker:
    """Like `itemgetter`, but always giving a tuple."""
    return itemgetter(*keys) if len(keys) > 1 else lambda row: tuple(row[key] for key in keys)
