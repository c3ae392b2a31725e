"""The one grower, behind every algorithm.

It grows a level at a time, so Python runs once per level and not per node, and it grows any number
of trees together. While nodes are large, threads share out the columns. Once they are small, each
thread takes a batch of nodes, which fits in the cache, down to the leaves. No node's arithmetic
depends on its batch, so the tree is the same on any number of threads.
"""

import math
import threading
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from app.domain.arrays import Floats, Ints, sizes_of, starts_of
from app.domain.dataset import Dataset
from app.domain.frontiers import branch_counts, divide, part_of, too_many_blanks, without_lists
from app.domain.guide import Guide
from app.domain.kernels.layout import ENTROPY, WEIGHT_TOLERANCE, Candidates, Frontier, Splits
from app.domain.progress import Progress
from app.domain.rules import NO_COLUMN, Rules
from app.domain.splitting import Splitter
from app.domain.threads import thread_count, work_through
from app.domain.tree import CUT, GAIN, GAIN_RATIO, Tree

WORKING_SPLITS = 200
BATCH_CELLS = 1_500_000
# Blanks may multiply the work of a tree by this much, or take it to this many steps of a cell.
MOST_SPREAD, MOST_STEPS = 40, 4e9


class _Batch(NamedTuple):
    frontier: Frontier
    first_id: int
    depth: int
    shares: Floats
    guide_nodes: Ints


class _Level(NamedTuple):
    """What one step adds to the trees."""

    first_id: int
    unknown: Floats
    rows: Floats
    impurity: Floats
    value: Floats
    present: Ints
    classes: Ints
    class_rows: Floats
    split_ids: Ints
    kind: Ints
    column: Ints
    threshold: Floats
    first_child: Ints
    children: Ints
    listed: Ints
    categories: Ints


def grow(
    data: Dataset,
    rules: Rules,
    roots: Frontier | None = None,
    *,
    guide: Guide | None = None,
    explain: bool = False,
    progress: Progress | None = None,
) -> list[Tree]:
    """Grow a tree from each root; by default one, from all the rows.

    With a `guide` the one tree takes the guide's tests, and only its figures come from these rows.
    With `explain` the one tree keeps the working of its first splits. Roots that are not the
    table's own are used up.
    """
    roots = roots or data.root
    growth = _Growth(data, rules, guide, explain, progress or Progress(), len(roots.starts) - 1)
    growth.run(roots)
    return growth.trees()


