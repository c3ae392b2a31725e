"""Growing one boosted tree, the best leaf first, on a sample of the rows.

Gradients are whole numbers. A row then costs one vector addition for each column, and a
child's histogram is exactly its parent's less its sibling's.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner, int64
from gaintree.domain.kernels.histogram.arithmetic import uniform
from gaintree.domain.kernels.histogram.binning import bin_at, bytes_of
from gaintree.domain.kernels.histogram.layout import (
    NO_COLUMN,
    NO_PARENT,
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
from gaintree.domain.kernels.histogram.partitioning import list_rows, partition
from gaintree.domain.kernels.histogram.sampling import Sample, gradient_unit, sum_blocks
from gaintree.domain.kernels.histogram.splitting import (
    NO_GAIN,
    add_children,
    add_leaf,
    purity,
    store_set,
    try_column,
)
from gaintree.domain.kernels.intrinsics import AHEAD, add_eight, add_two, prefetch
from gaintree.domain.kernels.layout import SQUARED_ERROR
from gaintree.domain.types import Ids, Ints

Cells = NDArray[np.int32]  # [bins × lanes] sums of `Sample.gradients`
_NO_LEAF = -1


class BoostParams(NamedTuple):
    learning_rate: float
    max_leaves: int
    max_depth: int
    min_samples_leaf: float
    l2: float
    sample_rows: float  # about how many rows choose each tree's splits
    sample_floor: float  # added to each residual, so that a row that is right may still be drawn
    column_share: float  # tried at each node
    # These four are in units of what a split gains by chance.
    noise: float  # the width of the range of a random number that is added to each column's gain
    min_gain: float
    category_cost: float  # as in SplitParams
    many_cost: float
    category_prior: float  # as in SplitParams
    seed: int


class HistogramPool(NamedTuple):
    """A histogram of all the columns for each leaf of one tree. Nodes are counted from its root."""

    wide_columns: Ints
    starts: Ints  # [columns + 1] each column's bins in a histogram
    narrow_starts: Ints  # the same, of `Sample.narrow_columns`
    cells: NDArray[np.int32]  # [leaves, bins × lanes]
    slots: Ints  # [nodes] the row of `cells` that has each leaf's histogram
    best_columns: Ints  # [nodes] the column that each leaf would be split on
    rows: Ids  # the sample's rows, sorted by leaf


class _Scales(NamedTuple):
    """What holds for a whole tree."""

    n_outputs: int
    unit: float  # of the sample's gradients
    chance_gain: float  # about what a split gains by chance


@inner
def _build_histogram(
    bins: Bins, sample: Sample, rows: Ids, cells: Cells, histograms: HistogramPool
) -> None:
    """Sum these rows of the sample into `cells`: row by row, and then any wide columns."""
    gradients = sample.gradients
    lanes = gradients.shape[1]
    starts = histograms.narrow_starts
    for i in range(len(cells)):
        cells[i] = 0
    for i in range(len(rows)):
        ahead = rows[min(i + AHEAD, len(rows) - 1)]
        prefetch(sample.by_row, ahead * len(starts))
        prefetch(sample.by_row, (ahead + 1) * len(starts) - 1)
        prefetch(gradients, ahead * lanes)
        row = rows[i]
        codes = sample.by_row[row]
        if lanes == 2:
            for place in range(len(starts)):
                add_two(cells, 2 * (starts[place] + codes[place]), gradients, 2 * row)
        else:
            for lane in range(0, lanes, 8):
                for place in range(len(starts)):
                    at = lanes * (starts[place] + codes[place]) + lane
                    add_eight(cells, at, gradients, lanes * row + lane)
    for column in histograms.wide_columns:
        low, high = bytes_of(bins, column)
        for row in rows:
            at = lanes * (histograms.starts[column] + bin_at(low, high, row))
            for lane in range(0, lanes, 2):
                add_two(cells, at + lane, gradients, lanes * row + lane)


@inline
def _list_bins(
    cells: Cells,
    lanes: int,
    n_channels: int,
    unit: float,
    rows_per_unit: float,
    histogram: ColumnHistogram,
) -> int:
    """List the bins of one column's `cells` that hold rows, and return how many they are.

    A bin's rows are not counted, but estimated from its hessians.
    """
    n_bins = 0
    for code in range(len(cells) // lanes):  # with no branch: the next bin overwrites an empty one
        cell = cells[code * lanes :]
        hessians, first_gradients = cell[0], cell[1]
        sums = histogram.sums[n_bins * n_channels :]
        histogram.bins[uint64(n_bins)] = code
        sums[SAMPLES] = hessians * rows_per_unit
        sums[WEIGHT] = hessians * unit
        sums[SUMS] = first_gradients * unit
        if lanes > 2 and hessians:
            for lane in range(uint64(2), uint64(n_channels - 1)):
                sums[lane + uint64(1)] = cell[lane] * unit
        n_bins += hessians != 0
    return n_bins


@inner
def _find_split(
    bins: Bins,
    pool: NodePool,
    root: int,
    index: int,
    scales: _Scales,
    params: BoostParams,
    histogram: ColumnHistogram,
    histograms: HistogramPool,
) -> None:
    """Find a leaf's best split. It stays a leaf: its column waits in `best_columns`."""
    node = pool.nodes[index]
    node.gain = NO_GAIN
    n_rows = node.end - node.start
    if node.depth >= params.max_depth or n_rows < 2 * params.min_samples_leaf:
        return

    starts = histograms.starts
    cells = histograms.cells[histograms.slots[index - root]]
    lanes = len(cells) // starts[-1]
    n_channels = SUMS + scales.n_outputs
    total = histogram.total
    total[SAMPLES] = n_rows
    for lane in range(1 + scales.n_outputs):  # the first column's bins add up to the node
        units = 0
        for code in range(starts[1]):
            units += cells[code * lanes + lane]
        total[WEIGHT + lane] = units * scales.unit
    rows_per_unit = total[SAMPLES] * scales.unit / total[WEIGHT]
    split_params = SplitParams(
        criterion=SQUARED_ERROR,
        l2=params.l2,
        min_samples_leaf=params.min_samples_leaf - 0.5,  # so that estimated rows are rounded
        category_cost=params.category_cost * scales.chance_gain,
        many_cost=params.many_cost * scales.chance_gain,
        category_prior=params.category_prior,
    )
    node_purity = purity(total, n_channels, split_params)

    n_columns = len(bins.counts)
    n_wanted = math.ceil(params.column_share * n_columns)
    seed = ~params.seed  # apart from the seeds that draw rows
    for column in range(n_columns):
        draw = 2 * (index * n_columns + column)  # each column takes two numbers
        if uniform(seed, draw) * (n_columns - column) >= n_wanted:
            continue
        n_wanted -= 1
        column_cells = cells[starts[column] * lanes : starts[column + 1] * lanes]
        n_bins = _list_bins(column_cells, lanes, n_channels, scales.unit, rows_per_unit, histogram)
        baseline = node_purity + params.noise * scales.chance_gain * (uniform(seed, draw + 1) - 0.5)
        try_column(bins, column, histogram, n_bins, n_channels, split_params, baseline, node)
    if node.column == NO_COLUMN or not store_set(pool, histogram, node):
        node.gain = NO_GAIN
    histograms.best_columns[index - root] = node.column
    node.column = NO_COLUMN


