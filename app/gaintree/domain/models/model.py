"""A trained model: its trees, and all that is needed to read rows for it and to describe it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.schema import Schema
from gaintree.domain.trees.conditions import Condition, condition_of
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Criterion, Json, Task

FEW = 30  # classes or categories that a reply lists in full


@dataclass(frozen=True, eq=False)
class Model:
    trees: tuple[Tree, ...]
    features: tuple[Feature, ...]  # in the order of the trees' columns
    target: Feature
    columns: tuple[str, ...]  # the training table's, without the target
    algorithm: str
    task: Task
    criterion: Criterion  # what `impurity` and the gains measure
    name: str | None = None
    options: Json = field(default_factory=dict)
    ignored: tuple[dict[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    reading: Json = field(default_factory=dict)
    evaluation: Json | None = None

    @property
    def tree(self) -> Tree:
        """The tree of a model that has only one."""
        (tree,) = self.trees
        return tree

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.categories

    @cached_property
    def required(self) -> list[int]:
        """The columns that some tree tests."""
        tested = np.concatenate([tree.column[tree.splits] for tree in self.trees])
        columns: list[int] = np.unique(tested).tolist()
        return columns

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.features, self.target, self.columns, self.required)

    def condition(self, node: int) -> Condition:
        return condition_of(self.tree, self.features, node)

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
            self.tree.classes[runs].tolist(), self.tree.class_counts[runs].tolist(), strict=True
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
            "rows": round(self.tree.n_samples[0]),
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
