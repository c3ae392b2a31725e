"""Many two-way trees whose leaves' values are added up."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.domain.arrays import owners, ranges, sizes_of, starts_of, sum_by
from gaintree.domain.kernels.layout import LeafValues
from gaintree.domain.kernels.trees.ensembles import add_leaves_by_node, add_leaves_by_row
from gaintree.domain.progress import check_cancelled
from gaintree.domain.threads import in_slices, unlocked_property
from gaintree.domain.trees.answers import PROBABILITY_DIGITS
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints
from gaintree.types.predictions import Scale

DEEPEST = 64
_TOGETHER = 512  # pairs of a row and a tree that move at once
_ROWS_AT_ONCE = 16_384  # between two chances to be cancelled
# Testing every node on all the rows is quicker for trees of up to so many nodes, in all and for
# each row.
_SMALL_TREE = 256
_NODES_PER_ROW = 2


@dataclass(frozen=True, eq=False)
class Member:
    """One tree of an ensemble, in level order."""

    splits: Splits
    n_samples: Floats
    outputs: Floats  # [nodes, outputs]: what the node's rows get from this tree, on average


@dataclass(frozen=True, eq=False)
class Ensemble:
    """It has one *output* for a number or for the second of two classes, and else one a class."""

    splits: Splits
    n_samples: Floats  # [nodes] of the rows that its tree was grown on
    gains: Floats  # [nodes] the loss that each split removed
    leaf_values: LeafValues  # with one output, every leaf has an entry
    base: Floats  # [outputs]
    scale: Scale  # of the base plus the leaves

    @property
    def n_trees(self) -> int:
        return self.splits.n_trees

    @property
    def n_leaves(self) -> int:
        return self.splits.n_leaves

    @unlocked_property
    def most_nodes(self) -> int:
        """Of any one tree."""
        return int(sizes_of(self.splits.tree_starts).max())

    @unlocked_property
    def expected(self) -> Floats:
        """[outputs]: the totals of the mean training row."""
        starts, outputs, values = self.leaf_values
        roots = self.splits.tree_starts[owners(self.splits.tree_starts)]
        shares = self.n_samples / self.n_samples[roots]
        return self.base + sum_by(outputs, values * shares[owners(starts)], len(self.base))

    @property
    def nbytes(self) -> int:
        routes = self.splits.routes
        arrays = (routes.bounds, routes.masks, *self.leaf_values, self.n_samples, self.gains)
        return self.splits.nbytes + sum(array.nbytes for array in arrays)

    def outputs(self, values: Floats, rows: Ints | None = None) -> Floats:
        """From [columns, rows] to [rows, classes] probabilities, or to [rows, 1] numbers."""
        rows = np.arange(values.shape[1]) if rows is None else rows
        return self.linked(self.totals(values, rows))

    def totals(self, values: Floats, rows: Ints) -> Floats:
        """[rows, outputs], on its scale."""
        totals = np.zeros((len(rows), len(self.base)))
        routes, roots, leaves = self.splits.routes, self.splits.tree_starts, self.leaf_values

        def by_row(start: int, stop: int) -> None:
            scratch = np.empty((4, _TOGETHER), np.int64)
            for first in range(start, stop, _ROWS_AT_ONCE):
                check_cancelled()
                part = slice(first, min(first + _ROWS_AT_ONCE, stop))
                add_leaves_by_row(routes, roots, leaves, values, rows[part], scratch, totals[part])

        def by_node(first: int, last: int) -> None:
            for start in range(first, last, _TOGETHER):
                check_cancelled()
                part = slice(start, min(start + _TOGETHER, last))
                cells = values.take(rows[part], axis=1)
                scratch = np.empty(cells.shape[1], np.int64)
                add_leaves_by_node(routes, roots, leaves, cells, scratch, totals[part])

        is_small = self.most_nodes <= min(_SMALL_TREE, _NODES_PER_ROW * len(rows))
        in_slices(by_node if is_small else by_row, len(rows), len(rows) * self.n_trees // 4)
        totals += self.base
        return totals

    def linked(self, totals: Floats) -> Floats:
        """[rows, classes] probabilities, or [rows, 1] numbers."""
        if self.scale == "value":
            return totals
        shares = from_log_odds(totals) if self.scale == "log_odds" else totals.clip(0, 1)
        probabilities = every_class(shares)
        return probabilities.round(PROBABILITY_DIGITS, out=probabilities)

    def member(self, number: int) -> Member:
        check_cancelled()
        root, end = self.splits.tree_starts[number : number + 2]
        splits = self._own_splits(root, end)
        order = splits.level_order(splits.is_split)
        splits, nodes = splits.take(order, splits.is_split[order]), root + order
        n_samples = self.n_samples[nodes]
        starts, outputs, values = self.leaf_values
        n_entries = starts[nodes + 1] - starts[nodes]
        entries = ranges(starts[nodes], n_entries)
        at_leaves = np.zeros((len(self.base), len(nodes)))
        at_leaves[outputs[entries], owners(starts_of(n_entries))] = values[entries]
        sums = np.array([splits.subtree_sums(output * n_samples) for output in at_leaves])
        return Member(splits, n_samples, np.where(splits.is_split, sums / n_samples, at_leaves).T)

    def _own_splits(self, root: int, end: int) -> Splits:
        """A view of one tree's nodes, numbered from its root."""
        splits, own = self.splits, slice(root, end)
        return replace(
            splits,
            tree_starts=np.array([0, end - root]),
            kind=splits.kind[own],
            column=splits.column[own],
            threshold=splits.threshold[own],
            first_child=splits.first_child[own] - root,
            unknown_child=splits.unknown_child[own] - root,
            category_starts=splits.category_starts[root : end + 1],
        )


Estimator = Tree | Ensemble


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
