"""Gradient boosting. Any of its trees, leaves and learning rate that are not given are chosen by
validation."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.binning import Binning, expected_bins
from gaintree.domain.growing.histogram.boosting import (
    Booster,
    LeastLeaf,
    boost_params,
    round_work,
    sample_rows,
)
from gaintree.domain.growing.histogram.ensemble import BinnedEnsemble, outputs_of
from gaintree.domain.growing.histogram.sampling import binning_for
from gaintree.domain.growing.histogram.stopping import boost_folds
from gaintree.domain.growing.histogram.unbinning import ensemble_of
from gaintree.domain.kernels.histogram.best_first import BoostParams
from gaintree.domain.kernels.histogram.binning import MOST_BINS
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.learners.ensembles import MOST_VALUES, Standardised, check_size
from gaintree.domain.learners.learner import MONOTONE_OPTIONS, Hyperparameters, Learner
from gaintree.domain.learners.memory import FitMemory
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import DEEPEST, Ensemble
from gaintree.domain.types import Ints
from gaintree.errors import TooLargeError
from gaintree.types.predictions import Scale


class _Shape(NamedTuple):
    max_leaves: int
    l2: float


class _Plan(NamedTuple):
    params: BoostParams
    rounds: int


USUAL_L2 = 1.0
STRONG_L2 = 5.0  # suits a noisy target
# The trees that are tried, in turn while they do clearly better.
SHAPES = (_Shape(5, STRONG_L2), _Shape(16, USUAL_L2), _Shape(48, USUAL_L2), _Shape(144, USUAL_L2))
CLEARLY_BETTER = 0.99  # a loss under this share of the best so far
FOLDS = 5  # at most; where there is time for only one, it holds out half as many rows

USUAL_CELLS = 20_000  # a table of this many cells, or fewer,
USUAL_WORK = 120e6  # gets about this many nanoseconds for a trial,
WORK_POWER = 0.7  # and a larger one less for each cell

TRIAL_RATE = 0.2  # the learning rate of the trials, which is high so that they are quick
MOST_RATE = 0.5  # of the final model, however few trees are asked for
SLOWER = 4.0  # the final model takes up to this many smaller steps for each of its trial's
LONGER = 1.2  # and goes this much further, as it has all the rows
FEWEST_TRIAL_ROUNDS = 40  # a trial may take this many, whatever they cost
MOST_TRIAL_ROUNDS = 300
USUAL_ROUNDS = 100  # what a fold is expected to need, and the fewest that a final model aims for
MOST_ROUNDS = 1000

STEP_WORK = 2e8  # nanoseconds between reports of progress, at which a fit can be cancelled
MOST_STEP_ROUNDS = 50  # between those reports
MANY_ROWS = 100_000  # from here on, chance has so little sway that every column is tried
MOST_CELLS = 150_000_000  # of the scores, or of the histograms

# What validation is expected to choose, at most.
_EXPECTED_LEAVES = 48
_EXPECTED_ROUNDS = 400
_EXPECTED_VALUES = 600_000
# Measured peaks, in bytes.
_ROW_BYTES = 350
_CELL_BYTES = 12
_SCORE_BYTES = 16  # for each row and output
_SUM_BYTES = 4  # for each leaf, bin and output, and one more for the hessians
_LEAF_BYTES = 460  # with the split above it
_VALUE_BYTES = 50
# The same in a document.
_LEAF_LETTERS = 96
_VALUE_LETTERS = 25


def check_limits(whole: Dataset, params: Hyperparameters) -> None:
    """Refuse a table that has no room for the smallest model that the options allow."""
    outputs = outputs_of(whole.classes)
    leaves = SHAPES[0].max_leaves if params.max_leaves == NO_LIMIT else params.max_leaves
    leaves = min(leaves, len(whole))
    rounds = params.trees or FEWEST_TRIAL_ROUNDS
    check_size(rounds * leaves * outputs, "Set fewer trees, or a smaller max_leaves.")
    if max(len(whole), leaves * expected_bins(whole)) * outputs > MOST_CELLS:
        raise TooLargeError(
            f"Boosting keeps a score for each row and class, and a sum for each leaf, bin and "
            f"class, and here that is over the limit of {MOST_CELLS:,}. Use algorithm=forest."
        )


def memory(data: Dataset, params: Hyperparameters) -> FitMemory:
    outputs = outputs_of(data.classes)
    leaves = _EXPECTED_LEAVES if params.max_leaves == NO_LIMIT else params.max_leaves
    leaves = min(leaves, len(data))
    n_leaves = leaves * (params.trees or _EXPECTED_ROUNDS)
    if not params.trees:  # each round then costs so much that there are fewer
        n_leaves = min(n_leaves, len(data) * 2, _EXPECTED_VALUES // outputs)
    rows = len(data) * (_ROW_BYTES + _CELL_BYTES * len(data.values) + _SCORE_BYTES * outputs)
    sums = _SUM_BYTES * min(MOST_CELLS, leaves * expected_bins(data) * (outputs + 1))
    model = n_leaves * (_LEAF_BYTES + _VALUE_BYTES * outputs)
    return FitMemory(rows + sums + model, n_leaves * (_LEAF_LETTERS + _VALUE_LETTERS * outputs))


def fit(whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Ensemble:
    table = Standardised.of(whole, rows, params)
    data = table.data
    least_leaf = None
    if params.min_leaf and whole.weights is not None:
        least_leaf = LeastLeaf(params.min_leaf, table.n_samples)
        params = replace(params, min_leaf=math.ceil(params.min_leaf / table.n_samples.mean()))
    if len(data) < MANY_ROWS:
        binning = binning_for(data, params.directions, MOST_BINS)
    else:
        binning = Binning.of(data, np.full(len(data.values), MOST_BINS), params.directions)
    bins = binning.bins(data.values)
    if params.trees and params.learning_rate and params.max_leaves != NO_LIMIT:
        shape = _Shape(params.max_leaves, USUAL_L2)
        plan = _Plan(_params(data, params, params.learning_rate, shape), params.trees)
    else:
        plan = _plan_by_validation(data, bins, params, progress.part(0.6))
    grown = _boost(data, bins, plan, least_leaf, progress)

    # The first tree is one leaf, with the starting score. It becomes the ensemble's base.
    base = table.origin + table.spread * grown.values.values[0]
    trees = grown._replace(roots=grown.roots[1:])
    scale: Scale = "log_odds" if data.classes else "value"
    return table.counted(ensemble_of([trees], binning, base, table.spread, scale))


def _boost(
    data: Dataset, bins: Bins, plan: _Plan, least_leaf: LeastLeaf | None, progress: Progress
) -> BinnedEnsemble:
    """Grow the final model, in what is left of the progress."""
    booster = Booster(data, bins, None, plan.params, plan.rounds)
    progress_left = 1 - progress.done
    affordable = STEP_WORK / round_work(data, bins, plan.params.max_leaves)
    step = int(np.clip(affordable, 1, MOST_STEP_ROUNDS))
    while booster.rounds < plan.rounds:
        booster.advance(min(step, plan.rounds - booster.rounds), least_leaf)
        progress.advance(progress_left * step / plan.rounds)
    return booster.ensemble(plan.rounds)


def _params(data: Dataset, given: Hyperparameters, rate: float, shape: _Shape) -> BoostParams:
    usual = boost_params(rate, min(shape.max_leaves, len(data)), sample_rows(len(data)), shape.l2)
    return usual._replace(
        max_depth=min(given.max_depth, DEEPEST),
        min_samples_leaf=float(given.min_leaf or usual.min_samples_leaf),
        column_share=usual.column_share if len(data) < MANY_ROWS else 1.0,
    )


def _shapes(data: Dataset, given: Hyperparameters, n_bins: int) -> list[_Shape]:
    """Those to try. `check_limits` found room for the first, and the others must have it too."""
    if given.max_leaves != NO_LIMIT:
        return [_Shape(given.max_leaves, STRONG_L2), _Shape(given.max_leaves, USUAL_L2)]
    rounds = given.trees or FEWEST_TRIAL_ROUNDS
    room = min(MOST_VALUES / rounds, MOST_CELLS / n_bins) / outputs_of(data.classes)
    return [SHAPES[0], *(shape for shape in SHAPES[1:] if shape.max_leaves <= room)]


def _rounds_that_fit(data: Dataset, leaves: int) -> int:
    """Within the limit on a model's values."""
    return MOST_VALUES // (min(leaves, len(data)) * outputs_of(data.classes))


