"""The exact grower, behind id3, c45 and cart.

It grows a level at a time, so Python runs once per level and not per node, and it grows any number
of trees together. While nodes are large, threads share out the columns. Once they are small, each
thread takes a batch of nodes, which fits in the cache, down to the leaves. No node's arithmetic
depends on its batch, so the tree is the same on any number of threads.
"""

import math
import threading
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import sizes_of, starts_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.assembling import Nodes, assemble
from gaintree.domain.growing.exact.candidates import EXPLAINED_SPLITS, candidate_figures
from gaintree.domain.growing.exact.params import NO_COLUMN, GrowerParams
from gaintree.domain.growing.exact.partitioning import (
    batch_size,
    in_batches,
    partition_nodes,
    too_many_blanks,
    without_lists,
)
from gaintree.domain.growing.exact.splitting import Splitter
from gaintree.domain.kernels.layout import WEIGHT_TOLERANCE, Frontier, FrontierSplits
from gaintree.domain.progress import Progress
from gaintree.domain.threads import thread_count, work_through
from gaintree.domain.trees.splits import children_by_kind
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

# A fit is refused once blanks have multiplied its work by this much, and it has also taken this
# many steps of a cell.
MOST_SPREAD = 40
MOST_STEPS = 4e9


class _Batch(NamedTuple):
    frontier: Frontier
    first_id: int
    depth: int
    unknown_shares: Floats


def grow(
    data: Dataset,
    params: GrowerParams,
    roots: Frontier | None = None,
    *,
    explain: bool = False,
    progress: Progress | None = None,
) -> list[Tree]:
    """Grow a tree from each root; by default one, from all the rows.

    With `explain` the one tree keeps the candidates of its first splits. Roots that are not the
    table's own are used up.
    """
    roots = roots or data.root
    growth = _Growth(data, params, roots, explain, progress or Progress())
    growth.run(roots)
    return growth.trees()


class _Growth:
    """The state that the threads share."""

    def __init__(
        self,
        data: Dataset,
        params: GrowerParams,
        roots: Frontier,
        explain: bool,
        progress: Progress,
    ) -> None:
        self.data, self.params, self.progress = data, params, progress
        self.n_trees = len(roots.starts) - 1
        self.lock = threading.Lock()
        self.next_id = self.n_trees
        self.steps: dict[int, Nodes] = {}  # by the id of their first node

        self.candidates: dict[int, Floats] = {}  # by id
        self.splits_by_depth: Counter[int] = Counter()
        self.explained_depth = math.inf if explain else -1

        self.mean_weight = 1.0 if data.weights is None else float(data.weights.mean())
        self.instances_seen = 0.0
        self.rows_seen = 0.0  # the same, less the copies that blanks made
        usual_depth = 1.2 * math.log2(len(roots.rows) + 1)
        self.expected_rows = len(roots.rows) * min(params.max_depth + 1, usual_depth)

    def run(self, roots: Frontier) -> None:
        size = len(roots.rows)
        largest_small = max(2 * batch_size(self.data), size / (2 * thread_count()))
        large = [_Batch(roots, 0, 0, np.ones(self.n_trees))]
        small: list[_Batch] = []
        while large:
            for batch in self.step(large.pop()):
                if len(batch.frontier.rows) > largest_small:
                    large.append(batch)
                else:
                    small.append(batch)
            if not large or sum(len(batch.frontier.rows) for batch in small) > 2 * size:
                work_through(self.step, small)
        self.progress.finish()

    def step(self, batch: _Batch) -> list[_Batch]:
        """Describe a batch's nodes, split those that should be, and return their children."""
        frontier = batch.frontier
        splitter = Splitter(self.data, self.params, frontier)
        splits = self.search(batch, splitter)
        first_child = self.record(batch, splitter, splits)
        if len(splits.nodes) == 0:
            return []
        if batch.depth + 1 >= self.params.max_depth:  # the children will not be searched
            frontier = without_lists(frontier)
        is_spent = not self.data.holds(frontier)
        children, shares = partition_nodes(self.data, frontier, splits, spent=is_spent)
        return [
            _Batch(own, first_child + part.start, batch.depth + 1, shares[part])
            for own, part in in_batches(self.data, children)
        ]

    def search(self, batch: _Batch, splitter: Splitter) -> FrontierSplits:
        params, stats = self.params, splitter.summary
        may_split = batch.depth < params.max_depth and len(self.data.values) > 0
        fewest_rows = max(2 * params.min_leaf, params.min_split) - WEIGHT_TOLERANCE
        nodes = np.flatnonzero(stats.mixed & (stats.n_samples >= fewest_rows) & may_split)
        found = splitter.candidates(nodes)
        columns = params.choose(found, stats, nodes) if may_split else np.empty(0, np.int64)
        places = np.flatnonzero(columns != NO_COLUMN)
        splits = splitter.splits(nodes[places], columns[places], found, places)
        if may_split and batch.depth <= self.explained_depth:
            first = places[:EXPLAINED_SPLITS]
            figures = candidate_figures(splitter, nodes[first], found, first)
            self.keep_candidates(batch.first_id + nodes[first], batch.depth, figures)
        return splits

    def keep_candidates(self, ids: Ints, depth: int, figures: Floats) -> None:
        """Keep them, and find the depth below which no more are needed."""
        with self.lock:
            self.candidates.update(zip(ids.tolist(), figures, strict=True))
            self.splits_by_depth[depth] += len(ids)
            n_kept = 0
            for level, n_splits in sorted(self.splits_by_depth.items()):
                n_kept += n_splits
                if n_kept >= EXPLAINED_SPLITS:
                    self.explained_depth = level
                    break

    def record(self, batch: _Batch, splitter: Splitter, splits: FrontierSplits) -> int:
        """Note the batch's nodes, and return the id of their first child."""
        stats = splitter.summary
        child_starts = starts_of(children_by_kind(splits.kind, splits.category_starts))
        rows = float(stats.n_samples.sum()) / self.mean_weight
        with self.lock:
            first_child = self.next_id
            self.next_id += int(child_starts[-1])
            self.count_work(len(batch.frontier.rows), rows)
        n_runs = stats.run_starts[-1]
        self.steps[batch.first_id] = Nodes(
            unknown_shares=batch.unknown_shares,
            n_samples=stats.n_samples,
            impurity=stats.impurity,
            mean=stats.value,
            n_classes=sizes_of(stats.run_starts),
            classes=stats.run_classes[:n_runs].copy(),
            class_counts=stats.run_counts[:n_runs].copy(),
            split_ids=batch.first_id + splits.nodes,
            kind=splits.kind,
            column=splits.column,
            threshold=splits.threshold,
            first_child=first_child + child_starts[:-1],
            n_categories=sizes_of(splits.category_starts),
            categories=splits.categories,
        )
        return first_child

    def count_work(self, instances: int, rows: float) -> None:
        self.instances_seen += instances
        self.rows_seen += rows
        is_long = self.instances_seen * len(self.data.values) > MOST_STEPS
        if is_long and self.instances_seen > MOST_SPREAD * self.rows_seen:
            raise too_many_blanks()
        self.progress.advance(rows / self.expected_rows)

    def trees(self) -> list[Tree]:
        steps = [self.steps[first_id] for first_id in sorted(self.steps)]
        grown = assemble(steps, self.n_trees, self.params)
        if not self.candidates:
            return [tree for tree, _ in grown]
        ((tree, ids),) = grown
        explained = ids[tree.splits.is_split][:EXPLAINED_SPLITS].tolist()
        return [replace(tree, candidates=np.array([self.candidates[id_] for id_ in explained]))]
