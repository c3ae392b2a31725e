"""Trees that are grown on the teacher's answers.

A tree runs out of rows long before it runs out of things to learn. So the teacher answers for the
real rows and for made-up ones, and the tree is grown on those answers, which hold little noise.
"""

from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.ensemble import outputs_of
from gaintree.domain.growing.histogram.grower import Grower, targets_of
from gaintree.domain.growing.histogram.sampling import MOST_ROWS
from gaintree.domain.growing.histogram.unbinning import splits_of
from gaintree.domain.kernels.histogram.layout import (
    SAMPLES,
    WEIGHT,
    Bins,
    NodePool,
    SplitParams,
    Targets,
)
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR
from gaintree.domain.learners.auto import settings
from gaintree.domain.learners.auto.finishing import LeafRule, finished, readable_size
from gaintree.domain.learners.auto.refitting import refit
from gaintree.domain.learners.auto.search import Search
from gaintree.domain.learners.auto.subtrees import Loss
from gaintree.domain.learners.auto.synthesis import with_made_up_rows
from gaintree.domain.learners.auto.teacher import Teacher
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import every_class
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import Method, Tree
from gaintree.domain.types import Floats, Ints

MOST_LEAVES = 4096  # that the search keeps track of, unless max_leaves allows more
LISTED_CLASSES = 3  # of a row's likeliest, those that it teaches
_CELLS_AT_ONCE = 1 << 21


class _Labels(NamedTuple):
    """The teacher's answers. With over two classes, a row lists only its likeliest."""

    classes: Ints  # [rows, listed]; zeros for a number
    amounts: Floats  # [rows, listed] the probability or the number, times the row's weight
    weights: Floats  # [rows]


class TaughtTrees:
    """The search's best tree of any size."""

    def __init__(
        self, data: Dataset, teacher: Teacher, params: Hyperparameters, rule: LeafRule
    ) -> None:
        self._data, self._teacher, self._params = data, teacher, params
        self._is_sized = params.max_leaves != NO_LIMIT
        real = teacher.forest.data
        n_taught = np.clip(settings.TAUGHT_PER_ROW * len(real), settings.FEWEST_TAUGHT, MOST_ROWS)
        bins, bases = with_made_up_rows(teacher.forest, max(0, int(n_taught) - len(real)))
        weights = real.row_weights[bases] * (len(real) / real.row_weights[bases].sum())
        self._labels = _labels(teacher, bins, weights, params.class_weights)

        targets = _targets(self._labels, real)
        if rule.is_weight:
            targets.stats[: len(real), SAMPLES] = teacher.drawn.own_weights
        # What luck gains on the real targets, in the units of the criterion.
        noise = 0.5 if real.classes else max(teacher.error, 1e-3)
        split_params = SplitParams(
            criterion=ENTROPY if real.classes else SQUARED_ERROR,
            l2=0.0,
            min_samples_leaf=float(rule.size),
            category_cost=0.03 * noise,  # the teacher's answers hold far less noise than that
            many_cost=0.12 * noise,
            category_prior=0.1,
        )
        self._leaf_price = settings.LEAF_PRICE * noise / len(real)
        self._search = Search(
            Grower(bins, targets, split_params),
            self._loss(float(targets.stats[:, WEIGHT].sum())),
            real.with_class_weights(params.class_weights).row_weights,
            params.max_depth,
            max(MOST_LEAVES, params.max_leaves) if self._is_sized else MOST_LEAVES,
            breadth=3 if self._is_sized else 1,
        )
        self._passes = float(np.clip(settings.SEARCH_CELLS / bins.by_column.size, 30, 300))

    def unsearched(self) -> Tree:
        """The greedy tree, cut down to the leaves that are worth having."""
        size = readable_size(self._search.subtrees.losses, self._leaf_price)
        return self._tree(size, self._data)

    def served(self, progress: Progress) -> Tree:
        passes = self._passes * (settings.SIZED_EFFORT if self._is_sized else 1)
        self._search.improve(self._size(), passes / 2, progress.part(0.5))
        refit(self._search, self._size(), passes / 2, progress.part(0.5))
        return self._tree(self._size(), self._data)

    def shown(self, leaves: int, progress: Progress) -> Tree:
        """One that is only to be scored, and so gets little search and only the sample's rows."""
        self._search.improve(leaves, self._passes / 20, progress)
        return self._tree(leaves, self._teacher.drawn.data)

    def _size(self) -> int:
        if self._is_sized:
            return self._params.max_leaves
        return readable_size(self._search.subtrees.losses, self._leaf_price)

    def _loss(self, total_weight: float) -> Loss:
        """Losses are shares: of the rows that are wrong and of the entropy, or of the variance."""
        least_price = self._leaf_price / 25  # so that no leaf is grown for nothing
        real = self._teacher.forest.data
        if not real.classes:
            return Loss(impurity=1 / total_weight, error=0.0, leaf=least_price)
        shares = real.class_counts * self._params.class_weights
        shares = shares[shares > 0] / shares.sum()
        # The rarer the other classes, the less the error rate says of a tree.
        entropy_share = settings.ENTROPY_SHARE * max(1 / 3, shares.max() ** 2)
        if self._is_sized:  # few leaves are best spent on errors
            entropy_share /= 2
        entropy = -(shares @ np.log(shares)) or 1.0
        return Loss(entropy_share / entropy / total_weight, 1 / total_weight, least_price)

    def _tree(self, leaves: int, data: Dataset) -> Tree:
        pool = self._search.subtrees.tree(leaves)
        splits, means = splits_of(pool, self._teacher.binning), None
        if data.classes <= settings.MANY_CLASSES:
            means = self._teacher_means(pool, splits)
        return finished(splits, Method(splits="searched"), data, self._params, means)

    def _teacher_means(self, pool: NodePool, splits: Splits) -> Floats:
        """[nodes, classes or 1]"""
        real, (classes, amounts, weights) = self._teacher.forest.data, self._labels
        leaves = self._search.grower.leaves_of(pool).astype(np.int64)
        width, size = max(1, real.classes), len(splits)
        cells = classes * size + leaves[:, None]
        at_leaves = sum_by(cells.ravel(), amounts.ravel(), width * size).reshape(width, size)
        sums = np.column_stack([splits.subtree_sums(output) for output in at_leaves])
        if not real.classes:
            total_weights = splits.subtree_sums(sum_by(leaves, weights, size))
            return self._teacher.in_target_units(sums / total_weights[:, None])
        # A little of every class, since one that no row lists is not ruled out.
        shares = sums / sums.sum(axis=1, keepdims=True)
        means: Floats = 0.999 * shares + 0.001 * shares[0]
        return means


