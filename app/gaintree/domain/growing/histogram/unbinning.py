"""From trees on bins to trees on values."""

from collections.abc import Sequence

import numpy as np

from gaintree.domain.arrays import ranges, starts_of
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.ensemble import BinnedEnsemble
from gaintree.domain.kernels.histogram.layout import ALL_KNOWN, CODES, NO_COLUMN, NODE, Trees
from gaintree.domain.kernels.layout import CATEGORY_SET, KNOWN, LEAF, THRESHOLD, LeafValues, Routes
from gaintree.domain.trees.ensemble import Ensemble, Scale
from gaintree.domain.trees.routes import make_routes
from gaintree.domain.types import Floats

SMALLEST_SHARE = 0.01  # of its likeliest class, what another needs to stay in a leaf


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
    return make_routes(
        kind,
        column,
        edges[np.where(kind == THRESHOLD, first_edge + cut, -1)],
        first_child * (kind != LEAF),
        (first_child + 1 - unknown_first) * (kind != LEAF),
        starts_of(listed),
        categories.astype(np.int64),
    )


def ensemble_of(
    parts: Sequence[BinnedEnsemble], binning: Binning, base: Floats, factor: float, scale: Scale
) -> Ensemble:
    """All the parts' trees, with their values times `factor`."""
    pieces, starts, values, outputs = [], [], [], []
    size = codes = 0
    for trees, roots, own in parts:
        first, end = int(roots[0]), int(roots[-1])
        pieces.append(
            (trees.nodes[first:end], trees.codes[: trees.used[CODES]], size - first, codes)
        )
        starts.append(roots[:-1] + size - first)
        is_leaf = trees.nodes["column"][first:end] == NO_COLUMN
        values.append(own.values[first:end][is_leaf])
        outputs.append(own.outputs[first:end][is_leaf[: len(own.outputs)]])
        size, codes = size + end - first, codes + int(trees.used[CODES])
    # NumPy joins records field by field, and plain bytes far quicker.
    nodes = np.concatenate([piece[0].view(np.uint8) for piece in pieces]).view(NODE)
    sizes = [len(piece[0]) for piece in pieces]
    for name, place in (("first_child", 2), ("set_start", 3), ("set_end", 3)):
        nodes[name] += np.repeat([piece[place] for piece in pieces], sizes)
    joined = Trees(nodes, np.concatenate([piece[1] for piece in pieces]), np.empty(0, np.int64))
    is_leaf, by_leaf = nodes["column"] == NO_COLUMN, np.concatenate(values)
    listed: np.ndarray = np.broadcast_to(np.arange(by_leaf.shape[1]), by_leaf.shape)
    is_kept = np.ones(by_leaf.shape, np.bool_)
    if len(outputs[0]):  # each leaf lists its likeliest classes
        listed, is_kept = np.concatenate(outputs), by_leaf >= SMALLEST_SHARE * by_leaf[:, :1]
        by_leaf = by_leaf / (by_leaf * is_kept).sum(axis=1, keepdims=True)
        order = listed.argsort(axis=1)
        listed, is_kept, by_leaf = (
            np.take_along_axis(a, order, 1) for a in (listed, is_kept, by_leaf)
        )
    counts = np.zeros(size, np.int64)
    counts[is_leaf] = is_kept.sum(axis=1)
    return Ensemble(
        np.append(np.concatenate(starts), size),
        routes_of(joined, binning),
        nodes["weight"].copy(),
        np.where(is_leaf, 0.0, nodes["gain"].clip(0)),
        LeafValues(starts_of(counts), listed[is_kept].astype(np.int64), factor * by_leaf[is_kept]),
        base,
        scale,
    )
