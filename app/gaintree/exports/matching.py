"""The texts that stand for a category once another program has trimmed and lowered a cell, and
the texts that such a program cannot be trusted with.

A *glob* is a pattern of `*`, `?`, classes in brackets and plain characters, which every target
can match in some form.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import (
    BOOLEANS,
    PADDING,
    UNKNOWN,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    narrow,
    straight,
)

_WHOLE = re.compile(r"-?(?:0|[1-9][0-9]*)")
_LAST_FOLDED = 0x2FA1D  # no later character has another case or a composed form
# Such as 1.50, 1., .5, 1e0, -0, or more digits than a float holds.
_ODD_NUMBERS = [
    "*[.]*[0-9]0", "*[0-9][.]", "[.][0-9]*", "-[.0]*", "*[0-9.][eE][0-9+-]*", "*[.]0000*",
    "*[.]" + "[0-9]" * 15 + "*",
]  # fmt: skip
# Such as 01, +1, $1 or 1,000, which are numbers where all the categories are.
_DRESSED_NUMBERS = ["0[0-9]*", "*[0-9]*[^0-9.]*", "*[^0-9.-]*[0-9]*"]


def spellings(feature: Feature, label: str) -> list[str]:
    key = category_key(label, feature.case_sensitive)
    found = [key, label if keeps_case(feature) else label.lower(), straight(key)]
    if key in ("0", "1", "false", "true"):
        found += [other for other, code in feature.codes.items() if code == feature.codes[key]]
    found += [f"{text}.0" for text in found if _WHOLE.fullmatch(text)]
    if key in ("false", "true") and keeps_case(feature):
        found += [key.upper(), key.title()]
    if not key.isascii():
        if not keeps_case(feature):  # some programs lower only A to Z
            cased = (label, key.upper(), key.title(), key.capitalize())
            found += [text.encode().lower().decode() for text in cased]
        found += [unicodedata.normalize("NFD", text) for text in found]
    # Keep only those that mean this category here too: the upper case of ß does not.
    code = feature.codes[key]
    return [text for text in dict.fromkeys(found) if feature.encode(text) == code]


def blank_spellings(feature: Feature) -> list[str]:
    """In lower case."""
    among_numbers = feature.is_ordered or feature.has_number_labels
    return sorted(
        UNKNOWN | set(feature.blanks) | (UNKNOWN_AMONG_NUMBERS if among_numbers else set())
    )


def keeps_case(feature: Feature) -> bool:
    return feature.case_sensitive and feature.type != "boolean"


def doubtful_numbers(feature: Feature) -> list[str]:
    """Globs for texts that may be a category's number, though they are none of its spellings."""
    if not any(re.fullmatch(r"-?[0-9][0-9.e+-]*", key) for key in feature.codes):
        return []
    dressed = [*_DRESSED_NUMBERS, "*[０-９]*"] if feature.has_number_labels else []
    grouped = ["*[.][0-9][0-9][0-9]"] if dressed and feature.decimal == "," else []
    return _ODD_NUMBERS + dressed + grouped


def doubtful_marks(feature: Feature) -> set[str]:
    """Accents and the like that may combine into a letter of a category."""
    letters = set("".join(feature.codes))
    marks = {mark for letter in letters for mark in unicodedata.normalize("NFD", letter)[1:]}
    return marks | ({"İ"} if "\u0307" in letters else set())


def doubtful_texts(feature: Feature, trimmed: str) -> tuple[list[str], list[str]]:
    """Globs for texts that may be a category in a form that `spellings` lacks, and the spellings
    that match them all the same. The program has cut the characters in `trimmed` off both ends."""
    letters = set("".join((*feature.codes, *blank_spellings(feature))))
    odd = {other for letter in letters for other in variants(letter) if not other.isascii()}
    if keeps_case(feature):  # another case is then another category
        odd = {other for other in odd if _plain(other) != other or not other.isalpha()}
    odd = (odd | doubtful_marks(feature)) - letters
    wide = {letter for letter in odd if narrow(letter) != letter}
    padding = "".join(sorted(set(PADDING) - set(trimmed) - {"\0"}))
    globs = [f"*[{''.join(sorted(odd - wide))}！-～]*", f"[{padding}]*", f"*[{padding}]"]
    globs += doubtful_numbers(feature)
    if keeps_case(feature):  # these words match in any case
        words = (word for word in BOOLEANS if word in feature.codes)
        globs += ["".join(f"[{letter}{letter.upper()}]" for letter in word) for word in words]
    pattern = re.compile(as_regex(globs), re.DOTALL)
    known = (text for label in feature.categories for text in spellings(feature, label))
    return globs, [text for text in known if pattern.match(text)]


def as_regex(globs: Iterable[str]) -> str:
    """For a whole text, where a dot matches a line break too."""
    return f"^({'|'.join(globs).replace('?', '.').replace('*', '.*')})$"


def variants(letter: str) -> list[str]:
    """The characters that can stand for this one, in another case, width or style."""
    return _variants().get(_folded(letter), [letter])


def _plain(letter: str) -> str:
    return straight(narrow(unicodedata.normalize("NFC", letter)))


def _folded(letter: str) -> str:
    return _plain(letter).lower().replace("ς", "σ")


@cache
def _variants() -> dict[str, list[str]]:
    found = defaultdict(list)
    for letter in map(chr, range(_LAST_FOLDED + 1)):
        if (folded := _folded(letter)) != letter:
            found[folded].append(letter)
    return {folded: [folded, *others] for folded, others in found.items() if len(folded) == 1}
