"""What every tree of `auto` is held to, and the one step that finishes it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.monotone import made_monotone
from gaintree.domain.growing.thresholds import with_round_thresholds
from gaintree.domain.kernels.histogram.leaves import differ_by_chance
from gaintree.domain.learners.auto import settings
from gaintree.domain.learners.auto.teacher import Teacher
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.trees.answers import ParentPrior, TeacherPrior
from gaintree.domain.trees.counting import count, send_down
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import Method, Tree
from gaintree.domain.types import Floats
from gaintree.types.base import Task
from gaintree.types.trees import Criterion

CRITERIA: Mapping[Task, Criterion] = {"classification": "entropy", "regression": "squared_error"}


class LeafRule(NamedTuple):
    """The least that a leaf may hold."""

    size: float
    is_weight: bool  # the caller's `min_leaf` counts weights, and our own counts observations


def leaf_rule(teacher: Teacher, params: Hyperparameters, table_rows: int) -> LeafRule:
    """A rule-like target may need a leaf for a single row. A noisy one never does."""
    if params.min_leaf:
        return LeafRule(params.min_leaf, is_weight=True)
    data = teacher.forest.data
    noisy_from, times = settings.NOISY_ERROR, 1
    if data.classes == 2 and (rare := data.class_counts.min() / len(data)) < settings.RARE_SHARE:
        noisy_from, times = min(noisy_from, rare / 5), 2
    if teacher.error <= noisy_from:
        return LeafRule(1, is_weight=False)
    return LeafRule(math.ceil(times * min(settings.LEAST_LEAF, table_rows / 100)), is_weight=False)


def readable_size(losses: Floats, leaf_price: float) -> int:
    """The leaves past which a better fit is not worth the reading; two at least, if there are two.

    `losses` are those of the best trees of 1, 2, 3, … leaves. Prices go by the share of the
    loss that any tree explains, so that a faint signal still shows.
    """
    leaves = np.arange(1, len(losses) + 1)
    explained = 1 - losses[-1] / (losses[0] or 1.0)
    reading = settings.SIZE_PRICE * explained * np.log(leaves + settings.EASY_LEAVES)
    luck = leaf_price * explained * leaves
    return max(min(2, len(losses)), int((losses + reading + luck).argmin()) + 1)


def finished(
    splits: Splits,
    method: Method,
    data: Dataset,
    params: Hyperparameters,
    teacher_means: Floats | None = None,
) -> Tree:
    """The tree of these splits on the real rows. `teacher_means` is [nodes, classes or 1]."""
    arrivals = send_down(splits, data.values, np.arange(len(data)), data.row_weights)
    counts = count(splits, arrivals, data.target, CRITERIA[data.task], params.class_weights)
    tree = Tree.of(with_round_thresholds(splits, data, arrivals.nodes), counts, method)
    row_weight = float(data.row_weights.mean())
    if teacher_means is not None:
        tree = tree.with_prior(TeacherPrior(teacher_means, settings.TEACHER_ROWS, row_weight))
    elif data.classes:  # half a row, so that a parent never outvotes one
        tree = tree.with_prior(ParentPrior(data.least_weight / 2))
    if params.prune:
        tree = without_chance_splits(tree, row_weight)
    return made_monotone(tree, params.directions)


def without_chance_splits(tree: Tree, row_weight: float) -> Tree:
    """Join sibling leaves that answer alike and differ by no more than chance.

    The search makes none, but it may have seen only a sample of the rows.
    """
    if not tree.is_classifier:
        return tree
    splits, counts, answer = tree.splits, tree.by_class, tree.answers.value
    is_kept = splits.is_split.copy()
    for node in np.flatnonzero(splits.is_split)[::-1].tolist():
        first, second = splits.children_of(node)
        if is_kept[first] or is_kept[second] or answer[first] != answer[second]:
            continue
        rows = np.zeros((2, counts.n_classes))
        for side, child in enumerate((first, second)):
            entries = counts.entries_of(child)
            rows[side, counts.classes[entries]] = counts.class_counts[entries] / row_weight
        is_kept[node] = not differ_by_chance(rows, int(answer[first]))
    return tree if is_kept.sum() == splits.is_split.sum() else tree.prune(is_kept)
