"""Gradient boosting. Whatever of its size and pace is not given is chosen by validation."""

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.boosting import (
    Booster,
    boost_params,
    round_work,
    sample_rows,
)
from gaintree.domain.growing.histogram.ensemble import outputs_of
from gaintree.domain.growing.histogram.sampling import binning_for
from gaintree.domain.growing.histogram.stopping import STEP, boost_folds
from gaintree.domain.growing.histogram.unbinning import ensemble_of
from gaintree.domain.kernels.histogram.best_first import BoostParams
from gaintree.domain.kernels.histogram.binning import MOST_BINS
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.learners.ensembles import Standardised, check_size
from gaintree.domain.learners.learner import MONOTONE_OPTIONS, Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import DEEPEST, Ensemble, Scale
from gaintree.domain.types import Ints
from gaintree.errors import TooLargeError

# The trees that are tried, in turn while they do better: their leaves, and the L2 penalty.
SHAPES = ((5, 5.0), (16, 1.0), (48, 1.0), (144, 1.0))
FOLDS = 5
# A table of this many cells gets about this many nanoseconds, and a larger one less for each cell.
USUAL_CELLS, USUAL_WORK, WORK_POWER = 20_000, 120e6, 0.7
TRIAL_RATE, SLOWER, LONGER = 0.2, 4.0, 1.2
FEWEST_ROUNDS, USUAL_ROUNDS, MOST_TRIAL_ROUNDS, MOST_ROUNDS = 40, 100, 300, 1000
MANY_ROWS = 100_000  # from here on, chance has so little sway that every column is tried
MOST_CELLS = 150_000_000  # of the scores, or of the histograms


def fit(whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Ensemble:
    data, origin, spread = Standardised.of(whole, rows, params)
    if len(data) < MANY_ROWS:
        binning = binning_for(data, params.directions, MOST_BINS)
    else:
        binning = Binning.of(data, np.full(len(data.values), MOST_BINS), params.directions)
    bins = binning.bins(data.values)
    if params.trees and params.learning_rate and params.max_leaves != NO_LIMIT:
        chosen, rounds = (
            _params(data, params, params.learning_rate, params.max_leaves, 1.0),
            params.trees,
        )
    else:
        chosen, rounds = _validated(data, bins, params, progress.part(0.6))
    _check_room(data, bins, chosen, rounds)
    booster, left = Booster(data, bins, None, chosen, rounds), 1 - progress.done
    step = int(np.clip(2e8 / round_work(data, bins, chosen.max_leaves), 1, 5 * STEP))
    while booster.rounds < rounds:
        booster.advance(min(step, rounds - booster.rounds))
        progress.advance(left * step / rounds)
    grown = booster.ensemble(rounds)
    base, scale = origin + spread * grown.values.values[0], _SCALES[data.classes > 0]
    return ensemble_of([grown._replace(roots=grown.roots[1:])], binning, base, spread, scale)


_SCALES: dict[bool, Scale] = {True: "log_odds", False: "value"}


def _params(
    data: Dataset, given: Hyperparameters, rate: float, leaves: int, l2: float
) -> BoostParams:
    params = boost_params(rate, min(leaves, len(data)), sample_rows(len(data)), l2)
    return params._replace(
        max_depth=min(given.max_depth, DEEPEST),
        min_samples_leaf=float(given.min_leaf or params.min_samples_leaf),
        column_share=params.column_share if len(data) < MANY_ROWS else 1.0,
    )


def _check_room(data: Dataset, bins: Bins, params: BoostParams, rounds: int) -> None:
    outputs = outputs_of(data.classes)
    check_size(rounds * params.max_leaves * outputs, "Set fewer trees, or a smaller max_leaves.")
    if max(len(data), params.max_leaves * int(bins.counts.sum())) * outputs > MOST_CELLS:
        raise TooLargeError(
            f"Boosting keeps a score for each row and class, and a sum for each leaf, bin and "
            f"class, and here that is over the limit of {MOST_CELLS:,}. Use algorithm=forest."
        )


def _validated(
    data: Dataset, bins: Bins, given: Hyperparameters, progress: Progress
) -> tuple[BoostParams, int]:
    """Try each shape of tree at a quick pace. The best is then grown slower and for longer."""
    cells = len(data) * (len(data.values) + outputs_of(data.classes))
    work = USUAL_WORK * max(1.0, cells / USUAL_CELLS) ** WORK_POWER
    shapes = (
        SHAPES if given.max_leaves == NO_LIMIT else [(given.max_leaves, l2) for l2 in (5.0, 1.0)]
    )
    affordable = work / round_work(data, bins, shapes[1][0])
    used = int(np.clip(affordable // USUAL_ROUNDS, 1, FOLDS))
    folds = data.holdout.folds(np.arange(len(data)), FOLDS if used > 1 else 2 * FOLDS, used)
    most = int(np.clip(affordable / used, FEWEST_ROUNDS, MOST_TRIAL_ROUNDS))
    if given.learning_rate:
        most = given.trees or MOST_ROUNDS
    best, rounds, least = None, USUAL_ROUNDS, np.inf
    for leaves, l2 in shapes:
        params = _params(data, given, given.learning_rate or TRIAL_RATE, leaves, l2)
        best = best or params
        if not folds:
            break
        _check_room(data, bins, params, most)
        trial = boost_folds(data, bins, folds, params, most, progress.part(1 / len(shapes)))
        is_clearly_better = trial.loss < 0.99 * least
        if trial.loss < least:
            best, rounds, least = params, max(1, trial.rounds), trial.loss
        if not is_clearly_better:
            break
    progress.finish()
    assert best is not None
    if given.learning_rate:
        return best, given.trees or rounds
    most = int(
        np.clip(2 * work / round_work(data, bins, best.max_leaves), LONGER * rounds, MOST_ROUNDS)
    )
    trees = given.trees or min(most, max(USUAL_ROUNDS, round(SLOWER * LONGER * rounds)))
    return best._replace(learning_rate=min(0.5, TRIAL_RATE * LONGER * rounds / trees)), trees


LEARNER = Learner(
    "boosting",
    fit,
    {"classification": "entropy", "regression": "squared_error"},
    ("trees", "learning_rate", "max_leaves", *MONOTONE_OPTIONS),
    prunes_by_default=False,
)
