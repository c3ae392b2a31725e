"""Sending lists of rows down trees, in growing and in predicting alike."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner, int64, kernel
from gaintree.domain.kernels.histogram.binning import bin_at, bytes_of
from gaintree.domain.kernels.histogram.layout import (
    ALL_KNOWN,
    NO_COLUMN,
    Bins,
    Node,
    NodePool,
    NodeValues,
    PartitionBuffers,
)
from gaintree.domain.types import Floats, Ids, Ints

_NO_BIN = -1


@inner
def partition(bins: Bins, pool: NodePool, node: Node, rows: Ids, buffers: PartitionBuffers) -> int:
    """Put the first child's rows first, each side in its order. Returns how many they are.

    A row's side cannot be predicted, so the loops have no branch: each row is written to both
    sides, and only the count of its own side moves on.
    """
    low, high = bytes_of(bins, int64(node.column))
    unknown = bins.counts[node.column]
    spare = buffers.spare  # holds the second child's rows meanwhile
    n_first = n_second = uint64(0)
    if bins.is_categorical[node.column] and node.cut != ALL_KNOWN:
        goes_first = buffers.goes_first
        listed = pool.codes[node.set_start : node.set_end]
        for code in listed:
            goes_first[code] = 1
        goes_first[unknown] = node.unknown_first
        for i in range(len(rows)):
            row = rows[i]
            rows[n_first] = spare[n_second] = row
            n_first += uint64(goes_first[uint64(bin_at(low, high, row))])
            n_second = uint64(i + 1) - n_first
        for code in listed:
            goes_first[code] = 0
        goes_first[unknown] = 0
    else:
        cut = min(int64(node.cut), unknown - 1)
        also_first = unknown if node.unknown_first else _NO_BIN
        for i in range(len(rows)):
            row = rows[i]
            rows[n_first] = spare[n_second] = row
            code = bin_at(low, high, row)
            n_first += uint64((code <= cut) | (code == also_first))
            n_second = uint64(i + 1) - n_first
    for i in range(n_second):
        rows[n_first + uint64(i)] = spare[i]
    return int64(n_first)


@kernel
def split_rows(bins: Bins, pool: NodePool, index: int, rows: Ids, buffers: PartitionBuffers) -> int:
    """`partition`, for Python to call."""
    return partition(bins, pool, pool.nodes[index], rows, buffers)


@inline
def list_rows(start: int, stop: int, rows: Ids) -> None:
    """Fill `rows` from its beginning with the numbers from `start` up to `stop`."""
    for row in range(start, stop):
        rows[uint64(row - start)] = row


@inner
def sort_into_leaves(
    bins: Bins, pool: NodePool, root: int, end: int, n_rows: int, buffers: PartitionBuffers
) -> None:
    """Sort the first `n_rows` of `buffers.rows` by leaf, in the tree of the nodes up to `end`.

    `buffers.spans` then has each node's part of them, with nodes counted from the root.
    """
    spans = buffers.spans
    spans[0, 0], spans[0, 1] = 0, n_rows
    for index in range(root, end):
        node = pool.nodes[index]
        if node.column == NO_COLUMN:
            continue
        start, stop = spans[index - root, 0], spans[index - root, 1]
        middle = start
        if start < stop:
            middle += partition(bins, pool, node, buffers.rows[start:stop], buffers)
        child = node.first_child - root
        spans[child, 0], spans[child, 1] = start, middle
        spans[child + 1, 0], spans[child + 1, 1] = middle, stop


@kernel
def find_leaves(
    bins: Bins, tree: NodePool, rows: Ids, buffers: PartitionBuffers, leaves: NDArray[np.int32]
) -> None:
    """Write the node at which each of these rows ends. `leaves` is by the table's rows."""
    for i in range(len(rows)):
        buffers.rows[i] = rows[i]
    sort_into_leaves(bins, tree, int64(0), len(tree.nodes), len(rows), buffers)
    for index in range(len(tree.nodes)):
        if tree.nodes[index].column == NO_COLUMN:
            for row in buffers.rows[buffers.spans[index, 0] : buffers.spans[index, 1]]:
                leaves[row] = index


@inline
def add_value(values: NodeValues, node: int, totals: Floats) -> None:
    """Add a node's values to one row's `totals`, which are by output."""
    node_values = values.values[node]
    if len(values.outputs):
        for place in range(len(node_values)):
            totals[uint64(values.outputs[node, place])] += node_values[place]
    else:
        for output in range(len(node_values)):
            totals[output] += node_values[output]


@kernel
def add_outputs(
    bins: Bins,
    pool: NodePool,
    roots: Ints,
    values: NodeValues,
    start: int,
    stop: int,
    buffers: PartitionBuffers,
    totals: Floats,
) -> None:
    """For each row from `start` up to `stop`, add its leaf of every tree to its totals.

    `totals` is [rows, outputs]. `roots` is [trees + 1], and ends where the last tree does.
    """
    spans = buffers.spans
    for tree in range(len(roots) - 1):
        root, end = roots[tree], roots[tree + 1]
        list_rows(start, stop, buffers.rows)
        sort_into_leaves(bins, pool, root, end, stop - start, buffers)
        for index in range(root, end):
            if pool.nodes[index].column != NO_COLUMN:
                continue
            rows = buffers.rows[spans[index - root, 0] : spans[index - root, 1]]
            if totals.shape[1] == 1:
                value = values.values[index, 0]
                for row in rows:
                    totals[row, 0] += value
            else:
                for row in rows:
                    add_value(values, index, totals[row])
