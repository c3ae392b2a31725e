"""Growing one boosted tree, the best leaf first, on a sample of the rows.

Gradients are whole numbers. A row then costs one vector addition for each column, and a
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
from gaintree.domain.kernels.histogram.layout import (
    NO_COLUMN,
    NODES,
    SAMPLES,
    SUMS,
    WEIGHT,
    Bins,
    ColumnHistogram,
    NodePool,
    PartitionBuffers,
    SplitParams,
)
from gaintree.domain.kernels.histogram.partitioning import partition
from gaintree.domain.kernels.histogram.sampling import (
    COUNT,
    HESSIANS,
    SQUARES,
    Sample,
    summed,
    unit_of,
)
from gaintree.domain.kernels.histogram.splitting import (
    NO_GAIN,
    add_node,
    offer_column,
    purity,
    store_set,
)
from gaintree.domain.kernels.intrinsics import AHEAD, add_eight, add_two, prefetch
from gaintree.domain.kernels.layout import SQUARED_ERROR
from gaintree.domain.types import Ids, Ints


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
    many_cost: float
    category_prior: float
    seed: int


class Histograms(NamedTuple):
    wide: Ints
    starts: Ints  # [columns + 1] each column's part of a histogram
    narrow_starts: Ints
    cells: NDArray[np.int32]  # [leaves, bins × lanes]; lanes are 2, or a multiple of 8
    slots: Ints  # [nodes] the histogram of each
    columns: Ints  # [nodes] the column that each leaf would be split on
    rows: Ids  # of the sample


@inner
def _fill(
    bins: Bins, sample: Sample, rows: Ids, cells: NDArray[np.int32], space: Histograms
) -> None:
    lanes, starts, gradients = sample.gradients.shape[1], space.narrow_starts, sample.gradients
    for i in range(len(cells)):
        cells[i] = 0
    for i in range(len(rows)):
        row, ahead = rows[i], rows[min(i + AHEAD, len(rows) - 1)]
        prefetch(sample.by_row, ahead * len(starts))
        prefetch(sample.by_row, (ahead + 1) * len(starts) - 1)
        prefetch(gradients, ahead * lanes)
        codes = sample.by_row[row]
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
    cells: NDArray[np.int32],
    lanes: int,
    width: int,
    unit: float,
    per_row: float,
    groups: ColumnHistogram,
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
    pool: NodePool,
    root: int,
    index: int,
    outputs: int,
    unit: float,
    chance: float,
    params: BoostParams,
    groups: ColumnHistogram,
    space: Histograms,
) -> None:
    """Find a leaf's best split, and put its column aside until the leaf's turn comes."""
    node, lanes, width = (
        pool.nodes[index],
        space.cells.shape[1] // space.starts[-1],
        SUMS + outputs,
    )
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
        params.many_cost * chance,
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
    if node.column == NO_COLUMN or not store_set(pool, groups, node):
        node.gain = NO_GAIN
    space.columns[index - root], node.column = node.column, NO_COLUMN


@inner
def grow_best_first(
    whole: Bins,
    sample: Sample,
    outputs: int,
    pool: NodePool,
    params: BoostParams,
    groups: ColumnHistogram,
    partitioning: PartitionBuffers,
    space: Histograms,
) -> None:
    """Add a tree to `pool`, which must have room for its nodes."""
    bins, blocks = Bins(sample.by_column, *whole[1:]), len(sample.block_sums)
    root, count = pool.used[NODES], min(int(summed(sample, COUNT, blocks)), len(space.rows))
    unit = unit_of(sample)
    chance = summed(sample, SQUARES, blocks) / (summed(sample, HESSIANS, blocks) + params.l2)
    for row in range(count):
        space.rows[row] = row
    add_node(pool, -1, 0, 0, count)
    space.slots[0] = 0
    _fill(bins, sample, space.rows[:count], space.cells[0], space)
    _search(bins, pool, root, root, outputs, unit, chance, params, groups, space)
    leaves = 1
    while leaves < params.max_leaves:
        best, greatest = -1, params.min_gain * chance
        for index in range(root, pool.used[NODES]):
            if pool.nodes[index].column == NO_COLUMN and pool.nodes[index].gain > greatest:
                best, greatest = index, pool.nodes[index].gain
        if best < 0:
            return
        node = pool.nodes[best]
        node.column = space.columns[best - root]
        middle = node.start + partition(
            bins, pool, node, space.rows[node.start : node.end], partitioning
        )
        if min(middle - node.start, node.end - middle) < params.min_samples_leaf:
            node.column, node.gain = NO_COLUMN, NO_GAIN  # the search had only estimated the rows
            continue
        first = node.first_child = add_node(pool, best, node.depth + 1, node.start, middle)
        add_node(pool, best, node.depth + 1, middle, node.end)
        if leaves + 1 == params.max_leaves:
            return
        smaller = first + (middle - node.start > node.end - middle)
        larger, rest = 2 * first + 1 - smaller, space.cells[space.slots[best - root]]
        space.slots[smaller - root], space.slots[larger - root] = leaves, space.slots[best - root]
        if node.depth + 1 < params.max_depth:
            child, own = pool.nodes[smaller], space.cells[leaves]
            _fill(bins, sample, space.rows[child.start : child.end], own, space)
            for i in range(len(own)):
                rest[i] -= own[i]
        for index in range(first, first + 2):
            _search(bins, pool, root, index, outputs, unit, chance, params, groups, space)
        leaves += 1
