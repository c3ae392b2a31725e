"""Auto: a small tree taught by a forest, or pruned on a hold-out where there is no time for one."""

from dataclasses import replace

import numpy as np

from app.domain.algorithms.auto.chance import by_net_gain, stopping_at_noise
from app.domain.algorithms.auto.distilling import distilled
from app.domain.algorithms.auto.smoothing import toward_parents
from app.domain.algorithms.plan import Plan, root_of, with_working
from app.domain.arrays import Ints
from app.domain.dataset import Dataset
from app.domain.grower import grow
from app.domain.kernels.layout import ENTROPY, SQUARED_ERROR
from app.domain.progress import Progress
from app.domain.pruning import limit_leaves, prices, without_idle_splits
from app.domain.rules import Rules
from app.domain.selection import FOLDS, economical, validated_losses
from app.domain.tree import Tree

# A table of this many cells gets this many trees in its forest, and a larger one fewer.
USUAL_CELLS, USUAL_TREES = 30_000, 30
FEWEST_TREES, MOST_TREES = 8, 80
ROW_CELLS = 4  # what a row costs whatever its columns
MOST_ROWS, MOST_CELLS = 100_000, 2_700_000  # beyond these, even the fewest trees take too long
MOST_ROWS_BY_CLASSES = 700_000  # and beyond this, their probabilities take too much memory

SMALL_NODE_SHARE = 0.002
PRIOR_ROWS = 1.0  # what a parent's answer counts for beside a node's own rows


def learn(data: Dataset, rows: Ints, plan: Plan, progress: Progress) -> Tree:
    rules = Rules(
        ENTROPY if data.classes else SQUARED_ERROR,
        plan.class_weights,
        score=by_net_gain(data, exhaustive=not plan.prune),
        min_leaf=plan.min_leaf or 1,
        max_depth=plan.deepest,
    )
    target, learning = data.target[rows], progress.part(0.9)
    varies = target.min() < target.max() and target.var() > 0  # tiny squares round to zero
    if not (plan.prune and varies and len(data.values)):
        tree = grow(data, rules, root_of(data, rows), progress=learning)[0]
        tree = toward_parents(tree, PRIOR_ROWS)
    elif trees := _forest_size(data, len(rows)):
        tree = distilled(_only(data, rows), rules, trees, learning)
    else:
        tree = toward_parents(_pruned_on_hold_out(data, rows, rules, learning), PRIOR_ROWS)
    tree = limit_leaves(tree, plan.max_leaves)
    if plan.prune:
        tree = without_idle_splits(tree)
    if plan.explain:
        tree = with_working(data, rows, rules, tree, progress.part(0.1))
    progress.finish()
    return tree


def _forest_size(data: Dataset, rows: int) -> int:
    """How many trees there is time for; 0 if too few to be of use."""
    width = len(data.values) + data.classes + ROW_CELLS
    # Parting categories costs more the more there are, and more again with over two classes.
    orders = min(data.classes, 8) if data.classes > 2 else 1
    slowness = 1 + (data.categories - 3).clip(0, 30).sum() * orders / (20 * width)
    # The limits go by the whole table, so that its folds are learned in the same way as it is.
    is_too_slow = len(data) > MOST_ROWS or len(data) * width * slowness > MOST_CELLS
    if is_too_slow or len(data) * data.classes > MOST_ROWS_BY_CLASSES:
        return 0
    trees = USUAL_TREES * (USUAL_CELLS / (rows * width)) ** (1 / 3) / slowness
    return int(np.clip(round(trees), FEWEST_TREES, MOST_TREES))


def _only(data: Dataset, rows: Ints) -> Dataset:
    if len(rows) == len(data):
        return data
    return replace(data, values=data.values.take(rows, axis=1), target=data.target[rows])


def _pruned_on_hold_out(data: Dataset, rows: Ints, rules: Rules, progress: Progress) -> Tree:
    rules = replace(rules, score=stopping_at_noise(data, rules.score, SMALL_NODE_SHARE * len(rows)))
    tree = grow(data, rules, root_of(data, rows), progress=progress.part(0.5))[0]
    if len(tree) == 1:
        return tree
    worth = prices(tree)
    losses = validated_losses(data, rows, rules, np.unique(worth), 1, progress.part(0.5))
    at_stake = tree.mass[0] / FOLDS * (1.0 if data.classes else tree.impurity[0])
    return economical(tree, worth, losses / at_stake, len(rows))
