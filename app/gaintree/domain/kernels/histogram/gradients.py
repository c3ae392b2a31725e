"""The steps of a boosting round that visit every row. Each works on fixed blocks of rows, so sums
do not depend on how many threads share them."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.histogram.arithmetic import exp
from gaintree.domain.kernels.histogram.layout import NO_COLUMN, Bins, NodePool, PartitionBuffers
from gaintree.domain.kernels.histogram.partitioning import sort_into_leaves
from gaintree.domain.types import Floats

BLOCK_ROWS = 1 << 14


class Scores(NamedTuple):
    """Where one boosted model stands on each row."""

    is_logistic: bool
    target: Floats  # [rows] a class or a number
    weights: Floats  # [rows] 0 for a row that is held out
    held_weights: Floats  # [rows] 0 for a row that is not
    scores: Floats  # [rows, outputs]
    residuals: NDArray[np.float32]  # [rows, outputs] the target less the prediction
    magnitudes: NDArray[np.float32]  # [rows] how much each would tell the next tree
    leaves: NDArray[np.int32]  # [rows] in the last tree
    block_magnitudes: Floats  # [blocks]
    leaf_sums: Floats  # [blocks, nodes, outputs, 2] weighted residuals and hessians
    leaf_weights: Floats  # [blocks, nodes]


@inline
def hessian(residual: float, is_logistic: bool) -> float:
    """p(1 - p) is the same whether the residual is -p or 1 - p."""
    return abs(residual) * (1.0 - abs(residual)) if is_logistic else 1.0


@inner
def _update_one(state: Scores, values: Floats, floor: float, start: int, stop: int) -> float:
    """In several loops, so that the processor can take many rows at once."""
    scores, residuals = state.scores[start:stop], state.residuals[start:stop]
    target, leaves, held = (
        state.target[start:stop],
        state.leaves[start:],
        state.held_weights[start:],
    )
    weights, magnitudes, loss = state.weights[start:], state.magnitudes[start:], 0.0
    for i in range(len(target)):
        scores.flat[i] += values[uint64(leaves[i]), 0]
    for i in range(len(target)):
        score = scores.flat[i]
        residual = target[i] - (1.0 / (1.0 + exp(-score)) if state.is_logistic else score)
        residuals.flat[i], magnitudes[i] = residual, weights[i] * (abs(residual) + floor)
    for i in range(len(target)):
        if held[i] and state.is_logistic:
            loss += held[i] * math.log(1.0 + exp((1.0 - 2.0 * target[i]) * scores.flat[i]))
        elif held[i]:
            loss += held[i] * (target[i] - scores.flat[i]) ** 2
    return loss


@inner
def _update_many(state: Scores, values: Floats, floor: float, start: int, stop: int) -> float:
    outputs, loss = values.shape[1], 0.0
    for row in range(start, stop):
        scores, residuals = state.scores[row], state.residuals[row]
        value, target, held = values[state.leaves[row]], state.target[row], state.held_weights[row]
        greatest, total, squares = -math.inf, 0.0, 0.0
        for output in range(outputs):
            scores[output] += value[output]
            greatest = max(greatest, scores[output])
        for output in range(outputs):
            residuals[output] = math.exp(np.float32(scores[output] - greatest))
            total += residuals[output]
        loss -= held * math.log(1e-15 + residuals[int(target)] / total) if held else 0.0
        for output in range(outputs):
            residuals[output] = (output == target) - residuals[output] / total
            squares += residuals[output] ** 2
        state.magnitudes[row] = state.weights[row] * (math.sqrt(squares) + floor)
    return loss


@inner
def update_scores(state: Scores, values: Floats, floor: float, block: int) -> float:
    """Add the last tree's `values` and find the residuals. Returns the held-out rows' loss."""
    start, stop = block * BLOCK_ROWS, min((block + 1) * BLOCK_ROWS, len(state.target))
    if values.shape[1] == 1:
        loss = _update_one(state, values, floor, start, stop)
    else:
        loss = _update_many(state, values, floor, start, stop)
    magnitudes = 0.0
    for row in range(uint64(start), uint64(stop)):
        magnitudes += state.magnitudes[row]
    state.block_magnitudes[block] = magnitudes
    return loss


@inner
def sum_leaves(
    state: Scores,
    bins: Bins,
    pool: NodePool,
    root: int,
    end: int,
    block: int,
    partitioning: PartitionBuffers,
) -> None:
    """Send every row down the new tree, sampled or not, and add up each leaf's gradients."""
    start, stop = block * BLOCK_ROWS, min((block + 1) * BLOCK_ROWS, len(state.target))
    sort_into_leaves(bins, pool, root, end, start, stop, partitioning)
    for index in range(root, end):
        sums = state.leaf_sums[block, index - root]
        for output in range(len(sums)):
            sums[output, 0] = sums[output, 1] = 0.0
        if pool.nodes[index].column != NO_COLUMN:
            continue
        rows = partitioning.rows[
            partitioning.spans[index - root, 0] : partitioning.spans[index - root, 1]
        ]
        weight = 0.0
        for row in rows:
            state.leaves[row] = index
            weight += state.weights[row]
        state.leaf_weights[block, index - root] = weight
        if len(sums) == 1:
            gradients = hessians = 0.0
            for row in rows:
                gradients += state.weights[row] * state.residuals[row, 0]
                hessians += state.weights[row] * hessian(state.residuals[row, 0], state.is_logistic)
            sums[0, 0], sums[0, 1] = gradients, hessians
            continue
        for row in rows:
            weight, residuals = state.weights[row], state.residuals[row]
            for output in range(len(sums)):
                sums[output, 0] += weight * residuals[output]
                sums[output, 1] += weight * hessian(residuals[output], True)
