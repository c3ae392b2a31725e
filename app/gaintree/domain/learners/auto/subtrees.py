"""The best tree of every size that is part of what has been grown."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.histogram.layout import NO_COLUMN, NODES, WORK, NodePool
from gaintree.domain.kernels.trees.knapsack import NONE, Knapsack, fill_knapsack, read_knapsack
from gaintree.domain.types import Floats, Ints

GAIN_SHARE = 0.5  # of what a tree's last leaves gained: another is grown while splits gain that
_NODE_WORK = 150  # nanoseconds


class Loss(NamedTuple):
    """A leaf's loss is a sum of these, each times its factor."""

    impurity: float
    error: float
    leaf: float

    def gain_for(self, fall: float) -> float:
        """About the impurity that a split must remove for the loss to fall by this much."""
        return (fall + self.leaf) / (self.impurity + self.error)


class Choice(NamedTuple):
    """A tree among the nodes that were grown, in level order."""

    nodes: Ints
    splits: Ints  # the node or rival whose split each takes; NONE for a leaf
    leaves: Ints  # below each


class Subtrees:
    def __init__(
        self, pool: NodePool, alternatives: Mapping[int, int], loss: Loss, max_leaves: int
    ) -> None:
        """The root is the first node. `alternatives` leads from a node to its next one."""
        self.pool, self.loss = pool, loss
        nodes = pool.nodes[: pool.used[NODES]]
        pool.used[WORK] += _NODE_WORK * len(nodes)
        first_child = np.where(nodes["column"] == NO_COLUMN, NONE, nodes["first_child"])
        self._links = (first_child.astype(np.int64), np.full(len(nodes), NONE))
        self._links[1][list(alternatives)] = list(alternatives.values())
        losses = loss.impurity * nodes["impurity"].clip(0) + loss.error * nodes["error"] + loss.leaf
        room = 16 * len(nodes)
        while True:
            starts, lengths = np.empty((2, len(nodes)), np.int64)
            self._found = Knapsack(starts, lengths, np.empty(room), np.empty(room, np.int64))
            if fill_knapsack(*self._links, losses, max_leaves, self._found):
                return
            room *= 4

    @property
    def losses(self) -> Floats:
        """The least loss of at most 1, 2, 3, … leaves, for as long as it falls."""
        start = self._found.starts[0]
        return self._found.losses[start : start + self._found.lengths[0]]

    def min_gain(self, leaves: int) -> float:
        """The least gain worth growing for, to beat the tree of these two or more leaves."""
        losses, fewer = self.losses, leaves * 3 // 4
        last_gain = (losses[fewer - 1] - losses[leaves - 1]) / (leaves - fewer)
        return self.loss.gain_for(GAIN_SHARE * last_gain)

    def best(self, leaves: int) -> Choice:
        leaves = min(leaves, len(self.losses))
        tree = np.empty((2 * leaves, 3), np.int64)
        count = read_knapsack(*self._links, self._found, leaves, tree)
        return Choice(*tree[:count].T.copy())

    def tree(self, leaves: int) -> NodePool:
        """The best tree of at most this size, on its own."""
        choice = self.best(leaves)
        is_split = choice.splits != NONE
        nodes = self.pool.nodes[np.where(is_split, choice.splits, choice.nodes)]
        nodes["column"][~is_split] = NO_COLUMN
        nodes["first_child"] = 2 * (is_split.cumsum() - is_split) + 1
        nodes["parent"] = np.append(-1, np.flatnonzero(is_split).repeat(2))
        return self.pool._replace(nodes=nodes)
