"""The best tree of each size, by search.

It starts from the greedy tree. Then, from the root down, each node of the best tree so far gets
*alternatives*: other splits of its rows, each with a greedy tree below it. A knapsack over all that
has been grown gives the best tree of every size at once.

Every node answers as most of its real rows do, and two leaves that answer alike stand side by side
only if those rows differ by more than chance.

Work is counted in *passes*, each of which reads as many cells as the table has. It does not go by
the clock, so the tree is always the same.
"""

import numpy as np

from gaintree.domain.growing.histogram.buffers import new_node_pool
from gaintree.domain.growing.histogram.grower import NO_SPLIT, NO_TEMPLATE, Grower, Split
from gaintree.domain.kernels.histogram.growing import GrowthParams
from gaintree.domain.kernels.histogram.layout import ANY_CUT, CELLS_READ, CODES, NODES, NodePool
from gaintree.domain.kernels.histogram.leaves import judge_nodes
from gaintree.domain.kernels.histogram.partitioning import split_rows
from gaintree.domain.kernels.histogram.splitting import HAS_GAIN
from gaintree.domain.kernels.histogram.templates import Template
from gaintree.domain.kernels.trees.knapsack import NONE
from gaintree.domain.learners.auto.subtrees import Loss, Selection, Subtrees
from gaintree.domain.progress import Progress
from gaintree.domain.types import Floats, Ids

MOST_NODES = 1 << 21  # the pool's room; no further level is begun once it is half full
MOST_CODES = 1 << 24  # its room for sets of categories
OTHER_COLUMNS = 3  # a node's alternatives that split on the next best columns
PROMOTED_SPLITS = 2  # and those that take a split from further down


