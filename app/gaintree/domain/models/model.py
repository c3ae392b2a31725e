"""A trained model: its trees, and all that is needed to read rows for it and to describe it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.messages import quote
from gaintree.domain.models.wording import Wording
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.profiles import Profile
from gaintree.domain.schema.schema import Schema
from gaintree.domain.threads import unlocked_property
from gaintree.domain.trees.counts import NumberCounts
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.trees.ensemble import Ensemble, Estimator
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Json
from gaintree.errors import InvalidInputError
from gaintree.types.base import Task
from gaintree.types.models import FeatureSummary, Summary
from gaintree.types.scores import Evaluation, Scores
from gaintree.types.tables import Ignored, Reading
from gaintree.types.trees import Criterion

MOST_LISTED = 30  # classes or categories; a reply lists no more in full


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
    reading: Reading
    name: str | None = None
    options: Json = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    evaluation: Scores | None = None
    rows: int = 0  # in training
    decision: Decision = LIKELIEST
    is_textbook: bool = False  # its leaves are written by their class, not by their risk
    profiles: tuple[Profile, ...] = ()  # of each feature and then of the answers; or none
    data_sha256: str | None = None  # of the training table, as it was sent

    @unlocked_property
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

    @unlocked_property
    def classes(self) -> tuple[str, ...]:
        return self.target.categories

    @unlocked_property
    def required(self) -> list[int]:
        """The columns that some tree tests."""
        splits = self.estimator.splits
        columns: list[int] = np.unique(splits.column[splits.is_split]).tolist()
        return columns

    @property
    def required_features(self) -> list[Feature]:
        return [self.features[column] for column in self.required]

    @unlocked_property
    def schema(self) -> Schema:
        return Schema(self.features, self.target, self.columns, self.required)

    @property
    def positive(self) -> str | None:
        return self.classes[self.decision.positive] if len(self.classes) == 2 else None

    def outputs(self, values: Floats) -> Floats:
        """From [features, rows] to [rows, classes] probabilities, or to [rows, 1] numbers."""
        return self.estimator.outputs(values)

    def predictions(self, outputs: Floats) -> PredictionArrays:
        if self.classes:
            return PredictionArrays(self.decision.answers(outputs), outputs)
        return PredictionArrays(outputs[:, 0], np.empty((len(outputs), 0)))

    @unlocked_property
    def importances(self) -> Floats:
        """Each feature's share of all that the splits gain."""
        splits = self.estimator.splits
        gains = self.estimator.gains[splits.is_split].clip(min=0)
        by_feature = sum_by(splits.column[splits.is_split], gains, len(self.features))
        total = by_feature.sum()
        return by_feature / total if total > 0 else by_feature

    def deciding_at(self, threshold: float | None) -> "Model":
        """The model with another threshold, if one is given."""
        if threshold is None:
            return self
        check_two_classes("threshold", self.target)
        return replace(self, decision=self.decision._replace(threshold=threshold))

    def as_summary(self) -> Summary:
        return Summary(
            name=self.name,
            algorithm=self.algorithm,
            task=self.task,
            target=self.target.name,
            classes=list(self.classes) if self.classes else None,
            positive=self.positive,
            threshold=self.decision.threshold,
            rows=self.rows,
            data_sha256=self.data_sha256,
            trees=self.n_trees,
            leaves=self.estimator.n_leaves,
            depth=self.estimator.splits.depth,
            features=self._feature_summaries(),
            ignored=list(self.ignored),
            options=self.options,
            notes=list(self.notes),
            reading=self.reading,
            evaluation=Evaluation.of(self.evaluation) if self.evaluation else None,
        )

    def _feature_summaries(self) -> list[FeatureSummary]:
        importances = self.importances.tolist()
        required = set(self.required)
        summaries = []
        for column, feature in enumerate(self.features):
            lists_categories = 0 < len(feature.categories) <= MOST_LISTED
            typical = self.profiles[column].typical if self.profiles else None
            summary = FeatureSummary(
                name=feature.name,
                type=feature.type,
                missing=feature.missing,
                importance=importances[column],
                required=column in required,
                categories=list(feature.categories) if lists_categories else None,
                example=None if typical is None else feature.show(typical),
            )
            summaries.append(summary)
        return summaries

    # The rest is for a model of one tree.

    @property
    def title(self) -> str:
        """What the tree answers."""
        return self.target.name

    @unlocked_property
    def leads_with_risk(self) -> bool:
        """Whether a leaf is written by its probability of the positive class, or by its class."""
        if len(self.classes) != 2 or (self.is_textbook and self.decision.threshold is None):
            return False
        probabilities = self._two_class_probabilities[self.tree.splits.is_leaf]
        is_certain = (probabilities == 0) | (probabilities == 1)
        return not is_certain.all()

    @unlocked_property
    def node_answers(self) -> Floats:
        """By node, a number or a class's code. The class follows the threshold, if there is one."""
        if self.decision.threshold is None:
            return self.tree.answers.value
        return self.decision.answers(self._two_class_probabilities)

    @unlocked_property
    def _two_class_probabilities(self) -> Floats:
        """[nodes, 2]. With more classes such a table could be far larger than the tree."""
        return self.tree.probabilities(np.arange(len(self.tree)))

    def answer(self, node: int) -> str | float:
        value = self.node_answers.item(node)
        return self.classes[int(value)] if self.classes else value

    def probabilities(self, node: int) -> Floats:
        """[classes]"""
        if len(self.classes) == 2:
            probabilities: Floats = self._two_class_probabilities[node]
        else:
            probabilities = self.tree.probabilities(np.array([node]))[0]
        return probabilities

    def mean(self, node: int) -> float:
        """Of a regression node's own rows, which need not be its answer."""
        counts = self.tree.counts
        assert isinstance(counts, NumberCounts)
        return float(counts.mean.item(node))

    def distribution(self, node: int) -> dict[str, float] | None:
        """A node's training rows by class. Among many classes, those with none are left out."""
        classes = self.classes
        if not classes:
            return None
        by_class: dict[str, float] = {}
        if len(classes) <= MOST_LISTED:
            by_class = dict.fromkeys(classes, 0)
        counts = self.tree.by_class
        for entry in range(counts.starts.item(node), counts.starts.item(node + 1)):
            label = classes[counts.classes.item(entry)]
            by_class[label] = row_count(counts.class_counts.item(entry))
        return by_class

    def tested_feature(self, node: int) -> Feature:
        """Of a split."""
        return self.features[self.tree.splits.column.item(node)]

    @unlocked_property
    def wording(self) -> Wording:
        """The textbook algorithms' trees are drawn as the books draw them, a test at a time."""
        return Wording(self.tree, self.features, joins_tests=not self.is_textbook)


def check_two_classes(option: str, target: Feature) -> None:
    if len(target.categories) != 2:
        has = f"has {len(target.categories):,}" if target.categories else "is a number"
        raise InvalidInputError(
            f"{option} applies to two classes, and the target {quote(target.name)} {has}."
        )


def row_count(rows: float) -> float:
    """A count of rows for showing: whole, unless unknown values spread rows over branches."""
    if rows % 1 == 0:  # nearly all are, and rounding is slow
        return int(rows)
    rounded = round(float(rows), 6)
    return int(rounded) if rounded % 1 == 0 else rounded
