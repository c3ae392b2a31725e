"""The arrays that the histogram kernels work in. Pages that are never reached cost nothing."""

import numpy as np

from gaintree.domain.kernels.histogram.layout import (
    CODES,
    NODE,
    NODES,
    SUMS,
    Bins,
    Groups,
    Sorter,
    Trees,
)


def new_trees(nodes: int, codes: int) -> Trees:
    return Trees(np.empty(nodes, NODE), np.empty(codes, np.uint16), np.zeros(3, np.int64))


def trimmed(trees: Trees) -> Trees:
    """A copy of the part that is filled."""
    nodes, codes = trees.nodes[: trees.used[NODES]], trees.codes[: trees.used[CODES]]
    # NumPy copies records field by field, and plain bytes far quicker.
    return Trees(nodes.view(np.uint8).copy().view(NODE), codes.copy(), trees.used.copy())


def most_bins(bins: Bins) -> int:
    return int(bins.counts.max(initial=0)) + 1


def new_groups(bins: Bins, outputs: int) -> Groups:
    count, width = most_bins(bins), SUMS + outputs
    return Groups(
        sums=np.empty((count + 1) * width),
        bins=np.empty(count + 1, np.int64),
        total=np.empty(width),
        left=np.empty(2 * width),
        order=np.empty(count, np.int64),
        keys=np.empty(count),
        chosen=np.empty(count, np.int64),
    )


def new_sorter(bins: Bins, rows: int, nodes: int) -> Sorter:
    return Sorter(
        rows=np.empty(rows, np.uint32),
        spare=np.empty(rows, np.uint32),
        is_listed=np.zeros(most_bins(bins), np.uint8),
        spans=np.empty((nodes, 2), np.int64),
    )
