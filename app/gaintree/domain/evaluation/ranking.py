"""How well probabilities rank the positive class, and what each cut-off would flag."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot, sum_by
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.types.scores import CalibrationBin, Cutoff

MOST_CUTOFFS = 100
CALIBRATION_BINS = 10


class Ranking:
    """The rows in order of risk. Its arrays are by threshold: each distinct risk, highest first.

    No score is defined unless both classes have rows.
    """

    def __init__(self, risk: Floats, is_positive: Flags, weights: Floats) -> None:
        self._is_positive = is_positive
        self._weights = weights
        self._thresholds, self._threshold_of_row = _distinct_descending(risk)
        # The weight of the rows at each threshold, and then of those at or above it.
        self._positives = self._weight_at_thresholds(is_positive)
        self._negatives = self._weight_at_thresholds(~is_positive)
        self._true_positives = self._positives.cumsum()
        self._false_positives = self._negatives.cumsum()
        self._all_positives = self._true_positives[-1]
        self._all_negatives = self._false_positives[-1]
        self._has_both_classes = bool(self._all_positives and self._all_negatives)

    @cached_property
    def auc(self) -> float | None:
        """The chance that a positive row scores above a negative one, with ties as halves."""
        if not self._has_both_classes:
            return None
        return float(dot(self._negatives, self._positives_above) / self._all_negatives)

    @property
    def pair_weight(self) -> float:
        """Of all pairs of a positive row and a negative one."""
        return float(self._all_positives * self._all_negatives)

    def average_precision(self) -> float | None:
        if not self._has_both_classes:
            return None
        return float(dot(self._positives, self._precision) / self._all_positives)

    def ks(self) -> float | None:
        """The Kolmogorov-Smirnov statistic."""
        if not self._has_both_classes:
            return None
        return float(np.abs(self._recall - self._false_positive_rate).max())

    def cutoffs(self) -> list[Cutoff]:
        if not self._has_both_classes:
            return []
        share = self._flagged / self._flagged[-1]
        return _cutoffs(
            self._thresholds, share, self._precision, self._recall, self._false_positive_rate
        )

    def _weight_at_thresholds(self, is_counted: Flags) -> Floats:
        weights = np.where(is_counted, self._weights, 0.0)
        return sum_by(self._threshold_of_row, weights, len(self._thresholds))

    @cached_property
    def _flagged(self) -> Floats:
        return np.asarray(self._true_positives + self._false_positives)

    @cached_property
    def _precision(self) -> Floats:
        return np.asarray(self._true_positives / self._flagged)

    @cached_property
    def _recall(self) -> Floats:
        return np.asarray(self._true_positives / self._all_positives)

    @cached_property
    def _false_positive_rate(self) -> Floats:
        return np.asarray(self._false_positives / self._all_negatives)

    @cached_property
    def _positives_above(self) -> Floats:
        """The share of the positive rows above each threshold, with half of those at it."""
        return np.asarray((self._true_positives - self._positives / 2) / self._all_positives)

    def influences(self, auc: float) -> Floats:
        """DeLong's: the share of the other class that each row is ranked rightly against."""
        negatives_below = 1 - (self._false_positives - self._negatives / 2) / self._all_negatives
        of_positive = (negatives_below - auc) / self._all_positives
        of_negative = (self._positives_above - auc) / self._all_negatives
        at = self._threshold_of_row
        by_row: Floats = np.where(self._is_positive, of_positive[at], of_negative[at])
        return self._weights * by_row


class Auc(NamedTuple):
    value: float
    influences: Floats  # what each row adds to its error


