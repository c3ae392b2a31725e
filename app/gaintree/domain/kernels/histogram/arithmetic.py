"""Logarithms and random numbers, quick and the same on every thread."""

import numpy as np
from numpy import uint64

from gaintree.domain.kernels.compiling import inline

_HALF_ROOT_TWO = 0x3FE6A09E667F3BCD  # the bits of √½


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
def uniform(seed: int, index: int) -> float:
    """A number in [0, 1) that depends only on these two. It is the SplitMix64 generator."""
    mixed = (uint64(seed) << uint64(32)) + uint64(index)
    mixed = (mixed + uint64(1)) * uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> uint64(27))) * uint64(0x94D049BB133111EB)
    return float(np.int64(mixed >> uint64(11)) * 2.0**-53)
