"""Choosing how hard to prune, by validation."""

import numpy as np

from gaintree.domain.arrays import owners, sum_by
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
    tree: Tree, data: Dataset, rows: Ints, params: GrowerParams, progress: Progress
) -> Tree:
    """The subtree on the cost-complexity path whose strength does best on held-out rows."""
    alphas = ccp_alphas(tree)
    steps = np.unique(alphas)
    # Each subtree stands for the geometric middle of the alphas at which it is best.
    tried = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    folds = data.holdout.folds(rows, FOLDS, min(FOLDS, -(-HELD_OUT_ROWS * FOLDS // len(rows))))
    if not folds:
        return tree.prune(alphas > 0)
    roots = samples(data, [fold.train for fold in folds])
    loss, splits = np.zeros((2, len(tried)))
    for fold, other in zip(folds, grow(data, params, roots, progress=progress), strict=True):
        risk, own_alphas = _held_out_loss(other, data, fold.test), ccp_alphas(other)
        loss += risk[0] - _sum_outlasting(tried, own_alphas, other.savings(risk))
        splits += _sum_outlasting(tried, own_alphas, other.splits.astype(np.float64)) / len(folds)
    # Strengths tie where they leave the folds the same trees. Those vouch for a tree of their size.
    tied = np.flatnonzero(loss <= loss.min() + 1e-9 * np.abs(loss - loss[-1]).max())[::-1]
    gaps = np.abs(_sum_outlasting(steps, alphas, tree.splits.astype(np.float64)) - splits)[tied]
    return tree.prune(alphas > steps[tied[gaps.argmin()]])


def _sum_outlasting(tried: Floats, alphas: Floats, values: Floats) -> Floats:
    """For each alpha tried, in ascending order, the sum over the splits that outlast it."""
    lost = sum_by(tried.searchsorted(alphas), values, len(tried) + 1).cumsum()
    kept: Floats = lost[-1] - lost[:-1]
    return kept


def _held_out_loss(tree: Tree, data: Dataset, rows: Ints) -> Floats:
    """Each node's squared error as a leaf on these rows. For classes that is the Brier score, which
    rewards a split that parts high risk from low even where both sides answer the same class."""
    leaves, target, weights = (
        apply(tree, data.values, rows)[0],
        data.target[rows],
        data.row_weights[rows],
    )

    def passing(values: Floats) -> Floats:
        return tree.subtree_sums(sum_by(leaves, values, len(tree)))

    if not data.classes:
        target, value = target - tree.value[0], tree.value - tree.value[0]
        loss: Floats = passing(weights * target**2) - 2 * value * passing(weights * target)
        loss += value**2 * passing(weights)
        return loss
    labels, matches = target.astype(np.int64), np.zeros(len(tree))
    weights = weights * tree.class_weights[labels]
    add_matches(tree.shares, leaves, labels, weights, matches)
    squares = sum_by(owners(tree.class_starts), tree.class_shares**2, len(tree))
    loss = passing(weights) * (1 + squares)
    loss -= 2 * matches
    return loss
