"""What a column is worth on held-out rows, by boosting a small model with and without it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.evaluation.ranking import Ranking
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.boosting import Booster, boost_params
from gaintree.domain.growing.histogram.ensemble import outputs_of
from gaintree.domain.growing.holdout import Fold
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.threads import in_parallel
from gaintree.domain.types import Floats

# A small model, since it is fitted twice for each fold of each column that is tried.
ROUNDS = 40
LEAVES = 8
LEARNING_RATE = 0.15
BINS = 32
MOST_CLASSES = 7
CLEAR_GAIN = 0.015  # of the loss; a few like days in a row can give less by chance


class Trial(NamedTuple):
    """How the small model did on the rows that some folds held out."""

    losses: Floats  # by fold
    score: str  # for a reader, such as "AUC 0.75"

    def beats(self, other: "Trial") -> bool:
        return bool(self.losses.sum() < other.losses.sum())

    def clearly_beats(self, other: "Trial") -> bool:
        """By a margin, and in half the folds or more, so that one lucky fold does not decide."""
        wins = np.count_nonzero(self.losses < other.losses)
        has_margin = self.losses.sum() < (1 - CLEAR_GAIN) * other.losses.sum()
        return bool(has_margin and wins >= len(self.losses) / 2)


@dataclass(frozen=True, eq=False)
class Probe:
    data: Dataset
    bins: Bins

    @classmethod
    def of(cls, data: Dataset) -> "Probe":
        if data.classes > MOST_CLASSES:
            data = _with_rare_classes_merged(data)
        data = data.standardised()
        return cls(data, Binning.of(data, np.full(len(data.values), BINS)).bins(data.values))

    def without(self, column: int) -> "Probe":
        """With all the column's rows in one bin, so that it offers no split."""
        by_column = self.bins.by_column.copy()
        by_column[column] = 0
        if high_byte := self.bins.high_bytes[column]:
            by_column[high_byte] = 0
        return replace(self, bins=self.bins._replace(by_column=by_column))

    def trial(self, folds: list[Fold]) -> Trial:
        """There must be a fold."""
        params = boost_params(LEARNING_RATE, LEAVES, sample_rows=len(self.data) / 3)

        def loss_and_outputs(fold: Fold) -> tuple[float, Floats]:
            booster = Booster(self.data, self.bins, fold, params, ROUNDS)
            booster.advance(ROUNDS)
            outputs = np.zeros((len(self.data), outputs_of(self.data.classes)))
            booster.ensemble(ROUNDS).add_to(outputs, self.bins)
            return float(booster.losses[-1]), outputs[fold.test]

        losses, outputs = zip(*in_parallel(loss_and_outputs, folds), strict=True)
        rows = np.concatenate([fold.test for fold in folds])
        target, weights = self.data.target[rows], self.data.row_weights[rows]
        score = _score(np.concatenate(outputs), target, weights, self.data.classes)
        return Trial(np.array(losses), score)


def _score(outputs: Floats, target: Floats, weights: Floats, classes: int) -> str:
    """`outputs` are [rows, outputs]: a number, or log odds."""
    if not classes:
        variance = np.average((target - np.average(target, weights=weights)) ** 2, weights=weights)
        error = np.average((target - outputs[:, 0]) ** 2, weights=weights)
        return f"R² {1 - error / variance:z.2f}" if variance else f"an error of {error:.2f}"
    if classes > 2:
        predicted = outputs.argmax(axis=1)
    elif (auc := Ranking(outputs[:, 0], target == 1, weights).auc) is not None:
        return f"AUC {auc:.2f}"
    else:
        predicted = outputs[:, 0] > 0
    return f"{np.average(predicted == target, weights=weights):.0%} right"


def _with_rare_classes_merged(data: Dataset) -> Dataset:
    """Classes are numbered from the commonest, and all the rarest share the last number."""
    rank = np.argsort(-data.class_counts, kind="stable").argsort()
    new_codes = rank.clip(max=MOST_CLASSES - 1).astype(np.float64)
    return replace(data, target=new_codes[data.target.astype(np.int64)], classes=MOST_CLASSES)
