"""Turning numbers into bins, and tests of bins back into tests of values."""

import math

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.histogram.layout import ALL_KNOWN, NO_COLUMN, Bins, NodePool
from gaintree.domain.kernels.layout import CATEGORY_SET, KNOWN, LEAF, THRESHOLD, Routes
from gaintree.domain.types import Bytes, Floats, Ints

MOST_BINS = 255  # of a number column, so that with the unknown one they fit in a byte
_SEARCHES_AT_ONCE = 256  # few enough for their values to stay in the cache


@kernel
def assign_bins(values: Floats, edges: Floats, unknown: int, bins: Bytes) -> None:
    """Write each value's bin, which is the count of edges below it.

    So a value on an edge is in the lower bin. `edges` is padded with infinity to MOST_BINS.
    """
    for start in range(0, len(values), _SEARCHES_AT_ONCE):
        part = values[start : start + _SEARCHES_AT_ONCE]
        found = bins[start : start + _SEARCHES_AT_ONCE]
        for i in range(len(part)):
            found[i] = 0
        # A binary search finds a bin bit by bit. These step together and have no branch, so the
        # processor overlaps them.
        for bit in range(7, -1, -1):
            for i in range(len(part)):
                is_above = part[i] > edges[uint64(found[i] + (1 << bit) - 1)]
                found[i] += is_above << bit
        for i in range(len(part)):
            found[i] = unknown if math.isnan(part[i]) else found[i]


@inline
def bytes_of(bins: Bins, column: int) -> tuple[Bytes, Bytes]:
    """The low and the high bytes of a column's bins. The high ones are empty unless it is wide."""
    high = bins.high_bytes[column]
    n_high = bins.by_column.shape[1] if high else 0
    return bins.by_column[column], bins.by_column[high][:n_high]


@inline
def bin_at(low: Bytes, high: Bytes, row: int | uint64) -> int:
    if len(high):
        return int(low[row]) | (int(high[row]) << 8)
    return int(low[row])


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
    """Write the nodes from `first` up to `end` into `routes` and `figures`, from place `at` on.

    `edges` has, column after column, a number's thresholds or the category of each bin.
    `figures` is [2, nodes]: their weights, and their gains.
    """
    weights, gains = figures[0], figures[1]
    for index in range(first, end):
        node = pool.nodes[index]
        place = at + index - first
        n_listed = routes.category_starts[place]
        routes.column[place] = node.column
        routes.threshold[place] = 0.0
        weights[place] = node.weight
        if node.column == NO_COLUMN:
            routes.kind[place] = LEAF
            routes.first_child[place] = routes.unknown_child[place] = 0
            gains[place] = 0.0
        else:
            column_edges = edges[edge_starts[node.column] :]
            if node.cut == ALL_KNOWN:
                routes.kind[place] = KNOWN
            elif categories[node.column]:
                routes.kind[place] = CATEGORY_SET
                for code in pool.codes[node.set_start : node.set_end]:
                    routes.categories[n_listed] = int(column_edges[code])
                    n_listed += 1
            else:
                routes.kind[place] = THRESHOLD
                routes.threshold[place] = column_edges[node.cut]
            child = at + node.first_child - first
            routes.first_child[place] = child
            routes.unknown_child[place] = child if node.unknown_first else child + 1
            gains[place] = max(node.gain, 0.0)
        routes.category_starts[place + 1] = n_listed
