"""The rows' order in time, by which validation learns from earlier rows and scores later ones."""

import re
from typing import NamedTuple

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn

_PERIOD = re.compile(r"(?:19|20)[0-9]{2}[-/ _.]?(?:[QH][1-4]|[MW]?[0-5][0-9])")
_MOST_STEPS_BACK = 0.3  # the share of steps that go the other way, in a column that is in order


class Times(NamedTuple):
    name: str  # of their column
    values: Floats  # by kept row; a copy, since the table's cells are overwritten


def given_times(column: InputColumn, typed: TypedTable) -> Times:
    """From the column that the caller names as `time`."""
    feature = column.encode()
    name = quote(column.name)
    if not (feature.is_ordered or is_period(feature)):
        raise InvalidInputError(
            f"time: {name} must hold dates, numbers, or periods such as 2024-03 or 2024Q1."
        )
    is_blank = typed.kept & np.isnan(column.values)
    if is_blank.any():
        where = typed.table.source.locate(int(is_blank.argmax()))
        raise InvalidInputError(
            f"In {where}, the time {name} is blank. Fill it in, or remove the row."
        )
    values = column.values[typed.kept]
    if values.min() == values.max():
        raise InvalidInputError(f"time: {name} is the same in every row, so no rows are later.")
    return Times(column.name, values)


def is_period(feature: Feature) -> bool:
    """Whether it is categories that sort in the order of time, such as the seasons 2023-24."""
    labels = feature.categories
    return bool(labels) and all(
        _PERIOD.fullmatch(label) and len(label) == len(labels[0]) for label in labels
    )


def is_in_order(values: Floats) -> bool:
    """Whether the table, or each entity's rows, are nearly sorted by these, either way."""
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(min(rises, falls) < _MOST_STEPS_BACK * (rises + falls))


def with_blanks_earliest(values: Floats) -> Floats:
    """A copy in which a row with no date is the earliest: it is learned from and never scored."""
    return np.where(np.isnan(values), np.fmin.reduce(values), values)