@inline
def _best_leaf(pool: NodePool, root: int, min_gain: float) -> int:
    """The leaf of the last tree that would gain most, if that is over `min_gain`."""
    best = _NO_LEAF
    best_gain = min_gain
    for index in range(root, pool.used[NODES]):
        node = pool.nodes[index]
        if node.column == NO_COLUMN and node.gain > best_gain:
            best = index
            best_gain = node.gain
    return best


@inner
def grow_best_first(
    table: Bins,
    sample: Sample,
    n_outputs: int,
    pool: NodePool,
    params: BoostParams,
    histogram: ColumnHistogram,
    partitioning: PartitionBuffers,
    histograms: HistogramPool,
) -> None:
    """Add a tree to the pool, which must have room for its nodes."""
    bins = Bins(
        sample.by_column, table.high_bytes, table.counts, table.is_categorical, table.directions
    )
    sums = sum_blocks(sample.block_sums)
    scales = _Scales(n_outputs, gradient_unit(sums), sums.squares / (sums.hessians + params.l2))
    rows = histograms.rows[: sums.n_rows]
    slots = histograms.slots
    root = pool.used[NODES]
    zero = int64(0)
    list_rows(zero, len(rows), rows)
    add_leaf(pool, int64(NO_PARENT), zero, zero, len(rows))
    slots[0] = 0
    _build_histogram(bins, sample, rows, histograms.cells[0], histograms)
    _find_split(bins, pool, root, root, scales, params, histogram, histograms)

    n_leaves = 1
    while n_leaves < params.max_leaves:
        index = _best_leaf(pool, root, params.min_gain * scales.chance_gain)
        if index == _NO_LEAF:
            return
        node = pool.nodes[index]
        node.column = histograms.best_columns[index - root]
        n_first = partition(bins, pool, node, rows[node.start : node.end], partitioning)
        n_second = node.end - node.start - n_first
        if min(n_first, n_second) < params.min_samples_leaf:  # the search had only estimated them
            node.column = NO_COLUMN
            node.gain = NO_GAIN
            continue
        add_children(pool, index, node.start + n_first)
        n_leaves += 1
        if n_leaves == params.max_leaves:
            return

        # The smaller child gets a new histogram. The larger takes what is left of its parent's.
        first = int64(node.first_child)
        smaller, larger = (first + 1, first) if n_first > n_second else (first, first + 1)
        slots[smaller - root] = n_leaves - 1
        slots[larger - root] = slots[index - root]
        if node.depth + 1 < params.max_depth:
            smaller_rows = rows[pool.nodes[smaller].start : pool.nodes[smaller].end]
            smaller_cells = histograms.cells[slots[smaller - root]]
            larger_cells = histograms.cells[slots[larger - root]]
            _build_histogram(bins, sample, smaller_rows, smaller_cells, histograms)
            for i in range(len(smaller_cells)):
                larger_cells[i] -= smaller_cells[i]
        for child in range(first, first + 2):
            _find_split(bins, pool, root, child, scales, params, histogram, histograms)
