"""Deciding from all of a column's cells whether it holds numbers, dates or times."""

import re
from collections import Counter
from itertools import compress
from typing import Literal

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.dates import DAY
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.numbers import ParsedNumber
from gaintree.domain.schema.text import EXACT_WHOLE
from gaintree.domain.types import Flags
from gaintree.tables.columns.parsed import ParsedColumn
from gaintree.tables.table import distinct

STRAY_CELL_ADVICE = (
    "Correct it; or if it means unknown, list it in missing; or if the column holds codes, list "
    "the column in categorical."
)

FEW_VALUES = 10
_NEARLY_ALL = 0.9
_FEWEST_MEASUREMENTS = 5
_FEWEST_CELLS_EACH = 5  # on average, of the values of a column of labels
_MOST_BLANK_MARKERS = 2  # different texts that one column may use for unknown

_LEADING_ZERO = re.compile(r"0[0-9]+")
# Such as 136A or C536379. An O or an I is more likely a slip for a digit.
_LETTERED_CODE = re.compile(r"[0-9]+[A-HJ-NP-Z]|[A-HJ-NP-Z][A-Z]*-?[0-9]+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_PAST_A_DAY = re.compile(r"(?:2[4-9]|[3-5][0-9]):[0-9]{2}")
_CENSORED = re.compile(r"(?i)[<>≤≥]=? ?-?[0-9.,]+(?:e[+-]?[0-9]+)?|[+-]?(?:inf|infinity|∞)")

_Kind = Literal["number", "date", "time"]


def ordered_feature(parsed: ParsedColumn, forced: bool = False) -> Feature | None:
    """The column as numbers, dates or times, or None for categories. Conventions come later.

    If it is `forced`, the caller has said that it is no column of categories.
    """
    if not (forced or parsed.may_hold_numbers or parsed.may_hold_dates or parsed.may_hold_times):
        return None
    if parsed.may_hold_dates:
        is_date = _known_and(parsed, [date is not None for date in parsed.dates])
        if parsed.column.plain_count or _are_most_cells(parsed, is_date):
            return _date_feature(parsed, is_date, forced)
    if parsed.may_hold_times:
        is_time = _known_and(parsed, [time is not None for time in parsed.times])
        if _are_most_cells(parsed, is_time):
            return _time_feature(parsed, is_time, forced)
    return _numeric_feature(parsed, forced)


def _known_and(parsed: ParsedColumn, flags: list[bool]) -> Flags:
    return ~parsed.is_blank_among_numbers & np.array(flags, np.bool_)


def _are_most_cells(parsed: ParsedColumn, flags: Flags) -> bool:
    counts = parsed.column.counts
    return bool(counts[flags].sum() > counts[~parsed.is_blank_among_numbers].sum() / 2)


def _date_feature(parsed: ParsedColumn, is_date: Flags, forced: bool) -> Feature | None:
    if not _is_of_kind(parsed, "date", is_date, forced):
        return None
    column = parsed.column
    has_time = (
        any(date and date.value(None) % DAY for date in parsed.dates)
        or (column.plain_numbers() % DAY).any()
        or (column.times_of_day is not None and (column.times_of_day > 0).any())
    )
    return Feature(column.name, "date", has_time=bool(has_time))


def _time_feature(parsed: ParsedColumn, is_time: Flags, forced: bool) -> Feature | None:
    # Beside 1:02:10, a cell such as 59:30 is more likely minutes and seconds than hours.
    is_ambiguous = is_time & np.array([bool(_PAST_A_DAY.fullmatch(text)) for text in parsed.texts])
    if is_ambiguous.any() and any(text.count(":") == 2 for text in compress(parsed.texts, is_time)):
        raise parsed.error_at_first(
            is_ambiguous,
            "could be hours and minutes, or minutes and seconds. Write every time with its hours "
            "and its seconds, as in 0:59:30.",
        )
    if not _is_of_kind(parsed, "time", is_time, forced):
        return None
    return Feature(parsed.column.name, "time")


def _numeric_feature(parsed: ParsedColumn, forced: bool) -> Feature | None:
    unit_counts = _unit_counts(parsed)
    unit = unit_counts.most_common(1)[0][0]
    words = {number.unit for number in parsed.numbers if number and number.has_word}
    if unit in words and len(parsed.texts) <= FEW_VALUES and not forced:
        return None  # labels such as 1x and 2x

    # A currency sign may be left off a number; a percent sign or another unit changes its value.
    if unit in words or unit == "%":
        allowed_units = {unit}
    elif unit:
        allowed_units = {unit, ""}
    else:
        currencies = sorted(unit_counts.keys() - words - {"", "%"})
        allowed_units = {"", *currencies[:1]}
    is_number = _known_and(parsed, [_has_unit(number, allowed_units) for number in parsed.numbers])

    if not forced and _are_codes(parsed, is_number):
        return None
    if not _is_of_kind(parsed, "number", is_number, forced):
        return None
    return Feature(parsed.column.name, "numeric", unit=unit, is_scaled=parsed.is_scaled)


def _unit_counts(parsed: ParsedColumn) -> Counter[str]:
    """How many cells have each unit, or none. A zero needs no unit, so it is not counted."""
    counts = Counter[str]()
    for number, count in zip(parsed.numbers, parsed.column.counts.tolist(), strict=True):
        if number and number.value(None) != 0:
            counts[number.unit] += count
    counts[""] += parsed.column.plain_count
    return counts


def _has_unit(number: ParsedNumber | None, units: set[str]) -> bool:
    if number is None:
        return False
    return number.unit in units or (number.unit == "" and number.value(None) == 0)


def _are_codes(parsed: ParsedColumn, is_number: Flags) -> bool:
    """Whether they are whole numbers that a float would spoil: with leading zeros, or too long."""
    texts = list(compress(parsed.texts, is_number))
    return (
        all(text.isdecimal() for text in texts)
        and any(_LEADING_ZERO.fullmatch(text) or float(text) >= EXACT_WHOLE for text in texts)
        and not (parsed.column.plain_numbers() % 1).any()
    )


def _is_of_kind(parsed: ParsedColumn, kind: _Kind, fits: Flags, forced: bool) -> bool:
    """Whether every known cell fits. If some do not, the column is either refused or categories.

    It is refused if the stray cells look like slips, or like signs for unknown.
    """
    column = parsed.column
    is_stray = ~parsed.is_blank_among_numbers & ~fits
    fitting_cells = column.plain_count + int(column.counts[fits].sum())
    if not is_stray.any():
        return fitting_cells > 0 or forced

    stray_cells = int(column.counts[is_stray].sum())
    stray_texts = np.count_nonzero(is_stray)
    share = fitting_cells / (fitting_cells + stray_cells)
    are_censored = kind == "number" and all(
        map(_CENSORED.fullmatch, compress(parsed.texts, is_stray))
    )
    if share <= 0.5 and not (forced or are_censored):
        return False

    plain_numbers = distinct(column.plain_numbers())
    values = len(plain_numbers) + int(fits.sum())
    has_fractions = kind == "number" and (
        bool((plain_numbers % 1).any())
        or any(number and number.value(None) % 1 for number in parsed.numbers)
    )
    are_slips = share >= _NEARLY_ALL and (stray_cells == 1 or values + stray_texts > FEW_VALUES)
    mean_unknown = (are_censored or stray_texts <= _MOST_BLANK_MARKERS) and _are_measurements(
        values, fitting_cells, has_fractions, are_censored
    )
    are_labels = (
        kind == "number"
        and not (has_fractions or are_censored)
        and _are_labels(list(compress(parsed.texts, is_stray)), stray_cells, values, fitting_cells)
    )
    if forced or ((are_slips or mean_unknown) and not are_labels):
        raise parsed.error_at_first(
            is_stray,
            f"is not a {kind} like the rest of its column. {STRAY_CELL_ADVICE}",
        )
    example = quote(parsed.texts[column.first_code(is_stray)])
    parsed.note = (
        f"{quote(column.name)} is read as categories, since beside {kind}s it holds {example}."
    )
    return False


def _are_labels(strays: list[str], stray_cells: int, values: int, cells: int) -> bool:
    """Whether texts among whole numbers were meant: codes that recur, or a word among few values.

    `values` and `cells` count the numbers.
    """
    if all(map(_LETTERED_CODE.fullmatch, strays)):
        return stray_cells > 1
    numbers_are_labels = values < FEW_VALUES and cells >= _FEWEST_CELLS_EACH * values
    return numbers_are_labels and all(map(_WORD.fullmatch, strays))


def _are_measurements(values: int, cells: int, has_fractions: bool, are_censored: bool) -> bool:
    """Whether the distinct values are so many, or so fine, that they would be poor categories."""
    if values > 2 * FEW_VALUES:
        return True
    seldom_repeat = 2 * values > cells
    if has_fractions and are_censored:
        return values >= _FEWEST_MEASUREMENTS
    if has_fractions or are_censored:
        return values >= _FEWEST_MEASUREMENTS and seldom_repeat
    return values > FEW_VALUES and seldom_repeat
