"""Sums over arrays, and lists of lists kept as one flat array plus the start of each list."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.types import Floats, Ints


def starts_of(sizes: NDArray[Any]) -> Ints:
    """Where each list starts, and last of all where the final one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


def sizes_of(starts: Ints) -> Ints:
    return starts[1:] - starts[:-1]


def ranges(firsts: Ints, sizes: Ints) -> Ints:
    """`range(first, first + size)` for each pair, joined."""
    starts = starts_of(sizes)
    positions: Ints = np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(sizes)
    return positions


def owners(starts: Ints) -> Ints:
    """For each item, the list that holds it."""
    return np.arange(len(starts) - 1).repeat(sizes_of(starts))


def sum_by(groups: Ints, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def dot(weights: NDArray[Any], values: NDArray[Any]) -> float:
    """Not by `@`, which on long arrays starts threads of its own, whose number changes the sum."""
    return float((weights * values).sum())


def wilson_interval(shares: Floats, rows: Floats, z: float) -> tuple[Floats, Floats]:
    """For shares of so many rows. `z` is the normal quantile of the interval's upper end."""
    centre = shares + z**2 / (2 * rows)
    spread = z * np.sqrt((shares * (1 - shares)).clip(0) / rows + z**2 / (4 * rows**2))
    scale = 1 + z**2 / rows
    return (centre - spread) / scale, (centre + spread) / scale
