"""Auto: a small tree taught by a forest, or pruned on a hold-out where there is no time for one."""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow, with_candidates
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.exact.partitioning import root_of
from gaintree.domain.growing.pruning import ccp_alphas, limit_leaves, without_idle_splits
from gaintree.domain.growing.selection import FOLDS, prune_by_error_and_size, validated_losses
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR
from gaintree.domain.learners import cart, id3
from gaintree.domain.learners.auto.chance import by_net_gain, stopping_at_noise
from gaintree.domain.learners.auto.distilling import distilled
from gaintree.domain.learners.auto.shrinkage import toward_parents
from gaintree.domain.learners.learner import Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Ints

# A table of this many cells gets this many trees in its forest, and a larger one fewer.
USUAL_CELLS, USUAL_TREES = 30_000, 30
FEWEST_TREES, MOST_TREES = 8, 80
ROW_CELLS = 4  # what a row costs whatever its columns
MOST_ROWS, MOST_CELLS = 100_000, 2_700_000  # beyond these, even the fewest trees take too long
MOST_ROWS_BY_CLASSES = 700_000  # and beyond this, their probabilities take too much memory

SMALL_NODE_SHARE = 0.002
PRIOR_ROWS = 1.0  # what a parent's answer counts for beside a node's own rows


def fit(data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Tree:
    grower = GrowerParams(
        ENTROPY if data.classes else SQUARED_ERROR,
        params.class_weights,
        score=by_net_gain(data, exhaustive=not params.prune),
        min_leaf=params.min_leaf or 1,
        max_depth=params.deepest,
    )
    target, learning = data.target[rows], progress.part(0.9)
    varies = target.min() < target.max() and target.var() > 0  # tiny squares round to zero
    if not (params.prune and varies and len(data.values)):
        tree = grow(data, grower, root_of(data, rows), progress=learning)[0]
        tree = toward_parents(tree, PRIOR_ROWS)
    elif trees := _forest_size(data, len(rows)):
        tree = distilled(_only(data, rows), grower, trees, learning)
    else:
        tree = toward_parents(_pruned_on_hold_out(data, rows, grower, learning), PRIOR_ROWS)
    tree = limit_leaves(tree, params.max_leaves)
    if params.prune:
        tree = without_idle_splits(tree)
    if params.explain:
        tree = with_candidates(data, rows, grower, tree, progress.part(0.1))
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


def _pruned_on_hold_out(
    data: Dataset, rows: Ints, grower: GrowerParams, progress: Progress
) -> Tree:
    grower = replace(
        grower, score=stopping_at_noise(data, grower.score, SMALL_NODE_SHARE * len(rows))
    )
    tree = grow(data, grower, root_of(data, rows), progress=progress.part(0.5))[0]
    if len(tree) == 1:
        return tree
    alphas = ccp_alphas(tree)
    losses = validated_losses(data, rows, grower, np.unique(alphas), 1, progress.part(0.5))
    at_stake = tree.weighted_count[0] / FOLDS * (1.0 if data.classes else tree.impurity[0])
    return prune_by_error_and_size(tree, alphas, losses / at_stake, len(rows))


LEARNER = Learner(
    "auto",
    fit,
    {"classification": "entropy", "regression": "squared_error"},
    stand_ins={"classification": id3.LEARNER, "regression": cart.LEARNER},
)
