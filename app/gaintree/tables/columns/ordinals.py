"""Categories that have an order: the one that the caller lists, or else their natural one."""

from collections.abc import Sequence
from dataclasses import replace

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import (
    BOOLEANS,
    UNKNOWN,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    straight,
    tidy,
)
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.natural_order import natural_order


def ordinal_feature(found: Feature, listed: Sequence[str] | None) -> Feature:
    """`found` has the categories of the table. Each must be `listed`, if there is a list."""
    if listed is not None:
        labels = _checked_labels(found, listed)
    elif found.has_number_labels:
        labels = sorted(found.categories, key=float)
    else:
        labels = natural_order(without_blank_markers(found.categories) or found.categories)
    feature = replace(found, type="ordinal", categories=tuple(labels))

    unlisted = [label for label in found.categories if feature.is_never_seen(feature.encode(label))]
    if lacking := without_blank_markers(unlisted):
        raise InvalidInputError(
            f"ordered: the column {quote(found.name)} holds {quote_all(lacking)}, which its list "
            "lacks. List every value in its place; or if one means unknown, list it in missing."
        )
    # A marker such as NA has no place in an order, unless the caller gives it one.
    return replace(feature, blanks=(*feature.blanks, *(label.lower() for label in unlisted)))


def is_no_or_yes(feature: Feature) -> bool:
    """Whether it has two values of which the first is plainly the lesser."""
    labels = sorted(label.lower() for label in without_blank_markers(feature.categories))
    return feature.is_boolean or labels in (["no", "yes"], ["n", "y"])


def without_blank_markers(labels: Sequence[str]) -> list[str]:
    return [label for label in labels if label.lower() not in UNKNOWN_AMONG_NUMBERS]


def _checked_labels(found: Feature, listed: Sequence[str]) -> list[str]:
    if not listed:
        raise InvalidInputError(f"ordered: the list for {quote(found.name)} is empty.")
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
