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


def new_node_pool(n_nodes: int, n_codes: int) -> NodePool:
    """An empty pool with that much room."""
    return NodePool(
        nodes=np.empty(n_nodes, NODE),
        codes=np.empty(n_codes, np.uint16),
        used=np.zeros(3, np.int64),
    )


def trimmed(pool: NodePool) -> NodePool:
    """A copy of the part that is filled."""
    nodes = pool.nodes[: pool.used[NODES]]
    return NodePool(
        # NumPy copies records field by field, and plain bytes far quicker.
        nodes=nodes.view(np.uint8).copy().view(NODE),
        codes=pool.codes[: pool.used[CODES]].copy(),
        used=pool.used.copy(),
    )


def most_bins(bins: Bins) -> int:
    """The most that any column has, with the unknown one."""
    return int(bins.counts.max(initial=0)) + 1


def new_column_histogram(bins: Bins, n_outputs: int) -> ColumnHistogram:
    n_bins = most_bins(bins)
    n_channels = SUMS + n_outputs
    return ColumnHistogram(
        # A bin is written before it is known to hold rows, so the list has room for one more.
        sums=np.empty((n_bins + 1) * n_channels),
        bins=np.empty(n_bins + 1, np.int64),
        total=np.empty(n_channels),
        by_channel=np.empty(2 * n_channels),
        order=np.empty(n_bins, np.int64),
        keys=np.empty(n_bins),
        best_set=np.empty(n_bins, np.int64),
    )


def new_partition_buffers(bins: Bins, n_rows: int, n_nodes: int) -> PartitionBuffers:
    return PartitionBuffers(
        rows=np.empty(n_rows, np.uint32),
        spare=np.empty(n_rows, np.uint32),
        goes_first=np.zeros(most_bins(bins), np.uint8),
        spans=np.empty((n_nodes, 2), np.int64),
    )
