"""The cells of some rows that are unknown, never seen in training, or far out of its range."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.trees.checking import NEVER_SEEN_CELL, OUT_OF_RANGE_CELL, check_cells
from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import NEVER_SEEN
from gaintree.domain.schema.text import cell_text
from gaintree.domain.types import Floats, Ints

KINDS = ("unknown", "never_seen", "out_of_range")  # in the order of the kernel's numbers for them
OUT_OF_RANGE = 1 << OUT_OF_RANGE_CELL  # its bit in `UnusualCells.by_row`

# Never-seen values are reported in a header, which must stay short.
_MOST_COLUMNS = 5
_MOST_VALUES = 5  # of a column
_LONGEST_NAME = 60
_LONGEST_VALUE = 30
_ROWS_LOOKED_AT = 1000


class UnusualCells(NamedTuple):
    by_row: Ints  # a bit for each of the KINDS that the row has
    counts: list[int]  # of cells, by kind

    def rows(self) -> dict[str, int]:
        """How many rows have each kind."""
        return {
            name: int(np.count_nonzero(self.by_row & (1 << kind)))
            for kind, name in enumerate(KINDS)
        }


class _UsualValues(NamedTuple):
    """Of one column, in the order in which `check_cells` reads them."""

    column: int
    low: float
    high: float
    is_flag: bool  # only `low` and `high` themselves are usual
    kind: int  # of a known cell that is not usual


class CellChecker:
    def __init__(self, model: Model, columns: Sequence[int]) -> None:
        self._model = model
        self._usual = [_usual_values(model, column) for column in columns]
        self._ordinals = [column for column in columns if model.features[column].type == "ordinal"]
        self._table = _as_table([each for each in self._usual if each.column not in self._ordinals])
        self._only_column = _as_table([_usual_category(column=0)])

    def check(self, values: Floats) -> UnusualCells:
        """`values` is [features, rows]."""
        by_row = np.zeros(values.shape[1], np.int64)
        counts = np.zeros(len(KINDS), np.int64)
        check_cells(self._table, values, by_row, counts)
        # An ordered category that was never seen is a NaN, which the kernel would take for a blank.
        for column in self._ordinals:
            is_never_seen = self._model.features[column].is_never_seen(values[column])
            codes = np.where(is_never_seen, NEVER_SEEN, values[column])
            check_cells(self._only_column, codes[np.newaxis], by_row, counts)
        return UnusualCells(by_row, counts.tolist())

    def range_notes(self, row: Floats) -> list[str]:
        """A note for each of the row's numbers and dates that is out of range."""
        notes = []
        for usual in self._usual:
            value = float(row[usual.column])
            if usual.kind != OUT_OF_RANGE_CELL or math.isnan(value):
                continue
            is_between_flag_values = usual.is_flag and usual.low < value < usual.high
            if value < usual.low or value > usual.high or is_between_flag_values:
                notes.append(self._range_note(usual.column, value))
        return notes

    def _range_note(self, column: int, value: float) -> str:
        feature, profile = self._model.features[column], self._model.profiles[column]
        low, high = feature.show(profile.low), feature.show(profile.high)
        seen = f"only {low} and {high}" if feature.flag else f"values from {low} to {high}"
        return f"{quote(feature.name)} is {feature.show(value)}, but training had {seen}."


def _as_table(usual: list[_UsualValues]) -> Floats:
    return np.array(usual, np.float64).reshape(-1, len(_UsualValues._fields))


def _usual_category(column: int) -> _UsualValues:
    """Only one that was never seen has a code below 0."""
    return _UsualValues(column, 0.0, math.inf, is_flag=False, kind=NEVER_SEEN_CELL)


def _usual_values(model: Model, column: int) -> _UsualValues:
    feature = model.features[column]
    if feature.has_labels:
        return _usual_category(column)
    if feature.flag:
        low, high = feature.flag
    elif model.profiles:
        low, high = model.profiles[column].usual_range
    else:
        low, high = -math.inf, math.inf
    return _UsualValues(column, low, high, is_flag=bool(feature.flag), kind=OUT_OF_RANGE_CELL)


def never_seen_values(
    model: Model, values: Floats, cell: Callable[[int, int], object]
) -> dict[str, list[str]]:
    """The first few, of the first few columns that have any, as they were sent but cut short.

    `cell` gives what was sent in a row for a column.
    """
    found: dict[str, list[str]] = {}
    for column in model.required:
        feature = model.features[column]
        if not feature.has_labels:
            continue
        rows = np.flatnonzero(feature.is_never_seen(values[column]))[:_ROWS_LOOKED_AT].tolist()
        texts = (cell_text(cell(row, column))[:_LONGEST_VALUE] for row in rows)
        if distinct := list(dict.fromkeys(texts)):
            found[feature.name[:_LONGEST_NAME]] = distinct[:_MOST_VALUES]
        if len(found) == _MOST_COLUMNS:
            break
    return found
