"""Logarithms, exponentials and random numbers, quick and the same on every thread."""

import numpy as np
from numpy import uint64

from gaintree.domain.kernels.compiling import inline

_HALF_ROOT_TWO = 0x3FE6A09E667F3BCD  # the bits of √½
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the lowest bits


@inline
def xlnx(x: float) -> float:
    """x ln x to ten digits, with no branch and no call."""
    x = max(x, 1e-300)
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _HALF_ROOT_TWO) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    z = (mantissa - 1.0) / (mantissa + 1.0)
    s = z * z
    series = 2.0 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11)))))
    return float(x * (exponent * 0.6931471805599453 + z * series))


@inline
def exp(x: float) -> float:
    """To nine digits, likewise, for x within ±700."""
    shifted = min(max(x, -700.0), 700.0) * 1.4426950408889634 + _ROUNDER
    r = min(max(x, -700.0), 700.0) - (shifted - _ROUNDER) * 0.6931471805599453
    tail = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320))))
    series = 1.0 + r * (1.0 + r * (1 / 2 + r * (1 / 6 + r * tail)))
    return float(
        series * np.int64(np.float64(shifted).view(np.int64) + 1023 << 52).view(np.float64)
    )


@inline
def uniform(seed: int, index: int) -> float:
    """A number in [0, 1) that depends only on these two. It is the SplitMix64 generator."""
    mixed = (uint64(seed) << uint64(32)) + uint64(index)
    mixed = (mixed + uint64(1)) * uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> uint64(27))) * uint64(0x94D049BB133111EB)
    return float(np.int64(mixed >> uint64(11)) * 2.0**-53)
