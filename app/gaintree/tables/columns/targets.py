"""The target column: whether it is classes or a number."""

from dataclasses import replace

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Flags
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.encoding import encode
from gaintree.tables.columns.roles import Choices, InputColumn, as_categories, encode_texts
from gaintree.tables.options import Limits
from gaintree.tables.table import distinct

MOST_CLASS_NUMBERS = 20
LARGEST_TARGET = 1e100  # so that sums of squares stay finite


def encode_target(
    target: InputColumn, choices: Choices, limits: Limits, notes: list[str]
) -> Feature:
    name = quote(target.name)
    if target.feature:
        encode(target.feature, target.meanings, target.values)
        feature = target.feature
        if _task_of_numbers(target, choices, limits, notes) == "classification":
            feature = as_categories(target, feature, as_classes=True)
    else:
        limits.check_classes(
            len({text.lower() for text in target.meanings.texts} - {"", "?"}), name
        )
        feature = encode_texts(target)
    if np.isnan(target.values).all():
        raise InvalidInputError(
            f"The target {name} is blank in every row, so there are no rows to learn from."
        )
    if len(feature.categories) == 1:
        notes.append(
            f"There is only one class, {quote(feature.categories[0])}, so the tree is one leaf."
        )
    return feature


def without_absent_classes(target: InputColumn, feature: Feature, kept: Flags) -> Feature:
    present = distinct(target.values[kept])
    if len(present) >= len(feature.categories):
        return feature
    target.values[kept] = present.searchsorted(target.values[kept])
    return replace(feature, categories=tuple(feature.categories[int(code)] for code in present))


def _task_of_numbers(
    target: InputColumn, choices: Choices, limits: Limits, notes: list[str]
) -> str:
    name, levels = quote(target.name), distinct(target.values)
    rows, has_fractions = int((~np.isnan(target.values)).sum()), bool((levels % 1).any())
    task = choices.task or {"categorical": "classification", "numeric": "regression"}.get(
        target.role or ""
    )
    only_classifies = "regression" not in choices.learner.criteria
    if task:
        why = "as asked"
    elif only_classifies and not has_fractions:
        task, why = "classification", f"since {choices.learner.name} takes whole numbers as classes"
    elif has_fractions:
        task, why = "regression", "since it has fractions"
    else:
        many = len(levels) > MOST_CLASS_NUMBERS or 2 < len(levels) > rows / 2
        task = "regression" if many else "classification"
        why = f"since it has {len(levels):,} different whole values in {rows:,} rows"
    if task == "classification":
        limits.check_classes(len(levels), name)
    elif only_classifies:
        raise InvalidInputError(
            f"{choices.learner.name} predicts classes, and the target {name} is a number. Use "
            "algorithm=cart for regression, or task=classification to make each value a class."
        )
    elif len(levels) and np.abs(levels).max() > LARGEST_TARGET:
        raise InvalidInputError(
            f"The target {name} has a number past the limit of {LARGEST_TARGET}."
        )
    notes.append(f"The target {name} holds numbers. The task is {task}, {why}; task changes that.")
    return task
