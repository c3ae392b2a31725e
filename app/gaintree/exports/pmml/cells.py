"""Expressions that read a cell of text: a category, a boolean or a date."""

import copy
from xml.etree.ElementTree import Element, SubElement

from gaintree.domain.schema.features import Feature
from gaintree.exports.matching import (
    QUARTER_STARTS,
    all_spellings,
    as_regex,
    blank_spellings,
    doubtful_texts,
)

_TRIMMED = " \t\r\n\v\f"  # by trimBlanks
_HAS_CONTROL_CHARACTER = r"(?s)^.*[\x01-\x08\x0e-\x1f].*$"  # JPMML trims these too
_UTC_DATE_OR_EMPTY = r"^(\d{4}-\d\d-\d\d([t ]\d\d:\d\d(:\d\d([.]\d+)?(z|[+]00(:?00)?)?)?)?)?$"
_MONTH = r"^((?:19|20)\d\d-(?:0[1-9]|1[0-2]))$"
# Where the pairs of digits after the year start in 2024-03-25T07:30:00, counting from 1.
_MONTH_AND_DAY = (6, 9)
_TIME_OF_DAY = (12, 15, 18)
_MIDNIGHT = "T00:00:000000000000"  # with zeros to spare, so that a blank too has every pair


def tidied(feature: Feature) -> Element:
    """The value that the tree tests. It is missing where the cell is blank."""
    value = _date_digits(feature) if feature.type == "date" else _category(feature)
    if feature.type == "ordinal":  # one that was never seen has no place, so it is unknown
        return _apply("if", _apply("isIn", value, *all_spellings(feature)), value)
    is_not_empty = _apply("greaterThan", _apply("stringLength", _trimmed(feature)), 0)
    return _apply("if", _apply("and", is_not_empty, _is_no_blank_marker(feature)), value)


def doubtful_count(features: list[Feature]) -> Element:
    """How many of a row's cells might mean something else to the engine."""
    ones = (_apply("if", _is_doubtful(feature), 1, 0) for feature in features)
    return _apply("sum", 0, *ones)


def _cell(feature: Feature) -> Element:
    return Element("FieldRef", field=feature.name)


def _trimmed(feature: Feature) -> Element:
    return _apply("trimBlanks", _cell(feature))


def _lowered(feature: Feature) -> Element:
    return _apply("lowercase", _trimmed(feature))


def _category(feature: Feature) -> Element:
    return _trimmed(feature) if feature.case_sensitive else _lowered(feature)


def _date_text(feature: Feature) -> Element:
    """Lowered. A month such as 2024-03, or a quarter such as 2024Q1, becomes its first day."""
    text = _lowered(feature)
    for quarter, first_month in QUARTER_STARTS.items():
        text = _apply("replace", text, rf"^(\d{{4}})-?{quarter}$", f"$1{first_month}")
    return _apply("replace", text, _MONTH, "$1-01")


def _date_digits(feature: Feature) -> Element:
    """2024-03-25 as 20240325, since evaluators differ in their date functions."""
    padded = _apply("concat", _date_text(feature), _MIDNIGHT)
    year = _apply("substring", padded, 1, 4)
    starts = _MONTH_AND_DAY + _TIME_OF_DAY if feature.has_time else _MONTH_AND_DAY
    pairs = (_apply("substring", padded, start, 2) for start in starts)
    return _apply("concat", year, *pairs)


def _is_no_blank_marker(feature: Feature) -> Element:
    """The empty text is not listed: some evaluators take an empty constant for a missing one."""
    markers = (text for text in blank_spellings(feature) if text)
    return _apply("isNotIn", _lowered(feature), *markers)


def _is_doubtful(feature: Feature) -> Element:
    if feature.type == "date":
        is_readable = _matches(_date_text(feature), _UTC_DATE_OR_EMPTY)
        return _apply("and", _is_no_blank_marker(feature), _apply("not", is_readable))
    text = _category(feature)
    globs, exceptions = doubtful_texts(feature, _TRIMMED)
    is_doubtful = _matches(text, f"(?s){as_regex(globs)}")
    if exceptions:
        is_doubtful = _apply("and", is_doubtful, _apply("isNotIn", text, *exceptions))
    return _apply("or", is_doubtful, _matches(_cell(feature), _HAS_CONTROL_CHARACTER))


def _matches(text: Element, pattern: str) -> Element:
    return _apply("matches", text, pattern)


def _in_attribute(text: str) -> Element:
    """The text as the default value of an expression that is always missing."""
    always_missing = _apply("if", _apply("equal", 0, 1), "?")
    always_missing.set("defaultValue", text)
    return always_missing


def _apply(function: str, *arguments: Element | str | int) -> Element:
    call = Element("Apply", function=function)
    for argument in arguments:
        if isinstance(argument, Element):
            call.append(copy.deepcopy(argument))  # each use is indented on its own
        elif "]" in str(argument):  # PyPMML cuts a Constant there, but not an attribute
            call.append(_in_attribute(str(argument)))
        else:
            data_type = "string" if isinstance(argument, str) else "integer"
            SubElement(call, "Constant", dataType=data_type).text = str(argument)
    return call
