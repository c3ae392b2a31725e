"""A trained model: its trees, and all that is needed to read rows for it and to describe it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.profiles import Profile
from gaintree.domain.schema.schema import Schema
from gaintree.domain.trees.conditions import Condition, condition_of
from gaintree.domain.trees.counts import NumberCounts
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.trees.ensemble import Ensemble, Estimator
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Criterion, Floats, Json, Task
from gaintree.errors import InvalidInputError

FEW = 30  # classes or categories that a reply lists in full


class PredictionArrays(NamedTuple):
    values: Floats  # [rows] a class's code, or a number
    probabilities: Floats  # [rows, classes]


@dataclass(frozen=True, eq=False)
class Model:
    estimator: Estimator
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
        assert isinstance(self.estimator, Tree)
        return self.estimator

    @property
    def ensemble(self) -> Ensemble | None:
        return self.estimator if isinstance(self.estimator, Ensemble) else None

    @property
    def n_trees(self) -> int:
        return self.estimator.splits.n_trees

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.categories

    @cached_property
    def required(self) -> list[int]:
        """The columns that some tree tests."""
        splits = self.estimator.splits
        columns: list[int] = np.unique(splits.column[splits.is_split]).tolist()
        return columns

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.features, self.target, self.columns, self.required)

    def condition(self, node: int) -> Condition:
        return condition_of(self.tree.splits, self.tree.counts.unknown_shares, self.features, node)

    @property
    def positive(self) -> str | None:
        return self.classes[self.decision.positive] if len(self.classes) == 2 else None

    def outputs(self, values: Floats) -> Floats:
        """From [features, rows] to [rows, classes] probabilities, or to [rows, 1] numbers."""
        return self.estimator.outputs(values)

    def predictions(self, outputs: Floats) -> PredictionArrays:
        if self.classes:
            return PredictionArrays(self.decision.answers(outputs), outputs)
        return PredictionArrays(outputs[:, 0], outputs[:, :0])

    @cached_property
    def importances(self) -> Floats:
        """Each feature's share of all that the splits gain."""
        splits, gains = self.estimator.splits, self.estimator.gains
        tested = splits.column[splits.is_split]
        totals = sum_by(tested, gains[splits.is_split].clip(0), len(self.features))
        return totals / totals.sum() if totals.sum() > 0 else totals

    def deciding_at(self, threshold: float | None) -> "Model":
        """The model with another threshold, if one is given."""
        if threshold is None:
            return self
        check_two_classes("threshold", self.target)
        return replace(self, decision=self.decision._replace(threshold=threshold))

    @cached_property
    def node_answers(self) -> Floats:
        if self.decision.threshold is None:
            return self.tree.answers.value
        return self.decision.answers(self.tree.probabilities(np.arange(len(self.tree))))

    @cached_property
    def leads_with_risk(self) -> bool:
        """Whether a leaf is written by its probability of the positive class, or by its class."""
        if len(self.classes) != 2 or (self.is_textbook and self.decision.threshold is None):
            return False
        risks = self.tree.probabilities(np.flatnonzero(self.tree.splits.is_leaf))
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
        assert isinstance(self.tree.counts, NumberCounts)
        return float(self.tree.counts.mean[node])

    def answer(self, node: int) -> str | float:
        value = float(self.node_answers[node])
        return self.classes[int(value)] if self.classes else value

    def distribution(self, node: int) -> dict[str, float] | None:
        """A node's training rows by class. Among many classes, those with none are left out."""
        if not self.classes:
            return None
        counts = self.tree.by_class
        entries = counts.entries_of(node)
        found: dict[str, float] = dict.fromkeys(self.classes, 0) if len(self.classes) <= FEW else {}
        codes, class_counts = (
            counts.classes[entries].tolist(),
            counts.class_counts[entries].tolist(),
        )
        for code, rows in zip(codes, class_counts, strict=True):
            found[self.classes[code]] = row_count(rows)
        return found

    def _example(self, column: int) -> str | float | None:
        value = self.profiles[column].typical if self.profiles else None
        return None if value is None else self.features[column].show(value)

    def summary(self) -> Json:
        importances = self.importances.tolist()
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
            "trees": self.n_trees,
            "leaves": self.estimator.n_leaves,
            "depth": self.estimator.splits.depth,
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
