"""Growing one boosted tree, the best leaf first, on a sample of the rows.

Gradients are rounded to whole numbers. A row then costs one vector addition for each column, and a
child's histogram is exactly its parent's less its sibling's.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.histogram.arithmetic import uniform
from gaintree.domain.kernels.histogram.binning import bin_at, bytes_of
from gaintree.domain.kernels.histogram.gradients import Scores, hessian
from gaintree.domain.kernels.histogram.layout import (
    NO_COLUMN,
    NODES,
    SAMPLES,
    SUMS,
    WEIGHT,
    Bins,
    Groups,
    Sorter,
    SplitParams,
    Trees,
)
from gaintree.domain.kernels.histogram.partitioning import partition
from gaintree.domain.kernels.histogram.splitting import (
    NO_GAIN,
    add_node,
    offer_column,
    purity,
    store_set,
)
from gaintree.domain.kernels.intrinsics import AHEAD, add_eight, add_two, prefetch
from gaintree.domain.kernels.layout import SQUARED_ERROR
from gaintree.domain.types import Bytes, Floats, Ids, Ints

_LARGEST_SUM = 2.0**30


class BoostParams(NamedTuple):
    learning_rate: float
    max_leaves: int
    max_depth: int
    min_samples_leaf: float
    l2: float
    sample_rows: float  # about how many rows choose each tree's splits
    sample_floor: float  # added to each residual, so that a row that is right may still be drawn
    column_share: float  # tried at each node
    # The rest are in units of what a split gains by chance.
    noise: float  # the spread of a random handicap on each column's gain
    min_gain: float
    category_cost: float
    category_prior: float
    seed: int


class Histograms(NamedTuple):
    """Its rows are those of the sample, whose bins are copied so that they stay in the cache."""

    by_column: Bytes  # as in Bins
    by_row: Bytes  # [rows, narrow] the bins of the columns that fit in a byte
    narrow: Ints
    wide: Ints
    starts: Ints  # [columns + 1] each column's part of a histogram
    narrow_starts: Ints
    gradients: NDArray[np.int32]  # [rows, lanes] the hessian, then each output's gradient
    cells: NDArray[np.int32]  # [leaves, bins × lanes]; lanes are 2, or a multiple of 8
    slots: Ints  # [nodes] the histogram of each
    columns: Ints  # [nodes] the column that each leaf would be split on
    rows: Ids  # [rows + 1]
    weights: Floats  # [rows] each one's own, over its chance of being drawn


@inner
def _sample(
    state: Scores, params: BoostParams, seed: int, space: Histograms
) -> tuple[int, float, float]:
    """Draw rows in proportion to their gradients, and weight them to make up for that.

    Returns how many there are, the size of a whole unit, and what a split gains by chance.
    """
    magnitudes, outputs = 0.0, state.residuals.shape[1]
    for magnitude in state.block_magnitudes:
        magnitudes += magnitude
    rate, count = params.sample_rows / magnitudes, 0
    for row in range(len(state.target)):
        space.rows[uint64(count)] = row
        count += (uniform(seed, row) < rate * state.magnitudes[row]) & (count < len(space.weights))
    hessians = gradients = squares = 0.0
    for i in range(count):
        row = space.rows[i]
        weight = space.weights[i] = state.weights[row] / min(1.0, rate * state.magnitudes[row])
        for residual in state.residuals[row]:
            hessians += weight * hessian(residual, state.is_logistic)
            gradients += weight * abs(residual)
            squares += weight * state.weights[row] * residual * residual
    unit = max(hessians, gradients, 1e-300) / _LARGEST_SUM
    for i in range(count):
        row, scale, own = space.rows[i], space.weights[i] / unit, 0.0
        for output in range(outputs):
            residual = state.residuals[row, output]
            own += hessian(residual, state.is_logistic)
            space.gradients[i, output + 1] = math.floor(scale * residual + 0.5)
        space.gradients[i, 0] = int(scale * own) + 1
    return count, unit, squares / (hessians + params.l2)


@inner
def _copy_sample(bins: Bins, count: int, space: Histograms) -> None:
    """From here on a row goes by its place in the sample."""
    for start in range(0, count, 1024):
        rows = space.rows[start : min(start + 1024, count)]
        for column in range(len(bins.by_column)):
            source, copy = bins.by_column[column], space.by_column[column][start:]
            for i in range(len(rows)):
                copy[i] = source[rows[i]]
        for place in range(len(space.narrow)):
            copy = space.by_column[space.narrow[place]][start:]
            for i in range(len(rows)):
                space.by_row[uint64(start + i), place] = copy[i]
        for i in range(len(rows)):
            rows[i] = start + i


@inner
def _fill(bins: Bins, rows: Ids, cells: NDArray[np.int32], space: Histograms) -> None:
    lanes, starts, gradients = space.gradients.shape[1], space.narrow_starts, space.gradients
    for i in range(len(cells)):
        cells[i] = 0
    for i in range(len(rows)):
        row, ahead = rows[i], rows[min(i + AHEAD, len(rows) - 1)]
        prefetch(space.by_row, ahead * len(starts))
        prefetch(space.by_row, (ahead + 1) * len(starts) - 1)
        prefetch(gradients, ahead * lanes)
        codes = space.by_row[row]
        if lanes == 2:
            for place in range(len(starts)):
                add_two(cells, 2 * (starts[place] + codes[place]), gradients, 2 * row)
        for lane in range(0, lanes - 7, 8):
            for place in range(len(starts)):
                at = lanes * (starts[place] + codes[place]) + lane
                add_eight(cells, at, gradients, lanes * row + lane)
    for column in space.wide:
        low, high = bytes_of(bins, column)
        for row in rows:
            at = lanes * (space.starts[column] + bin_at(low, high, row))
            for lane in range(0, lanes, 2):
                add_two(cells, at + lane, gradients, lanes * row + lane)


@inline
def _gather(
    cells: NDArray[np.int32], lanes: int, width: int, unit: float, per_row: float, groups: Groups
) -> int:
    """A bin's rows are not counted, but estimated from its share of the hessians."""
    count = 0
    for code in range(len(cells) // lanes):
        cell, sums = cells[code * lanes :], groups.sums[count * width :]
        groups.bins[uint64(count)] = code
        sums[SAMPLES], sums[WEIGHT], sums[SUMS] = cell[0] * per_row, cell[0] * unit, cell[1] * unit
        if lanes > 2 and cell[0]:
            for lane in range(uint64(2), uint64(width - 1)):
                sums[lane + uint64(1)] = cell[lane] * unit
        count += cell[0] != 0
    return count


@inner
def _search(
    bins: Bins,
    trees: Trees,
    root: int,
    index: int,
    outputs: int,
    unit: float,
    chance: float,
    params: BoostParams,
    groups: Groups,
    space: Histograms,
) -> None:
    """Find a leaf's best split, and put its column aside until the leaf's turn comes."""
    node, lanes, width = trees.nodes[index], space.gradients.shape[1], SUMS + outputs
    cells, total = space.cells[space.slots[index - root]], groups.total
    node.gain = NO_GAIN
    if node.depth >= params.max_depth or node.end - node.start < 2 * params.min_samples_leaf:
        return
    for lane in range(outputs + 1):
        whole = 0
        for code in range(space.starts[1]):
            whole += cells[code * lanes + lane]
        total[WEIGHT + lane] = whole * unit
    total[SAMPLES] = node.end - node.start
    split = SplitParams(
        SQUARED_ERROR,
        params.l2,
        params.min_samples_leaf - 0.5,
        params.category_cost * chance,
        params.category_prior,
    )
    before, per_row = purity(total, width, split), total[SAMPLES] * unit / total[WEIGHT]
    columns, wanted = len(bins.counts), math.ceil(params.column_share * len(bins.counts))
    for column in range(columns):
        draw = 2 * (index * columns + column)
        if uniform(~params.seed, draw) * (columns - column) >= wanted:
            continue
        wanted -= 1
        own = cells[space.starts[column] * lanes : space.starts[column + 1] * lanes]
        count = _gather(own, lanes, width, unit, per_row, groups)
        handicap = before + params.noise * chance * (uniform(~params.seed, draw + 1) - 0.5)
        offer_column(bins, column, groups, count, width, split, handicap, node)
    if node.column == NO_COLUMN or not store_set(trees, groups, node):
        node.gain = NO_GAIN
    space.columns[index - root], node.column = node.column, NO_COLUMN


@inner
def grow_best_first(
    state: Scores,
    whole: Bins,
    trees: Trees,
    params: BoostParams,
    groups: Groups,
    sorter: Sorter,
    space: Histograms,
) -> None:
    """Add a tree to `trees`, which must have room for its nodes."""
    root, outputs = trees.used[NODES], state.residuals.shape[1]
    count, unit, chance = _sample(state, params, (params.seed << 20) + root, space)
    _copy_sample(whole, count, space)
    bins = Bins(space.by_column, *whole[1:])
    add_node(trees, -1, 0, 0, count)
    space.slots[0] = 0
    _fill(bins, space.rows[:count], space.cells[0], space)
    _search(bins, trees, root, root, outputs, unit, chance, params, groups, space)
    leaves = 1
    while leaves < params.max_leaves:
        best, greatest = -1, params.min_gain * chance
        for index in range(root, trees.used[NODES]):
            if trees.nodes[index].column == NO_COLUMN and trees.nodes[index].gain > greatest:
                best, greatest = index, trees.nodes[index].gain
        if best < 0:
            return
        node = trees.nodes[best]
        node.column = space.columns[best - root]
        middle = node.start + partition(
            bins, trees, node, space.rows[node.start : node.end], sorter
        )
        if min(middle - node.start, node.end - middle) < params.min_samples_leaf:
            node.column, node.gain = NO_COLUMN, NO_GAIN  # the search had only estimated the rows
            continue
        first = node.first_child = add_node(trees, best, node.depth + 1, node.start, middle)
        add_node(trees, best, node.depth + 1, middle, node.end)
        if leaves + 1 == params.max_leaves:
            return
        smaller = first + (middle - node.start > node.end - middle)
        larger, rest = 2 * first + 1 - smaller, space.cells[space.slots[best - root]]
        space.slots[smaller - root], space.slots[larger - root] = leaves, space.slots[best - root]
        if node.depth + 1 < params.max_depth:
            child, own = trees.nodes[smaller], space.cells[leaves]
            _fill(bins, space.rows[child.start : child.end], own, space)
            for i in range(len(own)):
                rest[i] -= own[i]
        for index in range(first, first + 2):
            _search(bins, trees, root, index, outputs, unit, chance, params, groups, space)
        leaves += 1
