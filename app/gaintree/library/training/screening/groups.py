"""Groups of rows that stay together in every validation."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.types import Floats, Ints
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn


class Groups(NamedTuple):
    name: str  # of their column
    codes: Ints  # by kept row

    def each_has_one(self, values: Floats) -> bool:
        """Whether each group has one of these values, as a customer has one day of joining."""
        by_group = np.empty(self.codes.max() + 1)
        by_group[self.codes] = values
        return bool(np.array_equal(by_group[self.codes], values, equal_nan=True))


def groups_of(column: InputColumn, typed: TypedTable) -> Groups:
    return Groups(column.name, group_codes(typed.kept_values(column)))


def group_codes(values: Floats) -> Ints:
    """A number from 0 for each distinct value. A row with a blank is a group of its own."""
    return np.unique(values, return_inverse=True, equal_nan=False)[1]
