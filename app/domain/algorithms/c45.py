"""C4.5 Release 8."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from app.domain.algorithms.plan import Plan, root_of, with_working
from app.domain.arrays import Flags, Floats, Ints
from app.domain.dataset import Dataset
from app.domain.grower import grow
from app.domain.guide import Guide
from app.domain.kernels.layout import (
    ENTROPY,
    THRESHOLD,
    UNUSABLE,
    Candidates,
    Frontier,
    Summary,
)
from app.domain.kernels.raising import Stack, prune_and_raise
from app.domain.progress import Progress
from app.domain.pruning import limit_leaves, useful_splits
from app.domain.rules import Rules, Scorer
from app.domain.threads import in_slices
from app.domain.tree import CUT, Tree

MIN_LEAF = 2
TOLERANCE = 1e-6
MANY_VALUES = 0.3  # of the rows: such a column is left out of the average gain


def learn(data: Dataset, rows: Ints, plan: Plan, progress: Progress) -> Tree:
    many_values = data.categories >= MANY_VALUES * len(rows)
    rules = Rules(
        ENTROPY,
        plan.class_weights,
        score=by_gain_ratio(data.categories == 0, ~many_values | many_values.all()),
        multiway=True,
        fractional=True,
        min_leaf=plan.min_leaf or MIN_LEAF,
        side_share=0.1 / data.classes,
        tie=TOLERANCE,
        max_depth=plan.deepest,
    )

    def collapse(tree: Tree) -> Tree:
        return _on_seen_values(data, rows, tree.keeping(useful_splits(tree)))

    return _on_seen_values(data, rows, grow_and_prune(data, rows, plan, rules, progress, collapse))


def by_gain_ratio(is_number: Flags, averaged: Flags) -> Scorer:
    """Gain ratio among the columns of at least average gain, a number paying for its many cuts."""

    def score(found: Candidates, summary: Summary, nodes: Ints) -> Floats:
        gain = found.gain
        gain -= is_number * np.log2(found.cuts.clip(1)) / summary.mass[nodes, None]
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
    plan: Plan,
    rules: Rules,
    progress: Progress,
    after_growth: Callable[[Tree], Tree] | None = None,
) -> Tree:
    """Grow with fractional weights, and prune by estimated errors if the plan asks."""
    is_final = not (plan.prune or after_growth)
    root, growing = root_of(data, rows, for_last_time=is_final), progress.part(0.7)
    (tree,) = grow(data, rules, root, explain=plan.explain and is_final, progress=growing)
    tree = after_growth(tree) if after_growth else tree
    if plan.prune:
        root = root_of(data, rows)
        guide = _pruned(data, root, tree.keeping(useful_splits(tree)))
        (tree,) = grow(data, rules, root, guide=guide, progress=progress.part(0.1))
    tree = limit_leaves(tree, plan.max_leaves)
    if plan.explain:
        tree = with_working(data, rows, rules, tree, progress.part(0.1))
    progress.finish()
    return tree


def _pruned(data: Dataset, root: Frontier, tree: Tree) -> Guide:
    size, keys = len(root.rows), int(data.categories.max(initial=2)) + 2
    room = 8  # the stack's pages cost nothing until they are used
    while True:
        guide, frames, instances = Guide.of(tree), room * (len(tree) + keys), room * size + 1024
        stack = Stack(
            frames=np.zeros((frames, 8), np.int64),
            errors=np.zeros((frames, 3)),
            rows=np.empty(instances, np.uint32),
            amounts=np.empty(instances),
            labels=np.empty(instances, np.uint32),
            keys=np.empty(size, np.int64),
            present=np.zeros(keys, np.int64),
            sizes=np.zeros(keys, np.int64),
            weights=np.zeros(keys),
        )
        stack.rows[:size], stack.amounts[:size] = root.rows, root.amounts
        stack.labels[:size] = root.targets
        if prune_and_raise(
            tree.routes, data.values, tree.class_weights, size, stack, guide.split_of
        ):
            return guide
        room *= 4


def _on_seen_values(data: Dataset, rows: Ints, tree: Tree) -> Tree:
    """Lower each threshold to the largest value of the training table that is not above it."""
    threshold, working = tree.threshold.copy(), tree.working.copy()

    def lower(start: int, stop: int) -> None:
        for column in data.columns.numbers[start:stop]:
            cuts = (tree.kind == THRESHOLD) & (tree.column == column)
            if not cuts.any() and len(working) == 0:
                continue
            seen = np.sort(data.values[column, rows])
            threshold[cuts] = seen[seen.searchsorted(threshold[cuts], "right") - 1] + 0.0
            if len(working):
                offered = working[:, column, CUT]
                below = seen[seen.searchsorted(offered, "right") - 1]
                offered[:] = np.where(np.isnan(offered), np.nan, below)

    in_slices(lower, len(data.columns.numbers), data.values.size)
    return replace(tree, threshold=threshold, working=working)
