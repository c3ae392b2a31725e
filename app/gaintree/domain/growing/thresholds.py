"""Where between two training values a threshold lies."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.kernels.layout import THRESHOLD
from gaintree.domain.kernels.trees.visiting import find_ranges
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats, Ints

Number = TypeVar("Number", float, Floats)

# Numbers that differ by rounding are one number in training: the greatest of them. The others lie
# within this share of the gap below it, so a threshold keeps out of there.
ROUNDING_SHARE = 1e-6

_TIME_STEPS = [(seconds, 0) for seconds in (86_400, 3600, 900, 60, 1)]


def midpoints(low: Floats, high: Floats) -> Floats:
    """A threshold for each pair with `low <= threshold < high`: 0.15, not 0.15000000000000002."""
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        scale = 10.0 ** (13 - np.floor(np.log10(np.maximum(-low, high))))
        short = np.rint(middle * scale) / scale + 0.0  # adding zero clears the sign of -0.0
    exact = np.where(middle >= high, low, middle)
    return np.where((low <= short) & (short < high), short, exact)


def roundest(low: float, high: float, is_time: bool = False) -> float:
    """The roundest threshold with `low <= threshold < high`; on a tie, the most central."""
    middle = low / 2 + high / 2
    if not is_time:
        high = _clear_of(high, low)
    if low <= 0 < high:
        return 0.0
    for digits, power in _TIME_STEPS if is_time else _decimal_steps(max(-low, high)):
        # Through text, three tenths is 0.3 and not 0.30000000000000004.
        if not (step := float(f"{digits}e{power}")):
            break
        below = math.floor(middle / step)
        near = [float(f"{multiple * digits}e{power}") for multiple in (below, below + 1)]
        if fitting := [value for value in near if low <= value < high]:
            return min(fitting, key=lambda value: abs(value - middle))
    return low


def _clear_of(high: Number, low: Number) -> Number:
    """What a threshold between these two must stay under."""
    return high - (ROUNDING_SHARE * high - ROUNDING_SHARE * low)  # in this form it cannot overflow


def clear_of_values(thresholds: Floats, ordered: Floats) -> Floats:
    """Any that lie a hair under one of these sorted values move to the middle of their gap."""
    above = ordered.searchsorted(thresholds, "right").clip(1, len(ordered) - 1)
    low, high = ordered[above - 1], ordered[above]
    is_near = (_clear_of(high, low) <= thresholds) & (thresholds < high)
    return np.where(is_near, midpoints(low, high), thresholds)


def covering_15_digits(values: Floats, limits: Floats) -> Floats:
    """Thresholds on these values that also hold them as a spreadsheet writes them, where that is
    within the limits."""
    distinct, places = np.unique(values, return_inverse=True)
    written = np.array([float(f"{value:.15g}") for value in distinct.tolist()])[places]
    return np.where((values < written) & (written <= limits), written, values)


def _decimal_steps(size: float) -> Iterator[tuple[int, int]]:
    """Such as 100, 50, 10, 5, …, each as a digit and a power of ten, for as long as floats go."""
    top = math.floor(math.log10(size))
    for power in range(top, top - 15, -1):
        yield 1, power
        yield 5, power - 1


def with_round_thresholds(splits: Splits, data: Dataset, leaves: Ints) -> Splits:
    """Move each threshold within the gap that the rows leave it. `leaves` is where they end."""
    lows, highs = np.full(len(splits), np.inf), np.full(len(splits), -np.inf)
    find_ranges(splits.routes, splits.parents, data.values, leaves, lows, highs)
    threshold = splits.threshold.copy()
    for node in np.flatnonzero(splits.kind == THRESHOLD).tolist():
        first = splits.first_child[node]
        low, high = float(highs[first]), float(lows[first + 1])
        if math.isfinite(low) and math.isfinite(high):
            threshold[node] = roundest(low, high, splits.column[node] in data.time_columns)
    return replace(splits, threshold=threshold)
