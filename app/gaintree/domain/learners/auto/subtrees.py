"""The best tree of every size that is part of what has been grown."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.histogram.layout import NO_COLUMN, NO_PARENT, NODES, NodePool
from gaintree.domain.kernels.trees.knapsack import (
    LEAVES,
    NODE,
    NONE,
    SPLIT,
    Knapsack,
    fill_knapsack,
    read_knapsack,
)
from gaintree.domain.types import Floats, Ints

_ROOM_PER_NODE = 16  # for the knapsack's lists, at first; most nodes have few leaves below them


class Loss(NamedTuple):
    """A leaf's loss is its impurity times the first, its error times the second, and the third."""

    impurity: float
    error: float
    leaf: float

    def gain_for(self, fall: float) -> float:
        """About the impurity that a split must remove for the loss to fall by this much."""
        return (fall + self.leaf) / (self.impurity + self.error)


class Selection(NamedTuple):
    """A tree among the nodes that were grown. Its arrays are by *place*, in level order."""

    nodes: Ints
    splits: Ints  # the node or alternative whose split each takes; NONE for a leaf
    leaves: Ints  # how many are below each

    def parents(self) -> Ints:
        """The place of each one's parent."""
        return np.append(NO_PARENT, np.flatnonzero(self.splits != NONE).repeat(2))


class Subtrees:
    """The root is the pool's first node. `alternatives` leads from a node to its next one."""

    def __init__(
        self, pool: NodePool, alternatives: Mapping[int, int], loss: Loss, max_leaves: int
    ) -> None:
        self.pool = pool
        self.loss = loss
        nodes = pool.nodes[: pool.used[NODES]]
        is_leaf = nodes["column"] == NO_COLUMN
        self._first_child = np.where(is_leaf, NONE, nodes["first_child"]).astype(np.int64)
        self._alternatives = np.full(len(nodes), NONE)
        self._alternatives[list(alternatives)] = list(alternatives.values())
        losses = loss.impurity * nodes["impurity"].clip(0) + loss.leaf
        self._needs_split = np.zeros(len(nodes), np.bool_)
        if loss.error:  # only a tree of classes has its nodes judged
            losses += loss.error * nodes["error"]
            self._needs_split = nodes["is_by_chance"] != 0
        self._knapsack = self._solve(losses, max_leaves)

    @property
    def losses(self) -> Floats:
        """The least loss of at most 1, 2, 3, … leaves, for as long as it falls."""
        start = self._knapsack.starts[0]
        return self._knapsack.losses[start : start + self._knapsack.lengths[0]]

    def min_gain(self, leaves: int) -> float:
        """The least gain worth growing for, to beat the tree of these two or more leaves.

        It is half the mean gain of the last quarter of them.
        """
        fewer = leaves * 3 // 4
        last_gain = (self.losses[fewer - 1] - self.losses[leaves - 1]) / (leaves - fewer)
        return self.loss.gain_for(last_gain / 2)

    def best(self, leaves: int) -> Selection:
        """The best tree of at most this size."""
        leaves = min(leaves, len(self.losses))
        tree = np.empty((2 * leaves, 3), np.int64)
        count = read_knapsack(self._first_child, self._alternatives, self._knapsack, leaves, tree)
        by_field = tree[:count].T.copy()
        return Selection(by_field[NODE], by_field[SPLIT], by_field[LEAVES])

    def tree(self, leaves: int) -> NodePool:
        """The same, as a pool with no other nodes."""
        best = self.best(leaves)
        is_split = best.splits != NONE
        nodes = self.pool.nodes[np.where(is_split, best.splits, best.nodes)]
        nodes["column"][~is_split] = NO_COLUMN
        splits_before = is_split.cumsum() - is_split
        nodes["first_child"] = 1 + 2 * splits_before
        nodes["parent"] = best.parents()
        return self.pool._replace(nodes=nodes)

    def _solve(self, leaf_losses: Floats, max_leaves: int) -> Knapsack:
        room = _ROOM_PER_NODE * len(leaf_losses)
        while True:
            knapsack = Knapsack(
                starts=np.empty(len(leaf_losses), np.int64),
                lengths=np.empty(len(leaf_losses), np.int64),
                losses=np.empty(room),
                choices=np.empty(room, np.int64),
            )
            if fill_knapsack(
                self._first_child,
                self._alternatives,
                self._needs_split,
                leaf_losses,
                max_leaves,
                knapsack,
            ):
                return knapsack
            room *= 4
