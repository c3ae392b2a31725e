"""Making new frontiers out of old ones."""

import numpy as np

from app.domain.arrays import Flags, Floats, Ints, sizes_of, starts_of
from app.domain.dataset import Dataset
from app.domain.errors import TooLargeError
from app.domain.kernels.dealing import assign_branches, deal_instances, deal_lists
from app.domain.kernels.layout import EACH_CATEGORY, NO_BRANCH, Deal, Frontier, Splits
from app.domain.threads import in_slices

# The copies of rows that unknown values may need in one step, when that is more than the table.
MOST_COPIES = 20_000_000

_NO_IDS = np.empty(0, np.uint32)


def branch_counts(splits: Splits) -> Ints:
    return np.where(splits.kind == EACH_CATEGORY, sizes_of(splits.category_starts), 2)


def divide(
    data: Dataset, frontier: Frontier, splits: Splits, spent: bool = False
) -> tuple[Frontier, Floats]:
    """The children of the split nodes, and the share of an unknown value that each takes.

    A `spent` frontier is not used again, so the children may overwrite its lists. That is much
    quicker than filling fresh memory.
    """
    starts = starts_of(sizes_of(frontier.starts)[splits.nodes])
    child_starts = starts_of(branch_counts(splits))
    branches, places = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.uint32)
    deal = Deal(splits.nodes, starts, child_starts, branches, places, _NO_IDS)
    sizes, shares = np.zeros(child_starts[-1], np.int64), np.zeros(child_starts[-1])
    scratch = np.zeros(data.categories.max() + 1, np.int64)
    copies = assign_branches(data.columns, frontier, splits, deal, scratch, sizes, shares)
    if copies > max(MOST_COPIES, 2 * len(data)):
        raise too_many_blanks()
    deal = deal._replace(copies=np.empty(copies, np.uint32))
    return _deal(frontier, deal, sizes, shares, in_place=spent and copies == 0), shares


def too_many_blanks() -> TooLargeError:
    return TooLargeError(
        "id3 and c45 copy a row with a blank into every branch, and this table's blanks need more "
        "copies than the limit allows. Use algorithm=auto or cart, which send each row one way, "
        "or set max_depth, or ignore the columns with many blanks."
    )


def samples(data: Dataset, kept: Flags) -> Frontier:
    """A root for each row of `kept`, which is [samples, rows] and says what that root holds."""
    root, count = data.root, len(kept)
    branches = np.where(kept[:, root.rows], 0, NO_BRANCH).ravel()
    deal = Deal(
        nodes=np.zeros(count, np.int64),
        starts=np.arange(count + 1) * len(data),
        child_starts=np.arange(count + 1),
        branches=branches,
        places=np.empty(len(branches), np.uint32),
        copies=_NO_IDS,
    )
    return _deal(root, deal, kept.sum(axis=1), np.ones(count))


def part_of(frontier: Frontier, first: int, last: int) -> Frontier:
    """A view of the nodes from `first` up to `last`."""
    start, end = frontier.starts[first], frontier.starts[last]
    return Frontier(
        frontier.starts[first : last + 1] - start,
        frontier.rows[start:end],
        frontier.amounts[start:end],
        frontier.targets[start:end],
        frontier.lists,
        int(frontier.offset + start),
    )


def without_lists(frontier: Frontier) -> Frontier:
    """A frontier that is cheap to divide but cannot be searched for cuts."""
    return frontier._replace(lists=np.empty((0, 0), np.uint32), offset=0)


def _deal(
    frontier: Frontier, deal: Deal, sizes: Ints, shares: Floats, in_place: bool = False
) -> Frontier:
    starts = starts_of(sizes)
    size = int(starts[-1])
    lists = frontier.lists if in_place else np.empty((len(frontier.lists), size), np.uint32)
    instances = (np.empty(size, np.uint32), np.empty(size), np.empty(size))
    children = Frontier(starts, *instances, lists, frontier.offset if in_place else 0)
    deal_instances(frontier, deal, shares, np.zeros(len(sizes), np.uint32), children)

    def deal_slice(start: int, stop: int) -> None:
        cursors, last_values = np.empty((2, len(sizes) + 16), np.int64)
        spare = np.empty(sizes_of(deal.starts).max(), np.uint32)
        deal_lists(frontier, deal, start, stop, cursors, last_values, spare, children)

    in_slices(deal_slice, len(lists), len(lists) * size)
    return children
