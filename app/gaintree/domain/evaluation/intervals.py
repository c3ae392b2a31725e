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


class Clusters(NamedTuple):
    codes: Ints  # by row, from 0
    widening: float


def clusters_of(holdout: Holdout, rows: Ints) -> list[Clusters]:
    """The ways in which these rows may err together. The widest interval of them is given."""
    found = []
    if holdout.groups is not None:
        found.append((holdout.groups[rows], GROUP_WIDENING))
    if holdout.times is not None:
        for count in PERIOD_COUNTS:
            found.append((periods(holdout.times[rows], np.arange(1, count) / count), TIME_WIDENING))
    return [Clusters(np.unique(units, return_inverse=True)[1], wider) for units, wider in found]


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
    share, size = float(np.average(is_hit, weights=weights)), 1 / dot(shares, shares)
    if clusters and (margin := _margin(shares * (is_hit - share), clusters)) > 1e-12:
        size = min(size, max(1.0, share * (1 - share) * (Z_95 / margin) ** 2))
    centre = share + Z_95**2 / (2 * size)
    spread = Z_95 * math.sqrt(share * (1 - share) / size + Z_95**2 / (4 * size**2))
    low, high = ((centre + sign * spread) / (1 + Z_95**2 / size) for sign in (-1, 1))
    return [max(0.0, min(low, share)), min(1.0, max(high, share))]


def _margin(influences: Floats, clusters: Sequence[Clusters]) -> float:
    margins = [Z_95 * math.sqrt(dot(influences, influences))]
    for codes, widening in clusters:
        sums = np.bincount(codes, influences)
        freedom = max(1, len(sums) - 1)
        quantile = Z_95 + 2.4 / freedom + 3.0 / freedom**2  # close to Student's t
        own = quantile * math.sqrt(dot(sums, sums) * len(sums) / freedom)
        margins.append(widening * max(own, margins[0]))
    return max(margins)
