"""A greedy tree on the exact values, which is served where it beats the teacher.

It does where the target changes more often along a column than bins can show, as a region does
along postcodes. A tree that learned from the teacher would then miss most of what there is to find.
"""

import math

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.pruning import ccp_alphas, limit_leaves
from gaintree.domain.learners.auto.student import reading_prices
from gaintree.domain.learners.auto.teacher import FOLDS, Teacher
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import every_class
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

LEAF_PRICE = 12.0  # in chi-squared: about what the best of many cuts gains on noise
# It must win by this share of a single leaf's loss, and by so many standard errors.
LEAST_LEAD, SIGNIFICANT = 0.02, 2.5


def beats_teacher(
    teacher: Teacher, params: GrowerParams, max_leaves: int, progress: Progress
) -> bool:
    """Each is judged on rows that it was not fitted on."""
    data = teacher.forest.data
    if not (len(teacher.rows) and (folds := data.holdout.folds(np.arange(len(data)), FOLDS, 1))):
        return False
    ((train, test),) = folds

    def loss(answers: Floats | Ints, rows: Ints) -> tuple[float, float]:
        return _mean_loss(data, rows, answers, params.class_weights)

    taught = teacher.held_out[:, 0]
    if data.classes:
        taught = (every_class(teacher.held_out) * params.class_weights).argmax(axis=1)
    theirs, their_error = loss(taught, teacher.rows)
    (tree,) = grow(data.subset(train), params, progress=progress)
    # A fixed price for a leaf takes no further fits.
    price = LEAF_PRICE * (1 / (2 * math.log(2)) if data.classes else theirs) / len(train)
    tree = limit_leaves(tree.prune(ccp_alphas(tree) > price), max_leaves)
    own, own_error = loss(tree.answers.value[apply(tree.splits, data.values, test)[0]], test)
    single, _ = loss(tree.answers.value[:1], test)
    least = max(LEAST_LEAD * single, SIGNIFICANT * math.hypot(own_error, their_error))
    return min(theirs, single) - own > least


def readable_size(tree: Tree) -> int:
    """The leaves past which a better fit is not worth the reading."""
    gains = np.sort(ccp_alphas(tree)[tree.splits.is_split])[::-1].cumsum()
    prices = reading_prices(tree.n_leaves, tree.is_classifier) * gains.max(initial=0)
    return int((prices - np.append(0.0, gains)).argmin()) + 1


def _mean_loss(
    data: Dataset, rows: Ints, answers: Floats | Ints, class_weights: Floats
) -> tuple[float, float]:
    """The error rate or the squared error, and its standard error."""
    truth, weights = data.target[rows], data.row_weights[rows]
    losses = np.square(answers - truth)
    if data.classes:
        losses, weights = losses.clip(max=1), weights * class_weights[truth.astype(np.int64)]
    shares = weights / weights.sum()
    mean = dot(shares, losses)
    influences = shares * (losses - mean)
    if (clusters := data.holdout.clusters(rows)) is not None:
        influences = np.bincount(clusters, influences)
    return mean, math.sqrt(dot(influences, influences))
