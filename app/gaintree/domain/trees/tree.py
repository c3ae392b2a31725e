"""A single tree: its splits, its counts and its answers, each by node in level order."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from gaintree.domain.kernels.layout import Shares
from gaintree.domain.kernels.trees.traversal import BLENDED, add_blends, add_shares, blend
from gaintree.domain.threads import unlocked_property
from gaintree.domain.trees.answers import (
    PROBABILITY_DIGITS,
    Answers,
    ListedProbabilities,
    ParentPrior,
    ShrunkShares,
    TeacherPrior,
    answers_from,
    shares_of,
)
from gaintree.domain.trees.counts import ClassCounts, Counts
from gaintree.domain.trees.seen_categories import SeenCategories
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.traversal import apply
from gaintree.domain.types import Flags, Floats, Ints

GAIN, GAIN_RATIO, CUT = range(3)  # the last axis of `Tree.candidates`


class Method(NamedTuple):
    """How a tree was made."""

    splits: Literal["greedy", "searched"] = "greedy"
    prior: Literal["none", "parent", "teacher"] = "none"  # what its answers are pulled toward
    is_pooled: bool = False  # leaves that broke a monotone constraint share their answers

    @property
    def answers_from_own_rows(self) -> bool:
        return self.prior == "none" and not self.is_pooled

    @property
    def lists_probabilities(self) -> bool:
        return self.prior == "teacher" or self.is_pooled


GREEDY = Method()


class Blend(NamedTuple):
    """Where a row ends when it takes every branch at each unknown value."""

    nodes: Ints
    weights: Floats
    first_tests: Ints  # by column: the first split on it that the row met, or -1


@dataclass(frozen=True, eq=False)
class Tree:
    splits: Splits
    counts: Counts
    answers: Answers
    method: Method = GREEDY
    # [first splits, columns, 3]: the best split that each column offered, NaN where it had none.
    candidates: Floats | None = None
    seen_categories: SeenCategories | None = None  # for its texts; older documents have none

    @classmethod
    def of(cls, splits: Splits, counts: Counts, method: Method = GREEDY) -> Tree:
        """The tree in which each node answers from its own rows."""
        return cls(splits, counts, answers_from(splits, counts), method)

    def __len__(self) -> int:
        return len(self.splits)

    @property
    def n_leaves(self) -> int:
        return self.splits.n_leaves

    @property
    def is_classifier(self) -> bool:
        return isinstance(self.counts, ClassCounts)

    @property
    def by_class(self) -> ClassCounts:
        """The counts of a tree that predicts classes."""
        assert isinstance(self.counts, ClassCounts)
        return self.counts

    @property
    def nbytes(self) -> int:
        arrays = [*vars(self.answers).values(), self.candidates, self.seen_categories]
        rest = sum(array.nbytes for array in arrays if array is not None)
        return int(self.splits.nbytes + self.counts.nbytes + rest)

    def with_prior(self, prior: ParentPrior | TeacherPrior) -> Tree:
        is_teacher = isinstance(prior, TeacherPrior)
        method = self.method._replace(prior="teacher" if is_teacher else "parent")
        return replace(self, answers=answers_from(self.splits, self.counts, prior), method=method)

    def with_seen_categories(self, values: Floats) -> Tree:
        """`values` are its training rows, as [columns, rows]."""
        return replace(self, seen_categories=SeenCategories.of(self.splits, values))

    def prune(self, is_kept: Flags) -> Tree:
        """The tree with only these splits, numbered afresh and with no candidates."""
        nodes = self.splits.level_order(is_kept)
        return Tree(
            self.splits.take(nodes, is_kept[nodes]),
            self.counts.take(nodes),
            self.answers.take(nodes),
            self.method,
        )

    def savings(self, risk: Floats) -> Floats:
        """How much of each node's risk its split removes; 0 at a leaf."""
        return np.where(self.splits.is_split, risk - self.splits.children_sums(risk), 0.0)

    @property
    def gains(self) -> Floats:
        """The impurity that each split removes, summed over its rows."""
        return self.savings(self.counts.weighted_count * self.counts.impurity)

    def probabilities(self, nodes: Ints, rounded: bool = True) -> Floats:
        """[nodes, classes]: what a row that stops at each of these nodes is told."""
        if isinstance(self.answers, ListedProbabilities):
            return self.answers.probabilities.take(nodes, axis=0)
        probabilities = np.zeros((len(nodes), self.by_class.n_classes))
        add_shares(self.shares, nodes, probabilities)
        if rounded:
            probabilities.round(PROBABILITY_DIGITS, out=probabilities)
        return probabilities

    def outputs(self, values: Floats, rows: Ints | None = None) -> Floats:
        """From [columns, rows] to [rows, classes] probabilities, or to [rows, 1] numbers."""
        nodes, flags = apply(self.splits, values, rows)
        if not self.is_classifier:  # no regression tree blends
            return self.answers.value[nodes][:, None]
        probabilities = self.probabilities(nodes)
        if self.splits.blends and len(places := np.flatnonzero(flags & BLENDED)):
            probabilities[places] = self._blended(values, places if rows is None else rows[places])
        return probabilities

    def blend(self, values: Floats, row: int) -> Blend:
        nodes, weights = np.empty(len(self), np.int64), np.empty(len(self))
        first_tests = np.full(len(values), -1)
        routes, shares = self.splits.routes, self.counts.unknown_shares
        n_ends = blend(routes, shares, values, row, nodes, weights, first_tests)
        return Blend(nodes[:n_ends], weights[:n_ends], first_tests)

    @unlocked_property
    def shares(self) -> Shares:
        assert isinstance(self.answers, ShrunkShares)
        return shares_of(self.splits, self.by_class, self.answers.shrinkage)

    def _blended(self, values: Floats, rows: Ints) -> Floats:
        probabilities = np.zeros((len(rows), self.by_class.n_classes))
        nodes, weights = np.empty(len(self), np.int64), np.empty(len(self))
        routes, unknown_shares = self.splits.routes, self.counts.unknown_shares
        add_blends(routes, unknown_shares, self.shares, values, rows, nodes, weights, probabilities)
        return probabilities.round(PROBABILITY_DIGITS, out=probabilities)
