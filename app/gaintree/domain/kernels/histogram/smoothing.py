"""The values of a forest's nodes: each mean as if the node also held some rows like its parent."""

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.kernels.histogram.layout import NodePool, NodeValues, Targets
from gaintree.domain.kernels.histogram.partitioning import add_value
from gaintree.domain.types import Floats, Ids, Ints


@kernel
def smooth_means(pool: NodePool, prior_weight: float, values: Floats) -> None:
    for index in range(len(values)):
        node = pool.nodes[index]
        prior, above = (prior_weight, values[node.parent, 0]) if index else (0.0, 0.0)
        values[index, 0] = (node.total + prior * above) / (node.weight + prior)


@kernel
def smooth_shares(
    pool: NodePool,
    targets: Targets,
    rows: Ids,
    prior_weight: float,
    values: NodeValues,
    sums: Floats,
    present: Ints,
) -> None:
    """List each node's likeliest classes. `rows` are as the tree left them; `sums` is zeros."""
    listed = values.outputs.shape[1]
    for index in range(len(values.outputs)):
        node, outputs, shares = pool.nodes[index], values.outputs[index], values.values[index]
        count, prior = 0, prior_weight if index else 0.0
        for row in rows[node.start : node.end]:
            present[count] = output = targets.outputs[row, 0]
            count += sums[output] == 0.0
            sums[output] += targets.sums[row, 0]
        for place in range(listed if index else 0):
            present[count] = output = values.outputs[node.parent, place]
            count += sums[output] == 0.0 and values.values[node.parent, place] > 0.0
            sums[output] += prior * values.values[node.parent, place]
        for place in range(listed):
            outputs[place], shares[place] = 0, 0.0
        for output in present[:count]:
            share, place = sums[output] / (node.weight + prior), listed
            sums[output] = 0.0
            while place and shares[place - 1] < share:
                place -= 1
                if place + 1 < listed:
                    outputs[place + 1], shares[place + 1] = outputs[place], shares[place]
            if place < listed:
                outputs[place], shares[place] = output, share


@kernel
def add_values(values: NodeValues, leaves: NDArray[np.int32], places: Ints, totals: Floats) -> None:
    for i in range(len(leaves)):
        add_value(values, leaves[i], totals[places[i]])
