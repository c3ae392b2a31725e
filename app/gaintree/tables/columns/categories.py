"""A column as categories: which spellings are one category, and how each is labelled."""

from collections import Counter
from dataclasses import replace

import numpy as np

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import (
    BOOLEAN_LETTERS,
    BOOLEANS,
    PADDING,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    number_text,
    straight,
)
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.parsed import ParsedColumn

# A text of up to two letters is taken for a code, whose case may matter, unless it is one of these.
_LONGEST_CODE = 2
_SHORT_WORDS = frozenset({"no", "ok", "on", "up", "ja", "si"})


def categorical_feature(parsed: ParsedColumn) -> tuple[Feature, dict[str, list[str]]]:
    """The column as categories, and the other spellings of each label that had several."""
    _check_no_leading_nul(parsed)
    case_sensitive = bool(parsed.options.case_sensitive)
    codes_by_key: dict[str, list[int]] = {}
    for code in np.flatnonzero(~parsed.is_blank).tolist():
        key = straight(category_key(parsed.texts[code], case_sensitive))
        codes_by_key.setdefault(key, []).append(code)

    blanks = parsed.blanks
    blank_markers = {key for key in codes_by_key if key.lower() in UNKNOWN_AMONG_NUMBERS}
    other_keys = codes_by_key.keys() - blank_markers
    is_boolean = _are_booleans(parsed, {key: codes_by_key[key] for key in other_keys})
    if is_boolean:
        case_sensitive = False
        for key in blank_markers:
            del codes_by_key[key]
        if other_keys & set(BOOLEANS):  # letters stay the labels, unless there are words too
            for letter in sorted(other_keys - set(BOOLEANS)):
                word = BOOLEAN_LETTERS[letter.lower()]
                codes_by_key.setdefault(word, []).extend(codes_by_key.pop(letter))
        # R's NA is always listed, since it may first turn up in a table that is scored.
        blanks = tuple(dict.fromkeys((*blanks, "na", *sorted(map(str.lower, blank_markers)))))
    if parsed.options.case_sensitive is None:
        _check_case_does_not_matter(parsed, codes_by_key)

    labels = []
    merged: dict[str, list[str]] = {}
    for key, codes in codes_by_key.items():
        label = key if key in BOOLEANS else _commonest_text(parsed, codes)
        labels.append(label)
        if len(codes) > 1:
            merged[label] = sorted({parsed.column.raw_texts[code] for code in codes} - {label})
    feature = Feature(
        parsed.column.name,
        "boolean" if is_boolean else "categorical",
        categories=tuple(sorted(labels)),
        case_sensitive=case_sensitive,
        blanks=blanks,
    )
    return feature, merged


def numbers_as_categories(feature: Feature, numbers: Floats, sort_as_texts: bool) -> Feature:
    """`numbers` are ascending. Classes are sorted as the texts that they are returned as."""
    labels = [number_text(number) for number in numbers.tolist()]
    if sort_as_texts:
        labels.sort()
    return replace(feature, type="categorical", categories=tuple(labels))


def _are_booleans(parsed: ParsedColumn, codes_by_key: dict[str, list[int]]) -> bool:
    """Whether they are true and false, or t and f. A lone F is more likely a sex or a grade."""
    if not codes_by_key or len(codes_by_key) > len(BOOLEANS) + len(BOOLEAN_LETTERS):
        return False
    others = (codes for key, codes in codes_by_key.items() if key not in BOOLEANS)
    texts = {parsed.texts[code] for codes in others for code in codes}
    return texts <= BOOLEAN_LETTERS.keys() or texts == {"F", "T"}


def _commonest_text(parsed: ParsedColumn, codes: list[int]) -> str:
    """On a tie, the first in sorted order."""
    if len(codes) == 1:
        return parsed.texts[codes[0]]
    counts = Counter[str]()
    for code in codes:
        counts[parsed.texts[code]] += int(parsed.column.counts[code])
    return min(counts, key=lambda text: (-counts[text], text))


def _check_no_leading_nul(parsed: ParsedColumn) -> None:
    """Programs in C, such as SQLite, end a text at a NUL, and would take the cell for a blank."""
    if "\0" not in "".join(parsed.column.raw_texts):
        return
    padding = PADDING.replace("\0", "")
    starts = [text.lstrip(padding).startswith("\0") for text in parsed.column.raw_texts]
    is_faulty = np.array(starts) & ~parsed.is_blank
    if is_faulty.any():
        raise parsed.error_at_first(
            is_faulty,
            "has a NUL character before it, which other programs take for the end of a text. "
            "Remove it; or if the file is UTF-16, set encoding.",
        )


def _check_case_does_not_matter(parsed: ParsedColumn, codes_by_key: dict[str, list[int]]) -> None:
    """Refuse a column in which only short codes, such as a and A, differ in case."""
    collisions: dict[str, list[str]] = {}
    for key, codes in codes_by_key.items():
        if len(codes) > 1:
            texts = {parsed.texts[code] for code in codes}
            if len({text.upper() for text in texts}) < len(texts):
                collisions[key] = sorted(texts)
    are_codes = all(len(key) <= _LONGEST_CODE and key not in _SHORT_WORDS for key in collisions)
    if collisions and are_codes:
        raise InvalidInputError(
            f"The column {quote(parsed.column.name)} has codes that differ only in case: "
            f"{quote_all(collisions[min(collisions)])}. Set case_sensitive=true if they are "
            "different values, or case_sensitive=false if they are one."
        )