@dataclass
class _Growth:
    data: Dataset
    rules: Rules
    guide: Guide | None
    explain: bool
    progress: Progress
    roots: int

    def __post_init__(self) -> None:
        self.batch_size = max(1000, BATCH_CELLS // max(10, len(self.data.values)))
        self.levels: list[_Level] = []
        self.working: dict[int, Floats] = {}
        self.splits_by_depth: Counter[int] = Counter()
        self.explained_depth = math.inf if self.explain else -1
        self.next_id = self.roots
        self.instances_seen = self.rows_seen = self.expected_rows = 0.0
        self.lock = threading.Lock()

    def run(self, roots: Frontier) -> None:
        size = len(roots.rows)
        self.expected_rows = size * min(self.rules.max_depth + 1, 1.2 * math.log2(size + 1))
        large = [_Batch(roots, 0, 0, np.ones(self.roots), np.zeros(self.roots, np.int64))]
        small: list[_Batch] = []
        while large:
            for batch in self.step(large.pop()):
                is_large = len(batch.frontier.rows) > max(
                    2 * self.batch_size, size / (2 * thread_count())
                )
                (large if is_large else small).append(batch)
            if not large or sum(len(batch.frontier.rows) for batch in small) > 2 * size:
                work_through(self.step, small)
        self.progress.finish()

    def may_split(self, batch: _Batch) -> bool:
        return batch.depth < self.rules.max_depth and len(self.data.values) > 0

    def step(self, batch: _Batch) -> list[_Batch]:
        """Describe a batch's nodes, split those that should be, and return their children."""
        explaining = self.may_split(batch) and batch.depth <= self.explained_depth
        frontier = batch.frontier if explaining or not self.guide else without_lists(batch.frontier)
        splitter = Splitter(self.data, self.rules, frontier)
        if self.guide:
            splits, guide_nodes = self.guide.follow(splitter, batch.guide_nodes)
            if explaining:
                found = splitter.candidates(splits.nodes)
                self.rules.choose(found, splitter.summary, splits.nodes)
                self.keep_working(batch, splitter, splits, found, np.arange(len(splits.nodes)))
        else:
            splits, guide_nodes = self.search(batch, splitter, explaining), batch.guide_nodes
        first_child = self.record(batch, splitter, splits)
        if len(splits.nodes) == 0:
            return []
        if batch.depth + 1 >= self.rules.max_depth:  # the children will not be searched
            frontier = without_lists(frontier)
        children, shares = divide(self.data, frontier, splits, spent=not self.data.holds(frontier))
        return [
            _Batch(
                part_of(children, first, last),
                first_child + first,
                batch.depth + 1,
                shares[first:last],
                guide_nodes[first:last],
            )
            for first, last in pairwise(self.batch_bounds(children))
        ]

    def search(self, batch: _Batch, splitter: Splitter, explaining: bool) -> Splits:
        rules, summary = self.rules, splitter.summary
        least = max(2 * rules.min_leaf, rules.min_split) - WEIGHT_TOLERANCE
        may_split = self.may_split(batch)
        nodes = np.flatnonzero(summary.mixed & (summary.rows >= least) & may_split)
        found = splitter.candidates(nodes)
        column = rules.choose(found, summary, nodes) if may_split else nodes
        at = np.flatnonzero(column != NO_COLUMN)
        splits = splitter.splits(nodes[at], column[at], found, at)
        if explaining:
            self.keep_working(batch, splitter, splits, found, at)
        return splits

    def keep_working(
        self, batch: _Batch, splitter: Splitter, splits: Splits, found: Candidates, at: Ints
    ) -> None:
        at, nodes = at[:WORKING_SPLITS], splits.nodes[:WORKING_SPLITS]
        gain = found.gain[at]
        usable = gain >= 0
        working = np.full((*gain.shape, 3), np.nan)
        working[usable, GAIN] = gain[usable]
        if self.rules.criterion == ENTROPY:
            working[usable, GAIN_RATIO] = gain[usable] / found.split_info[at][usable].clip(1e-12)
        index, column = np.nonzero(usable & (self.data.categories == 0))
        position = found.position[at[index], column]
        working[index, column, CUT] = splitter.thresholds(nodes[index], column, position)
        with self.lock:
            self.working.update(zip((batch.first_id + nodes).tolist(), working, strict=True))
            self.splits_by_depth[batch.depth] += len(nodes)
            kept = 0
            for depth, count in sorted(self.splits_by_depth.items()):
                kept += count
                if kept >= WORKING_SPLITS:
                    self.explained_depth = depth
                    break

    def record(self, batch: _Batch, splitter: Splitter, splits: Splits) -> int:
        """Note the batch's nodes, and return the id of their first child."""
        summary, children = splitter.summary, branch_counts(splits)
        child_starts, runs = starts_of(children), summary.run_starts[-1]
        rows = float(summary.rows.sum())
        with self.lock:
            first_child = self.next_id
            self.next_id += int(child_starts[-1])
            self.instances_seen += len(batch.frontier.rows)
            self.rows_seen += rows
            steps = self.instances_seen * len(self.data.values)
            if steps > MOST_STEPS and self.instances_seen > MOST_SPREAD * self.rows_seen:
                raise too_many_blanks()
            self.progress.advance(rows / self.expected_rows)
        self.levels.append(
            _Level(
                batch.first_id,
                batch.shares,
                summary.rows,
                summary.impurity,
                summary.value,
                sizes_of(summary.run_starts),
                summary.run_classes[:runs].copy(),
                summary.run_rows[:runs].copy(),
                batch.first_id + splits.nodes,
                splits.kind,
                splits.column,
                splits.threshold,
                first_child + child_starts[:-1],
                children,
                sizes_of(splits.category_starts),
                splits.categories,
            )
        )
        return first_child

    def batch_bounds(self, frontier: Frontier) -> list[int]:
        nodes, size = len(frontier.starts) - 1, len(frontier.rows)
        if size <= 2 * self.batch_size:
            return [0, nodes]
        marks = frontier.starts.searchsorted(np.arange(0, size, self.batch_size))
        return sorted({*marks.tolist(), nodes})

    def trees(self) -> list[Tree]:
        self.levels.sort(key=lambda level: level.first_id)
        joined = _Level(0, *map(np.concatenate, list(zip(*self.levels, strict=True))[1:]))

        def by_node(values: np.ndarray) -> np.ndarray:
            spread = np.zeros(self.next_id, values.dtype)
            spread[joined.split_ids] = values
            return spread

        forest = Tree(
            kind=by_node(joined.kind),
            column=by_node(joined.column),
            threshold=by_node(joined.threshold),
            first_child=by_node(joined.first_child),
            children=by_node(joined.children),
            category_starts=starts_of(by_node(joined.listed)),
            categories=joined.categories,
            unknown=joined.unknown,
            rows=joined.rows,
            impurity=joined.impurity,
            value=joined.value,
            trust=np.ones(self.next_id),
            class_starts=starts_of(joined.present),
            classes=joined.classes,
            class_rows=joined.class_rows,
            class_weights=self.rules.class_weights,
        )
        orders = [forest.reached(forest.splits, root) for root in range(self.roots)]
        trees = [forest.taking(order, forest.splits) for order in orders]
        if self.working:
            first = orders[0][trees[0].splits][:WORKING_SPLITS].tolist()
            trees[0] = replace(trees[0], working=np.array([self.working[node] for node in first]))
        return trees
