"""Turning numbers into bins."""

import math

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.types import Bytes, Floats

MOST_BINS = 255  # of a number column, so that with the unknown one they fit in a byte


@kernel
def assign_bins(values: Floats, edges: Floats, unknown: int, bins: Bytes) -> None:
    """A value's bin is the count of edges below it. `edges` is padded with infinity to 255."""
    for start in range(0, len(values), 256):
        part, found = values[start : start + 256], bins[start : start + 256]
        for i in range(len(part)):
            found[i] = 0
        for bit in range(7, -1, -1):  # all the searches step together, so that they overlap
            for i in range(len(part)):
                found[i] += (part[i] > edges[uint64(found[i] + (1 << bit) - 1)]) << bit
        for i in range(len(part)):
            found[i] = unknown if math.isnan(part[i]) else found[i]


@inline
def bytes_of(bins: Bins, column: int) -> tuple[Bytes, Bytes]:
    """A column's low bytes, and its high ones if it is wide."""
    high = bins.high_bytes[column]
    return bins.by_column[column], bins.by_column[high][: bins.by_column.shape[1] if high else 0]


@inline
def bin_at(low: Bytes, high: Bytes, row: int | uint64) -> int:
    return int(low[row]) | int(high[row]) << 8 if len(high) else int(low[row])
