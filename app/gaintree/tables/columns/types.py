"""Deciding each column's type from all of its cells."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.dates import DAY
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import (
    BOOLEANS,
    EXACT_WHOLE,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    number_text,
    straight,
)
from gaintree.domain.types import Flags
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.encoding import with_conventions
from gaintree.tables.columns.meanings import Meanings
from gaintree.tables.table import distinct

MOSTLY = 0.9
FEW_VALUES = 10
_CODE = re.compile(r"0[0-9]+")
_PAST_A_DAY = re.compile(r"(?:2[4-9]|[3-5][0-9]):[0-9]{2}")
_OFF_THE_SCALE = re.compile(r"(?i)[<>≤≥]=? ?-?[0-9.,]+(?:e[+-]?[0-9]+)?|[+-]?(?:inf|infinity|∞)")
_FEWEST_MEASUREMENTS = 5
_SHORT_WORDS = frozenset({"no", "ok", "on", "up", "ja", "si"})


def ordered_feature(meanings: Meanings, forced: bool = False) -> Feature | None:
    """The column as numbers, dates or times, or None for categories. Conventions come later."""
    if not (
        forced or meanings.may_hold_numbers or meanings.may_hold_dates or meanings.may_hold_times
    ):
        return None
    name, counts = meanings.column.name, meanings.column.counts
    known = ~meanings.is_blank_among_numbers
    if meanings.may_hold_dates:
        is_date = np.array([date is not None for date in meanings.dates], np.bool_) & known
        if meanings.column.plain_count or counts[is_date].sum() > counts[known].sum() / 2:
            if not _holds(meanings, is_date, known, "date", forced):
                return None
            clocks = meanings.column.clocks
            has_time = any(date and date.value(None) % DAY for date in meanings.dates)
            has_time = has_time or bool((meanings.column.plain_numbers() % DAY).any())
            has_time = has_time or (clocks is not None and bool((clocks > 0).any()))
            return Feature(name, "date", has_time=has_time)

    if meanings.may_hold_times:
        is_time = np.array([time is not None for time in meanings.times], np.bool_) & known
        if counts[is_time].sum() > counts[known].sum() / 2:
            _check_hours_lead(meanings, is_time)
            return (
                Feature(name, "time") if _holds(meanings, is_time, known, "time", forced) else None
            )

    units = Counter[str]()
    for number, count in zip(meanings.numbers, counts.tolist(), strict=True):
        if number and number.value(None):  # a zero needs no unit
            units[number.unit] += count
    units[""] += meanings.column.plain_count
    unit = units.most_common(1)[0][0]
    words = {number.unit for number in meanings.numbers if number and number.has_word}
    if unit in words and len(meanings.texts) <= FEW_VALUES and not forced:
        return None  # such as 1x, 2x
    # A currency sign may be left off a number; a percent sign or another unit changes its value.
    fitting = {unit} if unit in words or unit == "%" else {unit, ""}
    if unit == "":
        fitting |= set(sorted(units.keys() - words - {"", "%"})[:1])
    is_number = known & np.array(
        [
            bool(n and (n.unit in fitting or (n.unit == "" and n.value(None) == 0)))
            for n in meanings.numbers
        ],
        np.bool_,
    )
    if not forced and _are_codes(meanings, is_number):
        return None
    return (
        Feature(name, "numeric", unit=unit, is_scaled=meanings.is_scaled)
        if _holds(meanings, is_number, known, "number", forced)
        else None
    )


def _check_hours_lead(meanings: Meanings, is_time: Flags) -> None:
    """Beside 1:02:10, a cell such as 59:30 is more likely minutes and seconds than hours."""
    texts = [text if fits else "" for text, fits in zip(meanings.texts, is_time, strict=True)]
    doubtful = np.array([bool(_PAST_A_DAY.fullmatch(text)) for text in texts], np.bool_)
    if doubtful.any() and any(text.count(":") == 2 for text in texts):
        raise meanings.refusal(
            meanings.earliest(doubtful),
            "could be hours and minutes, or minutes and seconds. Write every time with its hours "
            "and its seconds, as in 0:59:30.",
        )


def _are_codes(meanings: Meanings, is_number: Flags) -> bool:
    """Whole numbers that a float would spoil: with leading zeros, or with too many digits."""
    texts = [text for text, fits in zip(meanings.texts, is_number, strict=True) if fits]
    spoiled = (t.isdecimal() and (_CODE.fullmatch(t) or float(t) >= EXACT_WHOLE) for t in texts)
    if not any(spoiled) or not all(text.isdecimal() for text in texts):
        return False
    return not (meanings.column.plain_numbers() % 1).any()


def _holds(meanings: Meanings, fits: Flags, known: Flags, kind: str, forced: bool) -> bool:
    """Whether the column is of this kind. A few stray cells in such a column are refused."""
    column = meanings.column
    strays = known & ~fits
    fitting = column.plain_count + int(column.counts[fits].sum())
    if not strays.any():
        return fitting > 0 or forced
    stray_cells = int(column.counts[strays].sum())
    share = fitting / (fitting + stray_cells)
    is_off_scale = kind == "number" and all(
        _OFF_THE_SCALE.fullmatch(meanings.texts[code]) for code in np.flatnonzero(strays)
    )
    if share <= 0.5 and not (forced or is_off_scale):
        return False
    plain = distinct(column.plain_numbers())
    values = len(plain) + int(fits.sum())
    has_fractions = kind == "number" and (
        (plain % 1).any() or any(n and n.value(None) % 1 for n in meanings.numbers)
    )
    # As categories, values that are this many or this fine would seldom be seen again.
    are_measurements = values > 2 * FEW_VALUES or (
        values >= (_FEWEST_MEASUREMENTS if has_fractions or is_off_scale else FEW_VALUES + 1)
        and (2 * values > fitting or (has_fractions and is_off_scale))
    )
    is_slip = share >= MOSTLY and (stray_cells == 1 or values + strays.sum() > FEW_VALUES)
    is_sign_for_blank = are_measurements and (is_off_scale or strays.sum() <= 2)
    if forced or is_slip or is_sign_for_blank:
        raise meanings.refusal(
            meanings.earliest(strays),
            f"is not a {kind} like the rest of its column. Correct it; or if it means unknown, "
            "list it in missing; or if the column holds codes, list the column in categorical.",
        )
    example = quote(meanings.texts[meanings.earliest(strays)])
    meanings.remark = (
        f"{quote(column.name)} is read as categories, since beside {kind}s it holds {example}."
    )
    return False


def with_settled_conventions(feature: Feature, own: Meanings, file: list[Meanings]) -> Feature:
    """An ordered feature with the file's conventions, or a refusal if the file leaves them open."""
    feature = with_conventions(feature, own, file)
    if feature.type == "numeric" and feature.decimal is None:
        doubtful = np.array([bool(n and n.is_ambiguous) for n in own.numbers], np.bool_)
        if doubtful.any():
            raise own.refusal(
                own.earliest(doubtful),
                "could hold a decimal mark or a thousands separator, and nothing else in the "
                "file says which. Set decimal to '.' or ','.",
            )
    return feature


