"""Drawing the rows that choose a boosted tree's splits, in proportion to their gradients.

Each is weighted to make up for that. Its gradients are quantised, which means rounded to whole
numbers of some unit, and its bins are copied, so that the sample stays in the cache.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.histogram.arithmetic import TINY, uniform
from gaintree.domain.kernels.histogram.gradients import BLOCK_ROWS, Scores, block_bounds, hessian
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.types import Bytes, Floats, Ints

_COUNT, _HESSIANS, _GRADIENTS, _SQUARES = range(4)  # the columns of `Sample.block_sums`
_LARGEST_SUM = 2.0**30  # in units; half of what 32 bits hold, which leaves room for rounding


class Sample(NamedTuple):
    by_column: Bytes  # as in Bins
    by_row: Bytes  # [rows, narrow columns]
    narrow_columns: Ints  # those whose bins fit in a byte
    # [rows, lanes] in units: the hessian, then each output's gradient. They are padded to 2 lanes
    # or to a multiple of 8, so that they can be added as vectors.
    gradients: NDArray[np.int32]
    block_sums: Floats  # [blocks, 4] each block's SampleSums


class SampleSums(NamedTuple):
    """Sums over the drawn rows and their outputs. All but the first are weighted."""

    n_rows: int
    hessians: float
    gradients: float  # without their signs
    squares: float  # of the gradients


@inner
def sum_blocks(block_sums: Floats) -> SampleSums:
    count = hessians = gradients = squares = 0.0
    for block in range(len(block_sums)):
        count += block_sums[block, _COUNT]
        hessians += block_sums[block, _HESSIANS]
        gradients += block_sums[block, _GRADIENTS]
        squares += block_sums[block, _SQUARES]
    return SampleSums(int(count), hessians, gradients, squares)


@inline
def gradient_unit(sums: SampleSums) -> float:
    """The smallest unit in which no sum over the sample's rows can overflow."""
    return max(max(sums.hessians, sums.gradients), TINY) / _LARGEST_SUM


@inner
def draw_rate(block_magnitudes: Floats, sample_rows: float) -> float:
    """A row's chance of being drawn is its magnitude times this."""
    magnitudes = 0.0
    for magnitude in block_magnitudes:
        magnitudes += magnitude
    return sample_rows / magnitudes


@inner
def draw_rows(state: Scores, rate: float, seed: int, block: int, block_sums: Floats) -> None:
    """Draw from a block's rows, and write its sums.

    The rows are listed at the start of the block's part of `state.leaves`, which is free until
    the tree has been grown.
    """
    start, stop = block_bounds(block, len(state.target))
    drawn = state.leaves[start:]
    count = 0
    for row in range(start, stop):  # with no branch: the next row overwrites one that is not drawn
        drawn[uint64(count)] = row
        count += uniform(seed, row) < rate * state.magnitudes[uint64(row)]
    hessians = gradients = squares = 0.0
    for row in drawn[:count]:
        weight = state.weights[row] / min(1.0, rate * state.magnitudes[row])
        for residual in state.residuals[row]:
            hessians += weight * hessian(residual, state.is_logistic)
            gradients += weight * abs(residual)
            squares += weight * state.weights[row] * residual * residual
    block_sums[block, _COUNT] = count
    block_sums[block, _HESSIANS] = hessians
    block_sums[block, _GRADIENTS] = gradients
    block_sums[block, _SQUARES] = squares


@inner
def copy_rows(
    state: Scores, bins: Bins, rate: float, first_block: int, last_block: int, sample: Sample
) -> None:
    """Put the rows that some blocks drew into the sample, for as long as it has room."""
    unit = gradient_unit(sum_blocks(sample.block_sums))
    at = sum_blocks(sample.block_sums[:first_block]).n_rows
    for block in range(first_block, last_block):
        room = max(0, len(sample.gradients) - at)
        count = min(int(sample.block_sums[block, _COUNT]), room)
        rows = state.leaves[block * BLOCK_ROWS :][:count]

        gradients = sample.gradients[at:]
        for i in range(len(rows)):
            row = uint64(rows[i])
            scale = state.weights[row] / min(1.0, rate * state.magnitudes[row]) / unit
            hessians = 0.0
            for output in range(state.residuals.shape[1]):
                residual = state.residuals[row, output]
                hessians += hessian(residual, state.is_logistic)
                gradients[i, output + 1] = math.floor(scale * residual + 0.5)
            gradients[i, 0] = int(scale * hessians) + 1  # never 0, which marks an empty bin

        for column in range(len(bins.by_column)):
            source = bins.by_column[column]
            copy = sample.by_column[column][at:]
            for i in range(len(rows)):
                copy[i] = source[uint64(rows[i])]
        by_row = sample.by_row[at:]
        for place in range(len(sample.narrow_columns)):
            copy = sample.by_column[sample.narrow_columns[place]][at:]
            for i in range(len(rows)):
                by_row[i, place] = copy[i]
        at += count
