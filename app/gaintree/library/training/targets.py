"""The target column: whether it holds classes or a number."""

from dataclasses import replace

import numpy as np

from gaintree.domain.learners.learner import Learner
from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import UNKNOWN, number_text
from gaintree.domain.types import Flags, Floats
from gaintree.errors import InvalidInputError
from gaintree.library.training.quantities import is_quantity
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.columns.spellings import misspelled_twin, punctuated_twin, twins_note
from gaintree.tables.options import Limits
from gaintree.tables.table import distinct
from gaintree.types.base import Task

LARGEST_TARGET = 1e100  # so that sums of squares stay finite


def encode_target(
    column: InputColumn, task: Task | None, learner: Learner, limits: Limits, notes: list[str]
) -> Feature:
    """`task` and `learner` are those that the caller asked for."""
    name = quote(column.name)
    if column.feature:
        target = _encode_numbers(column, task, learner, limits, notes)
    else:
        labels = {text.lower() for text in column.parsed.texts} - UNKNOWN
        limits.check_classes(len(labels), name)
        target = column.encode()
        if twins := _twin_classes(column, target):
            notes.append(twins_note(column.name, twins))
    if np.isnan(column.values).all():
        raise InvalidInputError(
            f"The target {name} is blank in every row, so there are no rows to learn from."
        )
    if len(target.categories) == 1:
        notes.append(
            f"There is only one class, {quote(target.categories[0])}, so the tree is one leaf."
        )
    return target


def without_absent_classes(column: InputColumn, target: Feature, kept: Flags) -> Feature:
    """The target with only the classes of the kept rows, whose codes are changed to match."""
    present = distinct(column.values[kept])
    if len(present) >= len(target.categories):
        return target
    column.values[kept] = present.searchsorted(column.values[kept])
    return replace(target, categories=tuple(target.categories[int(code)] for code in present))


def _twin_classes(column: InputColumn, target: Feature) -> tuple[str, str] | None:
    labels = target.categories
    if len(labels) <= 2:  # of two classes, neither is one too many
        return punctuated_twin(labels)
    codes = column.values[~np.isnan(column.values)].astype(np.int64)
    counts = np.bincount(codes, minlength=len(labels)).tolist()
    return punctuated_twin(labels) or misspelled_twin(labels, counts)


def _encode_numbers(
    column: InputColumn, asked: Task | None, learner: Learner, limits: Limits, notes: list[str]
) -> Feature:
    name = quote(column.name)
    target = column.encode()
    column.find_suspected_codes()
    numbers = distinct(column.values)
    task, reason = _task_and_reason(column, numbers, asked, learner)
    if task == "classification":
        limits.check_classes(len(numbers), name)
        target = column.convert_to_categories(sort_as_texts=True)
    elif "regression" not in learner.criteria:
        raise InvalidInputError(
            f"{learner.name} predicts classes, and the target {name} is a number. Use "
            "algorithm=cart for regression, or task=classification to make each value a class."
        )
    elif len(numbers) and np.abs(numbers).max() > LARGEST_TARGET:
        raise InvalidInputError(
            f"The target {name} has a number past the limit of {LARGEST_TARGET}."
        )
    notes.append(
        f"The target {name} holds numbers. The task is {task}, {reason}; task changes that."
    )
    return target


def _task_and_reason(
    column: InputColumn, numbers: Floats, asked: Task | None, learner: Learner
) -> tuple[Task, str]:
    """`numbers` are the column's distinct ones."""
    if asked:
        return asked, "as asked"
    if column.role == "categorical":
        return "classification", "as asked"
    if column.role == "numeric":
        return "regression", "as asked"
    if (numbers % 1).any():
        return "regression", "since it has fractions"
    if "regression" not in learner.criteria:
        return "classification", f"since {learner.name} takes whole numbers as classes"
    rows = np.count_nonzero(~np.isnan(column.values))
    reason = f"since it has {len(numbers):,} different whole values in {rows:,} rows"
    if not is_quantity(column, numbers):
        return "classification", reason
    low, high = map(number_text, numbers[[0, -1]])
    return "regression", f"{reason}, from {low} to {high}"
