"""Telling a date of record, which a tree would learn by heart, from one such as that of birth."""

import re
from dataclasses import replace

import numpy as np

from gaintree.domain.evaluation.probing import helps
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import periods
from gaintree.domain.schema.dates import DAY
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Floats
from gaintree.library.training.screening.times import is_in_order, is_period, with_blanks_earliest
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn

_BIRTH_HEADER = re.compile(
    r"(?i).*(?:birth|born|geburt|naissance|nacimiento|出生).*|(?:.*[\W_])?dob(?:[\W_].*)?"
)
_FEWEST_ROWS = 100
_FEWEST_DATES = 4
_MOST_BLANK = 0.05  # a date of record is there for nearly every row
_GLANCE_ROWS = 200
_LIFETIME = 12 * 365 * DAY  # dates that span more, in no order, are likely a trait of the row

# A date is tried by boosting on a sample of the rows, with it and without it.
_SAMPLE_CELLS = 400_000
_FEWEST_SAMPLED_ROWS = 3000
_FORWARD_FOLDS = 4
_LEAST_FORWARD_GAIN = 0.015  # of the loss; a few like days in a row can give less by chance
_PERIODS = 24
_PERIOD_FOLDS = 2


def drop_unhelpful_dates(typed: TypedTable) -> list[InputColumn]:
    """Drop the dates that do not help on later rows.

    Returns those that may be the date of record, whether they were dropped or not.
    """
    columns = typed.remaining()
    dates = [column for column in columns if _may_be_record_date(column, typed)]
    if not dates:
        return []
    sample = _sample(typed, columns, dates)
    record_dates = []
    for date in dates:
        index, feature = columns.index(date), date.encoded_feature
        helps_later = _helps_later_rows(sample, index)
        if not _spans_a_lifetime(feature, typed.kept_values(date)):
            record_dates.append(date)
        elif helps_later or _helps_unseen_periods(sample, index):
            continue
        # A later period's label is a category that was never seen, so it cannot help.
        is_useful = helps_later and feature.is_ordered
        if not is_useful and len(typed.remaining()) > 1:
            date.drop_reason = (
                "It is a date that does not help on later rows than it was learned from."
            )
    return record_dates


def _may_be_record_date(column: InputColumn, typed: TypedTable) -> bool:
    """Dates, periods, and dates that are written as whole numbers such as 20240325."""
    if column.role or column.direction:
        return False
    if typed.kept_count < _FEWEST_ROWS or _BIRTH_HEADER.fullmatch(column.name):
        return False
    feature, values = column.encoded_feature, typed.kept_values(column)
    if column.is_numeric:
        holds_dates = _are_yyyymmdd(values[:_GLANCE_ROWS])
    else:
        holds_dates = feature.type == "date" or is_period(feature)
    if not holds_dates:
        return False
    known = values[~np.isnan(values)]
    return len(known) >= (1 - _MOST_BLANK) * len(values) and len(np.unique(known)) >= _FEWEST_DATES


def _are_yyyymmdd(values: Floats) -> bool:
    numbers = values[~np.isnan(values)]
    if not (len(numbers) and ((numbers > 1900_00_00) & (numbers < 2100_00_00)).all()):
        return False
    months, days = numbers // 100 % 100, numbers % 100
    return bool(((numbers % 1 == 0) & (months <= 12) & (days <= 31)).all())


def _sample(typed: TypedTable, columns: list[InputColumn], dates: list[InputColumn]) -> Dataset:
    """Some kept rows of these columns. Periods among the `dates` are given as numbers."""
    size = max(_FEWEST_SAMPLED_ROWS, _SAMPLE_CELLS // (len(columns) * len(dates) + 10))
    chosen = np.sort(np.random.default_rng(0).permutation(typed.kept_count)[:size])
    rows = np.flatnonzero(typed.kept)[chosen]
    categories = [
        0 if column in dates else len(column.encoded_feature.categories) for column in columns
    ]
    return Dataset(
        values=np.array([column.values[rows] for column in columns]),
        categories=np.array(categories),
        target=typed.target_column.values[rows],
        classes=len(typed.target.categories),
    )


def _spans_a_lifetime(feature: Feature, values: Floats) -> bool:
    span = np.fmax.reduce(values) - np.fmin.reduce(values)
    return feature.type == "date" and span > _LIFETIME and not is_in_order(values)


def _helps_later_rows(sample: Dataset, column: int) -> bool:
    by_time = replace(sample, times=with_blanks_earliest(sample.values[column]))
    folds = by_time.holdout.folds(np.arange(len(sample)), _FORWARD_FOLDS)
    return helps(sample, column, folds, least_gain=_LEAST_FORWARD_GAIN)


def _helps_unseen_periods(sample: Dataset, column: int) -> bool:
    """Whether it tells about stretches of time that it has not seen, as age does."""
    times = with_blanks_earliest(sample.values[column])
    by_period = replace(sample, groups=periods(times, np.arange(1, _PERIODS) / _PERIODS))
    folds = by_period.holdout.folds(np.arange(len(sample)), _PERIOD_FOLDS)
    return helps(sample, column, folds, least_gain=0.0)
