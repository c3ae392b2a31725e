"""The best tree of each size, by search.

It starts from the greedy tree. Then, from the root down, each node of the best tree so far gets
rivals: other splits of its rows, each with a greedy tree below it. A knapsack over all that has
been grown gives the best tree of every size at once.
"""

from collections.abc import Callable
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from gaintree.domain.growing.histogram.buffers import new_trees
from gaintree.domain.growing.histogram.grower import LEAF, Grower, Record
from gaintree.domain.kernels.histogram.growing import GrowthParams
from gaintree.domain.kernels.histogram.layout import ANY_CUT, NO_COLUMN, NODE, NODES, WORK, Trees
from gaintree.domain.kernels.histogram.partitioning import split_rows
from gaintree.domain.kernels.histogram.splitting import NO_GAIN
from gaintree.domain.kernels.trees.knapsack import NONE, Knapsack, fill_knapsack, read_knapsack
from gaintree.domain.progress import Progress
from gaintree.domain.types import Floats, Ids, Ints

MOST_NODES, MOST_CODES = 1 << 21, 1 << 24
OTHER_COLUMNS, LIFTED_SPLITS = 3, 2  # the rivals of a node
GAIN_SHARE = 0.5  # of what the tree's last leaves gained: a rival is grown while splits gain that
_CALL_WORK, _NODE_WORK = 20_000, 150  # nanoseconds: to start a tree, and for a node in the knapsack
_DEPTH = (NODE.names or ()).index("depth")


class Loss(NamedTuple):
    """A leaf's loss is a sum of these, each times its factor."""

    impurity: float
    error: float
    leaf: float


class Choice(NamedTuple):
    """A tree among the nodes of the search, in level order."""

    nodes: Ints
    splits: Ints  # the node or rival whose split each takes; NONE for a leaf
    leaves: Ints  # below each


