"""The steps of a boosting round that visit every row.

Each works on fixed blocks of rows, so sums do not depend on how many threads share them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.histogram.arithmetic import exp
from gaintree.domain.kernels.histogram.layout import NO_COLUMN, Bins, NodePool, PartitionBuffers
from gaintree.domain.kernels.histogram.partitioning import list_rows, sort_into_leaves
from gaintree.domain.types import Floats

BLOCK_ROWS = 1 << 14
GRADIENT, HESSIAN = range(2)  # the last axis of `Scores.leaf_sums`
_LEAST_PROBABILITY = 1e-15  # added to a probability, so that its log loss is finite


class Scores(NamedTuple):
    """Where one boosted model stands on each row."""

    is_logistic: bool
    target: Floats  # [rows] a class or a number
    weights: Floats  # [rows] 0 for a row that is held out
    validation_weights: Floats  # [rows] 0 for a row that is not
    scores: Floats  # [rows, outputs] the sum of the trees so far: log odds, or the number
    residuals: NDArray[np.float32]  # [rows, outputs] the target less the prediction
    magnitudes: NDArray[np.float32]  # [rows] about the weighted length of the residuals
    leaves: NDArray[np.int32]  # [rows] in the last tree
    block_magnitudes: Floats  # [blocks] the sum of each block's
    leaf_sums: Floats  # [blocks, nodes of one tree, outputs, 2] weighted residuals and hessians
    leaf_weights: Floats  # [blocks, nodes of one tree]


@inline
def hessian(residual: float, is_logistic: bool) -> float:
    """For log loss it is p(1 - p), which is the same whether the residual is -p or 1 - p."""
    return abs(residual) * (1.0 - abs(residual)) if is_logistic else 1.0


@inline
def block_bounds(block: int, n_rows: int) -> tuple[int, int]:
    return block * BLOCK_ROWS, min((block + 1) * BLOCK_ROWS, n_rows)


@inner
def _update_one_output(state: Scores, values: Floats, floor: float, start: int, stop: int) -> float:
    """For a number or two classes. In separate loops, the processor can take many rows at once."""
    scores = state.scores[start:stop]
    residuals = state.residuals[start:stop]
    target = state.target[start:stop]
    leaves = state.leaves[start:]
    weights = state.weights[start:]
    validation_weights = state.validation_weights[start:]
    magnitudes = state.magnitudes[start:]
    for i in range(len(target)):
        scores.flat[i] += values[uint64(leaves[i]), 0]
    for i in range(len(target)):
        score = scores.flat[i]
        prediction = 1.0 / (1.0 + exp(-score)) if state.is_logistic else score
        residual = target[i] - prediction
        residuals.flat[i] = residual
        magnitudes[i] = weights[i] * (abs(residual) + floor)
    loss = 0.0
    for i in range(len(target)):
        if not validation_weights[i]:
            continue
        if state.is_logistic:
            log_odds_against = (1.0 - 2.0 * target[i]) * scores.flat[i]
            loss += validation_weights[i] * math.log(1.0 + exp(log_odds_against))
        else:
            error = target[i] - scores.flat[i]
            loss += validation_weights[i] * (error * error)
    return loss


@inner
def _update_softmax(state: Scores, values: Floats, floor: float, start: int, stop: int) -> float:
    """For over two classes."""
    n_outputs = values.shape[1]
    loss = 0.0
    for row in range(start, stop):
        scores = state.scores[row]
        leaf_values = values[state.leaves[row]]
        greatest = -math.inf
        for output in range(n_outputs):
            scores[output] += leaf_values[output]
            greatest = max(greatest, scores[output])

        residuals = odds = state.residuals[row]  # it holds the odds until they are used
        all_odds = 0.0
        for output in range(n_outputs):
            odds[output] = math.exp(np.float32(scores[output] - greatest))
            all_odds += odds[output]
        target = state.target[row]
        if state.validation_weights[row]:
            probability = odds[int(target)] / all_odds
            loss -= state.validation_weights[row] * math.log(_LEAST_PROBABILITY + probability)
        squares = 0.0
        for output in range(n_outputs):
            truth = 1.0 if output == target else 0.0
            residuals[output] = truth - odds[output] / all_odds
            squares += residuals[output] ** 2
        state.magnitudes[row] = state.weights[row] * (math.sqrt(squares) + floor)
    return loss


@inner
def update_scores(state: Scores, values: Floats, floor: float, block: int) -> float:
    """Add the last tree's `values` to a block's scores, and find its residuals and magnitudes.

    `floor` is added to each residual's length. Returns the loss of the block's held-out rows.
    """
    start, stop = block_bounds(block, len(state.target))
    if values.shape[1] == 1:
        loss = _update_one_output(state, values, floor, start, stop)
    else:
        loss = _update_softmax(state, values, floor, start, stop)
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
    buffers: PartitionBuffers,
) -> None:
    """Send all of a block's rows down the new tree, sampled or not, and add them up by leaf."""
    start, stop = block_bounds(block, len(state.target))
    list_rows(start, stop, buffers.rows)
    sort_into_leaves(bins, pool, root, end, stop - start, buffers)
    for index in range(root, end):
        sums = state.leaf_sums[block, index - root]
        for output in range(len(sums)):
            sums[output, GRADIENT] = sums[output, HESSIAN] = 0.0
        if pool.nodes[index].column != NO_COLUMN:
            continue
        rows = buffers.rows[buffers.spans[index - root, 0] : buffers.spans[index - root, 1]]
        leaf_weight = 0.0
        for row in rows:
            state.leaves[row] = index
            leaf_weight += state.weights[row]
        state.leaf_weights[block, index - root] = leaf_weight
        if len(sums) == 1:  # the usual case, in which the sums can stay in registers
            gradients = hessians = 0.0
            for row in rows:
                residual = state.residuals[row, 0]
                gradients += state.weights[row] * residual
                hessians += state.weights[row] * hessian(residual, state.is_logistic)
            sums[0, GRADIENT] = gradients
            sums[0, HESSIAN] = hessians
        else:
            for row in rows:
                weight = state.weights[row]
                residuals = state.residuals[row]
                for output in range(len(sums)):
                    sums[output, GRADIENT] += weight * residuals[output]
                    sums[output, HESSIAN] += weight * hessian(residuals[output], True)
