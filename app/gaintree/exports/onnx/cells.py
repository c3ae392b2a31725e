"""An input as the trees compare it: a number or a code, NaN if unknown, or infinity if doubtful.

ONNX cannot trim a text, and lowers one only by the host's locale. So each category is a regular
expression.
"""

import math
from collections import defaultdict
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


def encoded(graph: Graph, feature: Feature, listed_labels: set[str]) -> str:
    """`listed_labels` are the categories that some split lists."""
    if feature.type == "numeric":
        return _number(graph, feature)
    if feature.type == "date":
        resolution = float(1 if feature.has_time else DAY)
        return graph("Mul", graph("Floor", graph("Div", feature.name, resolution)), resolution)
    if feature.type == "time":
        return feature.name
    if feature.type == "ordinal":  # one that was never seen has no place, so it is unknown
        code = _category(graph, feature, set(feature.categories))
        return graph("Where", graph("Equal", code, NEVER_SEEN), math.nan, code)
    return _category(graph, feature, listed_labels)


def _number(graph: Graph, feature: Feature) -> str:
    value = feature.name
    for blank in feature.blank_numbers:
        value = graph("Where", graph("Equal", value, blank), math.nan, value)
    return value


def _category(graph: Graph, feature: Feature, listed_labels: set[str]) -> str:
    if doubtful := _doubtful_pattern(feature):
        code = _code(graph, feature, set(feature.categories))
        is_never_seen = graph("Equal", code, NEVER_SEEN)
        is_doubtful = graph("And", is_never_seen, _matches(graph, feature, [doubtful]))
        code = graph("Where", is_doubtful, math.inf, code)
    else:
        # A category that no split lists goes the way of a new one, so it need not be recognised.
        code = _code(graph, feature, listed_labels)
    blanks = [_text_pattern(feature, text) for text in blank_spellings(feature)]
    return graph("Where", _matches(graph, feature, blanks), math.nan, code)


def _code(graph: Graph, feature: Feature, labels: set[str]) -> str:
    """The code of a category among `labels`, or else NEVER_SEEN, which is -1.

    A match for each category would be slow. Instead there is one for each bit of the code plus 1,
    against all the categories that have that bit, and the bits are added to -1.
    """
    batches = _in_batches(_patterns_by_code(feature, labels))
    total = graph("Expand", NEVER_SEEN, graph("Shape", feature.name))
    for place in range(len(feature.categories).bit_length()):
        bit = 1 << place
        for batch in batches:
            patterns = [pattern for code, pattern in batch.items() if pattern and (code + 1) & bit]
            if patterns:
                has_bit = _matches(graph, feature, patterns)
                total = graph("Add", total, graph("Where", has_bit, float(bit), 0.0))
    return total


def _patterns_by_code(feature: Feature, labels: set[str]) -> dict[int, str]:
    keys_by_code = defaultdict(list)
    for key, key_code in feature.codes.items():
        keys_by_code[int(key_code)].append(key)
    patterns = {}
    for code, label in enumerate(feature.categories):
        if label in labels:
            texts = dict.fromkeys([label, *keys_by_code[code], *spellings(feature, label)])
            own = (_text_pattern(feature, text) for text in texts if feature.encode(text) == code)
            patterns[code] = "|".join(dict.fromkeys(own))
    return patterns


def _in_batches(patterns: dict[int, str]) -> list[dict[int, str]]:
    batches: list[dict[int, str]] = [{}]
    batch_length = 0
    for code, pattern in patterns.items():
        if batch_length + len(pattern) > _LONGEST_PATTERN:
            batches.append({})
            batch_length = 0
        batches[-1][code] = pattern
        batch_length += len(pattern)
    return batches


def _doubtful_pattern(feature: Feature) -> str | None:
    """For texts that may be a category in a form that its own pattern lacks."""
    globs = []
    if marks := doubtful_marks(feature):
        globs.append(f"*[{''.join(sorted(marks))}]*")
    if numbers := doubtful_numbers(feature):
        globs += [*numbers, "*[０-９．]*"]
    return as_regex(globs).strip("^$") if globs else None


def _text_pattern(feature: Feature, text: str) -> str:
    """The text, with each character in every form that leaves its meaning the same."""
    meaning = str(feature.encode(text))  # as a text, NaN equals itself
    pattern = ""
    for place, letter in enumerate(text):
        before, after = text[:place], text[place + 1 :]
        forms = {
            form
            for form in variants(letter)
            if str(feature.encode(before + form + after)) == meaning
        }
        pattern += _any_of(forms | {letter})
    return pattern


def _any_of(letters: Iterable[str]) -> str:
    escaped = (each if each.isalnum() else f"\\x{{{ord(each):x}}}" for each in sorted(letters))
    return f"[{''.join(escaped)}]"


def _matches(graph: Graph, feature: Feature, patterns: list[str]) -> str:
    """Whether the input, less any padding, matches one of the patterns."""
    padding = f"{_any_of(PADDING)}*"
    pattern = f"(?s){padding}(?:{'|'.join(patterns)}){padding}"
    return graph("RegexFullMatch", feature.name, pattern=pattern)
