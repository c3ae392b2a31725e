"""Matching a cell with a category in another program, which can only trim and lower it.

The engine reads more forms of a category than such a program can. So an export lists each
category's *spellings*, and gives no answer for a *doubtful* text: one that is no spelling, but that
the engine might take for a category.

Doubtful texts are described by *globs*: patterns of `*`, `?`, classes in brackets and plain
characters, which every target can match in some form.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import (
    BOOLEAN_SPELLINGS,
    BOOLEANS,
    PADDING,
    UNKNOWN,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    narrow,
    number_text,
    straight,
)

_WHOLE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)")
_NUMBER_KEY = re.compile(r"-?[0-9][0-9.e+-]*")
_LAST_FOLDED = 0x2FA1D  # no later character has another case or a composed form
_DOT_ABOVE = "\u0307"  # İ is lowered to an i and this
_FULL_WIDTH = "！-～"  # a range, for a class in brackets

# Numbers that are not in their shortest form.
_UNUSUAL_NUMBERS = [
    "*[.]*[0-9]0",  # 1.50
    "*[0-9][.]",  # 1.
    "[.][0-9]*",  # .5
    "-[.0]*",  # -0 and -.5
    "*[0-9.][eE][0-9+-]*",  # 1e0
    "*[.]0000*",  # 0.00001, whose key has an exponent
    "*[.]" + "[0-9]" * 15 + "*",  # more digits than a float holds
]
# These are read as numbers only where all the categories are.
_FORMATTED_NUMBERS = [
    "0[0-9]*",  # 01
    "*[0-9]*[^0-9.]*",  # 1,000
    "*[^0-9.-]*[0-9]*",  # +1 and $1
    "*[０-９]*",  # in full-width digits
]
THOUSANDS_AFTER_POINT = "*[.][0-9][0-9][0-9]"  # 1.234, where the decimal mark is a comma
# What turns a lowered 2024q2 into its first month, 2024-04.
QUARTER_STARTS = {"q1": "-01", "q2": "-04", "q3": "-07", "q4": "-10"}


class DoubtfulTexts(NamedTuple):
    globs: list[str]
    exceptions: list[str]  # the spellings that match a glob, and are not in doubt


def spellings(feature: Feature, label: str) -> list[str]:
    """What the cells of a category may be, once they are trimmed and lowered."""
    key = category_key(label, feature.case_sensitive)
    code = feature.codes[key]
    texts = [key, label if feature.case_sensitive else label.lower(), straight(key)]
    if key in BOOLEANS or key in BOOLEAN_SPELLINGS:  # databases write one for the other
        texts += [other_key for other_key, other in feature.codes.items() if other == code]
    texts += [f"{text}.0" for text in texts if _WHOLE_NUMBER.fullmatch(text)]
    if feature.case_sensitive:
        texts += [
            form for word in BOOLEANS if word in texts for form in (word.upper(), word.title())
        ]
    if not key.isascii():
        if not feature.case_sensitive:  # some programs lower only A to Z
            texts += map(lower_ascii, (label, key.upper(), key.title(), key.capitalize()))
        texts += [unicodedata.normalize("NFD", text) for text in texts]
    # Keep only those that mean this category to the engine too: the upper case of ß does not.
    return [text for text in dict.fromkeys(texts) if feature.encode(text) == code]


def all_spellings(feature: Feature) -> list[str]:
    return [text for label in feature.categories for text in spellings(feature, label)]


def blank_spellings(feature: Feature) -> list[str]:
    """The texts that mean unknown, in lower case."""
    texts = {*UNKNOWN, *feature.blanks}
    if feature.has_number_blanks:
        texts |= UNKNOWN_AMONG_NUMBERS
    if feature.has_number_labels:
        numbers = list(map(number_text, feature.blank_numbers))
        texts.update(numbers, (f"{text}.0" for text in numbers if _WHOLE_NUMBER.fullmatch(text)))
    return sorted(texts)


def doubtful_numbers(feature: Feature) -> list[str]:
    """Globs for texts that may be a category's number, though they are none of its spellings."""
    if not any(map(_NUMBER_KEY.fullmatch, feature.codes)):
        return []
    globs = list(_UNUSUAL_NUMBERS)
    if feature.has_number_labels:
        globs += _FORMATTED_NUMBERS
        if feature.decimal == ",":
            globs.append(THOUSANDS_AFTER_POINT)
    return globs


def doubtful_marks(feature: Feature) -> set[str]:
    """Accents and the like that may combine into a letter of a category."""
    letters = set("".join(feature.codes))
    marks = {mark for letter in letters for mark in unicodedata.normalize("NFD", letter)[1:]}
    if _DOT_ABOVE in letters:
        marks.add("İ")
    return marks


def doubtful_texts(feature: Feature, trimmed: str) -> DoubtfulTexts:
    """For a program that has cut the characters in `trimmed` off both ends of a cell."""
    letters = "".join(sorted(_doubtful_letters(feature)))
    untrimmed = "".join(sorted(set(PADDING) - set(trimmed) - {"\0"}))
    globs = [f"*[{letters}{_FULL_WIDTH}]*", f"[{untrimmed}]*", f"*[{untrimmed}]"]
    globs += doubtful_numbers(feature)
    if feature.case_sensitive:  # the engine reads these words in any case even so
        globs += [_in_any_case(word) for word in BOOLEANS if word in feature.codes]
    pattern = re.compile(as_regex(globs), re.DOTALL)
    return DoubtfulTexts(globs, exceptions=list(filter(pattern.match, all_spellings(feature))))


def as_regex(globs: Iterable[str]) -> str:
    """It matches a whole text. The caller must let a dot match a line break too."""
    alternatives = "|".join(globs).replace("?", ".").replace("*", ".*")
    return f"^({alternatives})$"


def lower_ascii(text: str) -> str:
    """With only A to Z lowered."""
    return text.encode().lower().decode()


def variants(letter: str) -> list[str]:
    """The characters that can stand for this one, in another case, width or style."""
    return _variants_by_folded_letter().get(_folded(letter), [letter])


def _doubtful_letters(feature: Feature) -> set[str]:
    """Those beyond ASCII that can stand for a letter of a category or a blank.

    Full-width letters are left out, since all of them are in doubt.
    """
    letters = set("".join((*feature.codes, *blank_spellings(feature))))
    others = {other for letter in letters for other in variants(letter) if not other.isascii()}
    if feature.case_sensitive:  # a letter in another case makes another category
        others = {other for other in others if _normalized(other) != other or not other.isalpha()}
    others = (others | doubtful_marks(feature)) - letters
    return {other for other in others if narrow(other) == other}


def _in_any_case(word: str) -> str:
    return "".join(f"[{letter}{letter.upper()}]" for letter in word)


def _normalized(letter: str) -> str:
    return straight(narrow(unicodedata.normalize("NFC", letter)))


def _folded(letter: str) -> str:
    return _normalized(letter).lower().replace("ς", "σ")


@cache
def _variants_by_folded_letter() -> dict[str, list[str]]:
    found = defaultdict(list)
    for letter in map(chr, range(_LAST_FOLDED + 1)):
        if (folded := _folded(letter)) != letter:
            found[folded].append(letter)
    return {folded: [folded, *others] for folded, others in found.items() if len(folded) == 1}
