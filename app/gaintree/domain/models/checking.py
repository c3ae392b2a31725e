"""The cells of some rows that are unknown, never seen in training, or far out of its range."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.trees.checking import (
    HIGH,
    LOW,
    NEVER_SEEN_CELL,
    OUT_OF_RANGE_CELL,
    check_cells,
)
from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import NEVER_SEEN
from gaintree.domain.schema.text import cell_text
from gaintree.domain.types import Floats, Ints

KINDS = ("unknown", "never_seen", "out_of_range")
MOST_NAMED, LONGEST_NAMED, ROWS_LOOKED_AT = 5, 30, 1000  # of never-seen values
OUT_OF_RANGE = 1 << OUT_OF_RANGE_CELL


class UnusualCells(NamedTuple):
    by_row: Ints  # a bit for each of the KINDS that the row has
    counts: list[int]  # of cells, by kind

    def rows(self) -> dict[str, int]:
        """How many rows have each kind."""
        return {
            name: int(np.count_nonzero(self.by_row >> kind & 1)) for kind, name in enumerate(KINDS)
        }


def never_seen_values(
    model: Model, values: Floats, cell: Callable[[int, int], object]
) -> dict[str, list[str]]:
    """The first few, of the first few columns that have any, as they were sent but cut short."""
    found: dict[str, list[str]] = {}
    for column in model.required:
        feature = model.features[column]
        if feature.is_ordered or len(found) == MOST_NAMED:
            continue
        rows = np.flatnonzero(values[column] == NEVER_SEEN)[:ROWS_LOOKED_AT].tolist()
        texts = (cell_text(cell(row, column)) for row in rows)
        if distinct := list(dict.fromkeys(text[:LONGEST_NAMED] for text in texts)):
            found[feature.name[: 2 * LONGEST_NAMED]] = distinct[:MOST_NAMED]
    return found


class Checker:
    def __init__(self, model: Model, columns: Sequence[int]) -> None:
        self.model, self.columns = model, list(columns)
        self._usual = np.array([self._usual_values(column) for column in columns]).reshape(-1, 5)

    def check(self, values: Floats) -> UnusualCells:
        by_row, counts = np.zeros(values.shape[1], np.int64), np.zeros(len(KINDS), np.int64)
        check_cells(self._usual, values, by_row, counts)
        return UnusualCells(by_row, counts.tolist())

    def range_notes(self, row: Floats) -> list[str]:
        """A note for each of the row's numbers and dates that is out of range."""
        notes = []
        for column, usual in zip(self.columns, self._usual.tolist(), strict=True):
            feature, value = self.model.features[column], float(row[column])
            is_off_flag = bool(feature.flag) and value == value and value not in feature.flag
            if feature.is_ordered and (is_off_flag or value < usual[LOW] or value > usual[HIGH]):
                profile = self.model.profiles[column]
                low, high = feature.show(profile.low), feature.show(profile.high)
                had = f"only {low} and {high}" if feature.flag else f"values from {low} to {high}"
                notes.append(
                    f"{quote(feature.name)} is {feature.show(value)}, but training had {had}."
                )
        return notes

    def _usual_values(self, column: int) -> tuple[float, ...]:
        feature, profiles = self.model.features[column], self.model.profiles
        if not feature.is_ordered:
            return column, 0.0, np.inf, 0.0, NEVER_SEEN_CELL
        usual = feature.flag or (profiles[column].usual_range if profiles else (-np.inf, np.inf))
        return column, *usual, bool(feature.flag), OUT_OF_RANGE_CELL
