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

TREES = 100
ROWS_PER_LEAST_LEAF = 15_000  # a larger table gets larger leaves, which bounds the model's size
PRIOR_SHARE = 1e-3  # what the classes' own shares count for, so that none is ruled out


def fit(whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Ensemble:
    data, origin, spread = Standardised.of(whole, rows, params)
    size, depth = params.trees or TREES, min(params.max_depth, DEEPEST)
    min_leaf = params.min_leaf or math.ceil(len(data) / ROWS_PER_LEAST_LEAF)
    check_size(size * min(len(data) / min_leaf, 2**depth), "Set fewer trees, or a larger min_leaf.")
    binning = binning_for(data, params.directions)
    forest = grow_forest(data, binning.bins(data.values), size, min_leaf, depth, progress.part(0.9))
    if not data.classes:
        found = ensemble_of(forest.ensembles(), binning, np.array([origin]), spread / size, "value")
    else:
        prior = (data.class_counts / data.class_counts.sum())[data.classes == 2 :]
        factor = (1 - PRIOR_SHARE) / size
        found = ensemble_of(forest.ensembles(), binning, PRIOR_SHARE * prior, factor, "probability")
    progress.finish()
    return found


LEARNER = Learner(
    "forest",
    fit,
    {"classification": "gini", "regression": "squared_error"},
    ("trees", *MONOTONE_OPTIONS),
    prunes_by_default=False,
)
