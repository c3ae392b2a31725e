"""Greedy trees on the exact values.

One wins where the target changes more often along a column than bins can show, as a region does
along postcodes. A tree that learned from the teacher would then miss most of what there is to find.
"""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import NO_LIMIT, GrowerParams
from gaintree.domain.growing.pruning import ccp_alphas, limit_leaves
from gaintree.domain.growing.selection import prune_by_validation
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR
from gaintree.domain.learners.auto.finishing import LeafRule, finished, readable_size
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import GREEDY, Tree


class ExactTrees:
    """The tree that validation leaves, cut down to any size."""

    def __init__(self, data: Dataset, params: Hyperparameters, rule: LeafRule) -> None:
        self._data, self._params = data, params
        least = rule.size if rule.is_weight else rule.size * float(data.row_weights.mean())
        self._grower = grower_params(data, params)
        if rule.size > 1:
            self._grower = replace(self._grower, min_leaf=least)
        self._largest = one_leaf(data, params)

    def served(self, progress: Progress) -> Tree:
        data, rows = self._data, np.arange(len(self._data))
        (tree,) = grow(data, self._grower, progress=progress.part(0.4))
        tree = prune_by_validation(tree, data, rows, self._grower, progress.part(0.6), n_folds=4)
        self._largest = tree
        if self._params.max_leaves != NO_LIMIT:
            return self.shown(self._params.max_leaves, progress)
        gains = np.sort(ccp_alphas(tree)[tree.splits.is_split])[::-1]
        losses = 1 - np.append(0.0, gains.cumsum()) / (tree.counts.impurity[0] or 1.0)
        # Validation has already paid for what luck would gain.
        return self.shown(readable_size(losses, leaf_price=0.0), progress)

    def shown(self, leaves: int, progress: Progress) -> Tree:
        progress.finish()
        return finished(
            limit_leaves(self._largest, leaves).splits, GREEDY, self._data, self._params
        )


def grower_params(data: Dataset, params: Hyperparameters) -> GrowerParams:
    return GrowerParams(
        ENTROPY if data.classes else SQUARED_ERROR,
        params.class_weights,
        min_leaf=params.min_leaf or data.least_weight,
        max_depth=params.deepest,
        directions=params.directions,
    )


def one_leaf(data: Dataset, params: Hyperparameters) -> Tree:
    return finished(Splits.of_one_leaf(), GREEDY, data, params)


def full_tree(data: Dataset, params: Hyperparameters, progress: Progress) -> Tree:
    (tree,) = grow(data, grower_params(data, params), progress=progress)
    return finished(limit_leaves(tree, params.max_leaves).splits, GREEDY, data, params)
