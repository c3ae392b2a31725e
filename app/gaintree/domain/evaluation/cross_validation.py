"""Scoring a learner on rows that it was not fitted on."""

from dataclasses import replace

import numpy as np

from gaintree.domain.evaluation.metrics import Outcomes, outcomes, score
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import FEWEST_ROWS, Fold
from gaintree.domain.learners.learner import Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_parallel
from gaintree.domain.types import Json

FOLDS = 5
HOLD_OUT_FROM = 20_000  # rows; from here on one fold is a large enough test
_SEED = 1  # not that of the folds which choose a tree


def fits_needed(rows: int) -> int:
    if rows < FEWEST_ROWS:
        return rows if rows > 1 else 0
    return FOLDS if rows < HOLD_OUT_FROM else 1


def cross_validate(
    data: Dataset,
    learner: Learner,
    params: Hyperparameters,
    classes: tuple[str, ...],
    progress: Progress,
) -> Json:
    """Fit afresh without each fold, choices of pruning included, and score on that fold."""
    rows, fits = np.arange(len(data)), fits_needed(len(data))
    if len(data) < FEWEST_ROWS:
        method, folds = "leave-one-out cross-validation", data.holdout.folds(rows, fits)
    else:
        method = f"{FOLDS}-fold cross-validation" if fits > 1 else f"{1 / FOLDS:.0%} hold-out"
        folds = data.holdout.folds(rows, FOLDS, fits, _SEED)

    def try_fold(fold: Fold) -> Outcomes:
        quietly = replace(params, explain=False)
        tree = learner.fit(data, fold.train, quietly, progress.part(1 / fits))
        return outcomes(tree, data.values, data.target, fold.test)

    data.prepare()
    parts = in_parallel(try_fold, folds)
    return score(Outcomes(*map(np.concatenate, zip(*parts, strict=True))), classes, method)
