"""The columns of a training table: what the caller says of each, and what type it has."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from app.domain.arrays import Floats
from app.domain.cells.text import category_key, number_text
from app.domain.errors import InvalidInputError, nearest, quote, quote_all
from app.domain.features import Feature
from app.domain.model import Names
from app.tables.encoding import encode
from app.tables.inference import (
    categorical_feature,
    number_categories,
    ordered_feature,
    settled,
)
from app.tables.meanings import Meanings
from app.tables.table import distinct, recode


@dataclass(frozen=True)
class Choices:
    """What the caller says about the columns."""

    target: str | None = None
    algorithm: str = "auto"
    task: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()


@dataclass(eq=False)
class Candidate:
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


def assign_roles(file: list[Meanings], choices: Choices) -> tuple[list[Candidate], Candidate]:
    candidates = [Candidate(meanings) for meanings in file]
    names = Names([candidate.name for candidate in candidates])

    def named(name: str, option: str) -> Candidate:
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


def find_types(candidates: list[Candidate], target: Candidate, choices: Choices) -> None:
    """Give the number and date columns their features. Any other is to be read as texts."""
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
            try:
                candidate.feature = settled(candidate.feature, candidate.meanings, ordered)
            except InvalidInputError:
                if candidate.role != "categorical":  # categories may stay as they are written
                    raise
                candidate.feature = None
        if (
            not candidate.feature
            and candidate.meanings.column.plain_count
            and not candidate.left_out
        ):
            candidate.meanings = candidate.meanings.as_texts()


def _wholly_numbers(meanings: Meanings) -> Feature | None:
    """For a column of categories: a number feature if that is all they are, so 1,5 is 1.5."""
    try:
        feature = ordered_feature(meanings)
    except InvalidInputError:
        return None
    return feature if feature and feature.type == "numeric" and not feature.unit else None


def as_categories(candidate: Candidate, feature: Feature, as_classes: bool = False) -> Feature:
    """Turn encoded numbers into the codes of categories."""
    coded = number_categories(feature, distinct(candidate.values).tolist(), as_classes)

    def codes(levels: Floats) -> Floats:
        keys = (category_key(number_text(level), False) for level in levels.tolist())
        return np.array([coded.codes[key] for key in keys])

    candidate.values[:] = recode(candidate.values, codes)
    return coded


def encode_texts(candidate: Candidate) -> Feature:
    feature, candidate.merged = categorical_feature(candidate.meanings)
    encode(feature, candidate.meanings, candidate.values)
    return feature
