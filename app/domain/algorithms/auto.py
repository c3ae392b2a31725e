"""Auto: the most accurate small tree that the table's size leaves time to find."""

from dataclasses import replace

import numpy as np

from app.domain.algorithms.plan import Plan, root_of
from app.domain.arrays import Ints
from app.domain.dataset import Dataset
from app.domain.distilling import distilled
from app.domain.grower import grow
from app.domain.guide import Guide
from app.domain.kernels.layout import ENTROPY, SQUARED_ERROR
from app.domain.progress import Progress
from app.domain.pruning import limit_leaves, prices, without_idle_splits
from app.domain.rules import Rules
from app.domain.scoring import by_net_gain, stopping_at_noise
from app.domain.selection import FOLDS, economical, validated_losses
from app.domain.smoothing import toward_parents
from app.domain.tree import Tree

# A table of this many cells gets this many trees in its forest, and a larger one fewer.
USUAL_CELLS, USUAL_TREES = 30_000, 36
FEWEST_TREES, MOST_TREES = 8, 80
MOST_CELLS = 2_700_000
MOST_ANSWERS = 700_000
SMALL_NODE = 0.002
ROW_CELLS = 4  # what a row costs whatever its columns
PRIOR_ROWS = 1.0


def learn(data: Dataset, rows: Ints, plan: Plan, progress: Progress) -> Tree:
    rules = Rules(
        ENTROPY if data.classes else SQUARED_ERROR,
        plan.class_weights,
        score=by_net_gain(data, exhaustive=not plan.prune),
        min_leaf=plan.min_leaf or 1,
        max_depth=plan.deepest,
    )
    trees = _forest_size(data, len(rows))
    can_split = len(data.values) > 0 and np.ptp(data.target[rows]) > 0
    if plan.prune and can_split and trees:
        tree = distilled(_only(data, rows), rules, trees, progress.part(0.9))
    else:
        if plan.prune:
            rules = replace(
                rules, score=stopping_at_noise(data, rules.score, SMALL_NODE * len(rows))
            )
        tree = grow(data, rules, root_of(data, rows), progress=progress.part(0.45))[0]
        if plan.prune and len(tree) > 1:
            tree = _pruned_by_hold_out(tree, data, rows, rules, progress.part(0.45))
        tree = toward_parents(tree, PRIOR_ROWS)
    tree = limit_leaves(tree, plan.max_leaves)
    if plan.prune:
        tree = without_idle_splits(tree)
    if plan.explain and len(tree) > 1:
        root, guide = root_of(data, rows), Guide.of(tree)
        replay = grow(data, rules, root, guide=guide, explain=True, progress=progress.part(0.1))[0]
        tree = replace(tree, working=replay.working)
    progress.finish()
    return tree


def _forest_size(data: Dataset, rows: int) -> int:
    """How many trees there is time for; 0 if too few to be of use."""
    width = len(data.values) + data.classes + ROW_CELLS
    # Parting categories costs more the more there are, and more again with over two classes.
    orders = min(data.classes, 8) if data.classes > 2 else 1
    slowness = 1 + (data.categories - 3).clip(0, 30).sum() * orders / (20 * width)
    # By the whole table, so that its folds are learned in the same way as it is.
    if len(data) * width * slowness > MOST_CELLS or len(data) * data.classes > MOST_ANSWERS:
        return 0
    trees = USUAL_TREES * (USUAL_CELLS / (rows * width)) ** (1 / 3) / slowness
    return int(np.clip(round(trees), FEWEST_TREES, MOST_TREES))


def _only(data: Dataset, rows: Ints) -> Dataset:
    if len(rows) == len(data):
        return data
    return replace(data, values=data.values.take(rows, axis=1), target=data.target[rows])


def _pruned_by_hold_out(
    tree: Tree, data: Dataset, rows: Ints, rules: Rules, progress: Progress
) -> Tree:
    worth = prices(tree)
    losses = validated_losses(data, rows, rules, np.unique(worth), 1, progress)
    whole = tree.mass[0] * (1.0 if data.classes else tree.impurity[0]) / FOLDS
    return economical(tree, worth, losses / whole, len(rows))
