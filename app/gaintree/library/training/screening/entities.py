"""Columns that name many entities of few rows each, such as customers or patients.

A tree would learn each entity by heart, and rows of one entity on both sides of a fold would reward
it for that. A few dozen stores or grades, which new rows will have again, are no such column.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.evaluation.probing import Probe
from gaintree.domain.types import Floats, Ints
from gaintree.library.training.screening.evidence import (
    FOLDS,
    GLANCE_ROWS,
    leave_out,
    sample,
    sampled_groups,
)
from gaintree.library.training.screening.groups import Groups, groups_of
from gaintree.library.training.screening.headers import ID_HEADER, PEOPLE_HEADER
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.table import distinct, span_of

_FEWEST_PEOPLE = 10  # two for each fold
_FEWEST_ENTITIES = 50  # a few dozen values are a vocabulary, however they are spelled
_MOST_ROWS_EACH = 50  # a value with more is well known, and likely to come again
_ENTITIES_PER_ROW = 4  # entities far outnumber the rows of one
_WITHOUT_SIGN = 2  # times fewer rows each, if only the counts suggest entities
_LEAST_REPEATED = 0.05  # the share of rows that repeat an earlier row's entity
_STANDARD_ERRORS = 5  # so that none of a thousand columns passes by chance


class _Suspect(NamedTuple):
    column: InputColumn
    groups: Groups
    n_values: int
    is_named: bool  # its header says that it names entities


def drop_entities(columns: list[InputColumn], typed: TypedTable) -> Groups | None:
    """Drop those of these columns that name entities, and group the rows by the finest."""
    suspects = [suspect for column in columns if (suspect := _as_suspect(column, typed))]
    suspects.sort(key=lambda suspect: (suspect.is_named, suspect.n_values), reverse=True)
    groups = None
    for suspect in suspects:
        column = suspect.column
        if typed.remaining() == [column]:
            break
        if groups and (column.drop_reason or (column.is_numeric and not suspect.is_named)):
            continue  # such a number is more likely a trait of the entities, as their age is
        reason = _why_entities(suspect, typed)
        if not reason:
            continue
        if groups is None:
            groups = suspect.groups
            reason += " Its rows stay together in every validation, unless group=none."
        leave_out(column, reason, "categorical", typed)
    return groups


def _as_suspect(column: InputColumn, typed: TypedTable) -> _Suspect | None:
    """By its name and by how its values repeat."""
    if column.direction or not _may_hold_labels(column):
        return None
    names_people = bool(PEOPLE_HEADER.fullmatch(column.name))
    is_named = names_people or bool(ID_HEADER.fullmatch(column.name))
    fewest = _FEWEST_PEOPLE
    if not names_people:
        fewest = max(_FEWEST_ENTITIES, typed.kept_count // _MOST_ROWS_EACH)

    # There are no more values than their span, which is known without sorting.
    values = typed.kept_values(column)
    span = span_of(values) + 1
    if np.isnan(span) or span < fewest:
        return None
    is_known = ~np.isnan(values)
    count, rows = len(distinct(values)), np.count_nonzero(is_known)
    if not fewest <= count <= (1 - _LEAST_REPEATED) * rows:
        return None
    known = values[is_known]
    are_in_runs = int(np.count_nonzero(known[1:] != known[:-1])) < count
    has_sign = is_named or are_in_runs
    if column.is_numeric and not has_sign and count < span / 2:
        return None  # numbers that were handed out would leave few gaps

    groups = groups_of(column, typed)
    codes = groups.codes[is_known]
    if not (names_people or _have_few_rows_each(codes, has_sign)):
        return None
    target = typed.kept_values(typed.target_column)[is_known]
    if not (has_sign or _rows_are_alike(codes, target, column.is_numeric)):
        return None
    return _Suspect(column, groups, count, is_named)


def _may_hold_labels(column: InputColumn) -> bool:
    """Whether it holds texts or whole numbers. Texts that were dropped as ids may still group."""
    if column.feature is None:
        return column.parsed.column.is_all_texts
    if column.drop_reason:
        return False
    if column.is_numeric:
        return not (column.values[:GLANCE_ROWS] % 1 > 0).any()
    return column.feature.type == "categorical"


def _have_few_rows_each(codes: Ints, has_sign: bool) -> bool:
    sizes = np.bincount(codes)
    is_balanced = sizes.min() == sizes.max()  # as a panel is, and no sample of towns or products
    strictness = 1 if has_sign or is_balanced else _WITHOUT_SIGN
    # As a typical row finds it, so that a few large towns among many small ones count most.
    rows_each = sizes[codes].mean()
    most_rows_each = min(_MOST_ROWS_EACH, len(sizes) / _ENTITIES_PER_ROW)
    return bool(rows_each * strictness <= most_rows_each)


def _rows_are_alike(codes: Ints, target: Floats, is_number: bool) -> bool:
    """Whether the target correlates among the rows of a value, which spares most columns a trial.

    The rows of a measure are also like those of the next number, which counts against it.
    """
    deviations = (target - target.mean()) / (target.std() or 1.0)
    sizes, sums = np.bincount(codes), np.bincount(codes, deviations)
    pairs = float(sizes @ (sizes - 1)) / 2
    if not pairs:
        return False
    correlation = (dot(sums, sums) - dot(deviations, deviations)) / 2 / pairs
    if is_number:
        with_next = dot(sums[1:], sums[:-1]) / float(sizes[1:] @ sizes[:-1])
        correlation -= 2 * abs(with_next)
    return bool(correlation > _STANDARD_ERRORS / pairs**0.5)


def _why_entities(suspect: _Suspect, typed: TypedTable) -> str | None:
    """The evidence, if its header says so, or if it helps only with values that were seen."""
    column = suspect.column
    rows = sampled_groups(suspect.groups.codes)
    codes = np.unique(suspect.groups.codes[rows], return_inverse=True)[1]
    others = sample(typed, [other for other in typed.remaining() if other is not column], rows)

    def probe_with(values: Floats, categories: int) -> Probe:
        all_values = np.vstack([values, others.values])
        all_categories = np.append(categories, others.categories)
        return Probe.of(replace(others, values=all_values, categories=all_categories))

    everyone = np.arange(len(rows))
    plain_folds = others.holdout.folds(everyone, FOLDS)
    grouped_folds = replace(others, groups=codes).holdout.folds(everyone, FOLDS)
    as_labels = probe_with(codes.astype(np.float64), codes.max() + 1)
    seen = as_labels.trial(plain_folds)
    new = as_labels.without(0).trial(grouped_folds)
    if not suspect.is_named:
        if not seen.clearly_beats(new):
            return None
        if column.is_numeric:
            as_measure = probe_with(typed.kept_values(column)[rows], 0).trial(grouped_folds)
            if as_measure.losses.sum() < (seen.losses.sum() + new.losses.sum()) / 2:
                return None  # most of what it tells holds for numbers that were not seen
    return (
        f"It names {suspect.n_values:,} entities, and tells nothing of new ones: a quick model "
        f"scores {seen.score} with it on those that it has seen, and {new.score} without it on "
        "new ones."
    )
