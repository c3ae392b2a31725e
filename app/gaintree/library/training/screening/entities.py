"""Columns that name many entities of few rows each, such as customers or patients.

A tree would learn each entity by heart, and rows of one entity on both sides of a fold would reward
it for that. A few stores or products, with many rows each, are no such column.
"""

import re
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.types import Floats, Ints
from gaintree.library.training.screening.groups import group_codes
from gaintree.library.training.screening.ids import ID_HEADER
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.table import distinct

_PEOPLE = (
    "customer|client|patient|person|subject|participant|respondent|individual|user|member|account"
    "|employee|worker|student|borrower|household|subscriber|kunde|cliente"
)
_PEOPLE_HEADER = re.compile(
    rf"(?i)(?:{_PEOPLE})(?:[\W_]*(?:id|no|nr|num|number|code|key|ref|name))?"
)
# A number under a looser name, such as week_number or price_index, is mostly a measure.
_NUMBER_ID_HEADER = re.compile(r"(?i:(?:.*[\W_])?(?:id|nr|pk))|(?i:id[\W_].*)|.*[a-z](?:Id|ID)")
_ID_TEXT = re.compile(r"[^\W\d]{0,12}[-_ #]?\d+|[0-9a-f-]{8,}|\S+@\S+", re.IGNORECASE)


class _Threshold(NamedTuple):
    fewest_entities: int
    most_rows_each: int  # on average


# The plainer it is that a column names entities, the less its counts must show it.
_FOR_PEOPLE = _Threshold(fewest_entities=15, most_rows_each=200)
_FOR_IDS = _Threshold(fewest_entities=30, most_rows_each=50)
_FOR_OTHERS = _Threshold(fewest_entities=100, most_rows_each=20)

_LEAST_REPEATED = 0.05  # the share of rows that repeat an earlier row's entity
_LEAST_CORRELATION = 0.15  # from which the rows of a value count as alike
_GLANCE_ROWS = 200
_GLANCE_TEXTS = 50


def drop_entities(typed: TypedTable) -> InputColumn | None:
    """Drop the columns that name entities. Returns the one with most, to group the rows by."""
    candidates = [column for column in typed.columns if column.role in (None, "ignore")]
    counts = {column: count for column in candidates if (count := _count_entities(column, typed))}
    group_column = None
    for column in sorted(counts, key=counts.__getitem__, reverse=True):
        is_only_feature = typed.remaining() == [column]
        if is_only_feature and not _has_entity_header(column.name, is_text=False):
            break
        if not column.drop_reason:
            count = len(np.unique(typed.kept_values(column)))
            column.drop_reason = (
                f"It names {count:,} entities of few rows each, which tells nothing of new ones."
            )
        if group_column is None:
            group_column = column
            column.drop_reason += " Its rows stay together in every validation."
    return group_column


def _count_entities(column: InputColumn, typed: TypedTable) -> int:
    """How many entities the column names; 0 if its values are something else."""
    feature, raw = column.feature, column.parsed.column
    if feature and feature.type not in ("numeric", "categorical"):
        return 0
    if (column.values[:_GLANCE_ROWS] % 1 > 0).any():
        return 0
    is_text = raw.is_all_texts and not column.is_numeric
    looks_like_ids = _has_entity_header(column.name, is_text) or (is_text and _has_id_texts(column))
    fewest, most_rows_each = _threshold(column.name, looks_like_ids)

    # There are no more entities than the span of the values, which is known without sorting.
    if is_text:
        span = len(raw.texts)
    else:
        span = np.fmax.reduce(column.values) - np.fmin.reduce(column.values) + 1
    if np.isnan(span) or span < max(fewest, typed.kept_count / most_rows_each / 2):
        return 0

    is_known = typed.kept & ~np.isnan(column.values)
    values = column.values[is_known]
    count = len(distinct(values))
    if (
        not max(fewest, len(values) / most_rows_each)
        <= count
        <= (1 - _LEAST_REPEATED) * len(values)
    ):
        return 0
    if looks_like_ids:
        return count
    codes = group_codes(values)
    if is_text:
        are_entities = _texts_act_as_entities(codes, count)
    else:
        target = typed.target_column.values[is_known]
        are_entities = _numbers_act_as_entities(codes, count, span, target)
    return count if are_entities else 0


def _has_entity_header(name: str, is_text: bool) -> bool:
    id_header = ID_HEADER if is_text else _NUMBER_ID_HEADER
    return bool(_PEOPLE_HEADER.fullmatch(name) or id_header.fullmatch(name))


def _has_id_texts(column: InputColumn) -> bool:
    texts = column.parsed.column.first_texts(_GLANCE_TEXTS, stripped=True)
    return bool(texts) and all(map(_ID_TEXT.fullmatch, texts))


def _threshold(name: str, looks_like_ids: bool) -> _Threshold:
    if _PEOPLE_HEADER.fullmatch(name):
        return _FOR_PEOPLE
    return _FOR_IDS if looks_like_ids else _FOR_OTHERS


def _texts_act_as_entities(codes: Ints, count: int) -> bool:
    if _is_panel(codes):
        return True
    # Of towns and job titles, the ten commonest hold many of the rows.
    has_common_values = np.sort(np.bincount(codes))[-10:].sum() > 0.3 * len(codes)
    return len(codes) >= 2 * count and not has_common_values


def _numbers_act_as_entities(codes: Ints, count: int, span: float, target: Floats) -> bool:
    fill_their_span = 2 * count > span
    none_is_common = np.bincount(codes).max() * count < 8 * len(codes)
    are_numbered = _is_panel(codes) or (fill_their_span and none_is_common)
    return bool(are_numbered and _order_is_arbitrary(codes, target))


def _is_panel(codes: Ints) -> bool:
    """Whether most values have the same number of rows, or have their rows together."""
    sizes = np.bincount(codes)
    is_balanced = np.bincount(sizes)[2:].max(initial=0) > 0.8 * len(sizes)
    changes = np.count_nonzero(np.diff(codes))
    are_in_runs = changes < 1.1 * len(sizes) < 0.6 * len(codes)
    return bool(is_balanced or are_in_runs)


def _order_is_arbitrary(codes: Ints, target: Floats) -> bool:
    """Whether the target correlates among the rows of a number, but not with the next number's."""
    deviations = (target - target.mean()) / (target.std() or 1.0)
    sizes = np.bincount(codes)
    sums = np.bincount(codes, deviations)
    pairs = float(sizes @ (sizes - 1))
    within = (dot(sums, sums) - dot(deviations, deviations)) / pairs
    between = dot(sums[1:], sums[:-1]) / float(sizes[1:] @ sizes[:-1])
    by_chance = 3 / pairs**0.5  # three standard errors
    return within > _LEAST_CORRELATION + by_chance and abs(between) < within / 3
