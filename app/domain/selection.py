"""Choosing how hard to prune, by validation."""

import numpy as np

from app.domain.arrays import Floats, Ints, sum_by
from app.domain.dataset import Dataset
from app.domain.frontiers import samples
from app.domain.grower import grow
from app.domain.progress import Progress
from app.domain.pruning import prices
from app.domain.routing import route
from app.domain.rules import Rules
from app.domain.tree import Tree

FEWEST_ROWS = 30  # with fewer there is too little to validate on
HELD_OUT_ROWS = 20_000  # folds are used until this many rows have been held out
FOLDS = 10
ERROR_POWER = 0.75
SIZE_COST = 0.007  # the fall in that power of the error that pays for e times the leaves
SMALL_TABLE = 1000  # with more rows than this, smaller falls are real, and pay


def deal_folds(data: Dataset, rows: Ints, folds: int, seed: int = 0) -> Ints:
    """A fold for each of these rows, so that all folds get alike targets."""
    random = np.random.default_rng(seed)
    shuffled = random.permutation(len(rows))
    order = shuffled[data.target[rows[shuffled]].argsort(kind="stable")]
    # Each group of neighbours is dealt afresh, or the last fold would get the largest of each.
    turns = random.permuted(np.tile(np.arange(folds), (len(rows) // folds + 1, 1)), axis=1)
    fold_of = np.empty(len(rows), np.int64)
    fold_of[order] = turns.ravel()[: len(rows)]
    return fold_of


def validated_price(
    data: Dataset, rows: Ints, rules: Rules, steps: Floats, progress: Progress
) -> float:
    """Of the prices at which a tree changes, the highest that does best on held-out rows."""
    folds = min(FOLDS, -(-HELD_OUT_ROWS * FOLDS // len(rows)))
    loss = validated_losses(data, rows, rules, steps, folds, progress)
    noise = 1e-9 * np.abs(loss - loss[-1]).max()
    return float(steps[np.flatnonzero(loss <= loss.min() + noise)[-1]])


def validated_losses(
    data: Dataset, rows: Ints, rules: Rules, steps: Floats, folds: int, progress: Progress
) -> Floats:
    """For each of these ascending prices, the loss on held-out rows, each fold being a tenth."""
    fold_of = deal_folds(data, rows, FOLDS)
    kept = np.zeros((folds, len(data)), np.bool_)
    kept[:, rows] = fold_of != np.arange(folds)[:, None]
    # Each subtree stands for the geometric middle of the prices at which it is best.
    tried = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    loss = np.zeros(len(tried))
    for fold, tree in enumerate(grow(data, rules, samples(data, kept), progress=progress)):
        risk = held_out_loss(tree, data, rows[fold_of == fold])
        loss += risk[0] - saved_at(tried, prices(tree), tree.savings(risk))
    return loss


def saved_at(tried: Floats, worth: Floats, savings: Floats) -> Floats:
    """For each price tried, in ascending order, the savings of the splits worth more than it."""
    lost = sum_by(tried.searchsorted(worth), savings, len(tried) + 1).cumsum()
    saved: Floats = lost[-1] - lost[:-1]
    return saved


def held_out_loss(tree: Tree, data: Dataset, rows: Ints) -> Floats:
    """What each node would lose as a leaf on these rows: wrong mass, or squared error."""
    nodes, target = route(tree, data.values, rows)[0], data.target[rows]
    weights = tree.class_weights[target.astype(np.int64)] if data.classes else np.empty(0)
    loss = np.zeros(len(tree))
    while len(nodes):
        miss = target - tree.value[nodes]
        np.add.at(loss, nodes, (miss != 0) * weights if data.classes else miss**2)
        below = nodes > 0
        nodes, target = tree.parents[nodes[below]], target[below]
        weights = weights[below] if data.classes else weights
    return loss


def economical(tree: Tree, worth: Floats, errors: Floats, rows: int) -> Tree:
    """The subtree that best trades error against size.

    `errors` has an entry for each distinct price in `worth`: the share of the rows that its
    subtree gets wrong, or of the variance that it leaves. A power below 1 lets a nearly exact
    tree grow for a gain that would be luck in a poor one.
    """
    steps = np.unique(worth)
    leaves = 1 + saved_at(steps, worth, tree.splits.astype(np.float64))
    size_cost = SIZE_COST * min(1.0, SMALL_TABLE / rows) ** 0.25
    cost = errors.clip(0) ** ERROR_POWER + size_cost * np.log(leaves)
    return tree.keeping(worth > steps[cost.argmin()])
