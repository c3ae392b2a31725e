"""Many two-way trees whose leaves' values are added up, in one set of flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from gaintree.domain.arrays import owners, ranges, sizes_of, starts_of, sum_by
from gaintree.domain.kernels.layout import LEAF, LeafValues, Routes
from gaintree.domain.kernels.trees.ensembles import add_leaves_by_node, add_leaves_by_row
from gaintree.domain.kernels.trees.traversal import hand_down
from gaintree.domain.threads import in_slices
from gaintree.domain.trees import traversal
from gaintree.domain.trees.tree import PROBABILITY_DIGITS, Tree
from gaintree.domain.types import Floats, Ints

Scale = Literal["probability", "log_odds", "value"]

DEEPEST = 64
_TOGETHER = 512  # pairs of a row and a tree
_SMALL_TREE, _NODES_PER_ROW = 256, 2  # the most nodes for which testing every one pays


@dataclass(frozen=True, eq=False)
class Ensemble(Sequence[Tree]):
    """It has one *output* for a number or for the second of two classes, and else one a class."""

    starts: Ints  # [trees + 1] each tree's nodes; children lie together, after their parent
    routes: Routes
    n_samples: Floats  # [nodes] of the rows that its tree was grown on
    gains: Floats  # [nodes] the loss that each split removed
    leaf_values: LeafValues  # with one output, every leaf has an entry
    base: Floats  # [outputs]
    scale: Scale  # of the base plus the leaves

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: Any) -> Any:
        """One of the trees, as a regression tree of its greatest output."""
        return self.member(range(len(self))[number])[0]

    @cached_property
    def splits(self) -> Ints:
        return np.flatnonzero(self.routes.kind != LEAF)

    @property
    def leaves(self) -> int:
        return len(self.n_samples) - len(self.splits)

    @cached_property
    def most_nodes(self) -> int:
        """Of any one tree."""
        return int(sizes_of(self.starts).max())

    @cached_property
    def parents(self) -> Ints:
        """A root is its own."""
        parents: Ints = np.arange(len(self.n_samples))
        first = self.routes.first_child[self.splits]
        parents[first] = parents[first + 1] = self.splits
        return parents

    @cached_property
    def depths(self) -> Ints:
        is_below = (self.parents != np.arange(len(self.parents))).astype(np.float64)
        depths = is_below.copy()
        hand_down(self.parents, is_below, depths)
        return np.asarray(depths, np.int64)

    @cached_property
    def expected(self) -> Floats:
        """[outputs]: the totals of the mean training row."""
        starts, outputs, values = self.leaf_values
        shares = self.n_samples / self.n_samples[self.starts[owners(self.starts)]]
        return self.base + sum_by(outputs, values * shares[owners(starts)], len(self.base))

    @property
    def nbytes(self) -> int:
        arrays = (*self.routes, *self.leaf_values, self.n_samples, self.gains)
        return sum(array.nbytes for array in arrays)

    def importances(self, columns: int) -> Floats:
        """Each column's share of all the loss that the splits remove."""
        totals = sum_by(self.routes.column[self.splits], self.gains[self.splits], columns)
        return totals / totals.sum() if totals.sum() > 0 else totals

    def totals(self, values: Floats, rows: Ints) -> Floats:
        """[rows, outputs], on its scale."""
        totals = np.zeros((len(rows), len(self.base)))
        trees = (self.routes, self.starts, self.leaf_values)

        def by_row(start: int, stop: int) -> None:
            lists = np.empty((4, _TOGETHER), np.int64)
            add_leaves_by_row(*trees, values, rows[start:stop], lists, totals[start:stop])

        def by_node(first: int, last: int) -> None:
            for start in range(first, last, _TOGETHER):
                own = slice(start, min(start + _TOGETHER, last))
                part = values.take(rows[own], axis=1)
                add_leaves_by_node(*trees, part, np.empty(part.shape[1], np.int64), totals[own])

        add = by_node if self.most_nodes <= min(_SMALL_TREE, _NODES_PER_ROW * len(rows)) else by_row
        in_slices(add, len(rows), len(rows) * len(self) // 4)
        totals += self.base
        return totals

    def linked(self, totals: Floats) -> Floats:
        """[rows, classes] probabilities, or [rows, 1] numbers."""
        if self.scale == "value":
            return totals
        shares = every_class(
            from_log_odds(totals) if self.scale == "log_odds" else totals.clip(0, 1)
        )
        return shares.round(PROBABILITY_DIGITS, out=shares)

    def member(self, number: int) -> tuple[Tree, Floats]:
        """A tree in level order, and [nodes, outputs]: what its rows get from it on average."""
        root, end = self.starts[number : number + 2]
        own, routes, size = slice(root, end), self.routes, int(end - root)
        children, zeros = 2 * (routes.kind[own] != LEAF), np.zeros(size)
        tree = Tree(
            routes.kind[own],
            routes.column[own],
            routes.threshold[own],
            routes.first_child[own] - root,
            children,
            routes.category_starts[root : end + 1],
            routes.categories,
            unknown=(routes.unknown_child[self.parents[own]] == np.arange(root, end)) * 1.0,
            n_samples=self.n_samples[own],
            impurity=zeros,
            value=zeros,
            shrinkage=np.ones(size),
            class_starts=np.zeros(size + 1, np.int64),
            classes=np.empty(0, np.int64),
            class_counts=np.empty(0),
            class_weights=np.empty(0),
        )
        order = tree.level_order(tree.splits)
        tree = tree.subset(order, tree.splits)
        starts, outputs, values = self.leaf_values
        sizes = starts[root + order + 1] - starts[root + order]
        entries, means = ranges(starts[root + order], sizes), np.zeros((len(self.base), size))
        means[outputs[entries], owners(starts_of(sizes))] = values[entries]
        sums = np.array([tree.subtree_sums(part * tree.n_samples) for part in means])
        means = np.where(tree.splits, sums / tree.n_samples, means).T
        return tree.answering(means.max(axis=1, keepdims=True)), means


Estimator = Tree | Ensemble


def outputs(estimator: Estimator, values: Floats) -> Floats:
    """From [columns, rows] to [rows, classes] probabilities, or to [rows, 1] numbers."""
    if isinstance(estimator, Ensemble):
        return estimator.linked(estimator.totals(values, np.arange(values.shape[1])))
    answers = traversal.predict(estimator, values)
    return answers.probabilities if len(estimator.class_weights) else answers.values[:, None]


def from_log_odds(scores: Floats) -> Floats:
    """[rows, outputs] probabilities."""
    if scores.shape[1] == 1:
        return 0.5 + 0.5 * np.tanh(scores / 2)
    odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def every_class(shares: Floats) -> Floats:
    """[rows, classes] probabilities, where two classes have only the second's output."""
    return np.concatenate((1 - shares, shares), axis=1) if shares.shape[1] == 1 else shares
