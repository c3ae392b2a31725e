"""Whether a column helps on rows that a model has not seen, by boosting with and without it."""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.boosting import Booster, boost_params
from gaintree.domain.growing.holdout import Fold
from gaintree.domain.threads import in_parallel

ROUNDS, LEAVES, LEARNING_RATE, BINS = 40, 8, 0.15, 32
MOST_CLASSES = 7  # the rarer are taken as one


def helps(data: Dataset, column: int, folds: list[Fold], least_gain: float) -> bool:
    """It must lower the held-out loss in every fold, and in all by that share."""
    if data.classes > MOST_CLASSES:
        rank = np.argsort(-data.class_counts, kind="stable").argsort().clip(max=MOST_CLASSES - 1)
        data = replace(data, target=rank[data.target.astype(np.int64)] * 1.0, classes=MOST_CLASSES)
    data = data.standardised()
    bins = Binning.of(data, np.full(len(data.values), BINS)).bins(data.values)
    blind = bins._replace(by_column=bins.by_column.copy())
    blind.by_column[[column, bins.high_bytes[column] or column]] = 0
    params = boost_params(LEARNING_RATE, LEAVES, sample_rows=len(data) / 3)

    def losses(fold: Fold) -> list[float]:
        boosters = [Booster(data, given, fold, params, ROUNDS) for given in (bins, blind)]
        for booster in boosters:
            booster.advance(ROUNDS)
        return [float(booster.losses[-1]) for booster in boosters]

    with_it, without = np.reshape(in_parallel(losses, folds), (-1, 2)).T
    is_lower = with_it.sum() < (1 - least_gain) * without.sum()
    return bool(is_lower and (with_it < without).all())
