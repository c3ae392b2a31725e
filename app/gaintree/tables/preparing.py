"""From a table to the dataset that a tree is grown on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import FEWEST_ROWS
from gaintree.domain.learners.learner import Learner
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.features import Feature
from gaintree.domain.threads import in_slices
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.errors import InvalidInputError, TooLargeError
from gaintree.tables.columns import screening
from gaintree.tables.columns.encoding import encode
from gaintree.tables.columns.meanings import Meanings
from gaintree.tables.columns.roles import (
    Choices,
    InputColumn,
    as_categories,
    assign_roles,
    encode_texts,
    find_types,
)
from gaintree.tables.columns.structure import (
    Structure,
    as_counts,
    checked_weights,
    encoded,
    find_structure,
)
from gaintree.tables.columns.targets import encode_target, without_absent_classes
from gaintree.tables.columns.types import FEW_VALUES
from gaintree.tables.formats.header import no_rows
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Table, distinct


class Prepared(NamedTuple):
    data: Dataset
    structure: Structure
    directions: Ints | None  # by feature: 1 if increasing, -1 if decreasing
    features: tuple[Feature, ...]
    target: Feature
    columns: tuple[str, ...]
    learner: Learner
    ignored: tuple[dict[str, str], ...]
    notes: list[str]
    reading: dict[str, Any]


def prepare(table: Table, choices: Choices, options: ReadOptions, limits: Limits) -> Prepared:
    """Infer, screen and encode. The table's cells are used up."""
    if len(table) == 0 or not table.columns:
        raise no_rows()
    file = [Meanings.of(table, column, options) for column in table.columns]
    if not table.source.names_are_certain:
        screening.check_header(file)
    if len(file) == 1:
        raise InvalidInputError(
            f"The table has only one column, {quote(table.names[0])}. It needs a target and "
            "something to predict it from. If its cells are parted by another character than "
            "a comma, semicolon, tab, bar or space, set separator."
        )
    if (total := screening.total_row(file)) is not None:
        table.notes.append(f"The totals in {table.source.locate(total)} were left out.")
        file = [Meanings(table, meanings.column.without(total), options) for meanings in file]
    inputs, target = assign_roles(file, choices)
    find_types(inputs, target, choices)

    goal = encode_target(target, choices, limits, table.notes)
    labelled = kept = ~np.isnan(target.values)
    weights = None
    if column := next((column for column in inputs if column.role == "weight"), None):
        weights = checked_weights(encoded(column), column.name, table.source, labelled)
        kept = weights > 0
        weights, goal = as_counts(weights[kept]), without_absent_classes(target, goal, kept)
        if unweighted := int((labelled & ~kept).sum()):
            table.notes.append(f"Rows whose weight is zero were left out: {unweighted:,}.")
    rows = int(kept.sum())
    learner = _learner_for(choices, goal, rows, table.notes)
    others = [column for column in inputs if column is not target]
    n_samples = rows if weights is None else float(weights.sum())
    has_cells = _encode_features(others, kept, learner, choices, n_samples)
    structure = find_structure(others, target.values, len(goal.categories), kept)
    if unlabelled := int((has_cells & ~labelled).sum()):
        verb = "row has no target and was" if unlabelled == 1 else "rows have no target and were"
        table.notes.append(f"{unlabelled:,} {verb} left out.")

    used = [(c, c.feature) for c in others if c.feature and not c.left_out]
    answers = target.values[kept]
    values = _packed(table.cells, [column.values for column, _ in used], kept)
    features = tuple(
        replace(feature, missing=int(np.count_nonzero(np.isnan(cells))))
        for (_, feature), cells in zip(used, values, strict=True)
    )
    levels = np.array([len(feature.categories) for feature in features], np.int64)
    if (pairs := int(levels.sum()) * len(goal.categories)) > limits.max_cells:
        raise TooLargeError(
            f"The table's categories and classes make {pairs:,} pairs, more than the limit of "
            f"{limits.max_cells:,} (GAINTREE_MAX_CELLS). Ignore the columns with most categories."
        )
    merged = {c.name: c.merged for c in inputs if c.merged and not c.left_out}
    table.notes += _spelling_notes(merged, features)
    table.notes += [c.meanings.remark for c, _ in used if c.meanings.remark and not c.role][:20]
    if not features:
        table.notes.append("No column is left to test, so the tree is a single leaf.")
    reading = table.source.reading | {
        "rows_dropped": len(table) - rows,
        "spellings_merged": sum(len(s) for labels in merged.values() for s in labels.values()),
    }
    if skipped := reading.get("lines_skipped"):
        table.notes.append(f"{skipped} line{'s' * (skipped > 1)} above the header skipped.")
    times = tuple(at for at, feature in enumerate(features) if feature.type in ("date", "time"))
    return Prepared(
        Dataset(
            values,
            levels,
            answers,
            len(goal.categories),
            weights,
            structure.groups,
            structure.times,
            times,
        ),
        structure,
        _directions([column for column, _ in used]),
        features,
        goal,
        tuple(column.name for column in others),
        learner,
        tuple({"name": c.name, "reason": c.left_out} for c in others if c.left_out),
        table.notes,
        reading,
    )