def _plan_by_validation(
    data: Dataset, bins: Bins, given: Hyperparameters, progress: Progress
) -> _Plan:
    """The best trial's shape of tree. Unless a rate is given, it is grown slower and for longer."""
    cells = len(data) * (len(data.values) + outputs_of(data.classes))
    work = USUAL_WORK * max(1.0, cells / USUAL_CELLS) ** WORK_POWER
    trial = _best_trial(data, bins, given, work, progress)
    if given.learning_rate:
        return _Plan(trial.params, given.trees or trial.rounds)
    rounds = given.trees
    if not rounds:
        affordable = 2 * work / round_work(data, bins, trial.params.max_leaves)
        most = int(np.clip(affordable, LONGER * trial.rounds, MOST_ROUNDS))
        most = min(most, _rounds_that_fit(data, trial.params.max_leaves))
        rounds = min(most, max(USUAL_ROUNDS, round(SLOWER * LONGER * trial.rounds)))
    rate = min(MOST_RATE, TRIAL_RATE * LONGER * trial.rounds / rounds)
    return _Plan(trial.params._replace(learning_rate=rate), rounds)


def _best_trial(
    data: Dataset, bins: Bins, given: Hyperparameters, work: float, progress: Progress
) -> _Plan:
    """Try the shapes of tree on held-out rows, each for about `work` nanoseconds."""
    shapes = _shapes(data, given, int(bins.counts.sum()))
    usual_leaves = max(shape.max_leaves for shape in shapes[:2])
    affordable = work / round_work(data, bins, usual_leaves)
    n_folds = int(np.clip(affordable // USUAL_ROUNDS, 1, FOLDS))
    folds = data.holdout.folds(np.arange(len(data)), FOLDS if n_folds > 1 else 2 * FOLDS, n_folds)
    if given.learning_rate:
        rate = given.learning_rate
        max_rounds = given.trees or MOST_ROUNDS
    else:
        rate = TRIAL_RATE
        max_rounds = int(np.clip(affordable / n_folds, FEWEST_TRIAL_ROUNDS, MOST_TRIAL_ROUNDS))

    best = _Plan(_params(data, given, rate, shapes[0]), USUAL_ROUNDS)
    best_loss = np.inf
    if not folds:  # too few rows to hold any out
        progress.finish()
        return best
    for shape in shapes:
        params = _params(data, given, rate, shape)
        rounds = min(max_rounds, _rounds_that_fit(data, shape.max_leaves))
        trial = boost_folds(data, bins, folds, params, rounds, progress.part(1 / len(shapes)))
        is_clearly_better = trial.loss < CLEARLY_BETTER * best_loss
        if trial.loss < best_loss:
            best = _Plan(params, max(1, trial.rounds))
            best_loss = trial.loss
        if not is_clearly_better:
            break
    progress.finish()
    return best


LEARNER = Learner(
    "boosting",
    fit,
    {"classification": "entropy", "regression": "squared_error"},
    ("trees", "learning_rate", "max_leaves", *MONOTONE_OPTIONS),
    check_limits=check_limits,
    memory=memory,
    prunes_by_default=False,
)
