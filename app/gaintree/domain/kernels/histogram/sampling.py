"""Drawing the rows that choose a boosted tree's splits, in proportion to their gradients.

Each is weighted to make up for that. Its gradients are rounded to whole numbers, and its bins are
copied, so that the sample stays in the cache.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inner
from gaintree.domain.kernels.histogram.arithmetic import uniform
from gaintree.domain.kernels.histogram.gradients import BLOCK_ROWS, Scores, hessian
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.types import Bytes, Floats, Ints

COUNT, HESSIANS, GRADIENTS, SQUARES = range(4)
_LARGEST_SUM = 2.0**30


class Sample(NamedTuple):
    by_column: Bytes  # as in Bins
    by_row: Bytes  # [rows, narrow]
    narrow: Ints  # the columns whose bins fit in a byte
    gradients: NDArray[np.int32]  # [rows, lanes] the hessian, then each output's gradient
    block_sums: Floats  # [blocks, 4] over the rows that were drawn


@inner
def draw_rate(state: Scores, sample_rows: float) -> float:
    """A row's chance of being drawn is its magnitude times this."""
    magnitudes = 0.0
    for magnitude in state.block_magnitudes:
        magnitudes += magnitude
    return sample_rows / magnitudes


@inner
def draw_rows(state: Scores, rate: float, seed: int, block: int, sample: Sample) -> None:
    """List them at the start of the block's `leaves`, which are not needed until the tree
    is grown."""
    drawn, count = state.leaves[block * BLOCK_ROWS :], 0
    for row in range(block * BLOCK_ROWS, min((block + 1) * BLOCK_ROWS, len(state.target))):
        drawn[uint64(count)] = row
        count += uniform(seed, row) < rate * state.magnitudes[uint64(row)]
    hessians = gradients = squares = 0.0
    for row in drawn[:count]:
        weight = state.weights[row] / min(1.0, rate * state.magnitudes[row])
        for residual in state.residuals[row]:
            hessians += weight * hessian(residual, state.is_logistic)
            gradients += weight * abs(residual)
            squares += weight * state.weights[row] * residual * residual
    sums = sample.block_sums[block]
    sums[COUNT], sums[HESSIANS], sums[GRADIENTS], sums[SQUARES] = (
        count,
        hessians,
        gradients,
        squares,
    )


@inner
def summed(sample: Sample, figure: int, blocks: int) -> float:
    total = 0.0
    for block in range(blocks):
        total += sample.block_sums[block, figure]
    return total


@inner
def unit_of(sample: Sample) -> float:
    """What a whole number of the gradients stands for."""
    blocks = len(sample.block_sums)
    largest = max(summed(sample, HESSIANS, blocks), summed(sample, GRADIENTS, blocks))
    return max(largest, 1e-300) / _LARGEST_SUM


@inner
def copy_rows(
    state: Scores, bins: Bins, rate: float, first_block: int, last_block: int, sample: Sample
) -> None:
    """Those that were drawn, for as long as there is room."""
    at, unit = int(summed(sample, COUNT, first_block)), unit_of(sample)
    for block in range(first_block, last_block):
        count = max(0, min(int(sample.block_sums[block, COUNT]), len(sample.gradients) - at))
        rows = state.leaves[block * BLOCK_ROWS :][:count]
        gradients, by_row = sample.gradients[at:], sample.by_row[at:]
        for i in range(len(rows)):
            row, own = uint64(rows[i]), 0.0
            scale = state.weights[row] / min(1.0, rate * state.magnitudes[row]) / unit
            for output in range(state.residuals.shape[1]):
                residual = state.residuals[row, output]
                own += hessian(residual, state.is_logistic)
                gradients[i, output + 1] = math.floor(scale * residual + 0.5)
            gradients[i, 0] = int(scale * own) + 1
        for column in range(len(bins.by_column)):
            source, copy = bins.by_column[column], sample.by_column[column][at:]
            for i in range(len(rows)):
                copy[i] = source[uint64(rows[i])]
        for place in range(len(sample.narrow)):
            copy = sample.by_column[sample.narrow[place]][at:]
            for i in range(len(rows)):
                by_row[i, place] = copy[i]
        at += count
