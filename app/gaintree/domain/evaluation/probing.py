"""Whether a column helps on rows that a model has not seen, by boosting with and without it."""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.boosting import Booster, boost_params
from gaintree.domain.growing.holdout import Fold
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.threads import in_parallel

# A small model, since it is fitted twice for each fold of each column that is tried.
ROUNDS = 40
LEAVES = 8
LEARNING_RATE = 0.15
BINS = 32
MOST_CLASSES = 7


def helps(data: Dataset, column: int, folds: list[Fold], least_gain: float) -> bool:
    """It must lower the held-out loss in every fold, and in all by the share `least_gain`."""
    if data.classes > MOST_CLASSES:
        data = _with_rare_classes_merged(data)
    data = data.standardised()
    bins = Binning.of(data, np.full(len(data.values), BINS)).bins(data.values)
    bins_without = _without_column(bins, column)
    params = boost_params(LEARNING_RATE, LEAVES, sample_rows=len(data) / 3)

    def held_out_loss(bins: Bins, fold: Fold) -> float:
        booster = Booster(data, bins, fold, params, ROUNDS)
        booster.advance(ROUNDS)
        return float(booster.losses[-1])

    losses = in_parallel(
        lambda fold: (held_out_loss(bins, fold), held_out_loss(bins_without, fold)), folds
    )
    with_it, without = np.reshape(losses, (len(folds), 2)).T
    gains_enough = with_it.sum() < (1 - least_gain) * without.sum()
    return bool(gains_enough and (with_it < without).all())


def _with_rare_classes_merged(data: Dataset) -> Dataset:
    """Classes are numbered from the commonest, and all the rarest share the last number."""
    rank = np.argsort(-data.class_counts, kind="stable").argsort()
    new_codes = rank.clip(max=MOST_CLASSES - 1).astype(np.float64)
    return replace(data, target=new_codes[data.target.astype(np.int64)], classes=MOST_CLASSES)


def _without_column(bins: Bins, column: int) -> Bins:
    """With all the column's rows in one bin, so that it offers no split."""
    by_column = bins.by_column.copy()
    by_column[column] = 0
    if high_byte := bins.high_bytes[column]:
        by_column[high_byte] = 0
    return bins._replace(by_column=by_column)
