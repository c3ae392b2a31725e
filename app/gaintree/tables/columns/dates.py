"""Telling a day of record, which a tree would learn by heart, from a date such as that of birth."""

import re
from dataclasses import replace

import numpy as np

from gaintree.domain.evaluation.probing import helps
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import periods
from gaintree.domain.schema.dates import DAY
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Floats

FEWEST_ROWS, FEWEST_TIMES = 100, 4
MOST_BLANK = 0.05  # a date of record is there for nearly every row
LIFETIME = (
    12 * 365 * DAY
)  # a date that spans more, in no order, is likely something of the row's own
FOLDS, SPANS = 4, 24
LATER_GAIN = 0.015  # of the loss; a few like days in a row can give less by chance
_BIRTH = re.compile(
    r"(?i).*(?:birth|born|geburt|naissance|nacimiento|出生).*|(?:.*[\W_])?dob(?:[\W_].*)?"
)
_PERIOD = re.compile(r"(?:19|20)[0-9]{2}[-/ _.]?(?:[QH][1-4]|[MW]?[0-5][0-9])")


def is_period(feature: Feature) -> bool:
    """Labels such as 2024-03 and 2024Q1, whose sorted order is that of time."""
    labels = feature.categories
    return bool(labels) and all(_PERIOD.fullmatch(x) and len(x) == len(labels[0]) for x in labels)


def may_be_time(feature: Feature, values: Floats) -> bool:
    """Dates, periods, or dates written as whole numbers such as 20240325."""
    if len(values) < FEWEST_ROWS or _BIRTH.fullmatch(feature.name):
        return False
    if feature.type == "numeric":
        head = values[:200][values[:200] == values[:200]]
        is_day = (head % 1 == 0) & (head > 19e6) & (head < 21e6) & (head % 100 <= 31)
        if not (len(head) and (is_day & (head // 100 % 100 <= 12)).all()):
            return False
    elif not (feature.type == "date" or is_period(feature)):
        return False
    known = values[values == values]
    return len(known) >= (1 - MOST_BLANK) * len(values) and len(np.unique(known)) >= FEWEST_TIMES


def as_times(values: Floats) -> Floats:
    """A row with no date counts as the earliest, so it is learned from and never scored."""
    return np.where(values == values, values, np.fmin.reduce(values))


def is_in_order(values: Floats) -> bool:
    """Whether the table, or each entity's rows, are nearly sorted by it either way."""
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(min(rises, falls) < 0.3 * (rises + falls))


def spans_a_lifetime(feature: Feature, values: Floats) -> bool:
    span = np.fmax.reduce(values) - np.fmin.reduce(values)
    return feature.type == "date" and span > LIFETIME and not is_in_order(values)


def helps_later_rows(sample: Dataset, column: int) -> bool:
    by_time = replace(sample, times=as_times(sample.values[column]), groups=None)
    return helps(sample, column, by_time.holdout.folds(np.arange(len(sample)), FOLDS), LATER_GAIN)


def helps_other_spans(sample: Dataset, column: int) -> bool:
    """Whether it tells about stretches of time that it has not seen, as age does."""
    spans = periods(as_times(sample.values[column]), np.arange(1, SPANS) / SPANS)
    by_span = replace(sample, times=None, groups=spans)
    return helps(sample, column, by_span.holdout.folds(np.arange(len(sample)), 2), 0.0)
