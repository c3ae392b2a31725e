"""C4.5 Release 8."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.fixed_splits import FixedSplits
from gaintree.domain.growing.exact.grower import grow, with_candidates
from gaintree.domain.growing.exact.params import GrowerParams, Scorer
from gaintree.domain.growing.exact.partitioning import root_of
from gaintree.domain.growing.pruning import limit_leaves, useful_splits
from gaintree.domain.kernels.layout import (
    ENTROPY,
    THRESHOLD,
    UNUSABLE,
    Candidates,
    Frontier,
    NodeStats,
)
from gaintree.domain.kernels.trees.raising import Stack, prune_and_raise
from gaintree.domain.learners.learner import TREE_OPTIONS, Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_slices
from gaintree.domain.trees.tree import CUT, Tree
from gaintree.domain.types import Flags, Floats, Ints

MIN_LEAF = 2
TOLERANCE = 1e-6
MANY_VALUES = 0.3  # of the rows: such a column is left out of the average gain


def fit(data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Tree:
    many_values = data.categories >= MANY_VALUES * data.row_weights[rows].sum()
    grower = GrowerParams(
        ENTROPY,
        params.class_weights,
        score=by_gain_ratio(
            (data.categories == 0) & params.cut_penalty, ~many_values | many_values.all()
        ),
        multiway=True,
        fractional=True,
        min_leaf=params.min_leaf or MIN_LEAF,
        side_share=0.1 / data.classes * params.cut_penalty,
        tie=TOLERANCE,
        max_depth=params.deepest,
    )

    def on_values(tree: Tree) -> Tree:
        """Without the penalty it is the textbooks' C4.5, whose thresholds are midpoints."""
        return _on_seen_values(data, rows, tree) if params.cut_penalty else tree

    def collapse(tree: Tree) -> Tree:
        return on_values(tree.prune(useful_splits(tree)))

    return on_values(grow_and_prune(data, rows, params, grower, progress, collapse))


def by_gain_ratio(is_number: Flags, averaged: Flags) -> Scorer:
    """Gain ratio among the columns of at least average gain, a number paying for its many cuts."""

    def score(found: Candidates, summary: NodeStats, nodes: Ints) -> Floats:
        gain = found.gain
        gain -= is_number * np.log2(found.cuts.clip(1)) / summary.weighted_count[nodes, None]
        gain[(gain < 0) | (is_number & (gain < TOLERANCE))] = UNUSABLE
        counted = (gain >= 0) & averaged
        count = counted.sum(axis=1, keepdims=True)
        average = (gain * counted).sum(axis=1, keepdims=True) / count.clip(1)
        ratio = gain / found.split_info.clip(TOLERANCE)
        return np.where(
            (count > 0) & (gain >= average - 1e-3) & (ratio > TOLERANCE), ratio, UNUSABLE
        )

    return score


def grow_and_prune(
    data: Dataset,
    rows: Ints,
    params: Hyperparameters,
    grower: GrowerParams,
    progress: Progress,
    after_growth: Callable[[Tree], Tree] | None = None,
) -> Tree:
    """Grow with fractional weights, and prune by estimated errors if asked to."""
    is_final = not (params.prune or after_growth)
    root, growing = root_of(data, rows, for_last_time=is_final), progress.part(0.7)
    (tree,) = grow(data, grower, root, explain=params.explain and is_final, progress=growing)
    tree = after_growth(tree) if after_growth else tree
    if params.prune:
        root = root_of(data, rows)
        fixed = _pruned(data, root, tree.prune(useful_splits(tree)))
        (tree,) = grow(data, grower, root, fixed=fixed, progress=progress.part(0.1))
    tree = limit_leaves(tree, params.max_leaves)
    if params.explain:
        tree = with_candidates(data, rows, grower, tree, progress.part(0.1))
    progress.finish()
    return tree


def _pruned(data: Dataset, root: Frontier, tree: Tree) -> FixedSplits:
    size, keys = len(root.rows), int(data.categories.max(initial=2)) + 2
    room = 8  # the stack's pages cost nothing until they are used
    while True:
        fixed, frames, instances = (
            FixedSplits.of(tree),
            room * (len(tree) + keys),
            room * size + 1024,
        )
        stack = Stack(
            frames=np.zeros((frames, 8), np.int64),
            errors=np.zeros((frames, 3)),
            rows=np.empty(instances, np.uint32),
            weights=np.empty(instances),
            labels=np.empty(instances, np.uint32),
            keys=np.empty(size, np.int64),
            present=np.zeros(keys, np.int64),
            sizes=np.zeros(keys, np.int64),
            key_weights=np.zeros(keys),
        )
        stack.rows[:size], stack.weights[:size] = root.rows, root.weights
        stack.labels[:size] = root.targets
        if prune_and_raise(
            tree.routes, data.values, tree.class_weights, size, stack, fixed.split_of
        ):
            return fixed
        room *= 4


def _on_seen_values(data: Dataset, rows: Ints, tree: Tree) -> Tree:
    """Lower each threshold to the largest value of the training table that is not above it."""
    threshold, candidates = tree.threshold.copy(), tree.candidates.copy()

    def lower(start: int, stop: int) -> None:
        for column in data.columns.numbers[start:stop]:
            cuts = (tree.kind == THRESHOLD) & (tree.column == column)
            if not cuts.any() and len(candidates) == 0:
                continue
            seen = np.sort(data.values[column, rows])
            threshold[cuts] = seen[seen.searchsorted(threshold[cuts], "right") - 1] + 0.0
            if len(candidates):
                offered = candidates[:, column, CUT]
                below = seen[seen.searchsorted(offered, "right") - 1]
                offered[:] = np.where(np.isnan(offered), np.nan, below)

    in_slices(lower, len(data.columns.numbers), data.values.size)
    return replace(tree, threshold=threshold, candidates=candidates)


LEARNER = Learner(
    "c45", fit, {"classification": "entropy"}, (*TREE_OPTIONS, "cut_penalty"), is_textbook=True
)