def _learner_for(choices: Choices, goal: Feature, rows: int, notes: list[str]) -> Learner:
    learner = choices.learner
    stand_in = learner.stand_ins.get("classification" if goal.categories else "regression")
    if not stand_in or rows >= FEWEST_ROWS:
        return learner
    if choices.increasing or choices.decreasing:
        stand_in = next(
            other for other in learner.stand_ins.values() if "increasing" in other.options
        )
    notes.append(
        f"Under {FEWEST_ROWS} rows there is too little to validate on, so {learner.name} is "
        f"{stand_in.name}."
    )
    return stand_in


def _directions(used: list[InputColumn]) -> Ints | None:
    for column in used:
        if column.direction and column.feature and not column.feature.is_ordered:
            raise InvalidInputError(
                "increasing and decreasing take numbers, dates and times, and "
                f"{quote(column.name)} holds categories, which have no order."
            )
    directions = np.array([column.direction for column in used], np.int64)
    return directions if directions.any() else None


def _encode_features(
    others: list[InputColumn], kept: Flags, learner: Learner, choices: Choices, n_samples: float
) -> Flags:
    """Encode the columns and say why any is left out. Returns the rows that have some value."""
    active = [column for column in others if not column.left_out]
    every_row = bool(kept.all())
    ids: dict[InputColumn, str] = {}

    def encode_one(column: InputColumn) -> None:
        if feature := column.feature:
            encode(feature, column.meanings, column.values)
        else:
            feature = encode_texts(column)
        values = column.values if every_row else column.values[kept]
        column.left_out = screening.why_empty(values)
        if column.role and not np.isnan(values).all():
            column.left_out = None
        if feature.type == "numeric" and not column.left_out:
            if not column.role and (why := screening.why_row_number(feature.name, column.values)):
                ids[column] = why
            wants_codes = learner.few_whole_numbers_are_categories and not column.role
            # Unless id3 was asked for, only the textbooks' codes 0, 1 and 2 give up their order.
            if wants_codes and learner is not choices.learner:
                wants_codes = bool(np.isin(distinct(values), (0, 1, 2)).all())
            if column.role == "categorical" or (wants_codes and _few_whole(values, n_samples)):
                feature = as_categories(column, feature)
        column.feature = feature

    def encode_slice(start: int, stop: int) -> None:
        for column in active[start:stop]:
            is_text = not column.feature and not column.role
            if is_text and (why := screening.why_unrepeated(column.meanings)):
                ids[column] = why
            else:
                encode_one(column)

    in_slices(encode_slice, len(active), len(active) * len(kept))
    remaining = [column for column in active if not column.left_out]
    if len(remaining) > 1:
        has_others = any(column not in ids for column in remaining)
        for column, why in ids.items():
            if has_others or not column.feature:  # numbers that run in order may be all there is
                column.left_out = why
    elif remaining and not remaining[0].feature:  # the only feature is never left out as an id
        encode_one(remaining[0])
    has_cells = kept.copy()
    for column in () if every_row else others:
        has_cells |= ~np.isnan(column.values)
    return has_cells


def _few_whole(values: Floats, n_samples: float) -> bool:
    if len(distinct(values[:200])) > FEW_VALUES:
        return False
    levels = distinct(values)
    return len(levels) <= min(FEW_VALUES, n_samples / 2) and not (levels % 1).any()


def _packed(cells: Floats, columns: list[Floats], kept: Flags) -> Floats:
    """The kept rows of these columns, moved to the front of the memory that they lie in."""
    rows, every_row = int(kept.sum()), bool(kept.all())
    packed = cells.reshape(-1)[: len(columns) * rows].reshape(len(columns), rows)
    for place, column in zip(packed, columns, strict=True):
        if not every_row or place.ctypes.data != column.ctypes.data:
            place[:] = column if every_row else column[kept]
    return packed


def _spelling_notes(
    merged: dict[str, dict[str, list[str]]], features: Sequence[Feature]
) -> list[str]:
    notes = []
    for name, column in merged.items():
        label, spellings = min(column.items())
        rest = f", and likewise for {len(column) - 1:,} more" if len(column) > 1 else ""
        notes.append(
            f"In {quote(name)}, spellings were merged: {quote_all(spellings)} into "
            f"{quote(label)}{rest}."
        )
    for feature in features:
        labels = set(feature.categories)
        if dotted := next(
            (x for x in feature.categories if x[-1] == "." and x[:-1] in labels), None
        ):
            notes.append(
                f"In {quote(feature.name)}, {quote(dotted)} and {quote(dotted[:-1])} are two "
                "categories. If they mean the same, correct the table."
            )
    return notes[:20] + [f"Spellings differ in {len(notes) - 20} more columns."] * (len(notes) > 20)
