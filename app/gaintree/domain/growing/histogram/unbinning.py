"""From trees on bins to trees on values."""

from collections.abc import Sequence

import numpy as np

from gaintree.domain.arrays import starts_of
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.ensemble import BinnedEnsemble
from gaintree.domain.kernels.histogram.binning import unbin_nodes
from gaintree.domain.kernels.histogram.layout import CODES, NodePool
from gaintree.domain.kernels.layout import LEAF, LeafValues, Routes
from gaintree.domain.trees.ensemble import Ensemble, Scale
from gaintree.domain.trees.routes import make_routes
from gaintree.domain.types import Floats

SMALLEST_SHARE = 0.01  # of its likeliest class, what another needs to stay in a leaf


def routes_of(trees: NodePool, binning: Binning) -> Routes:
    """The tests of all the nodes, numbered as they are."""
    return _unbinned([(trees, 0, len(trees.nodes))], binning)[0]


def _unbinned(
    spans: Sequence[tuple[NodePool, int, int]], binning: Binning
) -> tuple[Routes, Floats]:
    """The nodes from a first to an end, of each in turn: their tests, and [2, nodes] their weights
    and gains."""
    starts = starts_of(np.array([end - first for _, first, end in spans])).tolist()
    edge_starts = starts_of(np.array([len(part) for part in binning.edges], np.int64))
    edges, size = np.concatenate(binning.edges), starts[-1]
    kind, column, first_child, unknown_child = np.empty((4, size), np.int64)
    codes = np.empty(sum(trees.used[CODES] for trees, _, _ in spans), np.int64)
    tests = (kind, column, np.empty(size), first_child, unknown_child, np.zeros(size + 1, np.int64))
    found, figures = Routes(*tests, codes, edges[:0], codes[:0]), np.empty((2, size))
    for span, at in zip(spans, starts, strict=False):
        unbin_nodes(*span, edges, edge_starts, binning.categories, at, found, figures)
    return make_routes(*tests, codes[: found.category_starts[-1]]), figures


def ensemble_of(
    parts: Sequence[BinnedEnsemble], binning: Binning, base: Floats, factor: float, scale: Scale
) -> Ensemble:
    """All the parts' trees, with their values times `factor`."""
    spans = [(trees, int(roots[0]), int(roots[-1])) for trees, roots, _ in parts]
    routes, (n_samples, gains) = _unbinned(spans, binning)
    is_leaf, starts, values, outputs, size = routes.kind == LEAF, [], [], [], 0
    for (_, first, end), (_, roots, own) in zip(spans, parts, strict=True):
        starts.append(roots[:-1] + size - first)
        leaves = first + np.flatnonzero(is_leaf[size : size + end - first])
        values.append(own.values.take(leaves, axis=0))
        outputs.append(own.outputs.take(leaves[: len(own.outputs)], axis=0))
        size += end - first
    by_leaf: np.ndarray = np.concatenate(values)
    listed: np.ndarray = np.broadcast_to(np.arange(by_leaf.shape[1]), by_leaf.shape)
    is_kept: np.ndarray = np.ones(by_leaf.shape, np.bool_)
    if len(outputs[0]):  # each leaf lists its likeliest classes
        listed = np.concatenate(outputs)
        is_kept = by_leaf >= SMALLEST_SHARE * by_leaf[:, :1]
        by_leaf = by_leaf / (by_leaf * is_kept).sum(axis=1, keepdims=True)
        order = listed.argsort(axis=1)
        listed, is_kept, by_leaf = (
            np.take_along_axis(a, order, 1) for a in (listed, is_kept, by_leaf)
        )
    counts = np.zeros(size, np.int64)
    counts[is_leaf] = is_kept.sum(axis=1)
    return Ensemble(
        np.append(np.concatenate(starts), size),
        routes,
        n_samples,
        gains,
        LeafValues(starts_of(counts), listed[is_kept].astype(np.int64), factor * by_leaf[is_kept]),
        base,
        scale,
    )
