"""Categories that have an order: the one that the caller lists, or else their natural one."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.features import ORDINAL, Feature
from gaintree.domain.schema.text import (
    BOOLEANS,
    UNKNOWN,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    straight,
    tidy,
)
from gaintree.errors import InvalidInputError

_DIGITS = re.compile(r"([0-9]+)")


def ordinal_feature(found: Feature, listed: Sequence[str] | None) -> Feature:
    """`found` has the categories of the table. Each must be `listed`, if there is a list."""
    if listed is None:
        known = [label for label in found.categories if not _is_blank_marker(label)]
        labels = natural_order(known, found)
    else:
        labels = _checked_labels(found, listed)
    feature = replace(found, type=ORDINAL, categories=tuple(labels))

    unlisted = [label for label in found.categories if feature.is_never_seen(feature.encode(label))]
    if lacking := [label for label in unlisted if not _is_blank_marker(label)]:
        raise InvalidInputError(
            f"ordered: the column {quote(found.name)} holds {quote_all(lacking)}, which its list "
            "lacks. List every value in its place; or if one means unknown, list it in missing."
        )
    # A marker such as NA has no place in an order, unless the caller gives it one.
    return replace(feature, blanks=(*feature.blanks, *(label.lower() for label in unlisted)))


def natural_order(labels: Sequence[str], found: Feature) -> list[str]:
    if found.has_number_labels:
        return sorted(labels, key=float)
    return sorted(labels, key=_natural_key)


def _natural_key(label: str) -> list[tuple[str, float]]:
    """Runs of digits compare as numbers, so A2 comes before A10."""
    parts = _DIGITS.split(label.casefold())
    return list(zip(parts[::2], [*map(float, parts[1::2]), -math.inf], strict=True))


def _checked_labels(found: Feature, listed: Sequence[str]) -> list[str]:
    labels: dict[str, str] = {}
    for label in map(tidy, listed):
        where = f"ordered: the list for {quote(found.name)} has {quote(label)}"
        key = straight(category_key(label, found.case_sensitive))
        if label in UNKNOWN or label.lower() in found.blanks:
            raise InvalidInputError(f"{where}, which means unknown. Leave it out.")
        if key in labels:
            raise InvalidInputError(f"{where} after {quote(labels[key])}, the same value.")
        labels[key] = key if key in BOOLEANS else label
    return list(labels.values())


def _is_blank_marker(label: str) -> bool:
    return label.lower() in UNKNOWN_AMONG_NUMBERS
