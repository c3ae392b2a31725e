"""Rounds of gradient boosting."""

import math
from typing import NamedTuple

from gaintree.domain.kernels.compiling import inner, kernel
from gaintree.domain.kernels.histogram.best_first import BoostParams, HistogramPool, grow_best_first
from gaintree.domain.kernels.histogram.gradients import (
    GRADIENT,
    HESSIAN,
    Scores,
    sum_leaves,
    update_scores,
)
from gaintree.domain.kernels.histogram.layout import (
    ALL_KNOWN,
    NO_COLUMN,
    NODES,
    Bins,
    ColumnHistogram,
    NodePool,
    PartitionBuffers,
)
from gaintree.domain.kernels.histogram.sampling import Sample, copy_rows, draw_rate, draw_rows
from gaintree.domain.types import Floats, Ints

# The stages of a round, as bits. Threads may share the blocks of rows in all but GROW and VALUE.
DRAW = 1  # choose a sample of the rows
COPY = 2  # copy their bins and gradients
GROW = 4  # grow a tree on those
SUM = 8  # add up the gradients of all the rows by leaf
VALUE = 16  # give the nodes their values
UPDATE = 32  # add those to the rows' scores
STAGES = (DRAW, COPY, GROW, SUM, VALUE, UPDATE)

LARGEST_STEP = 4.0  # in log odds, where a leaf's hessians are nearly zero
_SEEDS_PER_MODEL = 1 << 20  # a round's seed is the place of its root, counted on from its model's
_LOW, _HIGH = range(2)  # the columns of `bounds`


class Rounds(NamedTuple):
    """The model so far, a tree for each round. Round 0 is one leaf, with the starting score."""

    pool: NodePool
    roots: Ints  # [rounds + 1]
    values: Floats  # [nodes, outputs]
    losses: Floats  # [rounds, blocks] on the held-out rows, after each round
    bounds: Floats  # [nodes of one tree, 2] scratch


@kernel
def clip_to_monotone(
    bins: Bins, pool: NodePool, root: int, end: int, values: Floats, bounds: Floats
) -> None:
    """Make the `values` of a tree of one output monotone in each column that has a direction.

    At a split on such a column, all below one child stay under the middle of the children's
    values, and all below the other stay over it. `bounds` is [the tree's nodes, 2] scratch.
    """
    bounds[0, _LOW], bounds[0, _HIGH] = -math.inf, math.inf
    for index in range(root, end):
        node = pool.nodes[index]
        low, high = bounds[index - root, _LOW], bounds[index - root, _HIGH]
        values[index, 0] = min(max(values[index, 0], low), high)
        if node.column == NO_COLUMN:
            continue
        first = node.first_child - root
        second = first + 1
        bounds[first, _LOW] = bounds[second, _LOW] = low
        bounds[first, _HIGH] = bounds[second, _HIGH] = high
        direction = bins.directions[node.column]
        if direction and node.cut != ALL_KNOWN:
            middle = (values[root + first, 0] + values[root + second, 0]) / 2
            middle = min(max(middle, low), high)
            if direction > 0:
                bounds[first, _HIGH] = bounds[second, _LOW] = middle
            else:
                bounds[first, _LOW] = bounds[second, _HIGH] = middle


@inner
def _set_values(state: Scores, model: Rounds, root: int, end: int, params: BoostParams) -> None:
    """Give each node of the new tree its weight, and a Newton step for its value.

    Children come before their parent here. The sums of all the blocks end up in the first's.
    """
    nodes = model.pool.nodes
    n_blocks = len(state.leaf_sums)
    n_outputs = model.values.shape[1]
    sums = state.leaf_sums[0]
    l2 = params.l2 if n_outputs == 1 else params.l2 / 2
    for index in range(end - 1, root - 1, -1):
        node = nodes[index]
        place = index - root
        if node.column == NO_COLUMN:
            node.weight = 0.0
            for block in range(n_blocks):
                node.weight += state.leaf_weights[block, place]
        else:
            node.weight = nodes[node.first_child].weight + nodes[node.first_child + 1].weight
        for output in range(n_outputs):
            for part in range(2):
                for block in range(1, n_blocks):
                    sums[place, output, part] += state.leaf_sums[block, place, output, part]
                if index > root:
                    sums[node.parent - root, output, part] += sums[place, output, part]
            step = sums[place, output, GRADIENT] / (sums[place, output, HESSIAN] + l2)
            if state.is_logistic:
                step = min(max(step, -LARGEST_STEP), LARGEST_STEP)
            model.values[index, output] = params.learning_rate * step


@kernel
def boost(
    state: Scores,
    bins: Bins,
    model: Rounds,
    params: BoostParams,
    sample: Sample,
    histogram: ColumnHistogram,
    histograms: HistogramPool,
    partitioning: PartitionBuffers,
    stages: int,
    rounds: tuple[int, int],
    blocks: tuple[int, int],
) -> None:
    """Run some `stages` of a range of `rounds`, on a range of `blocks` of rows."""
    first_round, last_round = rounds
    first_block, last_block = blocks
    pool = model.pool
    n_outputs = model.values.shape[1]
    for number in range(first_round, last_round):
        root = model.roots[number]
        if stages & (DRAW | COPY):
            rate = draw_rate(state.block_magnitudes, params.sample_rows)
            if stages & DRAW:
                seed = params.seed * _SEEDS_PER_MODEL + root
                for block in range(first_block, last_block):
                    draw_rows(state, rate, seed, block, sample.block_sums)
            if stages & COPY:
                copy_rows(state, bins, rate, first_block, last_block, sample)
        if stages & GROW:
            grow_best_first(
                bins, sample, n_outputs, pool, params, histogram, partitioning, histograms
            )
            model.roots[number + 1] = pool.used[NODES]
        end = model.roots[number + 1]
        if stages & SUM:
            for block in range(first_block, last_block):
                sum_leaves(state, bins, pool, root, end, block, partitioning)
        if stages & VALUE:
            _set_values(state, model, root, end, params)
            if n_outputs == 1:
                clip_to_monotone(bins, pool, root, end, model.values, model.bounds)
        if stages & UPDATE:
            for block in range(first_block, last_block):
                loss = update_scores(state, model.values, params.sample_floor, block)
                model.losses[number, block] = loss
