"""Sending lists of rows down trees, in growing and in predicting alike."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner, kernel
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


@inner
def partition(
    bins: Bins, pool: NodePool, node: Node, rows: Ids, partitioning: PartitionBuffers
) -> int:
    """Put the first child's rows first, each side in its order. Returns how many they are."""
    (low, high), unknown = bytes_of(bins, node.column), bins.counts[node.column]
    spare, is_listed = partitioning.spare, partitioning.is_listed
    first = second = uint64(0)
    if bins.is_categorical[node.column] and node.cut != ALL_KNOWN:
        listed = pool.codes[node.set_start : node.set_end]
        for code in listed:
            is_listed[code] = 1
        is_listed[unknown] = node.unknown_first
        for i in range(len(rows)):
            row = rows[i]
            rows[first] = spare[second] = row
            first += uint64(is_listed[uint64(bin_at(low, high, row))])
            second = uint64(i + 1) - first
        for code in listed:
            is_listed[code] = 0
        is_listed[unknown] = 0
    else:
        cut, also = min(node.cut, unknown - 1), unknown if node.unknown_first else -1
        for i in range(len(rows)):
            row = rows[i]
            rows[first] = spare[second] = row
            code = bin_at(low, high, row)
            first += uint64((code <= cut) | (code == also))
            second = uint64(i + 1) - first
    for i in range(second):
        rows[first + uint64(i)] = spare[i]
    return np.int64(first)  # type: ignore[return-value]


@kernel
def split_rows(
    bins: Bins, pool: NodePool, index: int, rows: Ids, partitioning: PartitionBuffers
) -> int:
    return partition(bins, pool, pool.nodes[index], rows, partitioning)


@inner
def sort_into_leaves(
    bins: Bins,
    pool: NodePool,
    root: int,
    end: int,
    start: int,
    stop: int,
    partitioning: PartitionBuffers,
) -> None:
    """Sort the rows from `start` to `stop` by node, for the tree of the nodes up to `end`."""
    for row in range(start, stop):
        partitioning.rows[uint64(row - start)] = row
    _sort_rows(bins, pool, root, end, stop - start, partitioning)


@inner
def _sort_rows(
    bins: Bins, pool: NodePool, root: int, end: int, count: int, partitioning: PartitionBuffers
) -> None:
    spans = partitioning.spans
    spans[0, 0], spans[0, 1] = 0, count
    for index in range(root, end):
        node = pool.nodes[index]
        if node.column != NO_COLUMN:
            first = middle = spans[index - root, 0]
            last, child = spans[index - root, 1], node.first_child - root
            if first < last:
                middle += partition(bins, pool, node, partitioning.rows[first:last], partitioning)
            spans[child, 0], spans[child, 1] = first, middle
            spans[child + 1, 0], spans[child + 1, 1] = middle, last


@kernel
def find_leaves(
    bins: Bins, tree: NodePool, rows: Ids, partitioning: PartitionBuffers, leaves: NDArray[np.int32]
) -> None:
    """Write the node at which each of these rows ends. `leaves` is by the table's rows."""
    for i in range(len(rows)):
        partitioning.rows[i] = rows[i]
    _sort_rows(bins, tree, 0, len(tree.nodes), len(rows), partitioning)
    for index in range(len(tree.nodes)):
        if tree.nodes[index].column == NO_COLUMN:
            for row in partitioning.rows[
                partitioning.spans[index, 0] : partitioning.spans[index, 1]
            ]:
                leaves[row] = index


@inline
def add_value(values: NodeValues, node: int, totals: Floats) -> None:
    own = values.values[node]
    if len(values.outputs):
        for place in range(len(own)):
            totals[uint64(values.outputs[node, place])] += own[place]
    else:
        for output in range(len(own)):
            totals[output] += own[output]


@kernel
def add_outputs(
    bins: Bins,
    pool: NodePool,
    roots: Ints,
    values: NodeValues,
    start: int,
    stop: int,
    partitioning: PartitionBuffers,
    totals: Floats,
) -> None:
    """Add its leaf of every tree to each row's `totals`. `roots` ends with the last's end."""
    for tree in range(len(roots) - 1):
        root, end = roots[tree], roots[tree + 1]
        sort_into_leaves(bins, pool, root, end, start, stop, partitioning)
        for index in range(root, end):
            if pool.nodes[index].column != NO_COLUMN:
                continue
            rows = partitioning.rows[
                partitioning.spans[index - root, 0] : partitioning.spans[index - root, 1]
            ]
            if totals.shape[1] == 1:
                value = values.values[index, 0]
                for row in rows:
                    totals[row, 0] += value
            else:
                for row in rows:
                    add_value(values, index, totals[row])