class Search:
    def __init__(
        self, grower: Grower, loss: Loss, max_depth: int, max_leaves: int, breadth: int
    ) -> None:
        """A node gets `breadth` times the usual rivals."""
        self.grower, self.loss, self.max_depth, self.max_leaves = (
            grower,
            loss,
            max_depth,
            max_leaves,
        )
        self._columns, self._lifted = breadth * OTHER_COLUMNS, breadth * LIFTED_SPLITS
        self.trees = new_trees(MOST_NODES, MOST_CODES)
        self._rivals: dict[int, int] = {}
        self._rows = {0: np.arange(len(grower.targets.heads), dtype=np.uint32)}
        self._widened: set[int] = set()  # the nodes that have rivals
        self._grow(self._rows[0], self._min_gain(0.0))
        self._solve()

    @property
    def work(self) -> int:
        return int(self.trees.used[WORK])

    @property
    def losses(self) -> Floats:
        """The least loss of at most 1, 2, 3, … leaves, for as long as it falls."""
        start = self._found.starts[0]
        return self._found.losses[start : start + self._found.lengths[0]]

    def best(self, leaves: int) -> Choice:
        leaves = min(leaves, len(self.losses))
        tree = np.empty((2 * leaves, 3), np.int64)
        count = read_knapsack(self._first_child, self._next_rival, self._found, leaves, tree)
        return Choice(*tree[:count].T.copy())

    def tree(self, leaves: int) -> Trees:
        """The best tree of at most this size, on its own."""
        choice = self.best(leaves)
        is_split = choice.splits != NONE
        nodes = self.trees.nodes[np.where(is_split, choice.splits, choice.nodes)]
        nodes["column"][~is_split] = NO_COLUMN
        nodes["first_child"] = 2 * (is_split.cumsum() - is_split) + 1
        nodes["parent"] = np.append(-1, np.flatnonzero(is_split).repeat(2))
        return self.trees._replace(nodes=nodes)

    def improve(self, size: Callable[[], int], work: float, progress: Progress) -> None:
        """Give rivals to the nodes of the best tree of the `size` that is wanted by then."""
        until = self.work + work
        while self.work < until and self.trees.used[NODES] < MOST_NODES // 2:
            losses = self.losses
            leaves = min(size(), len(losses))
            choice, fewer = self.best(leaves), leaves * 3 // 4
            if not (fewer and (places := self._next_level(choice))):
                break
            last_gain = (losses[fewer - 1] - losses[leaves - 1]) / (leaves - fewer)
            min_gain = self._min_gain(GAIN_SHARE * last_gain)
            for index, below in self._subtrees(choice, places):
                if (before := self.work) < until:
                    self._add_rivals(index, below, min_gain, until)
                    progress.advance((self.work - before) / work)
            self._solve()
        progress.finish()

    def _min_gain(self, fall: float) -> float:
        """About the impurity that a split must remove for the loss to fall by this much."""
        return (fall + self.loss.leaf) / (self.loss.impurity + self.loss.error)

    def _next_level(self, choice: Choice) -> list[int]:
        """The places of the highest nodes that have no rivals yet, the largest subtree first."""
        is_new = np.array([node not in self._widened for node in choice.nodes.tolist()])
        places = np.flatnonzero(is_new & (choice.splits != NONE))
        depths = self.trees.nodes["depth"][choice.nodes[places]]
        places = places[depths == depths.min(initial=self.max_depth)]
        ordered: list[int] = places[np.argsort(-choice.leaves[places], kind="stable")].tolist()
        return ordered

    def _subtrees(self, choice: Choice, places: list[int]) -> list[tuple[int, list[int]]]:
        """For each of these places on one level, its node and its splits, the greatest gain
        first."""
        is_split = choice.splits != NONE
        parents = np.flatnonzero(is_split).repeat(2).tolist()
        tops = dict(zip(places, places, strict=True))
        for place, parent in enumerate(parents, 1):
            if parent in tops:
                tops[place] = tops[parent]
        below: dict[int, list[int]] = {place: [] for place in places}
        gains, splits = self.trees.nodes["gain"][choice.splits], choice.splits.tolist()
        for place in np.argsort(-gains, kind="stable").tolist():
            if place in tops and splits[place] != NONE:
                below[tops[place]].append(splits[place])
        return [(int(choice.nodes[place]), below[place]) for place in places]

    def _add_rivals(self, index: int, below: list[int], min_gain: float, until: float) -> None:
        """The best splits of other columns, by turns with splits that did well further down. Those
        find the columns that matter only together."""
        rows, node = self._rows_of(index), self.trees.nodes[index].tolist()
        depth, last, tried = node[_DEPTH], index, {self._key(index)}
        self._widened.add(index)
        used = self.trees.used[:WORK].copy()
        self._grow(rows, min_gain, (NO_COLUMN, *node[1:]), depth + 1)  # only to rank the columns
        self.trees.used[:WORK], gains = used, self.grower.space.gains
        ranked = np.argsort(-gains, kind="stable")[: self._columns + 1].tolist()
        others = [c for c in ranked if c != node[0] and gains[c] > NO_GAIN / 2][: self._columns]
        lifted = (split for split in below if self._key(split) not in tried)
        by_column = ((column, ANY_CUT, *node[2:]) for column in others)
        by_split = (
            (*self.trees.nodes[split].tolist()[:_DEPTH], *node[_DEPTH:])
            for split in islice(lifted, self._lifted)
        )
        for like in filter(None, chain.from_iterable(zip_longest(by_split, by_column))):
            if self.work < until:
                rival = self._rivals[last] = self._grow(rows, min_gain, like)
                self._rows[rival], last = rows, rival
                tried.add(self._key(rival))

    def _key(self, index: int) -> tuple[int, ...]:
        column, cut, start, end, *_ = self.trees.nodes[index].tolist()
        return column, cut, *self.trees.codes[start:end].tolist()

    def _rows_of(self, index: int) -> Ids:
        """Its parent has rivals, and so has had its rows found."""
        if index not in self._rows:
            parent = int(self.trees.nodes["parent"][index])
            rows, first = self._rows_of(parent).copy(), int(self.trees.nodes["first_child"][parent])
            middle = split_rows(self.grower.bins, self.trees, parent, rows, self.grower.sorter)
            self._rows[first], self._rows[first + 1] = rows[:middle], rows[middle:]
        return self._rows[index]

    def _grow(self, rows: Ids, min_gain: float, like: Record = LEAF, max_depth: int = 0) -> int:
        columns = len(self.grower.bins.counts)
        growth = GrowthParams(max_depth or self.max_depth, columns, min_gain, 0)
        self.trees.used[WORK] += _CALL_WORK
        return self.grower.grow(self.trees, rows.copy(), growth, like)

    def _solve(self) -> None:
        nodes = self.trees.nodes[: self.trees.used[NODES]]
        self._first_child = np.where(
            nodes["column"] == NO_COLUMN, NONE, nodes["first_child"]
        ).astype(np.int64)
        self._next_rival = np.full(len(nodes), NONE)
        self._next_rival[list(self._rivals)] = list(self._rivals.values())
        impurity, error, leaf = self.loss
        losses = impurity * nodes["impurity"].clip(0) + error * nodes["error"] + leaf
        room = 16 * len(nodes)
        self.trees.used[WORK] += _NODE_WORK * len(nodes)
        while True:
            starts, lengths = np.empty((2, len(nodes)), np.int64)
            self._found = Knapsack(starts, lengths, np.empty(room), np.empty(room, np.int64))
            if fill_knapsack(
                self._first_child, self._next_rival, losses, self.max_leaves, self._found
            ):
                return
            room *= 4
