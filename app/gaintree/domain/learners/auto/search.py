"""The best tree of each size, by search.

It starts from the greedy tree. Then, from the root down, each node of the best tree so far gets
rivals: other splits of its rows, each with a greedy tree below it. A knapsack over all that has
been grown gives the best tree of every size at once.
"""

from collections.abc import Callable
from itertools import chain, islice, zip_longest

import numpy as np

from gaintree.domain.growing.histogram.buffers import new_node_pool
from gaintree.domain.growing.histogram.grower import LEAF, Grower, Record
from gaintree.domain.kernels.histogram.growing import GrowthParams
from gaintree.domain.kernels.histogram.layout import ANY_CUT, NO_COLUMN, NODE, NODES, WORK, NodePool
from gaintree.domain.kernels.histogram.partitioning import split_rows
from gaintree.domain.kernels.histogram.splitting import NO_GAIN
from gaintree.domain.kernels.trees.knapsack import NONE
from gaintree.domain.learners.auto.subtrees import Choice, Loss, Subtrees
from gaintree.domain.progress import Progress
from gaintree.domain.types import Ids

MOST_NODES, MOST_CODES = 1 << 21, 1 << 24
OTHER_COLUMNS, PROMOTED_SPLITS = 3, 2  # the rivals of a node
_DEPTH = (NODE.names or ()).index("depth")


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
        self._columns, self._promoted = breadth * OTHER_COLUMNS, breadth * PROMOTED_SPLITS
        self.pool = new_node_pool(MOST_NODES, MOST_CODES)
        self._alternatives: dict[int, int] = {}
        self._rows = {0: np.arange(len(grower.targets.stats), dtype=np.uint32)}
        self._widened: set[int] = set()  # the nodes that have rivals
        self._grow(self._rows[0], loss.gain_for(0.0))
        self._solve()

    @property
    def work(self) -> int:
        return int(self.pool.used[WORK])

    def improve(self, size: Callable[[], int], work: float, progress: Progress) -> None:
        """Give rivals to the nodes of the best tree of the `size` that is wanted by then."""
        until = self.work + work
        while self.work < until and self.pool.used[NODES] < MOST_NODES // 2:
            leaves = min(size(), len(self.subtrees.losses))
            choice = self.subtrees.best(leaves)
            if not (leaves > 1 and (places := self._next_level(choice))):
                break
            min_gain = self.subtrees.min_gain(leaves)
            for index, below in self._subtrees(choice, places):
                if (before := self.work) < until:
                    self._add_alternatives(index, below, min_gain, until)
                    progress.advance((self.work - before) / work)
            self._solve()
        progress.finish()

    def add_tree(self, tree: NodePool) -> None:
        """As a rival of the root, if there is room."""
        first, first_code = self.pool.used[:WORK].tolist()
        nodes = self.pool.nodes[first:][: len(tree.nodes)]
        codes = self.pool.codes[first_code:][: len(tree.codes)]
        if len(nodes) < len(tree.nodes) or len(codes) < len(tree.codes):
            return
        nodes[:], codes[:] = tree.nodes, tree.codes
        for name in ("first_child", "parent"):
            nodes[name] += first
        for name in ("set_start", "set_end"):
            nodes[name] += first_code
        self.pool.used[:WORK] += tree.used[:WORK]
        self._add_alternative(0, first)
        self._solve()

    def _add_alternative(self, index: int, alternative: int) -> None:
        self._rows[alternative] = self._rows[index]
        while index in self._alternatives:
            index = self._alternatives[index]
        self._alternatives[index] = alternative

    def _next_level(self, choice: Choice) -> list[int]:
        """The places of the highest nodes that have no rivals yet, the largest subtree first."""
        is_new = np.array([node not in self._widened for node in choice.nodes.tolist()])
        places = np.flatnonzero(is_new & (choice.splits != NONE))
        depths = self.pool.nodes["depth"][choice.nodes[places]]
        places = places[depths == depths.min(initial=self.max_depth)]
        ordered: list[int] = places[np.argsort(-choice.leaves[places], kind="stable")].tolist()
        return ordered

    def _subtrees(self, choice: Choice, places: list[int]) -> list[tuple[int, list[int]]]:
        """For each of these places on one level: its node, and its splits by falling gain."""
        is_split = choice.splits != NONE
        parents = np.flatnonzero(is_split).repeat(2).tolist()
        tops = dict(zip(places, places, strict=True))
        for place, parent in enumerate(parents, 1):
            if parent in tops:
                tops[place] = tops[parent]
        below: dict[int, list[int]] = {place: [] for place in places}
        gains, splits = self.pool.nodes["gain"][choice.splits], choice.splits.tolist()
        for place in np.argsort(-gains, kind="stable").tolist():
            if place in tops and splits[place] != NONE:
                below[tops[place]].append(splits[place])
        return [(int(choice.nodes[place]), below[place]) for place in places]

    def _add_alternatives(
        self, index: int, below: list[int], min_gain: float, until: float
    ) -> None:
        """The best splits of other columns, by turns with splits that did well further down. Those
        find the columns that matter only together."""
        rows, node = self._rows_of(index), self.pool.nodes[index].tolist()
        depth, tried = node[_DEPTH], {self._key(index)}
        self._widened.add(index)
        used = self.pool.used[:WORK].copy()
        self._grow(rows, min_gain, (NO_COLUMN, *node[1:]), depth + 1)  # only to rank the columns
        self.pool.used[:WORK], gains = used, self.grower.space.gains
        ranked = np.argsort(-gains, kind="stable")[: self._columns + 1].tolist()
        others = [c for c in ranked if c != node[0] and gains[c] > NO_GAIN / 2][: self._columns]
        promoted = (split for split in below if self._key(split) not in tried)
        by_column = ((column, ANY_CUT, *node[2:]) for column in others)
        by_split = (
            (*self.pool.nodes[split].tolist()[:_DEPTH], *node[_DEPTH:])
            for split in islice(promoted, self._promoted)
        )
        for like in filter(None, chain.from_iterable(zip_longest(by_split, by_column))):
            if self.work < until:
                self._add_alternative(index, alternative := self._grow(rows, min_gain, like))
                tried.add(self._key(alternative))

    def _key(self, index: int) -> tuple[int, ...]:
        column, cut, start, end, *_ = self.pool.nodes[index].tolist()
        return column, cut, *self.pool.codes[start:end].tolist()

    def _rows_of(self, index: int) -> Ids:
        """Its parent has rivals, and so has had its rows found."""
        if index not in self._rows:
            parent = int(self.pool.nodes["parent"][index])
            rows, first = self._rows_of(parent).copy(), int(self.pool.nodes["first_child"][parent])
            middle = split_rows(self.grower.bins, self.pool, parent, rows, self.grower.partitioning)
            self._rows[first], self._rows[first + 1] = rows[:middle], rows[middle:]
        return self._rows[index]

    def _grow(self, rows: Ids, min_gain: float, like: Record = LEAF, max_depth: int = 0) -> int:
        columns = len(self.grower.bins.counts)
        growth = GrowthParams(max_depth or self.max_depth, columns, min_gain, 0)
        return self.grower.grow(self.pool, rows.copy(), growth, like)

    def _solve(self) -> None:
        self.subtrees = Subtrees(self.pool, self._alternatives, self.loss, self.max_leaves)
