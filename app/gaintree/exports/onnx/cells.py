"""An input as the trees compare it: a number or a code, NaN if unknown, or infinity if it might
mean something else to the engine.

ONNX cannot trim a text, and lowers one only by the host's locale. So each category is a regular
expression, and one match for each bit of a code finds it among many.
"""

import math
from collections.abc import Iterable

from gaintree.domain.schema.dates import DAY
from gaintree.domain.schema.features import NEVER_SEEN, Feature
from gaintree.domain.schema.text import PADDING
from gaintree.exports.matching import (
    as_regex,
    blank_spellings,
    doubtful_marks,
    doubtful_numbers,
    spellings,
    variants,
)
from gaintree.exports.onnx.graph import Graph

_LONGEST_PATTERN = 8_000  # characters; much longer ones outgrow the memory that RE2 allows


def encoded(graph: Graph, feature: Feature, tested: set[str]) -> str:
    """`tested` holds the categories that some split lists. All others go the way of a new one."""
    value = feature.name
    if feature.type == "date":
        unit = float(1 if feature.has_time else DAY)
        return graph("Mul", graph("Floor", graph("Div", value, unit)), unit)
    if feature.is_ordered:
        for number in feature.blank_numbers if feature.type == "numeric" else ():
            value = graph("Where", graph("Equal", value, number), math.nan, value)
        return value
    code = _code(graph, feature, tested)
    if doubts := _doubts(feature):
        is_new = graph("Equal", code, NEVER_SEEN)
        code = graph("Where", graph("And", is_new, _matches(graph, value, doubts)), math.inf, code)
    blanks = [_pattern(feature, text) for text in blank_spellings(feature)]
    return graph("Where", _matches(graph, value, _padded(blanks)), math.nan, code)


def _doubts(feature: Feature) -> str:
    """A pattern for texts that may be a category in a form that its own pattern lacks."""
    globs = [f"*[{''.join(sorted(marks))}]*"] if (marks := doubtful_marks(feature)) else []
    if numbers := doubtful_numbers(feature):
        globs += [*numbers, "*[０-９．]*"]
    return _padded([as_regex(globs).strip("^$")]) if globs else ""


def _code(graph: Graph, feature: Feature, tested: set[str]) -> str:
    keys: dict[float, list[str]] = {}
    for key, code in feature.codes.items():
        keys.setdefault(code, []).append(key)
    # A category that no split lists is matched only to tell it from a doubtful text.
    has_doubts = bool(_doubts(feature))
    batches: list[dict[int, str]] = [{}]
    size = 0
    for number, label in enumerate(feature.categories):
        if has_doubts or label in tested:
            texts = dict.fromkeys([label, *keys.get(number, ()), *spellings(feature, label)])
            own = (_pattern(feature, text) for text in texts if feature.encode(text) == number)
            pattern = "|".join(dict.fromkeys(own))
            if (size := size + len(pattern)) > _LONGEST_PATTERN:
                batches, size = [*batches, {}], len(pattern)
            batches[-1][number + 1] = pattern
    total = graph("Expand", NEVER_SEEN, graph("Shape", feature.name))
    for bit in (1 << n for n in range(len(feature.categories).bit_length())):
        for batch in batches:
            if patterns := [pattern for code, pattern in batch.items() if code & bit and pattern]:
                found = _matches(graph, feature.name, _padded(patterns))
                total = graph("Add", total, graph("Where", found, float(bit), 0.0))
    return total


def _pattern(feature: Feature, text: str) -> str:
    """The text, with each character in every form that leaves its meaning the same."""
    meaning = str(feature.encode(text))  # as a text, NaN equals itself

    def forms(at: int) -> Iterable[str]:
        for other in variants(text[at]):
            if str(feature.encode(text[:at] + other + text[at + 1 :])) == meaning:
                yield other

    return "".join(_any_of({letter, *forms(at)}) for at, letter in enumerate(text))


def _any_of(letters: Iterable[str]) -> str:
    escaped = (c if c.isalnum() else f"\\x{{{ord(c):x}}}" for c in sorted(letters))
    return f"[{''.join(escaped)}]"


def _padded(patterns: list[str]) -> str:
    return f"{_any_of(PADDING)}*(?:{'|'.join(patterns)}){_any_of(PADDING)}*"


def _matches(graph: Graph, text: str, pattern: str) -> str:
    return graph("RegexFullMatch", text, pattern=f"(?s){pattern}")
