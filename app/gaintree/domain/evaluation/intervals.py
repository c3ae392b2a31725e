"""95% intervals for scores, which allow for weights and for rows that err together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.growing.holdout import Holdout, periods
from gaintree.domain.types import Flags, Floats, Ints

Z_95 = 1.959964
# Folds share their training rows, which the spread between groups does not show.
GROUP_WIDENING = 1.2
# By time, an interval is for the score of the next period, which has an error of its own: that of
# a period half as long as those that were scored.
TIME_WIDENING = math.sqrt(1 + 2)
PERIOD_COUNTS = (5, 20)  # long ones for slow swings, and short ones for a steadier estimate
_ROUNDING_ERROR = 1e-12


class Clusters(NamedTuple):
    """One way to divide the rows into sets that may err together: by group, or by period."""

    codes: Ints  # each row's cluster, numbered from 0 with no gaps
    widening: float  # the factor on the margin of error

    @classmethod
    def of(cls, labels: Ints, widening: float) -> "Clusters":
        _, codes = np.unique(labels, return_inverse=True)
        return cls(codes, widening)


def clusters_of(holdout: Holdout, rows: Ints) -> list[Clusters]:
    """The ways in which these rows may err together. The widest interval of them is given."""
    found = []
    if holdout.groups is not None:
        found.append(Clusters.of(holdout.groups[rows], GROUP_WIDENING))
    if holdout.times is not None:
        for count in PERIOD_COUNTS:
            quantiles = np.arange(1, count) / count
            found.append(Clusters.of(periods(holdout.times[rows], quantiles), TIME_WIDENING))
    return found


def interval(
    score: float, influences: Floats, clusters: Sequence[Clusters], least: float = 0.0
) -> list[float]:
    """`influences` are what each row adds to the score's error, to first order."""
    margin = _margin(influences, clusters)
    return [max(least, score - margin), min(1.0, score + margin)]


def proportion_interval(
    is_hit: Flags, weights: Floats, clusters: Sequence[Clusters]
) -> list[float]:
    """Wilson's, for as many equal and independent rows as would give the same error."""
    shares = weights / weights.sum()
    proportion = float(np.average(is_hit, weights=weights))
    effective_rows = 1 / dot(shares, shares)  # Kish's effective sample size
    if clusters:
        margin = _margin(shares * (is_hit - proportion), clusters)
        if margin > _ROUNDING_ERROR:
            rows_for_margin = proportion * (1 - proportion) * (Z_95 / margin) ** 2
            effective_rows = min(effective_rows, max(1.0, rows_for_margin))
    return _wilson_interval(proportion, effective_rows)


def _wilson_interval(proportion: float, rows: float) -> list[float]:
    centre = proportion + Z_95**2 / (2 * rows)
    spread = Z_95 * math.sqrt(proportion * (1 - proportion) / rows + Z_95**2 / (4 * rows**2))
    divisor = 1 + Z_95**2 / rows
    # Rounding must not leave the proportion itself outside.
    low = min((centre - spread) / divisor, proportion)
    high = max((centre + spread) / divisor, proportion)
    return [max(0.0, low), min(1.0, high)]


def _margin(influences: Floats, clusters: Sequence[Clusters]) -> float:
    """The widest margin of error: with independent rows, or with any of the ways to cluster."""
    independent = Z_95 * math.sqrt(dot(influences, influences))
    clustered = [
        each.widening * max(_clustered_margin(influences, each.codes), independent)
        for each in clusters
    ]
    return max([independent, *clustered])


def _clustered_margin(influences: Floats, codes: Ints) -> float:
    """From the cluster-robust standard error."""
    sums = np.bincount(codes, influences)
    degrees_of_freedom = max(1, len(sums) - 1)
    standard_error = math.sqrt(dot(sums, sums) * len(sums) / degrees_of_freedom)
    # Close to the 97.5% quantile of Student's t.
    quantile = Z_95 + 2.4 / degrees_of_freedom + 3.0 / degrees_of_freedom**2
    return quantile * standard_error
