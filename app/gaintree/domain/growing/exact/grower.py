"""The exact grower, behind id3, c45 and cart.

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

from gaintree.domain.arrays import sizes_of, starts_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.fixed_splits import FixedSplits
from gaintree.domain.growing.exact.params import NO_COLUMN, GrowerParams
from gaintree.domain.growing.exact.partitioning import (
    branch_counts,
    part_of,
    partition_nodes,
    root_of,
    too_many_blanks,
    without_lists,
)
from gaintree.domain.growing.exact.splitting import Splitter
from gaintree.domain.kernels.layout import (
    ENTROPY,
    WEIGHT_TOLERANCE,
    Candidates,
    Frontier,
    FrontierSplits,
)
from gaintree.domain.progress import Progress
from gaintree.domain.threads import thread_count, work_through
from gaintree.domain.trees.tree import CUT, GAIN, GAIN_RATIO, Tree
from gaintree.domain.types import Floats, Ints

EXPLAINED_SPLITS = 200
BATCH_CELLS = 1_500_000
# Blanks may multiply the work of a tree by this much, or take it to this many steps of a cell.
MOST_SPREAD, MOST_STEPS = 40, 4e9


class _Batch(NamedTuple):
    frontier: Frontier
    first_id: int
    depth: int
    shares: Floats
    fixed_nodes: Ints


class _Level(NamedTuple):
    """What one step adds to the trees."""

    first_id: int
    unknown: Floats
    n_samples: Floats
    impurity: Floats
    value: Floats
    present: Ints
    classes: Ints
    class_counts: Floats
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
    params: GrowerParams,
    roots: Frontier | None = None,
    *,
    fixed: FixedSplits | None = None,
    explain: bool = False,
    progress: Progress | None = None,
) -> list[Tree]:
    """Grow a tree from each root; by default one, from all the rows.

    With `fixed` splits the one tree takes those tests, and only its counts come from these rows.
    With `explain` the one tree keeps the candidates of its first splits. Roots that are not the
    table's own are used up.
    """
    roots = roots or data.root
    growth = _Growth(data, params, fixed, explain, progress or Progress(), len(roots.starts) - 1)
    growth.run(roots)
    return growth.trees()


def with_candidates(
    data: Dataset, rows: Ints, params: GrowerParams, tree: Tree, progress: Progress
) -> Tree:
    """The tree with the candidates of its first splits, found again if pruning dropped them."""
    if len(tree) == 1 or len(tree.candidates):
        return tree
    root = root_of(data, rows, for_last_time=True)
    (again,) = grow(data, params, root, fixed=FixedSplits.of(tree), explain=True, progress=progress)
    return replace(tree, candidates=again.candidates)


@dataclass
class _Growth:
    data: Dataset
    params: GrowerParams
    fixed: FixedSplits | None
    explain: bool
    progress: Progress
    roots: int

    def __post_init__(self) -> None:
        self.batch_size = max(1000, BATCH_CELLS // max(10, len(self.data.values)))
        self.levels: list[_Level] = []
        self.candidates: dict[int, Floats] = {}
        self.splits_by_depth: Counter[int] = Counter()
        self.explained_depth = math.inf if self.explain else -1
        self.next_id = self.roots
        self.instances_seen = self.samples_seen = self.expected_samples = 0.0
        self.mean_weight = 1.0 if self.data.weights is None else float(self.data.weights.mean())
        self.lock = threading.Lock()

    def run(self, roots: Frontier) -> None:
        size = len(roots.rows)
        self.expected_samples = size * min(self.params.max_depth + 1, 1.2 * math.log2(size + 1))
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
        return batch.depth < self.params.max_depth and len(self.data.values) > 0

    def step(self, batch: _Batch) -> list[_Batch]:
        """Describe a batch's nodes, split those that should be, and return their children."""
        explaining = self.may_split(batch) and batch.depth <= self.explained_depth
        frontier = batch.frontier if explaining or not self.fixed else without_lists(batch.frontier)
        splitter = Splitter(self.data, self.params, frontier)
        if self.fixed:
            splits, fixed_nodes = self.fixed.follow(splitter, batch.fixed_nodes)
            if explaining:
                found = splitter.candidates(splits.nodes)
                self.params.choose(found, splitter.summary, splits.nodes)
                self.keep_candidates(batch, splitter, splits, found, np.arange(len(splits.nodes)))
        else:
            splits, fixed_nodes = self.search(batch, splitter, explaining), batch.fixed_nodes
        first_child = self.record(batch, splitter, splits)
        if len(splits.nodes) == 0:
            return []
        if batch.depth + 1 >= self.params.max_depth:  # the children will not be searched
            frontier = without_lists(frontier)
        children, shares = partition_nodes(
            self.data, frontier, splits, spent=not self.data.holds(frontier)
        )
        return [
            _Batch(
                part_of(children, first, last),
                first_child + first,
                batch.depth + 1,
                shares[first:last],
                fixed_nodes[first:last],
            )
            for first, last in pairwise(self.batch_bounds(children))
        ]

    def search(self, batch: _Batch, splitter: Splitter, explaining: bool) -> FrontierSplits:
        params, summary = self.params, splitter.summary
        least = max(2 * params.min_leaf, params.min_split) - WEIGHT_TOLERANCE
        may_split = self.may_split(batch)
        nodes = np.flatnonzero(summary.mixed & (summary.n_samples >= least) & may_split)
        found = splitter.candidates(nodes)
        column = params.choose(found, summary, nodes) if may_split else nodes
        at = np.flatnonzero(column != NO_COLUMN)
        splits = splitter.splits(nodes[at], column[at], found, at)
        if explaining:
            self.keep_candidates(batch, splitter, splits, found, at)
        return splits

    def keep_candidates(
        self, batch: _Batch, splitter: Splitter, splits: FrontierSplits, found: Candidates, at: Ints
    ) -> None:
        at, nodes = at[:EXPLAINED_SPLITS], splits.nodes[:EXPLAINED_SPLITS]
        gain = found.gain[at]
        usable = gain >= 0
        candidates = np.full((*gain.shape, 3), np.nan)
        candidates[usable, GAIN] = gain[usable]
        if self.params.criterion == ENTROPY:
            candidates[usable, GAIN_RATIO] = gain[usable] / found.split_info[at][usable].clip(1e-12)
        index, column = np.nonzero(usable & (self.data.categories == 0))
        position = found.position[at[index], column]
        candidates[index, column, CUT] = splitter.thresholds(nodes[index], column, position)
        with self.lock:
            self.candidates.update(zip((batch.first_id + nodes).tolist(), candidates, strict=True))
            self.splits_by_depth[batch.depth] += len(nodes)
            kept = 0
            for depth, count in sorted(self.splits_by_depth.items()):
                kept += count
                if kept >= EXPLAINED_SPLITS:
                    self.explained_depth = depth
                    break

    def record(self, batch: _Batch, splitter: Splitter, splits: FrontierSplits) -> int:
        """Note the batch's nodes, and return the id of their first child."""
        summary, children = splitter.summary, branch_counts(splits)
        child_starts, runs = starts_of(children), summary.run_starts[-1]
        n_samples = float(summary.n_samples.sum()) / self.mean_weight
        with self.lock:
            first_child = self.next_id
            self.next_id += int(child_starts[-1])
            self.instances_seen += len(batch.frontier.rows)
            self.samples_seen += n_samples
            steps = self.instances_seen * len(self.data.values)
            if steps > MOST_STEPS and self.instances_seen > MOST_SPREAD * self.samples_seen:
                raise too_many_blanks()
            self.progress.advance(n_samples / self.expected_samples)
        self.levels.append(
            _Level(
                batch.first_id,
                batch.shares,
                summary.n_samples,
                summary.impurity,
                summary.value,
                sizes_of(summary.run_starts),
                summary.run_classes[:runs].copy(),
                summary.run_counts[:runs].copy(),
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
            n_samples=joined.n_samples,
            impurity=joined.impurity,
            value=joined.value,
            shrinkage=np.ones(self.next_id),
            class_starts=starts_of(joined.present),
            classes=joined.classes,
            class_counts=joined.class_counts,
            class_weights=self.params.class_weights,
        )
        orders = [forest.level_order(forest.splits, root) for root in range(self.roots)]
        trees = [forest.subset(order, forest.splits) for order in orders]
        if self.candidates:
            first = orders[0][trees[0].splits][:EXPLAINED_SPLITS].tolist()
            trees[0] = replace(
                trees[0], candidates=np.array([self.candidates[node] for node in first])
            )
        return trees
