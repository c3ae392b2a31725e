"""Turning numbers into bins."""

import math

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.types import Floats, Ints

MOST_BINS = 255  # of a number column, so that with the unknown one they fit in a byte


@kernel
def assign_bins(values: Floats, edges: Floats, unknown: int, bins: NDArray[np.uint16]) -> None:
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


@kernel
def transpose_bins(
    by_column: NDArray[np.uint16], columns: Ints, by_row: NDArray[np.uint8], start: int, stop: int
) -> None:
    for block in range(start, stop, 256):
        for place in range(len(columns)):
            bins = by_column[columns[place]]
            for row in range(block, min(block + 256, stop)):
                by_row[uint64(row), place] = bins[uint64(row)]