def auc_within_folds(risk: Floats, is_positive: Flags, weights: Floats, folds: Ints) -> Auc | None:
    """Of the pairs of rows that share a fold; None if no fold has both classes.

    A fold that holds more positive rows leaves fewer to learn from, so its model gives lower
    probabilities. Pairs from different folds would count that against the model.
    """
    parts = np.split(np.arange(len(folds)), np.flatnonzero(np.diff(folds)) + 1)
    rankings = [(rows, Ranking(risk[rows], is_positive[rows], weights[rows])) for rows in parts]
    mixed = [(rows, ranking) for rows, ranking in rankings if ranking.auc is not None]
    if not mixed:
        return None
    pair_weight = sum(ranking.pair_weight for _, ranking in mixed)
    auc = sum(ranking.pair_weight * (ranking.auc or 0) for _, ranking in mixed) / pair_weight
    influences = np.zeros(len(folds))
    for rows, ranking in mixed:
        # Each of the two classes carries half of the fold's own distance from the whole.
        centre = (auc + (ranking.auc or 0)) / 2
        influences[rows] = ranking.pair_weight / pair_weight * ranking.influences(centre)
    return Auc(min(auc, 1.0), influences)


def _distinct_descending(risks: Floats) -> tuple[Floats, Ints]:
    """The distinct risks, and each risk's place among them."""
    negated, places = np.unique(-risks, return_inverse=True)
    return 0.0 - negated, places  # a subtraction, since negating zero would give -0.0


def prevalence_of(cutoffs: list[Cutoff]) -> float:
    """The share of positive rows, which is the precision of flagging every row."""
    return cutoffs[-1]["precision"]


def recall_at(cutoffs: list[Cutoff], flagged: Floats) -> Floats:
    """The recall of flagging these shares of the rows, read off the gains curve."""
    known_shares = [0.0, *(cutoff["flagged"] for cutoff in cutoffs)]
    known_recalls = [0.0, *(cutoff["recall"] for cutoff in cutoffs)]
    return np.asarray(np.interp(flagged, known_shares, known_recalls))


def leaf_cutoffs(cutoffs: list[Cutoff], risks: Floats, weights: Floats) -> list[Cutoff]:
    """The cut-offs of a tree whose leaves have these risks and rows.

    The folds' trees have other probabilities, so each is judged by the share that it flags.
    """
    thresholds, threshold_of_leaf = _distinct_descending(risks)
    flagged_rows = sum_by(threshold_of_leaf, weights, len(thresholds)).cumsum()
    flagged = flagged_rows / flagged_rows[-1]
    prevalence = prevalence_of(cutoffs)
    recall = recall_at(cutoffs, flagged)
    precision = (recall * prevalence / flagged).clip(0, 1)
    false_positive_rate = ((flagged - recall * prevalence) / (1 - prevalence)).clip(0, 1)
    return _cutoffs(thresholds, flagged, precision, recall, false_positive_rate)


def _cutoffs(
    thresholds: Floats,
    flagged: Floats,
    precision: Floats,
    recall: Floats,
    false_positive_rate: Floats,
) -> list[Cutoff]:
    shown = np.arange(len(thresholds))
    if len(shown) > MOST_CUTOFFS:  # evenly along the gains curve, which is steep where it matters
        distance = flagged + recall
        shown = np.unique(distance.searchsorted(np.linspace(0, distance[-1], MOST_CUTOFFS)))
    lift = precision / precision[-1]
    return [
        Cutoff(
            threshold=float(thresholds[at]),
            flagged=float(flagged[at]),
            precision=float(precision[at]),
            recall=float(recall[at]),
            false_positive_rate=float(false_positive_rate[at]),
            lift=float(lift[at]),
        )
        for at in shown.tolist()
    ]


def calibration(predicted: Floats, actual: Floats, weights: Floats) -> list[CalibrationBin]:
    """Bins of about equally many rows, by prediction. Equal predictions share a bin."""
    edges = np.sort(predicted)[np.arange(1, CALIBRATION_BINS) * len(predicted) // CALIBRATION_BINS]
    # A prediction that is the edge of several bins goes to the middle one of them.
    middle = (edges.searchsorted(predicted) + edges.searchsorted(predicted, "right") + 1) // 2
    _, bins = np.unique(middle, return_inverse=True)  # numbered without the empty ones
    bin_weights = np.bincount(bins, weights)
    mean_predicted = np.bincount(bins, weights * predicted) / bin_weights
    mean_actual = np.bincount(bins, weights * actual) / bin_weights
    return [
        CalibrationBin(
            predicted=float(mean_predicted[at]), observed=float(mean_actual[at]), rows=rows
        )
        for at, rows in enumerate(np.bincount(bins).tolist())
    ]
