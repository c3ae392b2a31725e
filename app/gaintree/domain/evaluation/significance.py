"""The chance of a difference as large as the one seen, between two samples of one population."""

import math

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.types import Floats


def g_test(first: Floats, second: Floats) -> float:
    """The p-value for two samples' counts by bin, with Williams' correction for small counts."""
    counts = np.array([first, second])[:, first + second > 0]
    by_sample, by_bin, total = counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    freedom = len(by_bin) - 1
    if freedom < 1 or not by_sample.all():
        return 1.0
    expected = np.outer(by_sample, by_bin) / total
    is_seen = counts > 0
    g = 2 * dot(counts[is_seen], np.log(counts[is_seen] / expected[is_seen]))
    unevenness = (total * (1 / by_sample).sum() - 1) * (total * (1 / by_bin.clip(1)).sum() - 1)
    correction = 1 + max(0.0, unevenness) / (6 * total * freedom)
    return _chi_squared_tail(max(0.0, g / correction), freedom)


def beta_binomial_tail(hits: int, rows: int, earlier_hits: float, earlier_rows: float) -> float:
    """The chance of at least so many hits, where the rate is known only from an earlier sample."""
    if hits == 0:
        return 1.0
    if earlier_hits == 0:
        return 0.0
    a, b = earlier_hits, max(1.0, earlier_rows - earlier_hits)
    log_none = math.lgamma(b + rows) - math.lgamma(b) + math.lgamma(a + b)
    log_none -= math.lgamma(a + b + rows)
    fewer = np.arange(hits - 1)
    # From the chance of each count to that of the next.
    ratios = (rows - fewer) * (fewer + a) / ((fewer + 1) * (rows - fewer - 1 + b))
    log_chances = log_none + np.append(0.0, np.log(ratios).cumsum())
    return max(0.0, 1 - float(np.exp(log_chances).sum()))


def _chi_squared_tail(statistic: float, freedom: int) -> float:
    """By Wilson and Hilferty: the cube root of a chi-squared is nearly normal."""
    variance = 2 / (9 * freedom)
    z = (math.cbrt(statistic / freedom) - 1 + variance) / math.sqrt(variance)
    return math.erfc(z / math.sqrt(2)) / 2
