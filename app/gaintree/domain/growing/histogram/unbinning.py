"""From trees on bins to trees on values."""

import numpy as np

from gaintree.domain.arrays import ranges, starts_of
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.kernels.histogram.layout import ALL_KNOWN, NO_COLUMN, Trees
from gaintree.domain.kernels.layout import CATEGORY_SET, KNOWN, LEAF, THRESHOLD, Routes


def routes_of(trees: Trees, binning: Binning) -> Routes:
    """The tests of all the nodes, numbered as they are."""
    column, cut, first_child, start, end, unknown_first = (
        trees.nodes[name].astype(np.int64)
        for name in ("column", "cut", "first_child", "set_start", "set_end", "unknown_first")
    )
    is_categorical = np.append(binning.categories > 0, False)[column]
    kind = np.select(
        (column == NO_COLUMN, cut == ALL_KNOWN, is_categorical),
        (LEAF, KNOWN, CATEGORY_SET),
        THRESHOLD,
    )
    edges = np.concatenate([*binning.edges, [0.0]])
    first_edge = starts_of(np.array([len(part) for part in binning.edges], np.int64))[column]
    listed = (end - start) * (kind == CATEGORY_SET)
    categories = edges[first_edge.repeat(listed) + trees.codes[ranges(start, listed)]]
    return Routes(
        kind,
        column,
        edges[np.where(kind == THRESHOLD, first_edge + cut, -1)],
        first_child,
        first_child + 1 - unknown_first,
        starts_of(listed),
        categories.astype(np.int64),
    )
