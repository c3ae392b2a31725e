"""The arrays that the histogram kernels work in. Pages that are never reached cost nothing."""

import numpy as np

from gaintree.domain.kernels.histogram.layout import (
    CODES,
    NODE,
    NODES,
    SUMS,
    Bins,
    ColumnHistogram,
    NodePool,
    PartitionBuffers,
)


def new_node_pool(nodes: int, codes: int) -> NodePool:
    return NodePool(np.empty(nodes, NODE), np.empty(codes, np.uint16), np.zeros(3, np.int64))


def trimmed(pool: NodePool) -> NodePool:
    """A copy of the part that is filled."""
    nodes, codes = pool.nodes[: pool.used[NODES]], pool.codes[: pool.used[CODES]]
    # NumPy copies records field by field, and plain bytes far quicker.
    return NodePool(nodes.view(np.uint8).copy().view(NODE), codes.copy(), pool.used.copy())


def most_bins(bins: Bins) -> int:
    return int(bins.counts.max(initial=0)) + 1


def new_column_histogram(bins: Bins, outputs: int) -> ColumnHistogram:
    count, width = most_bins(bins), SUMS + outputs
    return ColumnHistogram(
        sums=np.empty((count + 1) * width),
        bins=np.empty(count + 1, np.int64),
        total=np.empty(width),
        left=np.empty(2 * width),
        order=np.empty(count, np.int64),
        keys=np.empty(count),
        chosen=np.empty(count, np.int64),
    )


def new_partition_buffers(bins: Bins, rows: int, nodes: int) -> PartitionBuffers:
    return PartitionBuffers(
        rows=np.empty(rows, np.uint32),
        spare=np.empty(rows, np.uint32),
        is_listed=np.zeros(most_bins(bins), np.uint8),
        spans=np.empty((nodes, 2), np.int64),
    )
