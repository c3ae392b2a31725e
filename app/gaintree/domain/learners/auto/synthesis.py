"""Made-up rows that lie among the real ones."""

import numpy as np

from gaintree.domain.growing.histogram.buffers import new_partition_buffers
from gaintree.domain.growing.histogram.forest import Forest
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.kernels.histogram.partitioning import find_leaves
from gaintree.domain.types import Ints

NEIGHBOURHOOD = 50  # a row's mate is at most this far from it in the order of some tree's leaves
SWAP_SHARE = 0.15  # of a row's cells, those that come from its mate
JITTER = 0.3  # the spread of a number's move, as a share of the distance to its mate's
MATING_TREES = 8


def with_made_up_rows(forest: Forest, count: int) -> tuple[Bins, Ints]:
    """The real rows and then `count` more, and the real row that each of them all started as.

    Each takes some cells from a mate nearby, and has its numbers moved by a random part of the
    distance to that mate.
    """
    random, bins, size = np.random.default_rng(1), forest.bins, len(forest.data)
    if count == 0:
        return bins, np.arange(size)
    bases, trees = np.resize(random.permutation(size), count), forest.trees[:MATING_TREES]
    rows, leaves = np.arange(size, dtype=np.uint32), np.empty(size, np.int32)
    partitioning, mates = new_partition_buffers(bins, size, 2 * size), []
    for tree, part in zip(trees, np.array_split(bases, len(trees)), strict=True):
        find_leaves(bins, tree.pool, rows, partitioning, leaves)
        order = tree.pool.nodes["start"][leaves].argsort(kind="stable")
        place = np.empty(size, np.int64)
        place[order] = np.arange(size)
        first = (place[part] - NEIGHBOURHOOD).clip(0)
        mates.append(order[random.integers(first, (place[part] + NEIGHBOURHOOD).clip(max=size))])
    mated = np.concatenate(mates)
    by_column = np.empty((len(bins.by_column), size + count), np.uint8)
    by_column[:, :size] = bins.by_column
    for column, (high, unknown) in enumerate(zip(bins.high_bytes, bins.counts, strict=True)):
        real = bins.by_column[column]
        sources = np.where(random.random(count, np.float32) < SWAP_SHARE, mated, bases)
        cells = real[sources]
        if not bins.is_categorical[column]:
            own, other = real[bases].astype(np.int16), real[mated]
            step = np.rint(JITTER * random.standard_normal(count, np.float32) * (own - other))
            moved = (cells + step).clip(0, int(unknown) - 1)
            cells = np.where(np.maximum(own, other) < unknown, moved, cells)
        by_column[column, size:] = cells
        if high:
            by_column[high, size:] = bins.by_column[high, sources]
    return bins._replace(by_column=by_column), np.append(np.arange(size), bases)
