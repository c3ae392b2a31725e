"""The texts that stand for a category once another program has trimmed and lowered a cell."""

import re
import unicodedata
from collections.abc import Iterable

from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import UNKNOWN, UNKNOWN_AMONG_NUMBERS, category_key, straight
from gaintree.errors import InvalidInputError

_WHOLE = re.compile(r"-?(?:0|[1-9][0-9]*)")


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


def check_exportable(features: Iterable[Feature], form: str) -> None:
    for feature in features:
        if feature.type == "time":
            raise InvalidInputError(
                f"The tree tests the times in {quote(feature.name)}, which the {form} export "
                "cannot compare. Train it with that column as a number of seconds."
            )


def keeps_case(feature: Feature) -> bool:
    return feature.case_sensitive and feature.type != "boolean"
