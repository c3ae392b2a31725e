"""Finding the rows' dates however they are written: as dates, as numbers, or in several columns."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gaintree.domain.schema.dates import DAY, month_number
from gaintree.domain.types import Floats
from gaintree.library.training.screening.evidence import FEWEST_ROWS, FOLDS, GLANCE_ROWS
from gaintree.library.training.screening.headers import (
    BIRTH_HEADER,
    DATE_HEADER,
    NUMBERING_HEADER,
    PEOPLE_HEADER,
)
from gaintree.library.training.screening.times import is_in_order, is_period
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.table import distinct, recode, span_of

_MOST_BLANK = 0.05  # a date of record is there for nearly every row
_DAYS_IN_YEAR = 365.25
_WORKING_DAYS = 2 / 3  # of all days, about

# Numbers are taken for a clock's only between 1990 and 2040, here in days since 1970.
_FIRST_DAY, _LAST_DAY = 7305, 25_567
# Each clock's reading at the start of 1970, and its ticks in a day.
_CLOCKS = {"spreadsheet": (25_569, 1), "seconds": (0, DAY), "milliseconds": (0, 1000 * DAY)}

# A date's parts, the largest first, each with its least and greatest value.
_PARTS = {
    "year": (1900, 2099),
    "quarter": (1, 4),
    "month": (1, 12),
    "week": (1, 53),
    "day": (1, 31),
}
_PART_WORDS = {part: part for part in _PARTS} | {
    **dict.fromkeys(("yr", "jahr", "año", "année", "年"), "year"),
    **dict.fromkeys(("mo", "mnth", "monat", "mes", "mois", "月"), "month"),
    **dict.fromkeys(("tag", "día", "jour", "日"), "day"),
}
_WORD_GAP = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


class Timeline(NamedTuple):
    columns: list[InputColumn]  # one, or the parts of a date with the largest first
    values: Floats  # by kept row, in the order of time
    years: float  # from its first to its last
    is_year_alone: bool = False

    @property
    def name(self) -> str:
        return ", ".join(column.name for column in self.columns)


def find_timelines(typed: TypedTable) -> list[Timeline]:
    """Those that may say when each row was recorded. The caller's own choices are left alone."""
    if typed.kept_count < FEWEST_ROWS:
        return []
    columns = [
        column
        for column in typed.columns
        if column.feature and not column.role and not BIRTH_HEADER.fullmatch(column.name)
    ]
    found = [_from_one(column, typed) for column in columns if not column.drop_reason]
    found += [_from_parts(parts, typed) for parts in _parts_by_date(columns)]
    return [timeline for timeline in found if timeline and _is_usable(timeline)]


def _is_usable(timeline: Timeline) -> bool:
    if any(column.direction for column in timeline.columns):
        return False
    values = timeline.values
    return np.isnan(values).mean() <= _MOST_BLANK and len(distinct(values)) >= FOLDS


def _from_one(column: InputColumn, typed: TypedTable) -> Timeline | None:
    feature = column.encoded_feature
    if feature.type == "date":
        ticks_in_year = DAY * _DAYS_IN_YEAR
    elif is_period(feature):
        ticks_in_year = len(feature.categories) / len({label[:4] for label in feature.categories})
    elif column.is_numeric and (ticks := _ticks_in_year(column)):
        ticks_in_year = ticks
    else:
        return None
    values = typed.kept_values(column)
    return Timeline([column], values, span_of(values) / ticks_in_year)


def _ticks_in_year(column: InputColumn) -> float | None:
    """By how much a column of numbers grows in a year, if they are dates."""
    head = column.values[:GLANCE_ROWS]
    if not (head > _FIRST_DAY).any():
        return None  # too small for any of the ways below
    if NUMBERING_HEADER.fullmatch(column.name) or PEOPLE_HEADER.fullmatch(column.name):
        return None
    for ticks, parts in ((100, ("year", "week")), (100_00, ("year", "month", "day"))):
        if _are_joined(head, parts) and _are_joined(column.values, parts):
            return ticks
    for start, ticks_in_day in _CLOCKS.values():
        if not _are_between((head - start) / ticks_in_day, _FIRST_DAY, _LAST_DAY):
            continue
        days = (column.values - start) // ticks_in_day
        if _are_between(days, _FIRST_DAY, _LAST_DAY) and _act_as_dates(days, column):
            return ticks_in_day * _DAYS_IN_YEAR
    return None


def _are_joined(numbers: Floats, parts: tuple[str, ...]) -> bool:
    """Whether they are a year and then two digits for each other part, as 20240131 is.

    In 202401 those are a month or a week, and the week's range holds both.
    """
    for part in reversed(parts[1:]):
        numbers, last_digits = np.divmod(numbers, 100)
        if not _are_part(last_digits, part):
            return False
    return _are_part(numbers, "year")


def _act_as_dates(days: Floats, column: InputColumn) -> bool:
    """Salaries can lie in a clock's range too, but are seldom sorted and leave most days empty."""
    if DATE_HEADER.fullmatch(column.name) or is_in_order(column.values):
        return True
    return len(distinct(days)) > _WORKING_DAYS * span_of(days)


def _parts_by_date(columns: list[InputColumn]) -> list[dict[str, InputColumn]]:
    """Columns whose names differ only in the part, as order_year and order_month do."""
    by_other_words: dict[tuple[str, ...], dict[str, InputColumn]] = defaultdict(dict)
    for column in columns:
        name = " ".join(_WORD_GAP.split(column.name)).lower()
        words = name.removesuffix(" of month").removesuffix(" number").split()
        if word := next((word for word in words if word in _PART_WORDS), None):
            words.remove(word)
            by_other_words[tuple(words)][_PART_WORDS[word]] = column
    return list(by_other_words.values())


def _from_parts(columns: dict[str, InputColumn], typed: TypedTable) -> Timeline | None:
    numbers = {part: _numbers(columns[part], typed) for part in _PARTS if part in columns}
    parts = [part for part, values in numbers.items() if _are_part(values, part)]
    if "month" in parts:
        parts = [part for part in parts if part != "week"]  # weeks run across months
    else:
        parts = [part for part in parts if part != "day"]
    if "year" not in parts and "day" not in parts:
        return None
    values = np.zeros(typed.kept_count)
    for part in parts:
        values = 100 * values + numbers[part]
    # A year alone may be that of a car's make, and a month and day may be of any year.
    is_whole_date = "year" in parts and len(parts) > 1
    if not (is_whole_date or is_in_order(values)):
        return None
    years = span_of(numbers["year"]) if "year" in parts else 1.0
    return Timeline([columns[part] for part in parts], values, years, parts == ["year"])


def _numbers(column: InputColumn, typed: TypedTable) -> Floats:
    """Its numbers, or those of the months that it names. Any other text is 0, which no part is."""
    values, labels = typed.kept_values(column), column.encoded_feature.categories
    if not labels:
        return values
    numbers = np.array([month_number(label) or 0 for label in labels], np.float64)
    return recode(values, lambda codes: numbers[codes.astype(np.int64)])


def _are_part(values: Floats, part: str) -> bool:
    return _are_between(values, *_PARTS[part]) and not (values % 1 > 0).any()


def _are_between(values: Floats, least: float, most: float) -> bool:
    return bool(least <= np.fmin.reduce(values) and np.fmax.reduce(values) <= most)
