"""Groups of rows that stay together in every validation."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.types import Floats, Ints
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.table import recode


class Groups(NamedTuple):
    name: str  # of their column
    codes: Ints  # by kept row

    def each_has_one(self, values: Floats) -> bool:
        """Whether each group has one of these values, as a customer has one day of joining."""
        by_group = np.empty(self.codes.max() + 1)
        by_group[self.codes] = values
        return bool(np.array_equal(by_group[self.codes], values, equal_nan=True))


def groups_of(column: InputColumn, typed: TypedTable) -> Groups:
    """Numbered from 0 in the order of their values. A row with a blank is a group of its own."""
    values = typed.kept_values(column)
    if column.feature is None:
        # Until it is encoded, its texts are numbered in an order that differs from run to run.
        ranks = column.parsed.column.texts.rank("ordinal").to_numpy().astype(np.float64)
        ranks[column.parsed.is_blank] = np.nan
        values = recode(values, lambda codes: ranks[codes.astype(np.int64)])
    codes = np.unique(values, return_inverse=True)[1]
    is_blank = np.isnan(values)
    codes[is_blank] += np.arange(np.count_nonzero(is_blank))  # they share the last code so far
    return Groups(column.name, codes)
