"""Where between two training values a threshold lies."""

import math
from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.kernels.layout import THRESHOLD
from gaintree.domain.kernels.trees.visiting import find_ranges
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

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
    if low <= 0 < high:
        return 0.0
    middle, top = low / 2 + high / 2, math.floor(math.log10(max(-low, high)))
    decimal = (
        (digit, power - (digit > 1)) for power in range(top, top - 15, -1) for digit in (1, 5)
    )
    for digit, power in _TIME_STEPS if is_time else decimal:
        if not (step := float(f"{digit}e{power}")):
            break
        below = math.floor(middle / step)
        # Through text, three tenths is 0.3 and not 0.30000000000000004.
        near = [float(f"{multiple * digit}e{power}") for multiple in (below, below + 1)]
        if fitting := [value for value in near if low <= value < high]:
            return min(fitting, key=lambda value: abs(value - middle))
    return low


def with_round_thresholds(tree: Tree, data: Dataset, leaves: Ints) -> Tree:
    """Move each threshold within the gap that the rows leave it. `leaves` is where they end."""
    lows, highs = np.full(len(tree), np.inf), np.full(len(tree), -np.inf)
    find_ranges(tree.routes, tree.parents, data.values, leaves, lows, highs)
    threshold = tree.threshold.copy()
    for node in np.flatnonzero(tree.kind == THRESHOLD).tolist():
        low, high = float(highs[tree.first_child[node]]), float(lows[tree.first_child[node] + 1])
        if math.isfinite(low) and math.isfinite(high):
            threshold[node] = roundest(low, high, tree.column[node] in data.time_columns)
    return replace(tree, threshold=threshold)
