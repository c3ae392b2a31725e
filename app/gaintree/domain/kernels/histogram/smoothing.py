"""The values of a forest's nodes: each mean as if the node also held some rows like its parent.

`prior_weight` is the weight of those rows. The root has none.
"""

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, int64, kernel
from gaintree.domain.kernels.histogram.layout import NodePool, NodeValues, Targets
from gaintree.domain.kernels.histogram.partitioning import add_value
from gaintree.domain.types import Floats, Ids, Ints


@kernel
def smooth_means(tree: NodePool, prior_weight: float, values: Floats) -> None:
    """Fill `values`, which is [nodes, 1], for a tree of one output."""
    values[0, 0] = tree.nodes[0].total / tree.nodes[0].weight
    for index in range(1, len(values)):
        node = tree.nodes[index]
        total = node.total + prior_weight * values[node.parent, 0]
        values[index, 0] = total / (node.weight + prior_weight)


@inline
def _insert(output: int, share: float, outputs: NDArray[np.int32], shares: Floats) -> None:
    """Put a class into a list by falling share, after any equals. The last one drops out."""
    place = len(shares)
    while place and shares[place - 1] < share:
        place -= 1
        if place + 1 < len(shares):
            outputs[place + 1] = outputs[place]
            shares[place + 1] = shares[place]
    if place < len(shares):
        outputs[place] = output
        shares[place] = share


@kernel
def smooth_shares(
    tree: NodePool,
    targets: Targets,
    rows: Ids,
    prior_weight: float,
    values: NodeValues,
    sums: Floats,
    present: Ints,
) -> None:
    """Fill `values` with each node's likeliest classes and their shares, the greatest first.

    `rows` are in the order that growing left them in. The scratch is `sums`, which is [classes]
    and zero, and `present`, which is [classes + 1].
    """
    n_listed = values.outputs.shape[1]
    for index in range(len(values.outputs)):
        node = tree.nodes[index]
        weight = node.weight
        # With no branch: a class that is listed already is overwritten by the next.
        n_present = 0
        for row in rows[node.start : node.end]:
            output = targets.outputs[row, 0]
            present[n_present] = output
            n_present += sums[output] == 0.0
            sums[output] += targets.sums[row, 0]
        if index > 0:
            weight += prior_weight
            for place in range(n_listed):
                output = values.outputs[node.parent, place]
                share = values.values[node.parent, place]
                present[n_present] = output
                n_present += sums[output] == 0.0 and share > 0.0
                sums[output] += prior_weight * share

        outputs = values.outputs[index]
        shares = values.values[index]
        for place in range(n_listed):
            outputs[place] = 0
            shares[place] = 0.0
        for output in present[:n_present]:
            _insert(output, sums[output] / weight, outputs, shares)
            sums[output] = 0.0


@kernel
def add_values(values: NodeValues, leaves: NDArray[np.int32], rows: Ints, totals: Floats) -> None:
    """Add the values of `leaves[i]` to `totals[rows[i]]`."""
    for i in range(len(leaves)):
        add_value(values, int64(leaves[i]), totals[rows[i]])
