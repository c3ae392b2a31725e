"""Rounds of gradient boosting."""

import math
from typing import NamedTuple

from gaintree.domain.kernels.compiling import inner, kernel
from gaintree.domain.kernels.histogram.best_first import BoostParams, Histograms, grow_best_first
from gaintree.domain.kernels.histogram.gradients import Scores, sum_leaves, update_scores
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
STAGES = DRAW, COPY, GROW, SUM, VALUE, UPDATE = 1, 2, 4, 8, 16, 32
LARGEST_STEP = 4.0  # in log odds, where a leaf's hessians are nearly zero


class Rounds(NamedTuple):
    """The model so far. Round 0 is one leaf, which holds the starting score."""

    pool: NodePool
    roots: Ints  # [rounds + 1]
    values: Floats  # [nodes, outputs]
    losses: Floats  # [rounds, blocks] on the held-out rows, after each round
    bounds: Floats  # [nodes of one tree, 2] scratch


@kernel
def clip_to_monotone(
    bins: Bins, pool: NodePool, root: int, end: int, values: Floats, bounds: Floats
) -> None:
    """Hold the two sides of each split on a monotone column to their own side of a middle value."""
    bounds[0, 0], bounds[0, 1] = -math.inf, math.inf
    for index in range(root, end):
        node, low, high = pool.nodes[index], bounds[index - root, 0], bounds[index - root, 1]
        values[index, 0] = min(max(values[index, 0], low), high)
        if node.column == NO_COLUMN:
            continue
        first = node.first_child
        for child in range(first - root, first - root + 2):
            bounds[child, 0], bounds[child, 1] = low, high
        direction = bins.directions[node.column]
        if direction and node.cut != ALL_KNOWN:
            middle = min(max((values[first, 0] + values[first + 1, 0]) / 2, low), high)
            bounds[first - root, int(direction > 0)] = middle
            bounds[first - root + 1, int(direction < 0)] = middle


@inner
def _set_values(
    state: Scores, bins: Bins, model: Rounds, root: int, end: int, params: BoostParams
) -> None:
    """A Newton step at each node."""
    sums, outputs = state.leaf_sums[0], model.values.shape[1]
    for index in range(end - 1, root - 1, -1):
        own, parent = sums[index - root], model.pool.nodes[index].parent
        node = model.pool.nodes[index]
        node.weight = 0.0
        if node.column == NO_COLUMN:
            for block in range(len(state.leaf_weights)):
                node.weight += state.leaf_weights[block, index - root]
        else:
            for child in model.pool.nodes[node.first_child : node.first_child + 2]:
                node.weight += child.weight
        for output in range(outputs):
            for part in range(2):
                for block in range(1, len(state.leaf_sums)):
                    own[output, part] += state.leaf_sums[block, index - root, output, part]
                if index > root:
                    sums[parent - root, output, part] += own[output, part]
            step = own[output, 0] / (own[output, 1] + params.l2 / min(outputs, 2))
            if state.is_logistic:
                step = min(max(step, -LARGEST_STEP), LARGEST_STEP)
            model.values[index, output] = params.learning_rate * step
    if outputs == 1:
        clip_to_monotone(bins, model.pool, root, end, model.values, model.bounds)


@kernel
def boost(
    state: Scores,
    bins: Bins,
    model: Rounds,
    params: BoostParams,
    sample: Sample,
    groups: ColumnHistogram,
    space: Histograms,
    partitioning: PartitionBuffers,
    stages: int,
    rounds: tuple[int, int],
    blocks: tuple[int, int],
) -> None:
    """Run some stages of some rounds, on some blocks of rows."""
    for number in range(rounds[0], rounds[1]):
        if stages & (DRAW | COPY):
            rate = draw_rate(state, params.sample_rows)
            for block in range(blocks[0], blocks[1] if stages & DRAW else 0):
                draw_rows(state, rate, (params.seed << 20) + model.roots[number], block, sample)
            copy_rows(state, bins, rate, blocks[0], blocks[1] if stages & COPY else 0, sample)
        if stages & GROW:
            outputs = model.values.shape[1]
            grow_best_first(bins, sample, outputs, model.pool, params, groups, partitioning, space)
            model.roots[number + 1] = model.pool.used[NODES]
        root, end = model.roots[number], model.roots[number + 1]
        for block in range(blocks[0], blocks[1] if stages & SUM else 0):
            sum_leaves(state, bins, model.pool, root, end, block, partitioning)
        if stages & VALUE:
            _set_values(state, bins, model, root, end, params)
        for block in range(blocks[0], blocks[1] if stages & UPDATE else 0):
            loss = update_scores(state, model.values, params.sample_floor, block)
            model.losses[number, block] = loss
