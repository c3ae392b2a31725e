"""Partitioning the rows of split nodes among their children."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gaintree.domain.arrays import sizes_of, starts_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.kernels.exact.partitioning import (
    assign_branches,
    partition_instances,
    partition_lists,
)
from gaintree.domain.kernels.layout import (
    NO_BRANCH,
    Frontier,
    FrontierSplits,
    Partition,
)
from gaintree.domain.threads import in_slices
from gaintree.domain.trees.splits import children_by_kind
from gaintree.domain.types import Floats, Ints
from gaintree.errors import TooLargeError

# The copies of rows that unknown values may need in one step, when that is more than the table.
MOST_COPIES = 20_000_000
BATCH_CELLS = 1_500_000  # about what fits in the cache

_NO_IDS = np.empty(0, np.uint32)


def partition_nodes(
    data: Dataset, frontier: Frontier, splits: FrontierSplits, spent: bool = False
) -> tuple[Frontier, Floats]:
    """The children of the split nodes, and the share of an unknown value that each takes.

    A `spent` frontier is not used again, so the children may overwrite its lists. That is much
    quicker than filling fresh memory.
    """
    starts = starts_of(sizes_of(frontier.starts)[splits.nodes])
    child_starts = starts_of(children_by_kind(splits.kind, splits.category_starts))
    branches, places = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.uint32)
    partition = Partition(splits.nodes, starts, child_starts, branches, places, _NO_IDS)
    sizes, shares = np.zeros(child_starts[-1], np.int64), np.zeros(child_starts[-1])
    scratch = np.zeros(data.categories.max() + 1, np.int64)
    copies = assign_branches(data.columns, frontier, splits, partition, scratch, sizes, shares)
    if copies > max(MOST_COPIES, 2 * len(data)):
        raise too_many_blanks()
    partition = partition._replace(copies=np.empty(copies, np.uint32))
    in_place = spent and copies == 0
    return _fill_children(frontier, partition, sizes, shares, in_place), shares


def too_many_blanks() -> TooLargeError:
    return TooLargeError(
        "id3 and c45 copy a row with a blank into every branch, and this table's blanks need more "
        "copies than the limit allows. Use algorithm=auto or cart, which send each row one way, "
        "or set max_depth, or ignore the columns with many blanks."
    )


def root_of(data: Dataset, rows: Ints, for_last_time: bool = False) -> Frontier:
    if len(rows) < len(data):
        return samples(data, [rows])
    root: Frontier = data.take_root() if for_last_time else data.root
    return root


def samples(data: Dataset, sampled: Sequence[Ints]) -> Frontier:
    """A root for each list of rows."""
    root, count = data.root, len(sampled)
    kept = np.zeros((count, len(data)), np.bool_)
    for flags, rows in zip(kept, sampled, strict=True):
        flags[rows] = True
    branches = np.where(kept[:, root.rows], 0, NO_BRANCH).ravel()
    partition = Partition(
        nodes=np.zeros(count, np.int64),
        starts=np.arange(count + 1) * len(data),
        child_starts=np.arange(count + 1),
        branches=branches,
        places=np.empty(len(branches), np.uint32),
        copies=_NO_IDS,
    )
    return _fill_children(root, partition, kept.sum(axis=1), np.ones(count))


def batch_size(data: Dataset) -> int:
    """In instances."""
    return max(1000, BATCH_CELLS // max(10, len(data.values)))


def in_batches(data: Dataset, frontier: Frontier) -> list[tuple[Frontier, slice]]:
    """Views of a frontier's nodes, a batch in each, and which nodes those are."""
    n_nodes, size, step = len(frontier.starts) - 1, len(frontier.rows), batch_size(data)
    if size <= 2 * step:
        return [(frontier, slice(0, n_nodes))]
    firsts = frontier.starts.searchsorted(np.arange(0, size, step)).tolist()
    bounds = pairwise(sorted({*firsts, n_nodes}))
    return [(_part_of(frontier, first, last), slice(first, last)) for first, last in bounds]


def _part_of(frontier: Frontier, first: int, last: int) -> Frontier:
    """A view of the nodes from `first` up to `last`."""
    start, end = frontier.starts[first], frontier.starts[last]
    return Frontier(
        frontier.starts[first : last + 1] - start,
        frontier.rows[start:end],
        frontier.weights[start:end],
        frontier.targets[start:end],
        frontier.lists,
        int(frontier.offset + start),
    )


def without_lists(frontier: Frontier) -> Frontier:
    """A frontier that is cheap to partition but cannot be searched for cuts."""
    return frontier._replace(lists=np.empty((0, 0), np.uint32), offset=0)


def _fill_children(
    frontier: Frontier, partition: Partition, sizes: Ints, shares: Floats, in_place: bool = False
) -> Frontier:
    starts = starts_of(sizes)
    size = int(starts[-1])
    lists = frontier.lists if in_place else np.empty((len(frontier.lists), size), np.uint32)
    instances = (np.empty(size, np.uint32), np.empty(size), np.empty(size))
    children = Frontier(starts, *instances, lists, frontier.offset if in_place else 0)
    partition_instances(frontier, partition, shares, np.zeros(len(sizes), np.uint32), children)

    def partition_slice(start: int, stop: int) -> None:
        cursors, last_values = np.empty((2, len(sizes) + 16), np.int64)
        spare = np.empty(2 * sizes_of(partition.starts).max(), np.uint32)
        partition_lists(frontier, partition, start, stop, cursors, last_values, spare, children)

    in_slices(partition_slice, len(lists), len(lists) * size)
    return children
