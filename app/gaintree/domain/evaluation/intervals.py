"""95% intervals for scores, which allow for weights and for rows that err together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.growing.holdout import Holdout, periods
from gaintree.domain.schema.profiles import effective_rows
from gaintree.domain.types import Flags, Floats, Ints

Z_95 = 1.959964
# Folds share their training rows, and the model that is served is none of theirs. The spread
# between rows shows neither. `benchmarks/coverage.py` measures what that takes.
REFIT_WIDENING = 1.3
# By time, an interval is for the score of the next period, which has an error of its own: that of
# a period half as long as those that were scored.
TIME_WIDENING = math.sqrt(1 + 2)
PERIOD_COUNTS = (5, 20)  # long ones for slow swings, and short ones for a steadier estimate
_ROUNDING_ERROR = 1e-12
_WIDEST_LOG_MARGIN = math.log(10)  # a squared error ten times as large already says it all


class Clusters(NamedTuple):
    """One way to divide the rows into sets that may err together: by fold, group or period."""

    codes: Ints  # each row's cluster, numbered from 0 with no gaps
    widening: float  # the factor on what the sets add to the margin of error

    @classmethod
    def of(cls, labels: Ints, widening: float) -> "Clusters":
        _, codes = np.unique(labels, return_inverse=True)
        return cls(codes, widening)


def clusters_of(holdout: Holdout, rows: Ints) -> list[Clusters]:
    """The ways in which these held-out rows may err together."""
    found = []
    if holdout.groups is not None:
        found.append(Clusters.of(holdout.groups[rows], REFIT_WIDENING))
    if holdout.times is not None:
        for count in PERIOD_COUNTS:
            quantiles = np.arange(1, count) / count
            found.append(Clusters.of(periods(holdout.times[rows], quantiles), TIME_WIDENING))
    return found


def proportion_interval(
    is_hit: Flags, weights: Floats, clusters: Sequence[Clusters]
) -> list[float]:
    proportion = float(np.average(is_hit, weights=weights))
    influences = weights / weights.sum() * (is_hit - proportion)
    return _share_interval(proportion, influences, effective_rows(weights), clusters)


def auc_interval(
    auc: float,
    influences: Floats,
    is_positive: Flags,
    weights: Floats,
    clusters: Sequence[Clusters],
) -> list[float]:
    """From DeLong's variance, which is too small where rows are few or tied."""
    positives = effective_rows(weights[is_positive])
    negatives = effective_rows(weights[~is_positive])
    # A proportion of so many rows has the variance of Mann and Whitney's statistic on noise.
    most_rows = 3 * positives * negatives / (positives + negatives + 1)
    low, high = _share_interval(auc, influences, most_rows, clusters)
    # However the rarer rows were ranked, the next of them may be ranked otherwise.
    surest = _wilson_interval(1.0, min(positives, negatives) / _widening(clusters) ** 2)[0]
    return [min(low, surest), max(high, 1 - surest)]


def r2_interval(errors: Floats, variances: Floats, clusters: Sequence[Clusters]) -> list[float]:
    """Each row's weighted squared error, and its part of the target's variance.

    The interval is the jackknife's for the logarithm of their ratio. With a long-tailed target a
    few rows make up most of both, so there are few degrees of freedom.
    """
    error, variance = float(errors.sum()), float(variances.sum())
    if error == 0:
        return [1.0, 1.0]
    influences = _log_drop(variances / variance) - _log_drop(errors / error)
    margin = _margin(influences, clusters)
    if margin > _ROUNDING_ERROR:
        margin *= _t_quantile(2 * effective_rows(influences**2)) / Z_95  # Satterthwaite's
    factor = math.exp(min(margin, _WIDEST_LOG_MARGIN))
    return [1 - error / variance * factor, 1 - error / variance / factor]


def _log_drop(shares: Floats) -> Floats:
    """How far the logarithm of a sum falls without each part, which has this share of it."""
    return np.asarray(-np.log((1 - shares).clip(_ROUNDING_ERROR)))


def _share_interval(
    share: float, influences: Floats, most_rows: float, clusters: Sequence[Clusters]
) -> list[float]:
    """Wilson's, for as many equal and independent rows as would give the same error.

    `influences` are what each row adds to the error, to first order.
    """
    rows = most_rows / _widening(clusters) ** 2
    margin = _margin(influences, clusters)
    if margin > _ROUNDING_ERROR:
        rows = min(rows, max(1.0, share * (1 - share) * (Z_95 / margin) ** 2))
    return _wilson_interval(share, rows)


def _widening(clusters: Sequence[Clusters]) -> float:
    """Only held-out rows have clusters. A table that is sent scores the very model."""
    return REFIT_WIDENING if clusters else 1.0


def _wilson_interval(proportion: float, rows: float) -> list[float]:
    centre = proportion + Z_95**2 / (2 * rows)
    spread = Z_95 * math.sqrt(proportion * (1 - proportion) / rows + Z_95**2 / (4 * rows**2))
    divisor = 1 + Z_95**2 / rows
    # Rounding must not leave the proportion itself outside.
    low = min((centre - spread) / divisor, proportion)
    high = max((centre + spread) / divisor, proportion)
    return [max(0.0, low), min(1.0, high)]


def _margin(influences: Floats, clusters: Sequence[Clusters]) -> float:
    """That of independent rows, together with the most that any way to cluster them adds."""
    variance = dot(influences, influences)
    added = [each.widening * _added_margin(influences, each.codes, variance) for each in clusters]
    return math.hypot(_widening(clusters) * Z_95 * math.sqrt(variance), max(added, default=0.0))


def _added_margin(influences: Floats, codes: Ints, variance: float) -> float:
    """From what the cluster-robust variance has over the `variance` of independent rows."""
    sums = np.bincount(codes, influences)
    degrees_of_freedom = len(sums) - 1
    if degrees_of_freedom == 0:
        return 0.0
    robust_variance = dot(sums, sums) * len(sums) / degrees_of_freedom
    return _t_quantile(degrees_of_freedom) * math.sqrt(max(0.0, robust_variance - variance))


def _t_quantile(degrees_of_freedom: float) -> float:
    """Close to the 97.5% quantile of Student's t."""
    return Z_95 + 2.4 / degrees_of_freedom + 3.0 / degrees_of_freedom**2
