"""CART: two-way splits on Gini or squared error, and cost-complexity pruning."""

import math

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.candidates import with_candidates
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.exact.partitioning import root_of
from gaintree.domain.growing.holdout import FEWEST_ROWS
from gaintree.domain.growing.monotone import made_monotone
from gaintree.domain.growing.pruning import ccp_alphas, limit_leaves
from gaintree.domain.growing.selection import FOLDS, HELD_OUT_ROWS, prune_by_validation
from gaintree.domain.kernels.layout import GINI, SQUARED_ERROR
from gaintree.domain.learners.learner import (
    MONOTONE_OPTIONS,
    TREE_OPTIONS,
    Hyperparameters,
    Learner,
)
from gaintree.domain.learners.memory import FitMemory, exact_tree_memory
from gaintree.domain.progress import Progress
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Ints


def fit(data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Tree:
    grower = GrowerParams(
        GINI if data.classes else SQUARED_ERROR,
        params.class_weights,
        min_leaf=params.min_leaf or data.least_weight,
        tie=1e-10,
        max_depth=params.deepest,
        directions=params.directions,
    )
    root = root_of(data, rows, for_last_time=not params.prune)
    growing = progress.part(0.45 if params.prune else 1)
    (tree,) = grow(
        data, grower, root, explain=params.explain and not params.prune, progress=growing
    )
    if params.prune and len(rows) >= FEWEST_ROWS and len(tree) > 1:
        tree = prune_by_validation(tree, data, rows, grower, progress.part(0.4))
    elif params.prune:
        tree = tree.prune(ccp_alphas(tree) > 0)
    tree = made_monotone(limit_leaves(tree, params.max_leaves), params.directions)
    if params.explain:
        tree = with_candidates(data, rows, grower, tree, progress.part(0.15))
    progress.finish()
    return tree


def memory(data: Dataset, params: Hyperparameters) -> FitMemory:
    """Pruning grows the trees of all its folds together."""
    n_folds = min(FOLDS, math.ceil(HELD_OUT_ROWS * FOLDS / len(data))) if params.prune else 0
    return exact_tree_memory(data, len(data) * (1 + n_folds * (FOLDS - 1) / FOLDS), params.prune)


LEARNER = Learner(
    "cart",
    fit,
    {"classification": "gini", "regression": "squared_error"},
    (*TREE_OPTIONS, *MONOTONE_OPTIONS),
    memory=memory,
)
