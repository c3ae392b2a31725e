"""A random forest: the one that teaches `auto`, with more trees."""

import math

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.forest import grow_forest
from gaintree.domain.growing.histogram.sampling import binning_for
from gaintree.domain.growing.histogram.unbinning import ensemble_of
from gaintree.domain.learners.ensembles import Standardised, check_size
from gaintree.domain.learners.learner import MONOTONE_OPTIONS, Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import DEEPEST, Ensemble
from gaintree.domain.types import Ints

TREES = 100  # unless the options say otherwise
ROWS_PER_LEAST_LEAF = 15_000  # a larger table gets larger leaves, which bounds the model's size
PRIOR_SHARE = 1e-3  # what the classes' own shares count for, so that none is ruled out


def fit(whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Ensemble:
    data, origin, spread = Standardised.of(whole, rows, params)
    n_trees = params.trees or TREES
    max_depth = min(params.max_depth, DEEPEST)
    min_leaf = params.min_leaf or math.ceil(len(data) / ROWS_PER_LEAST_LEAF)
    most_leaves = min(len(data) / min_leaf, 2**max_depth)
    check_size(n_trees * most_leaves, "Set fewer trees, or a larger min_leaf.")
    binning = binning_for(data, params.directions)
    bins = binning.bins(data.values)
    trees = grow_forest(data, bins, n_trees, min_leaf, max_depth, progress.part(0.9)).ensembles()
    if data.classes:
        shares = data.class_counts / data.class_counts.sum()
        output_shares = shares[1:] if data.classes == 2 else shares  # of two, only the second
        factor = (1 - PRIOR_SHARE) / n_trees
        found = ensemble_of(trees, binning, PRIOR_SHARE * output_shares, factor, "probability")
    else:
        found = ensemble_of(trees, binning, np.array([origin]), spread / n_trees, "value")
    progress.finish()
    return found


LEARNER = Learner(
    "forest",
    fit,
    {"classification": "gini", "regression": "squared_error"},
    ("trees", *MONOTONE_OPTIONS),
    prunes_by_default=False,
)
