"""A random forest: the one that teaches `auto`, with more trees, and those no larger than pays."""

import math
from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.forest import BAG_SHARE, LISTED_CLASSES, Forest, grow_forest
from gaintree.domain.growing.histogram.forest_size import (
    FEW_LEAVES,
    TRIAL_TREES,
    ForestSize,
    smallest_size,
)
from gaintree.domain.growing.histogram.sampling import binning_for
from gaintree.domain.growing.histogram.unbinning import ensemble_of
from gaintree.domain.learners.ensembles import Standardised, check_size
from gaintree.domain.learners.learner import MONOTONE_OPTIONS, Hyperparameters, Learner
from gaintree.domain.learners.memory import FitMemory
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import DEEPEST, Ensemble
from gaintree.domain.types import Ints

TREES = 100  # unless the options say otherwise
ROWS_PER_LEAST_LEAF = 15_000  # a larger table gets larger leaves, which bounds the model's size
PRIOR_SHARE = 1e-3  # what the classes' own shares count for, so that none is ruled out
MOST_LISTED_CLASSES = 64  # in a leaf, however many rows it has

# Measured peaks, in bytes.
_NODE_BYTES = 230
_LISTED_CLASS_BYTES = 32  # at each node
_ROW_BYTES = 250
_BAG_BYTES = 5  # for each row and tree
_CELL_BYTES = 10
# The same in a document.
_NODE_LETTERS = 48
_VALUE_LETTERS = 14


def check_limits(whole: Dataset, params: Hyperparameters) -> None:
    most_leaves = (params.trees or TREES) * _most_leaves(whole, params)
    check_size(most_leaves, "Set fewer trees, or a larger min_leaf.")


def settle(whole: Dataset, params: Hyperparameters, progress: Progress) -> Hyperparameters:
    """Find how large the trees need to be. Given `min_leaf`, they grow as far as that allows."""
    size = _full_size(whole, params)
    if size.leaves > FEW_LEAVES:
        table = Standardised.of(whole, np.arange(len(whole)), params)
        binning = binning_for(table.data, params.directions)
        trial_params = replace(params, trees=_trial_trees(params))
        size = smallest_size(_grow(table, binning, trial_params, progress.part(0.8)), progress)
    progress.finish()
    return replace(params, forest_size=size)


def fit(whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Ensemble:
    if params.forest_size is None:
        params = settle(whole.subset(rows), params, progress.part(0.0))
    table = Standardised.of(whole, rows, params)
    data = table.data
    binning = binning_for(data, params.directions)
    trees = _grow(table, binning, params, progress.part(0.9)).ensembles()
    if data.classes:
        shares = data.class_counts / data.class_counts.sum()
        output_shares = shares[1:] if data.classes == 2 else shares  # of two, only the second
        factor = (1 - PRIOR_SHARE) / len(trees)
        found = ensemble_of(trees, binning, PRIOR_SHARE * output_shares, factor, "probability")
    else:
        base = np.array([table.origin])
        found = ensemble_of(trees, binning, base, table.spread / len(trees), "value")
    progress.finish()
    return table.counted(found)


def memory(data: Dataset, params: Hyperparameters) -> FitMemory:
    size = params.forest_size or _full_size(data, params)
    n_trees = (params.trees or TREES) if params.forest_size else _trial_trees(params)
    n_leaves = n_trees * size.leaves
    n_listed = min(data.classes, _listed_classes(data, size)) if data.classes > 2 else 1
    nodes = 2 * n_leaves * (_NODE_BYTES + _LISTED_CLASS_BYTES * n_listed)
    rows = len(data) * (_ROW_BYTES + _BAG_BYTES * n_trees + _CELL_BYTES * len(data.values))
    document = n_leaves * (2 * _NODE_LETTERS + _VALUE_LETTERS * n_listed)
    return FitMemory(nodes + rows, document if params.forest_size else 0.0)


def _trial_trees(params: Hyperparameters) -> int:
    """One tree shows how large they get. It takes more to judge smaller ones."""
    return 1 if params.min_leaf else TRIAL_TREES


def _grow(
    table: Standardised, binning: Binning, params: Hyperparameters, progress: Progress
) -> Forest:
    data = table.data
    size = params.forest_size or _full_size(data, params)
    return grow_forest(
        data,
        binning.bins(data.values),
        params.trees or TREES,
        params.min_leaf or _default_min_leaf(data),
        min(params.max_depth, DEEPEST),
        progress,
        n_samples=table.n_samples if params.min_leaf else None,
        min_gain=size.min_gain,
        n_listed=_listed_classes(data, size),
    )


def _default_min_leaf(data: Dataset) -> int:
    """In rows, whatever they weigh."""
    return math.ceil(len(data) / ROWS_PER_LEAST_LEAF)


def _most_leaves(data: Dataset, params: Hyperparameters) -> float:
    if params.min_leaf:
        leaves = float(data.row_weights.clip(max=params.min_leaf).sum()) / params.min_leaf
    else:
        leaves = len(data) / _default_min_leaf(data)
    return float(np.clip(leaves, 1, 2.0 ** min(params.max_depth, DEEPEST)))


def _full_size(data: Dataset, params: Hyperparameters) -> ForestSize:
    return ForestSize(min_gain=0.0, leaves=max(1.0, BAG_SHARE * _most_leaves(data, params)))


def _listed_classes(data: Dataset, size: ForestSize) -> int:
    """A leaf has room for about as many classes as it has rows."""
    return int(np.clip(BAG_SHARE * len(data) / size.leaves, LISTED_CLASSES, MOST_LISTED_CLASSES))


LEARNER = Learner(
    "forest",
    fit,
    {"classification": "gini", "regression": "squared_error"},
    ("trees", *MONOTONE_OPTIONS),
    check_limits=check_limits,
    settle=settle,
    memory=memory,
    prunes_by_default=False,
)
