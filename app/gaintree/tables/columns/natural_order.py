"""The order that a person would give to labels: low, medium, high; 0-9, 10-19; A1, A2, A10."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

# Each is in ascending order. Labels are matched without their case, spaces and hyphens.
_SCALES = (
    "none zero verylow vlow low lower lowermiddle mediumlow med medium mid middle moderate normal "
    "average mediumhigh uppermiddle upper high higher veryhigh vhigh urgent critical extreme",
    "none tiny verysmall small med medium big large verylarge extralarge huge",
    "xxs xs s m l xl xxl xxxl",
    "none minimal slight mild minor moderate major serious severe verysevere critical fatal",
    "terrible verybad verypoor bad poor belowaverage fair ok average aboveaverage good verygood "
    "vgood great excellent outstanding",
    "never rarely seldom occasionally sometimes often frequently usually veryoften always",
    "stronglydisagree disagree somewhatdisagree neutral neitheragreenordisagree somewhatagree "
    "agree stronglyagree",
    "verydissatisfied veryunsatisfied dissatisfied unsatisfied neutral satisfied verysatisfied",
    "verynegative negative neutral positive verypositive",
    "bronze silver gold platinum diamond",
    "beginner novice intermediate advanced expert",
    "first second third fourth fifth",
    "i ii iii iv v vi vii viii ix x",
)
_PLACES = [{word: place for place, word in enumerate(scale.split())} for scale in _SCALES]
_WORD_BREAK = re.compile(r"[\s_-]+")

_GRADE = re.compile(r"(?P<letters>([a-h])\2{0,2})(?:(?P<sign>[+-])|(?P<step>[1-9]))?")
_SIGN_PLACES = {"+": -1, None: 0, "-": 1}
_STEP = re.compile(r"(?:level|stage|tier|grade|band|phase)[ _-]?[0-9]+")

_AMOUNT = re.compile(
    r"(?P<number>(?:(?<!\w)-)?(?:[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?|\binf\b)) ?(?P<word>[a-z]*)"
)
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")  # digits that are no amount
_THOUSANDS_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_BELOW = re.compile(r"[<≤]|\b(?:under|below|less|fewer|younger|up to)\b")
_ABOVE = re.compile(r"[>≥+]|(?<![a-z])(?:over|above|more|older|plus|greater|up)\b")
_JOINING_WORD = re.compile(
    "to|and|or|than|from|between|under|below|less|fewer|younger|up|over|above|more|older|plus"
    "|greater|old|st|nd|rd|th|inf"
)
_LETTERS = re.compile(r"[^\W\d_]+")
# Spans of time are in days.
_UNIT_SIZES = {"k": 1e3, "m": 1e6, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_DIGITS = re.compile(r"([0-9]+)")


class _Band(NamedTuple):
    low: float
    high: float


def natural_order(labels: Sequence[str]) -> list[str]:
    """Their evident order; or else that of the alphabet, with digits compared as numbers."""
    return evident_order(labels) or sorted(labels, key=_alphanumeric_key)


def evident_order(labels: Sequence[str]) -> list[str] | None:
    """The labels in order, if they are words of a scale, grades, or bands of a number."""
    texts = [label.casefold() for label in labels]
    if len(texts) < 2:
        return None
    if all(map(_STEP.fullmatch, texts)):
        return sorted(labels, key=_alphanumeric_key)
    keys = _places_on_a_scale(texts) or _places_of_grades(texts) or _bands(texts)
    if keys is None:
        return None
    return [label for _, label in sorted(zip(keys, labels, strict=True))]


def _alphanumeric_key(label: str) -> list[tuple[str, float]]:
    parts = _DIGITS.split(label.casefold())
    return list(zip(parts[::2], [*map(float, parts[1::2]), -math.inf], strict=True))


def _places_on_a_scale(texts: list[str]) -> Sequence[tuple[float, ...]] | None:
    """A word that they all have, as in `low risk` and `high risk`, is passed over."""
    words = [_WORD_BREAK.split(text) for text in texts]
    shared = set(words[0]).intersection(*words)
    names = ["".join(word for word in own if word not in shared) for own in words]
    for places in _PLACES:
        if all(name in places for name in names):
            return [(places[name],) for name in names]
    return None


def _places_of_grades(texts: list[str]) -> Sequence[tuple[float, ...]] | None:
    """Such as A1 to G5, A+ to D-, or AAA to C. Bare letters are as often mere names."""
    grades = [grade for text in texts if (grade := _GRADE.fullmatch(text))]
    initials = {text[0] for text in texts}
    if len(grades) < len(texts) or not {"a", "b", "c"} <= initials or max(map(len, texts)) == 1:
        return None
    return [
        (
            ord(grade["letters"][0]),
            -len(grade["letters"]),
            _SIGN_PLACES[grade["sign"]],
            int(grade["step"] or 0),
        )
        for grade in grades
    ]


def _bands(texts: list[str]) -> Sequence[tuple[float, ...]] | None:
    """Such as `< 1 year`, `10-19`, `65+` or `(0, 5]`, if none of them overlaps another."""
    if any(map(_CODE.fullmatch, texts)):
        return None
    bands = []
    for text in texts:
        band = _band(text)
        if band is None:
            return None
        bands.append(band)
    words = {word for text in texts for word in _LETTERS.findall(text)}
    units = {word.removesuffix("s") for word in words if not _JOINING_WORD.fullmatch(word)}
    units.discard("e")  # as in 1e3
    overlap = any(first.high > second.low for first, second in pairwise(sorted(bands)))
    if overlap or len(units - _UNIT_SIZES.keys()) > 1 or len(set(bands)) < len(bands):
        return None
    return bands


def _band(text: str) -> _Band | None:
    if not text.startswith(("(", "[")):  # in an interval, a comma parts the two ends
        text = _THOUSANDS_COMMA.sub("", text)
    amounts = list(_AMOUNT.finditer(text))
    if len(amounts) not in (1, 2):
        return None
    words_before = _LETTERS.findall(text[: amounts[0].start()])
    if not all(map(_JOINING_WORD.fullmatch, words_before)):  # a name, such as Store 12 or E2E3
        return None

    first, last = amounts[0], amounts[-1]
    low, high = float(first["number"]), float(last["number"])
    high_unit = _unit_size(text[last.start() :]) or 1
    # In 1-2 years the unit is that of both ends, but in 500-1k it is not.
    low_unit = _unit_size(first["word"]) or (high_unit if low <= high else 1)
    low, high = low * low_unit, high * high_unit
    if len(amounts) == 2:
        return _Band(low, high) if low <= high else None
    if _BELOW.search(text):
        return _Band(-math.inf, high)
    return _Band(high, math.inf) if _ABOVE.search(text) else _Band(high, high)


def _unit_size(text: str) -> float | None:
    """Of the first word in it that is a known unit."""
    words = (word.removesuffix("s") for word in _LETTERS.findall(text))
    return next((_UNIT_SIZES[word] for word in words if word in _UNIT_SIZES), None)
