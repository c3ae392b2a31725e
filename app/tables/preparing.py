"""From a table to the dataset that a tree is grown on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from app.domain.arrays import Flags, Floats
from app.domain.cells.text import category_key, number_text
from app.domain.dataset import Dataset
from app.domain.errors import InvalidInputError, TooLargeError, nearest, quote, quote_all
from app.domain.features import Feature
from app.domain.model import Names
from app.domain.selection import FEWEST_ROWS
from app.domain.threads import in_slices
from app.tables import screening
from app.tables.encoding import encode
from app.tables.formats.header import no_rows
from app.tables.inference import (
    FEW_VALUES,
    categorical_feature,
    number_categories,
    ordered_feature,
    settled,
)
from app.tables.meanings import Meanings
from app.tables.options import Limits, ReadOptions
from app.tables.table import Table, distinct, recode

MOST_CLASS_NUMBERS = 20
LARGEST_TARGET = 1e100  # so that sums of squares stay finite
_CLASSIFIERS = ("id3", "c45")


@dataclass(frozen=True)
class Choices:
    """What the caller says about the columns."""

    target: str | None = None
    algorithm: str = "auto"
    task: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()


class Prepared(NamedTuple):
    data: Dataset
    features: tuple[Feature, ...]
    target: Feature
    columns: tuple[str, ...]
    algorithm: str
    ignored: tuple[dict[str, str], ...]
    notes: list[str]
    reading: dict[str, Any]


@dataclass(eq=False)
class _Candidate:
    """A column on its way to being a feature. Its cells are encoded in place."""

    meanings: Meanings
    role: str | None = None  # the list that names it: ignore, categorical or numeric
    feature: Feature | None = None
    left_out: str | None = None
    merged: dict[str, list[str]] = field(default_factory=dict)

    @property
    def values(self) -> Floats:
        return self.meanings.column.values

    @property
    def name(self) -> str:
        return self.meanings.column.name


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
            "a comma, semicolon, tab or bar, set separator."
        )
    if (total := screening.total_row(file)) is not None:
        table.notes.append(f"The totals in {table.source.locate(total)} were left out.")
        file = [Meanings(table, meanings.column.without(total), options) for meanings in file]
    candidates, target = _assign_roles(file, choices)
    _find_types(candidates, target, choices)

    goal = _encode_target(target, choices, limits, table.notes)
    kept = ~np.isnan(target.values)
    rows = int(kept.sum())
    algorithm = choices.algorithm
    if algorithm == "auto" and rows < FEWEST_ROWS:
        algorithm = "id3" if goal.categories else "cart"
        table.notes.append(
            f"Under {FEWEST_ROWS} rows there is too little to validate on, so auto is {algorithm}."
        )
    others = [candidate for candidate in candidates if candidate is not target]
    has_cells = _encode_features(others, kept, algorithm, len(table) * len(file))
    if unlabelled := int((has_cells & ~kept).sum()):
        verb = "row has no target and was" if unlabelled == 1 else "rows have no target and were"
        table.notes.append(f"{unlabelled:,} {verb} left out.")

    used = [(c, c.feature) for c in others if c.feature and not c.left_out]
    answers = target.values[kept]
    values = _packed(table.cells, [candidate.values for candidate, _ in used], kept)
    features = tuple(
        replace(feature, missing=int(np.count_nonzero(np.isnan(column))))
        for (_, feature), column in zip(used, values, strict=True)
    )
    levels = np.array([len(feature.categories) for feature in features], np.int64)
    if (pairs := int(levels.sum()) * len(goal.categories)) > limits.max_cells:
        raise TooLargeError(
            f"The table's categories and classes make {pairs:,} pairs, more than the limit of "
            f"{limits.max_cells:,} (GAINTREE_MAX_CELLS). Ignore the columns with most categories."
        )
    merged = {c.name: c.merged for c in candidates if c.merged and not c.left_out}
    table.notes += _spelling_notes(merged, features)
    table.notes += [c.meanings.remark for c, _ in used if c.meanings.remark and not c.role][:20]
    if not features:
        table.notes.append("No column is left to test, so the tree is a single leaf.")
    reading = table.source.reading | {
        "rows_dropped": len(table) - rows,
        "spellings_merged": sum(len(s) for column in merged.values() for s in column.values()),
    }
    if skipped := reading.get("lines_skipped"):
        table.notes.append(f"{skipped} line{'s' * (skipped > 1)} above the header skipped.")
    return Prepared(
        Dataset(values, levels, answers, len(goal.categories)),
        features,
        goal,
        tuple(candidate.name for candidate in others),
        algorithm,
        tuple({"name": c.name, "reason": c.left_out} for c in others if c.left_out),
        table.notes,
        reading,
    )


def _assign_roles(file: list[Meanings], choices: Choices) -> tuple[list[_Candidate], _Candidate]:
    candidates = [_Candidate(meanings) for meanings in file]
    names = Names([candidate.name for candidate in candidates])

    def named(name: str, option: str) -> _Candidate:
        if (place := names.find(name)) is not None:
            return candidates[place]
        near = nearest(name, names.names)
        hint = f"Did you mean {quote(near)}?" if near else f"It has {quote_all(names.names)}."
        if "," in name:
            hint += " To name several columns, repeat the option."
        raise InvalidInputError(f"{option}: the table has no column {quote(name)}. {hint}")

    for role in ("ignore", "categorical", "numeric"):
        for name in getattr(choices, role):
            candidate = named(name, role)
            if candidate.role not in (None, role):
                raise InvalidInputError(f"{quote(name)} is in both {candidate.role} and {role}.")
            candidate.role = role
    if choices.target is not None:
        target = named(choices.target, "target")
    else:
        target = next((c for c in reversed(candidates) if c.role != "ignore"), candidates[-1])
    if target.role == "ignore":
        raise InvalidInputError(f"{quote(target.name)} is the target, so it cannot be in ignore.")
    return candidates, target


def _find_types(candidates: list[_Candidate], target: _Candidate, choices: Choices) -> None:
    """Give the number and date columns their features, and say which columns are texts or ids."""
    declared = target.meanings.table.source.categorical
    for candidate in candidates:
        is_target, role = candidate is target, candidate.role
        forced = role == "numeric" or (is_target and choices.task == "regression")
        if role == "ignore":
            candidate.left_out = "It is listed in ignore."
        elif forced or not (role or candidate.name in declared or (is_target and choices.task)):
            candidate.feature = ordered_feature(candidate.meanings, forced)
        elif candidate.name not in declared:
            candidate.feature = _wholly_numbers(candidate.meanings)
        if is_target and candidate.feature and candidate.feature.type == "date":
            if forced:
                raise InvalidInputError(
                    f"The target {quote(target.name)} holds dates, not numbers."
                )
            candidate.feature = None
    ordered = [candidate.meanings for candidate in candidates if candidate.feature]
    for candidate in candidates:
        if candidate.feature:
            candidate.feature = settled(candidate.feature, candidate.meanings, ordered)
        elif candidate.meanings.column.plain_count and not candidate.left_out:
            candidate.meanings = candidate.meanings.as_texts()


def _wholly_numbers(meanings: Meanings) -> Feature | None:
    """For a column of categories: a number feature if that is all they are, so 1,5 is 1.5."""
    try:
        feature = ordered_feature(meanings)
    except InvalidInputError:
        return None
    return feature if feature and feature.type == "numeric" and not feature.unit else None


def _as_categories(candidate: _Candidate, feature: Feature, as_classes: bool = False) -> Feature:
    """Turn encoded numbers into the codes of categories."""
    coded = number_categories(feature, distinct(candidate.values).tolist(), as_classes)

    def codes(levels: Floats) -> Floats:
        keys = (category_key(number_text(level), False) for level in levels.tolist())
        return np.array([coded.codes[key] for key in keys])

    candidate.values[:] = recode(candidate.values, codes)
    return coded


def _encode_texts(candidate: _Candidate) -> Feature:
    feature, candidate.merged = categorical_feature(candidate.meanings)
    encode(feature, candidate.meanings, candidate.values)
    return feature


def _encode_target(
    target: _Candidate, choices: Choices, limits: Limits, notes: list[str]
) -> Feature:
    name = quote(target.name)
    if target.feature:
        encode(target.feature, target.meanings, target.values)
        feature = target.feature
        if _task_of_numbers(target, choices, limits, notes) == "classification":
            feature = _as_categories(target, feature, as_classes=True)
    else:
        limits.check_classes(
            len({text.lower() for text in target.meanings.texts} - {"", "?"}), name
        )
        feature = _encode_texts(target)
    if np.isnan(target.values).all():
        raise InvalidInputError(
            f"The target {name} is blank in every row, so there are no rows to learn from."
        )
    if len(feature.categories) == 1:
        notes.append(
            f"There is only one class, {quote(feature.categories[0])}, so the tree is one leaf."
        )
    return feature


def _task_of_numbers(target: _Candidate, choices: Choices, limits: Limits, notes: list[str]) -> str:
    name, levels = quote(target.name), distinct(target.values)
    rows, has_fractions = int((~np.isnan(target.values)).sum()), bool((levels % 1).any())
    task = choices.task or {"categorical": "classification", "numeric": "regression"}.get(
        target.role or ""
    )
    if task:
        why = "as asked"
    elif choices.algorithm in _CLASSIFIERS and not has_fractions:
        task, why = "classification", f"since {choices.algorithm} takes whole numbers as classes"
    elif has_fractions:
        task, why = "regression", "since it has fractions"
    else:
        many = len(levels) > MOST_CLASS_NUMBERS or 2 < len(levels) > rows / 2
        task = "regression" if many else "classification"
        why = f"since it has {len(levels):,} different whole values in {rows:,} rows"
    if task == "classification":
        limits.check_classes(len(levels), name)
    elif choices.algorithm in _CLASSIFIERS:
        raise InvalidInputError(
            f"{choices.algorithm} predicts classes, and the target {name} is a number. Use "
            "algorithm=cart for regression, or task=classification to make each value a class."
        )
    elif len(levels) and np.abs(levels).max() > LARGEST_TARGET:
        raise InvalidInputError(
            f"The target {name} has a number past the limit of {LARGEST_TARGET}."
        )
    notes.append(f"The target {name} holds numbers. The task is {task}, {why}; task changes that.")
    return task


def _encode_features(others: list[_Candidate], kept: Flags, algorithm: str, cells: int) -> Flags:
    """Encode the columns and say why any is left out. Returns the rows that have some value."""
    active = [candidate for candidate in others if not candidate.left_out]
    rows, every_row = int(kept.sum()), bool(kept.all())
    ids: dict[_Candidate, str] = {}

    def encode_one(candidate: _Candidate) -> None:
        if feature := candidate.feature:
            encode(feature, candidate.meanings, candidate.values)
        else:
            feature = _encode_texts(candidate)
        values = candidate.values if every_row else candidate.values[kept]
        candidate.left_out = screening.why_empty(values)
        if candidate.role and not np.isnan(values).all():
            candidate.left_out = None
        if feature.type == "numeric" and not candidate.left_out:
            if not candidate.role and (
                why := screening.why_row_number(feature.name, candidate.values)
            ):
                ids[candidate] = why
            wants_codes = algorithm == "id3" and not candidate.role and _few_whole(values, rows)
            if candidate.role == "categorical" or wants_codes:
                feature = _as_categories(candidate, feature)
        candidate.feature = feature

    def encode_slice(start: int, stop: int) -> None:
        for candidate in active[start:stop]:
            is_text = not candidate.feature and not candidate.role
            if is_text and (why := screening.why_unrepeated(candidate.meanings)):
                ids[candidate] = why
            else:
                encode_one(candidate)

    in_slices(encode_slice, len(active), cells)
    remaining = [candidate for candidate in active if not candidate.left_out]
    if len(remaining) > 1:
        for candidate, why in ids.items():
            candidate.left_out = why
    elif remaining and not remaining[0].feature:  # the only feature is never left out as an id
        encode_one(remaining[0])
    has_cells = kept.copy()
    for candidate in () if every_row else others:
        has_cells |= ~np.isnan(candidate.values)
    return has_cells


def _few_whole(values: Floats, rows: int) -> bool:
    if len(distinct(values[:200])) > FEW_VALUES:
        return False
    levels = distinct(values)
    return len(levels) <= min(FEW_VALUES, rows / 2) and not (levels % 1).any()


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
