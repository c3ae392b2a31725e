"""A trained model: a tree, and all that is needed to read rows for it and to describe it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from app.domain.cells.text import narrow, tidy
from app.domain.errors import InvalidInputError, nearest, quote
from app.domain.features import Feature
from app.domain.tree import Tree

Json = dict[str, Any]

FEW = 30  # classes or categories that a reply lists in full


@dataclass(frozen=True, eq=False)
class Model:
    tree: Tree
    features: tuple[Feature, ...]  # in the order of the tree's columns
    target: Feature
    columns: tuple[str, ...]  # the training table's, without the target
    algorithm: str
    name: str | None = None
    options: Json = field(default_factory=dict)
    ignored: tuple[dict[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    reading: Json = field(default_factory=dict)
    evaluation: Json | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.categories

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    @property
    def criterion(self) -> str:
        """What `impurity` and the gains measure."""
        if not self.classes:
            return "squared_error"
        return "gini" if self.algorithm == "cart" else "entropy"

    @cached_property
    def required(self) -> list[int]:
        """The columns that the tree tests."""
        columns: list[int] = np.unique(self.tree.column[self.tree.splits]).tolist()
        return columns

    def answer(self, node: int) -> str | float:
        value = float(self.tree.value[node])
        return self.classes[int(value)] if self.classes else value

    def distribution(self, node: int) -> dict[str, float] | None:
        """A node's training rows by class. Among many classes, those with none are left out."""
        if not self.classes:
            return None
        runs = slice(*self.tree.class_starts[node : node + 2])
        found: dict[str, float] = dict.fromkeys(self.classes, 0) if len(self.classes) <= FEW else {}
        for code, rows in zip(
            self.tree.classes[runs].tolist(), self.tree.class_rows[runs].tolist(), strict=True
        ):
            found[self.classes[code]] = row_count(rows)
        return found

    def summary(self) -> Json:
        importances = self.tree.importances(len(self.features)).tolist()
        required = set(self.required)
        return {
            "name": self.name,
            "algorithm": self.algorithm,
            "task": self.task,
            "target": self.target.name,
            "classes": list(self.classes) or None,
            "rows": round(self.tree.rows[0]),
            "leaves": self.tree.leaves,
            "depth": int(self.tree.depths[-1]),
            "features": [
                {
                    "name": feature.name,
                    "type": feature.type,
                    "missing": feature.missing,
                    "importance": importances[column],
                    "required": column in required,
                    "categories": feature.categories
                    if 0 < len(feature.categories) <= FEW
                    else None,
                }
                for column, feature in enumerate(self.features)
            ],
            "ignored": list(self.ignored),
            "options": self.options,
            "notes": list(self.notes),
            "reading": self.reading,
            "evaluation": self.evaluation,
        }


def row_count(rows: float) -> float:
    """A count of rows for showing: whole, unless unknown values spread rows over branches."""
    rounded = round(float(rows), 6)
    return int(rounded) if rounded % 1 == 0 else rounded


class Names:
    """Finds a column by its exact name, or else by the one name that differs only in case."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._exact = {name: index for index, name in enumerate(names)}

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        loose: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            loose.setdefault(_loosely(name), []).append(index)
        return loose

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        alike = self._loose.get(_loosely(name), [])
        return alike[0] if len(alike) == 1 else None

    def bind(self, model: Model, name: str) -> int:
        """The place of a column that the model needs."""
        index = self.find(name)
        # A model with both `x` and `X` must not take one for the other.
        if index is not None and (
            self.names[index] == name or self.names[index] not in model.columns
        ):
            return index
        known = {*model.columns, model.target.name}
        strangers = [sent for sent in self.names[:5000] if sent not in known]
        near = nearest(name, strangers or self.names[:5000], cutoff=0.0 if strangers else 0.8)
        hint = f" The nearest name sent is {quote(near)}." if near else ""
        raise InvalidInputError(
            f"The column {quote(name)} is absent, and this model needs it.{hint} "
            "If the value is unknown, send null or a blank."
        )


def _loosely(name: str) -> str:
    return narrow(tidy(name)).lower()
