"""Logarithms, exponentials and random numbers, quick and the same on every thread."""

import numpy as np
from numpy import uint64

from gaintree.domain.kernels.compiling import inline

TINY = 1e-300  # stands in for zero under a logarithm or a division

_LN_2 = 0.6931471805599453
_LOG2_E = 1.4426950408889634
_MANTISSA_BITS = 52  # of a 64-bit float
_EXPONENT_BIAS = 1023
_HALF_ROOT_TWO = 0x3FE6A09E667F3BCD  # the bits of √½
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the lowest bits
_LARGEST_POWER = 700.0  # e to a little more than this overflows


@inline
def xlnx(x: float) -> float:
    """x ln x to ten digits, with no branch and no call.

    x is taken as m × 2^n, with m between √½ and √2. Then ln m is 2 atanh(z) for
    z = (m - 1) / (m + 1), and that series is short.
    """
    x = max(x, TINY)
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _HALF_ROOT_TWO) >> _MANTISSA_BITS
    mantissa = np.int64(bits - (exponent << _MANTISSA_BITS)).view(np.float64)
    z = (mantissa - 1.0) / (mantissa + 1.0)
    s = z * z
    series = 2.0 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11)))))
    return float(x * (exponent * _LN_2 + z * series))


@inline
def exp(x: float) -> float:
    """e^x to nine digits, with no branch and no call.

    x is taken as n ln 2 + r, with n whole. Then e^x is 2^n times the Taylor series of e^r.
    """
    x = min(max(x, -_LARGEST_POWER), _LARGEST_POWER)
    shifted = x * _LOG2_E + _ROUNDER
    r = x - (shifted - _ROUNDER) * _LN_2
    tail = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320))))
    series = 1.0 + r * (1.0 + r * (1 / 2 + r * (1 / 6 + r * tail)))
    exponent = np.float64(shifted).view(np.int64) + _EXPONENT_BIAS
    power_of_two = np.int64(exponent << _MANTISSA_BITS).view(np.float64)
    return float(series * power_of_two)


@inline
def uniform(seed: int, index: int) -> float:
    """A number in [0, 1) that depends only on these two. It is the SplitMix64 generator."""
    mixed = (uint64(seed) << uint64(32)) + uint64(index)
    mixed = (mixed + uint64(1)) * uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> uint64(27))) * uint64(0x94D049BB133111EB)
    return float(np.int64(mixed >> uint64(11)) * 2.0**-53)
