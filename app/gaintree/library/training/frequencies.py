"""Recognising a table of counts, in which each row stands for so many observations."""

import re

import numpy as np

from gaintree.domain.types import Ints
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.table import distinct

_COUNT_HEADER = re.compile(r"(?i)n|freq|frequency|counts?|cnt|anzahl|häufigkeit|频数|人数")
_FEWEST_ROWS = 4  # two values by two classes
_MOST_COMBINATIONS = 0.75  # for each row; a half, if each is listed with both of two classes


def find_count_column(columns: list[InputColumn], target: InputColumn) -> InputColumn | None:
    """The one that is named as a count, if the other columns are those of a cross-tabulation.

    Such a table lists a combination of features once for each of its targets, and never twice for
    the same one. Rows that were observed one by one would seldom repeat, or repeat in full.
    """
    features = [column for column in columns if column is not target and not column.drop_reason]
    count = next((column for column in reversed(features) if _may_be_counts(column)), None)
    rows = len(target.values)
    if count is None or rows < _FEWEST_ROWS:
        return None
    combinations = np.zeros(rows, np.int64)
    for column in features:
        if column is count or len(distinct(column.values)) == rows:  # the latter names the rows
            continue
        combinations = _crossed(combinations, column)
    if not 1 < combinations.max() + 1 <= _MOST_COMBINATIONS * rows:
        return None
    return count if _crossed(combinations, target).max() + 1 == rows else None


def _may_be_counts(column: InputColumn) -> bool:
    if column.role or column.direction or not column.is_numeric:
        return False
    if not _COUNT_HEADER.fullmatch(column.name):
        return False
    values = column.values
    if column.parsed.column.plain_count < len(values):
        return False
    return bool(values.min() >= 0 and np.ptp(values) > 0 and not (values % 1).any())


def _crossed(combinations: Ints, column: InputColumn) -> Ints:
    """A number from 0 for each pair of a combination and one of the column's values."""
    codes = np.unique(column.values, return_inverse=True)[1]
    return np.unique(combinations * len(codes) + codes, return_inverse=True)[1]
