"""The columns of a training table: what the caller says of each, and what type it has."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Learner
from gaintree.domain.messages import nearest, quote, quote_all
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.schema import Names
from gaintree.domain.schema.text import category_key, number_text
from gaintree.domain.types import Floats, Task
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.encoding import encode
from gaintree.tables.columns.meanings import Meanings
from gaintree.tables.columns.types import (
    categorical_feature,
    number_categories,
    ordered_feature,
    with_settled_conventions,
)
from gaintree.tables.table import distinct, recode


@dataclass(frozen=True)
class Choices:
    """What the caller says about the columns."""

    target: str | None = None
    learner: Learner = LEARNERS["auto"]
    task: Task | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()


# The options that each name one column, which is then no feature.
_WHY_NO_FEATURE = {
    "weight": "It holds the rows' weights.",
    "group": "It is the group: its rows stay together in every validation.",
    "time": "It is the time: validation learns from earlier rows and scores later ones.",
}


@dataclass(eq=False)
class InputColumn:
    """A column on its way to being a feature. Its cells are encoded in place."""

    meanings: Meanings
    role: str | None = None  # the option that names it, such as ignore or weight
    direction: int = 0  # 1 if it is listed as increasing, and -1 as decreasing
    feature: Feature | None = None
    left_out: str | None = None
    merged: dict[str, list[str]] = field(default_factory=dict)

    @property
    def values(self) -> Floats:
        return self.meanings.column.values

    @property
    def name(self) -> str:
        return self.meanings.column.name


def assign_roles(file: list[Meanings], choices: Choices) -> tuple[list[InputColumn], InputColumn]:
    inputs = [InputColumn(meanings) for meanings in file]
    names = Names([column.name for column in inputs])

    def named(name: str, option: str) -> InputColumn:
        if (place := names.find(name)) is not None:
            return inputs[place]
        near = nearest(name, names.names)
        hint = f"Did you mean {quote(near)}?" if near else f"It has {quote_all(names.names)}."
        if "," in name:
            hint += " To name several columns, repeat the option."
        raise InvalidInputError(f"{option}: the table has no column {quote(name)}. {hint}")

    listed = {role: getattr(choices, role) for role in ("ignore", "categorical", "numeric")}
    listed |= {role: [name] for role in _WHY_NO_FEATURE if (name := getattr(choices, role))}
    for role, wanted in listed.items():
        for name in wanted:
            column = named(name, role)
            if column.role not in (None, role) and (
                column.role != "ignore" or role not in _WHY_NO_FEATURE
            ):
                raise InvalidInputError(f"{quote(name)} is in both {column.role} and {role}.")
            column.role = role
    source, unused = file[0].table.source, ("ignore", *_WHY_NO_FEATURE)
    if choices.target is not None:
        target = named(choices.target, "target")
    else:
        free = [c for c in inputs if c.role not in unused and c.name not in source.ignored]
        target = next((c for c in free if c.name == source.target), (free or inputs)[-1])
    if target.role in unused:
        raise InvalidInputError(
            f"{quote(target.name)} is the target, so it cannot be in {target.role}."
        )
    for option, direction in (("increasing", 1), ("decreasing", -1)):
        for column in (named(name, option) for name in getattr(choices, option)):
            if column.direction == -direction or column is target or column.role in unused:
                also = "the target" if column is target else f"in {column.role or 'increasing'}"
                raise InvalidInputError(
                    f"{quote(column.name)} is {also}, so it cannot be in {option}."
                )
            column.direction = direction
    for column in inputs:
        if column.name in source.ignored and not column.role and column is not target:
            column.left_out = "The file declares that it is no feature."
    return inputs, target


def find_types(inputs: list[InputColumn], target: InputColumn, choices: Choices) -> None:
    """Give the number and date columns their features. Any other is to be read as texts."""
    declared = target.meanings.table.source.categorical
    for column in inputs:
        is_target, role = column is target, column.role
        forced = role in ("numeric", "weight") or (is_target and choices.task == "regression")
        if role == "ignore":
            column.left_out = "It is listed in ignore."
        elif column.left_out:
            continue
        elif role in _WHY_NO_FEATURE:
            column.feature = (
                _wholly_numbers(column.meanings)
                if role == "group"
                else ordered_feature(column.meanings, forced)
            )
        elif forced or not (role or column.name in declared or (is_target and choices.task)):
            column.feature = ordered_feature(column.meanings, forced)
        elif column.name not in declared:
            column.feature = _wholly_numbers(column.meanings)
        if is_target and column.feature and column.feature.type != "numeric":
            if forced:
                raise InvalidInputError(
                    f"The target {quote(target.name)} holds {column.feature.type}s, not numbers."
                )
            column.feature = None
    ordered = [column.meanings for column in inputs if column.feature]
    for column in inputs:
        if column.feature:
            try:
                column.feature = with_settled_conventions(column.feature, column.meanings, ordered)
            except InvalidInputError:
                if column.role != "categorical":  # categories may stay as they are written
                    raise
                column.feature = None
        if not column.feature and not column.meanings.column.is_all_texts and not column.left_out:
            column.meanings = column.meanings.as_texts()
        column.left_out = _WHY_NO_FEATURE.get(column.role or "", column.left_out)


def _wholly_numbers(meanings: Meanings) -> Feature | None:
    """For a column of categories: a number feature if that is all they are, so 1,5 is 1.5."""
    try:
        feature = ordered_feature(meanings)
    except InvalidInputError:
        return None
    return feature if feature and feature.type == "numeric" and not feature.unit else None


def as_categories(column: InputColumn, feature: Feature, as_classes: bool = False) -> Feature:
    """Turn encoded numbers into the codes of categories."""
    coded = number_categories(feature, distinct(column.values).tolist(), as_classes)

    def codes(levels: Floats) -> Floats:
        keys = (category_key(number_text(level), False) for level in levels.tolist())
        return np.array([coded.codes[key] for key in keys])

    column.values[:] = recode(column.values, codes)
    return coded


def encode_texts(column: InputColumn) -> Feature:
    feature, column.merged = categorical_feature(column.meanings)
    encode(feature, column.meanings, column.values)
    return feature
