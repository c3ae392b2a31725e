"""Turning numbers into bins, and tests of bins back into tests of values."""

import math

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.histogram.layout import ALL_KNOWN, NO_COLUMN, Bins, NodePool
from gaintree.domain.kernels.layout import CATEGORY_SET, KNOWN, LEAF, THRESHOLD, Routes
from gaintree.domain.types import Bytes, Floats, Ints

MOST_BINS = 255  # of a number column, so that with the unknown one they fit in a byte


@kernel
def assign_bins(values: Floats, edges: Floats, unknown: int, bins: Bytes) -> None:
    """A value's bin is the count of edges below it. `edges` is padded with infinity to 255."""
    for start in range(0, len(values), 256):
        part, found = values[start : start + 256], bins[start : start + 256]
        for i in range(len(part)):
            found[i] = 0
        for bit in range(7, -1, -1):  # all the searches step together, so that they overlap
            for i in range(len(part)):
                found[i] += (part[i] > edges[uint64(found[i] + (1 << bit) - 1)]) << bit
        for i in range(len(part)):
            found[i] = unknown if math.isnan(part[i]) else found[i]


@inline
def bytes_of(bins: Bins, column: int) -> tuple[Bytes, Bytes]:
    """A column's low bytes, and its high ones if it is wide."""
    high = bins.high_bytes[column]
    return bins.by_column[column], bins.by_column[high][: bins.by_column.shape[1] if high else 0]


@inline
def bin_at(low: Bytes, high: Bytes, row: int | uint64) -> int:
    return int(low[row]) | int(high[row]) << 8 if len(high) else int(low[row])


@kernel
def unbin_nodes(
    pool: NodePool,
    first: int,
    end: int,
    edges: Floats,
    edge_starts: Ints,
    categories: Ints,
    at: int,
    routes: Routes,
    figures: Floats,
) -> None:
    """Write the nodes up to `end` from `at` on: their tests, and in `figures` weights and gains."""
    for index in range(first, end):
        node, place = pool.nodes[index], at + index - first
        kind, threshold, listed = LEAF, 0.0, routes.category_starts[place]
        if node.column != NO_COLUMN:
            own = edges[edge_starts[node.column] :]
            if node.cut == ALL_KNOWN:
                kind = KNOWN
            elif categories[node.column]:
                kind = CATEGORY_SET
                for code in pool.codes[node.set_start : node.set_end]:
                    routes.categories[listed], listed = int(own[code]), listed + 1
            else:
                kind, threshold = THRESHOLD, own[node.cut]
        child, is_split = node.first_child + at - first, kind != LEAF
        routes.kind[place], routes.column[place] = kind, node.column
        routes.threshold[place], routes.category_starts[place + 1] = threshold, listed
        routes.first_child[place] = child * is_split
        routes.unknown_child[place] = (child + 1 - node.unknown_first) * is_split
        figures[0, place], figures[1, place] = node.weight, max(node.gain, 0.0) if is_split else 0.0
