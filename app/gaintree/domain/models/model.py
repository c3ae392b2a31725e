"""A trained model: its trees, and all that is needed to read rows for it and to describe it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.profiles import Profile
from gaintree.domain.schema.schema import Schema
from gaintree.domain.trees.conditions import Condition, condition_of
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.trees.ensemble import Ensemble, Estimator, outputs
from gaintree.domain.trees.traversal import node_probabilities
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Criterion, Floats, Json, Task
from gaintree.errors import InvalidInputError

FEW = 30  # classes or categories that a reply lists in full


@dataclass(frozen=True, eq=False)
class Model:
    trees: Sequence[Tree]  # one in a tuple, or an Ensemble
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
    rows: int = 0  # in training
    decision: Decision = LIKELIEST
    is_textbook: bool = False  # its leaves are written by their class, not by their risk
    profiles: tuple[Profile, ...] = ()  # of each feature and then of the answers; or none
    data_sha256: str | None = None  # of the training table, as it was sent

    @property
    def tree(self) -> Tree:
        """The tree of a model that has only one."""
        (tree,) = self.trees
        return tree

    @cached_property
    def ensemble(self) -> Ensemble | None:
        return self.trees if isinstance(self.trees, Ensemble) else None

    @property
    def estimator(self) -> Estimator:
        return self.ensemble or self.tree

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.categories

    @cached_property
    def required(self) -> list[int]:
        """The columns that some tree tests."""
        tested = self.estimator.routes.column[self.estimator.splits]
        columns: list[int] = np.unique(tested).tolist()
        return columns

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.features, self.target, self.columns, self.required)

    def condition(self, node: int) -> Condition:
        return condition_of(self.tree, self.features, node)

    @property
    def positive(self) -> str | None:
        return self.classes[self.decision.positive] if len(self.classes) == 2 else None

    def outputs(self, values: Floats) -> Floats:
        """From [features, rows] to [rows, classes] probabilities, or to [rows, 1] numbers."""
        return outputs(self.estimator, values)

    def deciding_at(self, threshold: float | None) -> "Model":
        """The model with another threshold, if one is given."""
        if threshold is None:
            return self
        check_two_classes("threshold", self.target)
        return replace(self, decision=self.decision._replace(threshold=threshold))

    @cached_property
    def node_answers(self) -> Floats:
        if self.decision.threshold is None:
            return self.tree.value
        return self.decision.answers(node_probabilities(self.tree, np.arange(len(self.tree))))

    @cached_property
    def leads_with_risk(self) -> bool:
        """Whether a leaf is written by its probability of the positive class, or by its class."""
        if len(self.classes) != 2 or (self.is_textbook and self.decision.threshold is None):
            return False
        risks = node_probabilities(self.tree, np.flatnonzero(~self.tree.splits))
        return bool((risks % 1).any())

    @property
    def title(self) -> str:
        """What its tree answers."""
        return self.target.name

    def scores(self, node: int) -> dict[str, float] | None:
        """What a tree of an ensemble adds to each class, among over two."""
        return None

    def mean(self, node: int) -> float:
        """Of a regression node's own rows, which need not be its answer."""
        return float((self.tree.mean if len(self.tree.mean) else self.tree.value)[node])

    def answer(self, node: int) -> str | float:
        value = float(self.node_answers[node])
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

    def _example(self, column: int) -> str | float | None:
        value = self.profiles[column].typical if self.profiles else None
        return None if value is None else self.features[column].show(value)

    def summary(self) -> Json:
        importances = self.estimator.importances(len(self.features)).tolist()
        required = set(self.required)
        return {
            "name": self.name,
            "algorithm": self.algorithm,
            "task": self.task,
            "target": self.target.name,
            "classes": list(self.classes) or None,
            "positive": self.positive,
            "threshold": self.decision.threshold,
            "rows": self.rows,
            "data_sha256": self.data_sha256,
            "trees": len(self.trees),
            "leaves": self.estimator.leaves,
            "depth": int(self.estimator.depths.max()),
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
                    "example": self._example(column),
                }
                for column, feature in enumerate(self.features)
            ],
            "ignored": list(self.ignored),
            "options": self.options,
            "notes": list(self.notes),
            "reading": self.reading,
            "evaluation": self.evaluation,
        }


def check_two_classes(option: str, target: Feature) -> None:
    if len(target.categories) != 2:
        has = f"has {len(target.categories):,}" if target.categories else "is a number"
        raise InvalidInputError(
            f"{option} applies to two classes, and the target {quote(target.name)} {has}."
        )


def row_count(rows: float) -> float:
    """A count of rows for showing: whole, unless unknown values spread rows over branches."""
    rounded = round(float(rows), 6)
    return int(rounded) if rounded % 1 == 0 else rounded