def _labels(teacher: Teacher, bins: Bins, weights: Floats, class_weights: Floats) -> _Labels:
    """Worked out in parts that bound the memory."""
    n_classes = teacher.forest.data.classes
    step, classes, amounts = _CELLS_AT_ONCE // outputs_of(n_classes), [], []
    for start in range(0, len(weights), step):
        part = np.ascontiguousarray(bins.by_column[:, start : start + step])
        outputs = teacher.predict(bins._replace(by_column=part))
        if n_classes:
            outputs = every_class(outputs) * class_weights
        listed = np.broadcast_to(np.arange(outputs.shape[1]), outputs.shape)
        if n_classes > 2:
            listed, outputs = _likeliest(outputs)
        classes.append(listed)
        amounts.append(outputs)
    return _Labels(np.concatenate(classes), np.concatenate(amounts) * weights[:, None], weights)


def _likeliest(probabilities: Floats) -> tuple[Ints, Floats]:
    """Each row's likeliest classes and their probabilities, the greatest first."""
    rows, classes, shares = np.arange(len(probabilities)), [], []
    for _ in range(LISTED_CLASSES):
        classes.append(probabilities.argmax(axis=1))
        shares.append(probabilities[rows, classes[-1]])
        probabilities[rows, classes[-1]] = 0.0
    return np.column_stack(classes), np.column_stack(shares)


def _targets(labels: _Labels, real: Dataset) -> Targets:
    amounts = labels.amounts
    if real.classes > 2:  # a class with a trace of a row would only slow the scans
        amounts = np.where(amounts < 0.02 * amounts[:, :1], 0.0, amounts)
        return targets_of(amounts, labels.classes, amounts.sum(axis=1), real, is_entropy=True)
    if real.classes:
        return targets_of(amounts[:, 1:], None, amounts.sum(axis=1), real, is_entropy=True)
    return targets_of(amounts, None, labels.weights, real, is_entropy=False)
