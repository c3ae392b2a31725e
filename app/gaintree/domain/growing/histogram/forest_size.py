"""How early a forest's trees may stop growing, judged out of bag on a few that are fully grown."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.growing.histogram.ensemble import targets_as_outputs
from gaintree.domain.growing.histogram.forest import MIN_GAIN, PRIOR_WEIGHTS, BaggedTree, Forest
from gaintree.domain.kernels.histogram.growing import INTERACTION_LEAVES, SMALL_GAIN
from gaintree.domain.kernels.histogram.layout import NO_COLUMN
from gaintree.domain.kernels.histogram.smoothing import add_values
from gaintree.domain.progress import Progress
from gaintree.domain.types import Flags, Floats

TRIAL_TREES = 10  # the fewest of which every row is left out of equally many
FEW_LEAVES = 128  # trees of this size are not worth making smaller
# Smaller trees may add this share to the squared error, so long as they give up no more than this
# share of what the forest explains, which on a noisy target is less.
ERROR_TOLERANCE = 0.01
EXPLAINED_TOLERANCE = 0.02


class ForestSize(NamedTuple):
    min_gain: float  # as in GrowthParams
    leaves: float  # that a tree then has, on average


def smallest_size(trial: Forest, progress: Progress) -> ForestSize:
    """The smallest at which the trees, cut back, do about as well as at the best."""
    stops = [_stopping_gains(tree) for tree in trial.trees]
    sizes = [_size_at(MIN_GAIN, stops)]
    if sizes[0].leaves <= FEW_LEAVES or not (trial.times_left_out > 1).any():
        return sizes[0]
    judge, full_losses = _best_smoothed(trial, stops)
    losses = [full_losses]
    # A split on noise gains about one row's error, so the steps start just under that.
    min_gain = max(MIN_GAIN, judge.mean(full_losses) / 2)
    while sizes[-1].leaves > FEW_LEAVES:
        progress.advance(0)
        sizes.append(_size_at(min_gain, stops))
        losses.append(judge.losses(stops, min_gain))
        min_gain *= 2
    best = min(losses, key=judge.mean)
    return [size for size, own in zip(sizes, losses, strict=True) if judge.is_near(own, best)][-1]


def _best_smoothed(trial: Forest, stops: list[Floats]) -> tuple["_OutOfBag", Floats]:
    """Many trees need less smoothing than these few, and then get more from their deep nodes."""
    best = _OutOfBag(trial)
    best_losses = best.losses(stops, MIN_GAIN)
    for prior_weight in reversed(PRIOR_WEIGHTS[: PRIOR_WEIGHTS.index(trial.prior_weight)]):
        weaker = _OutOfBag(replace(trial, prior_weight=prior_weight))
        losses = weaker.losses(stops, MIN_GAIN)
        if best.mean(losses) >= best.mean(best_losses):
            break
        best, best_losses = weaker, losses
    return best, best_losses


def _size_at(min_gain: float, stops: list[Floats]) -> ForestSize:
    splits = np.mean([np.count_nonzero(gains > min_gain) for gains in stops])
    return ForestSize(min_gain, leaves=float(splits) + 1)


def _stopping_gains(tree: BaggedTree) -> Floats:
    """For each node, the least `min_gain` at which `grow_tree` would not have split it."""
    nodes = tree.pool.nodes
    futile = np.maximum(nodes["gain"] / SMALL_GAIN, nodes["impurity"] / INTERACTION_LEAVES)
    gains = np.where(nodes["column"] == NO_COLUMN, 0.0, np.minimum(nodes["impurity"], futile))
    # A node also goes when one above it does.
    ancestors = nodes["parent"].clip(0)
    for _ in range(_doublings(tree)):
        gains = np.minimum(gains, gains[ancestors])
        ancestors = ancestors[ancestors]
    return gains


def _doublings(tree: BaggedTree) -> int:
    """The steps from any node to the root, if each goes twice as far as the last."""
    return int(tree.pool.nodes["depth"][-1]).bit_length()


class _OutOfBag:
    """Scores a forest's trees, cut back, on the rows that they left out."""

    def __init__(self, forest: Forest) -> None:
        data, rows = forest.data, forest.oob_rows
        self._forest = forest
        self._truth = targets_as_outputs(data.target[rows], data.classes)
        weights = np.where(forest.times_left_out > 1, data.row_weights[rows], 0.0)
        self._weights = weights / weights.sum()
        mean = (self._weights[:, None] * self._truth).sum(axis=0)
        self._constant_loss = self.mean(np.square(self._truth - mean).sum(axis=1))

    def mean(self, losses: Floats) -> float:
        return dot(self._weights, losses)

    def is_near(self, losses: Floats, best: Floats) -> bool:
        """Whether they exceed the best by no more than is tolerated, or than a standard error."""
        excess = self.mean(losses - best)
        standard_error = dot(self._weights**2, (losses - best - excess) ** 2) ** 0.5
        explained = self._constant_loss - self.mean(best)
        tolerated = min(ERROR_TOLERANCE * self.mean(best), EXPLAINED_TOLERANCE * explained)
        return bool(excess <= max(tolerated, standard_error))

    def losses(self, stops: list[Floats], min_gain: float) -> Floats:
        """By row, the squared error that very many such trees would have together.

        That is the mean product of two different trees' errors. The error of these few together
        would also hold their variance, and so favour small trees.
        """
        forest = self._forest
        sums = np.zeros(self._truth.shape)
        squares = np.zeros(len(sums))
        for number, tree in enumerate(forest.trees):
            errors = self._answers(number, stops[number] <= min_gain) - self._truth[tree.left_out]
            sums[tree.left_out] += errors
            squares[tree.left_out] += np.square(errors).sum(axis=1)
        n_pairs = (forest.times_left_out * (forest.times_left_out - 1)).clip(1)
        losses: Floats = (np.square(sums).sum(axis=1) - squares) / n_pairs
        return losses

    def _answers(self, number: int, is_stopped: Flags) -> Floats:
        """[left-out rows, outputs] of one tree, if it did not split these nodes."""
        forest = self._forest
        tree = forest.trees[number]
        parents = tree.pool.nodes["parent"].clip(0)
        ends = np.where(is_stopped[parents], parents, np.arange(len(parents), dtype=np.int32))
        for _ in range(_doublings(tree)):
            ends = ends.take(ends)
        answers = np.zeros((len(tree.leaves), self._truth.shape[1]))
        add_values(forest.values[number], ends[tree.leaves], np.arange(len(answers)), answers)
        return forest.with_unlisted_classes(answers)
