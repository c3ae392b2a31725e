"""Made-up rows that lie among the real ones."""

import numpy as np

from gaintree.domain.growing.histogram.buffers import new_partition_buffers
from gaintree.domain.growing.histogram.forest import Forest
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.kernels.histogram.partitioning import find_leaves
from gaintree.domain.learners.auto import settings
from gaintree.domain.types import Ints


def with_made_up_rows(forest: Forest, count: int) -> tuple[Bins, Ints]:
    """The real rows and then `count` more, and the real row that each of them all started as.

    Each takes some cells from a mate nearby, and has its numbers moved by a random part of the
    distance to that mate.
    """
    random, bins, size = np.random.default_rng(1), forest.bins, len(forest.data)
    if count == 0:
        return bins, np.arange(size)
    bases = np.resize(random.permutation(size), count)
    mates = _mates(forest, bases, random)
    by_column = np.empty((len(bins.by_column), size + count), np.uint8)
    by_column[:, :size] = bins.by_column
    for column, (high_byte, unknown) in enumerate(zip(bins.high_bytes, bins.counts, strict=True)):
        real = bins.by_column[column]
        is_swapped = random.random(count, np.float32) < settings.SWAP_SHARE
        sources = np.where(is_swapped, mates, bases)
        cells = real[sources]
        if not bins.is_categorical[column]:
            own, other = real[bases].astype(np.int16), real[mates]
            part = settings.JITTER * random.standard_normal(count, np.float32)
            moved = (cells + np.rint(part * (own - other))).clip(0, int(unknown) - 1)
            cells = np.where(np.maximum(own, other) < unknown, moved, cells)
        by_column[column, size:] = cells
        if high_byte:
            by_column[high_byte, size:] = bins.by_column[high_byte, sources]
    return bins._replace(by_column=by_column), np.append(np.arange(size), bases)


def _mates(forest: Forest, bases: Ints, random: np.random.Generator) -> Ints:
    """For each base, a row near it in the order of some tree's leaves."""
    size, trees = len(forest.data), forest.trees[:10]  # every forest has that many
    rows, leaves = np.arange(size, dtype=np.uint32), np.empty(size, np.int32)
    scratch, mates = new_partition_buffers(forest.bins, size, 2 * size), []
    for tree, own in zip(trees, np.array_split(bases, len(trees)), strict=True):
        find_leaves(forest.bins, tree.pool, rows, scratch, leaves)
        order = tree.pool.nodes["start"][leaves].argsort(kind="stable")
        place = np.empty(size, np.int64)
        place[order] = np.arange(size)
        first = (place[own] - settings.NEIGHBOURHOOD).clip(0)
        end = (place[own] + settings.NEIGHBOURHOOD).clip(max=size)
        mates.append(order[random.integers(first, end)])
    return np.concatenate(mates)
