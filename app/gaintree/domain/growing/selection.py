"""Choosing how hard to prune, by validation."""

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.exact.partitioning import samples
from gaintree.domain.growing.pruning import ccp_alphas
from gaintree.domain.progress import Progress
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

HELD_OUT_ROWS = 20_000  # folds are used until this many rows have been held out
FOLDS = 10
ERROR_POWER = 0.75
SIZE_COST = 0.007  # the fall in that power of the error that pays for e times the leaves
SMALL_TABLE = 1000  # with more rows than this, smaller falls are real, and pay


def validated_alpha(
    data: Dataset, rows: Ints, params: GrowerParams, steps: Floats, progress: Progress
) -> float:
    """Of the alphas at which a tree changes, the highest that does best on held-out rows."""
    folds = min(FOLDS, -(-HELD_OUT_ROWS * FOLDS // len(rows)))
    loss = validated_losses(data, rows, params, steps, folds, progress)
    noise = 1e-9 * np.abs(loss - loss[-1]).max()
    return float(steps[np.flatnonzero(loss <= loss.min() + noise)[-1]])


def validated_losses(
    data: Dataset, rows: Ints, params: GrowerParams, steps: Floats, folds: int, progress: Progress
) -> Floats:
    """For each of these ascending alphas, the loss on held-out folds of a tenth each."""
    parts = data.holdout.folds(rows, FOLDS, used=folds)
    roots = samples(data, [part.train for part in parts])
    # Each subtree stands for the geometric middle of the alphas at which it is best.
    tried = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    loss = np.zeros(len(tried))
    for part, tree in zip(parts, grow(data, params, roots, progress=progress), strict=True):
        risk = held_out_loss(tree, data, part.test)
        loss += risk[0] - saved_at(tried, ccp_alphas(tree), tree.savings(risk))
    return loss


def saved_at(tried: Floats, alphas: Floats, savings: Floats) -> Floats:
    """For each alpha tried, in ascending order, the savings of the splits that outlast it."""
    lost = sum_by(tried.searchsorted(alphas), savings, len(tried) + 1).cumsum()
    saved: Floats = lost[-1] - lost[:-1]
    return saved


def held_out_loss(tree: Tree, data: Dataset, rows: Ints) -> Floats:
    """What each node would lose as a leaf on these rows: weighted errors, or squared error."""
    nodes, target = apply(tree, data.values, rows)[0], data.target[rows]
    weights = tree.class_weights[target.astype(np.int64)] if data.classes else np.empty(0)
    loss = np.zeros(len(tree))
    while len(nodes):
        miss = target - tree.value[nodes]
        np.add.at(loss, nodes, (miss != 0) * weights if data.classes else miss**2)
        below = nodes > 0
        nodes, target = tree.parents[nodes[below]], target[below]
        weights = weights[below] if data.classes else weights
    return loss


def prune_by_error_and_size(tree: Tree, alphas: Floats, errors: Floats, rows: int) -> Tree:
    """The subtree that best trades error against size.

    `errors` has an entry for each distinct alpha in `alphas`: the share of the rows that its
    subtree gets wrong, or of the variance that it leaves. A power below 1 lets a nearly exact
    tree grow for a gain that would be chance in a poor one.
    """
    steps = np.unique(alphas)
    leaves = 1 + saved_at(steps, alphas, tree.splits.astype(np.float64))
    size_cost = SIZE_COST * min(1.0, SMALL_TABLE / rows) ** 0.25
    cost = errors.clip(0) ** ERROR_POWER + size_cost * np.log(leaves)
    return tree.prune(alphas > steps[cost.argmin()])
