"""Choosing how hard to prune, by validation."""

import math

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.exact.partitioning import samples
from gaintree.domain.growing.pruning import ccp_alphas
from gaintree.domain.kernels.trees.visiting import add_matches
from gaintree.domain.progress import Progress
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

HELD_OUT_ROWS = 20_000  # folds are used until this many rows have been held out
FOLDS = 10


def prune_by_validation(
    tree: Tree,
    data: Dataset,
    rows: Ints,
    params: GrowerParams,
    progress: Progress,
    n_folds: int = FOLDS,
) -> Tree:
    """The subtree on the cost-complexity path whose strength does best on held-out rows."""
    alphas = ccp_alphas(tree)
    steps = np.unique(alphas)
    # Each subtree stands for the geometric middle of the alphas at which it is best.
    tried = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    n_used = min(n_folds, math.ceil(HELD_OUT_ROWS * n_folds / len(rows)))
    folds = data.holdout.folds(rows, n_folds, n_used)
    if not folds:
        return tree.prune(alphas > 0)
    roots = samples(data, [fold.train for fold in folds])
    fold_trees = grow(data, params, roots, progress=progress)
    loss, mean_splits = np.zeros(len(tried)), np.zeros(len(tried))
    for fold, fold_tree in zip(folds, fold_trees, strict=True):
        risk, fold_alphas = _held_out_loss(fold_tree, data, fold.test), ccp_alphas(fold_tree)
        loss += risk[0] - _sum_outlasting(tried, fold_alphas, fold_tree.savings(risk))
        mean_splits += _splits_outlasting(tried, fold_alphas, fold_tree) / len(folds)
    # Strengths tie where they leave the folds the same trees. Of those we take the one that leaves
    # this tree nearest to their size, and then the strongest.
    tolerance = 1e-9 * np.abs(loss - loss[-1]).max()
    tied = np.flatnonzero(loss <= loss.min() + tolerance)[::-1]
    size_gaps = np.abs(_splits_outlasting(steps, alphas, tree) - mean_splits)[tied]
    return tree.prune(alphas > steps[tied[size_gaps.argmin()]])


def _sum_outlasting(tried: Floats, alphas: Floats, values: Floats) -> Floats:
    """For each alpha tried, in ascending order, the sum over the splits that outlast it."""
    lost = sum_by(tried.searchsorted(alphas), values, len(tried) + 1).cumsum()
    kept: Floats = lost[-1] - lost[:-1]
    return kept


def _splits_outlasting(tried: Floats, alphas: Floats, tree: Tree) -> Floats:
    return _sum_outlasting(tried, alphas, tree.splits.is_split.astype(np.float64))


def _held_out_loss(tree: Tree, data: Dataset, rows: Ints) -> Floats:
    """Each node's squared error as a leaf on these rows. For classes that is the Brier score, which
    rewards a split that parts high risk from low even where both sides answer the same class."""
    leaves, _ = apply(tree.splits, data.values, rows)
    target, weights = data.target[rows], data.row_weights[rows]

    def by_node(by_row: Floats) -> Floats:
        return tree.splits.subtree_sums(sum_by(leaves, by_row, len(tree)))

    if not tree.is_classifier:
        origin = tree.answers.value[0]  # measured from here, the squares keep their digits
        target, value = target - origin, tree.answers.value - origin
        loss: Floats = by_node(weights * target**2) - 2 * value * by_node(weights * target)
        loss += value**2 * by_node(weights)
        return loss
    counts, labels = tree.by_class, target.astype(np.int64)
    weights = weights * counts.class_weights[labels]
    matches = np.zeros(len(tree))
    add_matches(tree.shares, leaves, labels, weights, matches)
    squared_shares = sum_by(counts.nodes, counts.class_shares**2, len(tree))
    loss = by_node(weights) * (1 + squared_shares)
    loss -= 2 * matches
    return loss
