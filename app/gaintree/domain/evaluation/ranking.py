"""How well probabilities rank the positive class, and what each cut-off would flag."""

from collections.abc import Sequence

import numpy as np

from gaintree.domain.arrays import dot, sum_by
from gaintree.domain.evaluation.intervals import Z_95, Clusters, interval
from gaintree.domain.types import Flags, Floats, Json

MOST_CUTOFFS = 100
CALIBRATION_BINS = 10


class Ranking:
    """Its arrays are by distinct probability, the highest first."""

    def __init__(self, risk: Floats, is_positive: Flags, weights: Floats) -> None:
        self.is_positive, self.weights = is_positive, weights
        levels, self.level_of = np.unique(-risk, return_inverse=True)
        self.thresholds = 0.0 - levels
        self.positives, self.negatives = (
            sum_by(self.level_of, weights * side, len(levels))
            for side in (is_positive, ~is_positive)
        )
        self.caught, self.false_alarms = self.positives.cumsum(), self.negatives.cumsum()
        self.has_both = bool(self.caught[-1] and self.false_alarms[-1])

    @property
    def auc(self) -> float | None:
        """The chance that a positive row scores above a negative one, with ties as halves."""
        if not self.has_both:
            return None
        return float(dot(self.negatives, self._positives_above()) / self.false_alarms[-1])

    def scores(self, clusters: Sequence[Clusters]) -> Json:
        if (auc := self.auc) is None:
            return dict.fromkeys(("auc_interval", "average_precision", "ks")) | {"cutoffs": []}
        recall, alarms = self.caught / self.caught[-1], self.false_alarms / self.false_alarms[-1]
        flagged = self.caught + self.false_alarms
        precision, share = self.caught / flagged, flagged / flagged[-1]
        low, high = interval(auc, self._influences(auc), clusters)
        # DeLong's has no width where a few rows are all ranked rightly. Wilson's on the rarer does.
        fewer = min(np.count_nonzero(self.is_positive), np.count_nonzero(~self.is_positive))
        return {
            "auc": auc,
            "auc_interval": [min(low, float(fewer / (fewer + Z_95**2))), high],
            "average_precision": float(dot(self.positives, precision) / self.caught[-1]),
            "ks": float(np.abs(recall - alarms).max()),
            "cutoffs": _cutoffs(self.thresholds, share, precision, recall, alarms),
        }

    def _positives_above(self) -> Floats:
        shares: Floats = (self.caught - self.positives / 2) / self.caught[-1]
        return shares

    def _influences(self, auc: float) -> Floats:
        """DeLong's: the share of the other class that each row is ranked rightly against."""
        below = 1 - (self.false_alarms - self.negatives / 2) / self.false_alarms[-1]
        of_positive = (below - auc) / self.caught[-1]
        of_negative = (self._positives_above() - auc) / self.false_alarms[-1]
        by_row: Floats = np.where(
            self.is_positive, of_positive[self.level_of], of_negative[self.level_of]
        )
        return self.weights * by_row


def caught_at(cutoffs: list[Json], flagged: Floats) -> Floats:
    """The recall of flagging these shares of the rows, read off the gains curve."""
    curve = np.array([(0, 0), *((each["flagged"], each["recall"]) for each in cutoffs)]).T
    return np.asarray(np.interp(flagged, *curve))


def leaf_cutoffs(cutoffs: list[Json], risks: Floats, weights: Floats) -> list[Json]:
    """The cut-offs of a tree whose leaves have these risks and rows.

    The folds' trees have other probabilities, so each is judged by the share that it flags.
    """
    levels, level_of = np.unique(-risks, return_inverse=True)
    rows = sum_by(level_of, weights, len(levels)).cumsum()
    share, prevalence = rows / rows[-1], cutoffs[-1]["precision"]
    recall = caught_at(cutoffs, share)
    precision = (recall * prevalence / share).clip(0, 1)
    alarms = ((share - recall * prevalence) / (1 - prevalence)).clip(0, 1)
    return _cutoffs(0.0 - levels, share, precision, recall, alarms)


def _cutoffs(
    thresholds: Floats, share: Floats, precision: Floats, recall: Floats, alarms: Floats
) -> list[Json]:
    columns = {
        "threshold": thresholds,
        "flagged": share,
        "precision": precision,
        "recall": recall,
        "false_positive_rate": alarms,
        "lift": precision / precision[-1],
    }
    shown = np.arange(len(share))
    if len(shown) > MOST_CUTOFFS:  # evenly along the gains curve, which is steep where it matters
        along = share + recall
        shown = np.unique(along.searchsorted(np.linspace(0, along[-1], MOST_CUTOFFS)))
    table = zip(*(column[shown].tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in table]


def calibration(predicted: Floats, actual: Floats, weights: Floats) -> list[Json]:
    """Bins of about equally many rows, by prediction. Equal predictions share a bin."""
    edges = np.sort(predicted)[np.arange(1, CALIBRATION_BINS) * len(predicted) // CALIBRATION_BINS]
    bins = edges.searchsorted(predicted) + edges.searchsorted(predicted, "right")
    bins = np.unique((bins + 1) // 2, return_inverse=True)[1]
    weight, said, seen = (np.bincount(bins, weights * x) for x in (1.0, predicted, actual))
    table = zip(
        (said / weight).tolist(), (seen / weight).tolist(), np.bincount(bins).tolist(), strict=True
    )
    return [dict(zip(("predicted", "observed", "rows"), row, strict=True)) for row in table]
