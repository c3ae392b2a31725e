"""Finding a column that names many entities of few rows each, such as customers or patients.

A tree would learn each entity by heart, and rows of one entity on both sides of a fold would reward
it for that. A few stores or products, with many rows each, are no such column.
"""

import re

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.tables.columns.roles import InputColumn
from gaintree.tables.columns.screening import ID_NAME
from gaintree.tables.table import distinct

_PEOPLE = (
    "customer|client|patient|person|subject|participant|respondent|individual|user|member|account"
    "|employee|worker|student|borrower|household|subscriber|kunde|cliente"
)
_ENTITY_NAME = re.compile(rf"(?i)(?:{_PEOPLE})(?:[\W_]*(?:id|no|nr|num|number|code|key|ref|name))?")
# A number under a looser name, such as week_number or price_index, is mostly a measure.
_ID_NUMBER_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|nr|pk))|(?i:id[\W_].*)|.*[a-z](?:Id|ID)")
_ID_VALUE = re.compile(r"[^\W\d]{0,12}[-_ #]?\d+|[0-9a-f-]{8,}|\S+@\S+", re.IGNORECASE)

# The fewest entities, and the most rows for each on average, by how plainly they are entities.
AS_PEOPLE, AS_IDS, AS_ANYTHING = (15, 200), (30, 50), (100, 20)
LEAST_REPEATED = 0.05  # of the rows, those that repeat an earlier row's entity
ALIKE = 0.15  # the correlation from which the rows of a value count as alike


def find_entity(columns: list[InputColumn], target: Floats, kept: Flags) -> InputColumn | None:
    """Of the columns that name entities, the one with most."""
    found = [
        (count, -place) for place, c in enumerate(columns) if (count := _entities(c, target, kept))
    ]
    return columns[-max(found)[1]] if found else None


def group_codes(values: Floats) -> Ints:
    """A row with a blank is a group of its own."""
    return np.unique(values, return_inverse=True, equal_nan=False)[1]


def is_named_as_entity(name: str, is_text: bool = False) -> bool:
    return bool(
        _ENTITY_NAME.fullmatch(name) or (ID_NAME if is_text else _ID_NUMBER_NAME).fullmatch(name)
    )


def _entities(column: InputColumn, target: Floats, kept: Flags) -> int:
    """How many it names; 0 if it is no such column."""
    feature, texts = column.feature, column.meanings.column.texts
    if (feature and feature.type not in ("numeric", "categorical")) or (
        column.values[:200] % 1 > 0
    ).any():
        return 0
    is_text = column.meanings.column.is_all_texts and not (feature and feature.is_ordered)
    is_named = is_named_as_entity(column.name, is_text)
    is_coded = (
        is_text
        and len(texts) > 0
        and all(map(_ID_VALUE.fullmatch, texts.head(50).str.strip_chars()))
    )
    fewest, most_rows = AS_IDS if is_named or is_coded else AS_ANYTHING
    if _ENTITY_NAME.fullmatch(column.name):
        fewest, most_rows = AS_PEOPLE
    span = (
        len(texts) if is_text else np.fmax.reduce(column.values) - np.fmin.reduce(column.values) + 1
    )
    if not span >= max(fewest, np.count_nonzero(kept) / most_rows / 2):
        return 0  # plain without sorting
    is_known = kept & ~np.isnan(column.values)
    values = column.values[is_known]
    count = len(distinct(values))
    if not max(fewest, len(values) / most_rows) <= count <= (1 - LEAST_REPEATED) * len(values):
        return 0
    if is_named or is_coded:
        return count
    codes = group_codes(values)
    is_listed = _is_listed_in_turn(codes)
    if is_text:
        return (
            count
            if is_listed or (len(values) >= 2 * count and not _has_common_values(codes))
            else 0
        )
    is_dense = 2 * count > span and np.bincount(codes).max() * count < 8 * len(codes)
    return count if (is_listed or is_dense) and _is_arbitrary_code(codes, target[is_known]) else 0


def _is_listed_in_turn(codes: Ints) -> bool:
    """Whether most values have the same number of rows, or have their rows together."""
    sizes = np.bincount(codes)
    is_balanced = np.bincount(sizes)[2:].max(initial=0) > 0.8 * len(sizes)
    return bool(
        is_balanced or np.count_nonzero(np.diff(codes)) < 1.1 * len(sizes) < 0.6 * len(codes)
    )


def _has_common_values(codes: Ints) -> bool:
    """As towns and job titles have, where a few values hold many of the rows."""
    return bool(np.sort(np.bincount(codes))[-10:].sum() > 0.3 * len(codes))


def _is_arbitrary_code(codes: Ints, target: Floats) -> bool:
    """Whether the rows of a number are alike in their target, and those of the next are not."""
    deviations = (target - target.mean()) / (target.std() or 1.0)
    sizes, sums = np.bincount(codes), np.bincount(codes, deviations)
    pairs = float(sizes @ (sizes - 1))
    within = (dot(sums, sums) - dot(deviations, deviations)) / pairs
    between = dot(sums[1:], sums[:-1]) / float(sizes[1:] @ sizes[:-1])
    return within > ALIKE + 3 / pairs**0.5 and abs(between) < within / 3
