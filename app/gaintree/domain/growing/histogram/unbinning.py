"""From trees on bins to trees on values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import starts_of
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.ensemble import BinnedEnsemble
from gaintree.domain.kernels.histogram.binning import unbin_nodes
from gaintree.domain.kernels.histogram.layout import CODES, NodePool
from gaintree.domain.kernels.layout import LeafValues, Routes
from gaintree.domain.trees.ensemble import Ensemble
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats, Ints
from gaintree.types.predictions import Scale

SMALLEST_SHARE = 0.01  # of its likeliest class, what another needs to stay in a leaf
# The shares of many classes are most of a forest's document, so they are kept short: each to this
# many decimals, and its product with a tree's weight clear of the noise in a float's last digits.
SHARE_DECIMALS = 4
VALUE_DECIMALS = 15


class _Span(NamedTuple):
    """Some whole trees that lie together in a pool."""

    pool: NodePool
    roots: Ints  # [trees + 1]


class _Unbinned(NamedTuple):
    splits: Splits
    n_samples: Floats
    gains: Floats


def splits_of(tree: NodePool, binning: Binning) -> Splits:
    """Of a pool that holds one tree in level order."""
    splits = _unbinned([_Span(tree, np.array([0, len(tree.nodes)]))], binning).splits
    return splits.take(np.arange(len(splits)), splits.is_split)


def ensemble_of(
    parts: Sequence[BinnedEnsemble], binning: Binning, base: Floats, factor: float, scale: Scale
) -> Ensemble:
    """All the parts' trees, with their values times `factor`."""
    splits, n_samples, gains = _unbinned([_Span(pool, roots) for pool, roots, _ in parts], binning)
    is_leaf, values, classes, offset = splits.is_leaf, [], [], 0
    lists_classes = len(parts[0].values.outputs) > 0
    for _, roots, own in parts:
        size = int(roots[-1] - roots[0])
        leaves = roots[0] + np.flatnonzero(is_leaf[offset : offset + size])
        values.append(own.values.take(leaves, axis=0))
        if lists_classes:
            classes.append(own.outputs.take(leaves, axis=0))
        offset += size
    by_leaf = np.concatenate(values)
    if lists_classes:
        n_entries, outputs, entries = _likely_classes(np.concatenate(classes), by_leaf)
        entries = (factor * entries).round(VALUE_DECIMALS)
    else:
        n_leaves, n_outputs = by_leaf.shape
        n_entries = np.full(n_leaves, n_outputs)
        outputs, entries = np.tile(np.arange(n_outputs), n_leaves), factor * by_leaf.ravel()
    by_node = np.zeros(len(splits), np.int64)
    by_node[is_leaf] = n_entries
    leaf_values = LeafValues(starts_of(by_node), outputs, entries)
    return Ensemble(splits, n_samples, gains, leaf_values, base, scale)


def _likely_classes(classes: Ints, shares: Floats) -> tuple[Ints, Ints, Floats]:
    """From each leaf's likeliest classes, the greatest first: how many stay, which, and their
    shares, which again add up to 1."""
    is_kept = shares >= SMALLEST_SHARE * shares[:, :1]
    shares = np.where(is_kept, shares, 0.0)
    shares = (shares / shares.sum(axis=1, keepdims=True)).round(SHARE_DECIMALS)
    shares[:, 0] = 1 - shares[:, 1:].sum(axis=1)
    order = classes.argsort(axis=1)
    is_kept = np.take_along_axis(is_kept, order, 1)
    kept_classes = np.take_along_axis(classes, order, 1)[is_kept].astype(np.int64)
    return is_kept.sum(axis=1), kept_classes, np.take_along_axis(shares, order, 1)[is_kept]


def _unbinned(spans: Sequence[_Span], binning: Binning) -> _Unbinned:
    """The trees of each span in turn."""
    offsets = starts_of(np.array([roots[-1] - roots[0] for _, roots in spans])).tolist()
    size = offsets.pop()
    edges = np.concatenate(binning.edges)
    edge_starts = starts_of(np.array([len(part) for part in binning.edges], np.int64))
    found = Routes(
        kind=np.empty(size, np.int64),
        column=np.empty(size, np.int64),
        threshold=np.empty(size),
        first_child=np.empty(size, np.int64),
        unknown_child=np.empty(size, np.int64),
        category_starts=np.zeros(size + 1, np.int64),
        categories=np.empty(sum(pool.used[CODES] for pool, _ in spans), np.int64),
        bounds=np.empty(0),
        masks=np.empty(0, np.int64),
    )
    figures, tree_starts = np.empty((2, size)), []
    for (pool, roots), offset in zip(spans, offsets, strict=True):
        first, end = int(roots[0]), int(roots[-1])
        unbin_nodes(
            pool, first, end, edges, edge_starts, binning.categories, offset, found, figures
        )
        tree_starts.append(roots[:-1] - first + offset)
    splits = Splits(
        tree_starts=np.append(np.concatenate(tree_starts), size),
        kind=found.kind,
        column=found.column,
        threshold=found.threshold,
        first_child=found.first_child,
        unknown_child=found.unknown_child,
        category_starts=found.category_starts,
        categories=found.categories[: found.category_starts[-1]],
    )
    return _Unbinned(splits, n_samples=figures[0], gains=figures[1])