class Search:
    def __init__(
        self,
        grower: Grower,
        loss: Loss,
        real_weights: Floats,
        max_depth: int,
        max_leaves: int,
        breadth: int,
    ) -> None:
        """A node gets `breadth` times the usual number of alternatives."""
        self.grower = grower
        self.loss = loss
        self._real_weights = real_weights
        # A real row's class may be one that the teacher never lists, and the other way round.
        last_class = max(
            grower.targets.classes.max(initial=1), grower.targets.outputs.max(initial=1)
        )
        self.by_class = np.empty((4, last_class + 1))  # scratch for judging nodes
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.pool = new_node_pool(MOST_NODES, MOST_CODES)
        self._n_other_columns = breadth * OTHER_COLUMNS
        self._n_promoted = breadth * PROMOTED_SPLITS
        self._alternatives: dict[int, int] = {}  # from a node to its next one
        self._expanded: set[int] = set()  # the nodes that have been given theirs
        self._rows = {0: np.arange(grower.n_rows, dtype=np.uint32)}  # of the nodes that needed them
        self._grow(self._rows[0], 0, max_depth, loss.gain_for(0.0))
        self._solve()

    def passes_in(self, pool: NodePool) -> float:
        """The work of growing all that a pool holds."""
        return int(pool.used[CELLS_READ]) / (self.grower.n_rows * self.grower.n_columns)

    @property
    def work(self) -> float:
        """So far."""
        return self.passes_in(self.pool)

    def grow(
        self,
        pool: NodePool,
        rows: Ids,
        growth: GrowthParams,
        *,
        depth: int = 0,
        split: Split = NO_SPLIT,
        template: Template = NO_TEMPLATE,
    ) -> int:
        """As `Grower.grow`, with each node then judged by its real rows."""
        rows, targets = rows.copy(), self.grower.targets
        root = self.grower.grow(pool, rows, growth, depth=depth, split=split, template=template)
        if self.loss.error:
            judge_nodes(targets, self._real_weights, rows, pool, root, self.by_class)
        return root

    def improve(self, size: int, work: float, progress: Progress) -> None:
        """Spend about this much work on alternatives, a level of this size's tree at a time."""
        until = self.work + work
        while self.work < until and self.pool.used[NODES] < MOST_NODES // 2:
            leaves = min(size, len(self.subtrees.losses))
            if leaves <= 1:
                break
            best = self.subtrees.best(leaves)
            places = self._next_level(best)
            if not places:
                break
            min_gain = self.subtrees.min_gain(leaves)
            for place, splits in self._splits_below(best, places).items():
                before = self.work
                if before >= until:
                    break
                self._expand(int(best.nodes[place]), splits, min_gain, until)
                progress.advance((self.work - before) / work)
            self._solve()
        progress.finish()

    def add_tree(self, tree: NodePool) -> None:
        """Add a tree of all the rows as an alternative to the root, if there is room."""
        root = int(self.pool.used[NODES])
        first_code = int(self.pool.used[CODES])
        nodes = self.pool.nodes[root : root + len(tree.nodes)]
        codes = self.pool.codes[first_code : first_code + len(tree.codes)]
        if len(nodes) < len(tree.nodes) or len(codes) < len(tree.codes):
            return
        nodes[:] = tree.nodes
        codes[:] = tree.codes
        nodes["first_child"] += root
        nodes["parent"] += root
        nodes["set_start"] += first_code
        nodes["set_end"] += first_code
        self.pool.used[NODES] += len(nodes)
        self.pool.used[CODES] += len(codes)
        self._add_alternative(0, root)
        self._solve()

    def _next_level(self, tree: Selection) -> list[int]:
        """The places of the highest splits that are not yet expanded, the largest subtree first."""
        is_new = np.array([node not in self._expanded for node in tree.nodes.tolist()])
        places = np.flatnonzero(is_new & (tree.splits != NONE))
        depths = self.pool.nodes["depth"][tree.nodes[places]]
        places = places[depths == depths.min(initial=self.max_depth)]
        ordered: list[int] = places[np.argsort(-tree.leaves[places], kind="stable")].tolist()
        return ordered

    def _splits_below(self, tree: Selection, places: list[int]) -> dict[int, list[int]]:
        """For each of these places on one level, the splits of its subtree by falling gain."""
        top_of = {place: place for place in places}
        for place, parent in enumerate(tree.parents().tolist()):
            if parent in top_of:
                top_of[place] = top_of[parent]
        below: dict[int, list[int]] = {place: [] for place in places}
        gains = self.pool.nodes["gain"][tree.splits]
        splits = tree.splits.tolist()
        for place in np.argsort(-gains, kind="stable").tolist():
            if place in top_of and splits[place] != NONE:
                below[top_of[place]].append(splits[place])
        return below

    def _expand(self, node: int, below: list[int], min_gain: float, until: float) -> None:
        """Give a node its alternatives, while the work is under `until`.

        Splits that did well further down take turns with the best splits of other columns. The
        former find the columns that matter only together.
        """
        self._expanded.add(node)
        rows = self._rows_of(node)
        depth = int(self.pool.nodes["depth"][node])
        own_split = Split.of(self.pool, node)
        columns = self._other_columns(rows, depth, min_gain, own_split.column)
        tried = {self._test_of(own_split)}
        # These are lazy, so a split that an earlier turn has tried is skipped.
        splits_below = (Split.of(self.pool, index) for index in below)
        untried = (split for split in splits_below if self._test_of(split) not in tried)
        for turn in range(max(self._n_promoted, len(columns))):
            promoted = next(untried, None) if turn < self._n_promoted else None
            splits = [] if promoted is None else [promoted]
            if turn < len(columns):
                splits.append(Split(columns[turn], ANY_CUT))
            for split in splits:
                if self.work >= until:
                    return
                alternative = self._grow(rows, depth, self.max_depth, min_gain, split)
                self._add_alternative(node, alternative)
                tried.add(self._test_of(Split.of(self.pool, alternative)))

    def _other_columns(self, rows: Ids, depth: int, min_gain: float, own_column: int) -> list[int]:
        """The best columns to split these rows on, apart from the node's own."""
        # A tree of one split leaves each column's gain in the grower. The tree is then dropped.
        n_nodes = self.pool.used[NODES]
        n_codes = self.pool.used[CODES]
        self._grow(rows, depth, depth + 1, min_gain)
        self.pool.used[NODES] = n_nodes
        self.pool.used[CODES] = n_codes
        gains = self.grower.buffers.gains
        best = np.argsort(-gains, kind="stable")[: self._n_other_columns + 1].tolist()
        others = [column for column in best if column != own_column and gains[column] > HAS_GAIN]
        return others[: self._n_other_columns]

    def _test_of(self, split: Split) -> tuple[int, ...]:
        """A key that is equal for splits that part the known values alike."""
        return split.column, split.cut, *self.pool.codes[split.set_start : split.set_end].tolist()

    def _add_alternative(self, node: int, alternative: int) -> None:
        self._rows[alternative] = self._rows[node]
        while node in self._alternatives:
            node = self._alternatives[node]
        self._alternatives[node] = alternative

    def _rows_of(self, node: int) -> Ids:
        """A node's rows, which are found from its parent's the first time."""
        if node not in self._rows:
            parent = int(self.pool.nodes["parent"][node])
            rows = self._rows_of(parent).copy()
            middle = split_rows(self.grower.bins, self.pool, parent, rows, self.grower.partitioning)
            first_child = int(self.pool.nodes["first_child"][parent])
            self._rows[first_child] = rows[:middle]
            self._rows[first_child + 1] = rows[middle:]
        return self._rows[node]

    def _grow(
        self, rows: Ids, depth: int, max_depth: int, min_gain: float, split: Split = NO_SPLIT
    ) -> int:
        """Add a greedy tree whose root stands at `depth`, and return that root."""
        growth = GrowthParams(max_depth, self.grower.n_columns, min_gain, seed=0)
        return self.grow(self.pool, rows, growth, depth=depth, split=split)

    def _solve(self) -> None:
        self.subtrees = Subtrees(self.pool, self._alternatives, self.loss, self.max_leaves)
