"""95% intervals for scores, which allow for weights and for rows that err together."""

import math

import numpy as np

from gaintree.domain.types import Flags, Floats, Ints

Z_95 = 1.959964


def interval(
    score: float, influences: Floats, clusters: Ints | None, least: float = 0.0
) -> list[float]:
    """`influences` are what each row adds to the score's error, to first order."""
    margin = _margin(influences, clusters)
    return [max(least, score - margin), min(1.0, score + margin)]


def proportion_interval(is_hit: Flags, weights: Floats, clusters: Ints | None) -> list[float]:
    """Wilson's, for as many rows as would give the same error if they were equal and
    independent."""
    shares = weights / weights.sum()
    share, size = min(1.0, float(shares @ is_hit)), 1 / float(shares @ shares)
    if clusters is not None and (margin := _margin(shares * (is_hit - share), clusters)) > 1e-12:
        size = min(size, max(1.0, share * (1 - share) * (Z_95 / margin) ** 2))
    centre = share + Z_95**2 / (2 * size)
    spread = Z_95 * math.sqrt(share * (1 - share) / size + Z_95**2 / (4 * size**2))
    low, high = ((centre + sign * spread) / (1 + Z_95**2 / size) for sign in (-1, 1))
    return [max(0.0, min(low, share)), min(1.0, max(high, share))]


def _margin(influences: Floats, clusters: Ints | None) -> float:
    margin = Z_95 * math.sqrt(influences @ influences)
    if clusters is not None:
        sums = np.bincount(clusters, influences)
        freedom = max(1, len(sums) - 1)
        quantile = Z_95 + 2.4 / freedom + 3.0 / freedom**2  # close to Student's t
        margin = max(margin, quantile * math.sqrt(sums @ sums * len(sums) / freedom))
    return margin