def categorical_feature(meanings: Meanings) -> tuple[Feature, dict[str, list[str]]]:
    """The column as categories, and the other spellings of those that had several."""
    column, case_sensitive = meanings.column, bool(meanings.options.case_sensitive)
    codes: dict[str, list[int]] = {}
    for code in np.flatnonzero(~meanings.is_blank).tolist():
        key = straight(category_key(meanings.texts[code], case_sensitive))
        codes.setdefault(key, []).append(code)
    signs = {key for key in codes if key.lower() in UNKNOWN_AMONG_NUMBERS}
    is_boolean = bool(codes.keys() - signs) and codes.keys() - signs <= set(BOOLEANS)
    blanks = meanings.blanks
    if is_boolean:  # R's NA may first turn up in a table that is scored
        codes = {key: found for key, found in codes.items() if key not in signs}
        blanks = tuple(dict.fromkeys((*blanks, "na", *sorted(map(str.lower, signs)))))
    labels = {
        key: key if key in BOOLEANS else meanings.texts[found[0]] for key, found in codes.items()
    }
    merged: dict[str, list[str]] = {}
    collisions: dict[str, list[str]] = {}
    for key, found in codes.items():
        if len(found) == 1:
            continue
        counts = Counter[str]()
        for code in found:
            counts[meanings.texts[code]] += int(column.counts[code])
        if key not in BOOLEANS:
            labels[key] = min((-count, text) for text, count in counts.items())[1]
        merged[labels[key]] = sorted({column.spellings[code] for code in found} - {labels[key]})
        if len({text.upper() for text in counts}) < len(counts):
            collisions[key] = sorted(counts)
    are_codes = all(len(key) <= 2 and key not in _SHORT_WORDS for key in collisions)
    if collisions and are_codes and meanings.options.case_sensitive is None:
        raise InvalidInputError(
            f"The column {quote(column.name)} has codes that differ only in case: "
            f"{quote_all(collisions[min(collisions)])}. Set case_sensitive=true if they are "
            "different values, or case_sensitive=false if they are one."
        )
    feature = Feature(
        column.name,
        "boolean" if is_boolean else "categorical",
        categories=tuple(sorted(labels.values())),
        case_sensitive=case_sensitive,
        blanks=blanks,
    )
    return feature, merged


def number_categories(feature: Feature, levels: list[float], as_classes: bool) -> Feature:
    """A number column as categories. Classes are sorted as the texts that they are returned as."""
    labels = [number_text(level) for level in levels if not math.isnan(level)]
    return replace(
        feature, type="categorical", categories=tuple(sorted(labels) if as_classes else labels)
    )
