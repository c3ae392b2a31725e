"""Which categories a tree's training rows had at each node, so that a text lists no others."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from gaintree.domain.arrays import owners, starts_of
from gaintree.domain.kernels.layout import CATEGORY_SET
from gaintree.domain.kernels.trees.traversal import hand_down
from gaintree.domain.threads import unlocked_property
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.traversal import apply
from gaintree.domain.types import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class SeenCategories:
    """A leaf has an entry for each category that its training rows had, in each column that a set
    split above it tests. What any other node's rows had follows from its leaves."""

    starts: Ints  # [nodes + 1] each node's entries
    columns: Ints  # [entries], ascending within a node
    categories: Ints  # [entries], ascending within a node's column

    @classmethod
    def of(cls, splits: Splits, values: Floats) -> SeenCategories | None:
        """Of the rows in `values`, which is [columns, rows]. None if there is no set split."""
        tested = set_columns(splits)
        if len(tested) == 0:
            return None
        ends, _ = apply(splits, values)
        entries = []
        for column in tested.tolist():
            is_counted = _is_below_set_split(splits, column)[ends] & ~np.isnan(values[column])
            nodes, codes = _distinct(ends[is_counted], values[column, is_counted].astype(np.int64))
            entries.append(np.stack((nodes, np.full(len(nodes), column), codes)))
        nodes, columns, categories = np.concatenate(entries, axis=1)
        by_node = nodes.argsort(kind="stable")
        starts = starts_of(np.bincount(nodes, minlength=len(splits)))
        return cls(starts, columns[by_node], categories[by_node])

    @property
    def nbytes(self) -> int:
        """With the index that is made of it."""
        return 2 * (self.starts.nbytes + self.columns.nbytes + self.categories.nbytes)


class SeenCategoryIndex:
    """Looks the categories up, for any node.

    Leaves are ranked from left to right, so that those under a node have a range of ranks. Each
    entry is one sorted key: of its column, then its leaf's rank, and then its category.
    """

    def __init__(self, splits: Splits, seen: SeenCategories) -> None:
        n_leaves_below = splits.subtree_sums(splits.is_leaf.astype(np.float64))
        self._first_rank = _first_ranks(splits, n_leaves_below)
        self._n_leaves_below = n_leaves_below.astype(np.int64)
        self._n_ranks = splits.n_leaves
        # The last code stands for every category that is greater than those in the entries.
        self._n_codes = int(seen.categories.max(initial=0)) + 2
        ranks = self._first_rank[owners(seen.starts)]
        self._keys = np.sort(self._first_keys(seen.columns, ranks) + seen.categories)
        self._splits = splits
        # Memory views, whose items are Python numbers and so are quicker to take one at a time.
        self._starts = seen.starts.data
        self._entry_columns = seen.columns.data
        self._entry_categories = seen.categories.data

    def at(self, node: int, column: int) -> list[int]:
        """Ascending. A set split at the node or above it must test the column."""
        start, end = self._starts[node], self._starts[node + 1]
        if start < end:  # a leaf's own entries are in order already
            start = bisect_left(self._entry_columns, column, start, end)
            end = bisect_right(self._entry_columns, column, start, end)
            return self._entry_categories[start:end].tolist()
        n_codes, keys = self._n_codes, self._keys.data
        first_key = (column * self._n_ranks + self._first_rank.item(node)) * n_codes
        end_key = first_key + self._n_leaves_below.item(node) * n_codes
        keys = keys[bisect_left(keys, first_key) : bisect_left(keys, end_key)]
        return sorted({key % n_codes for key in keys})

    def has_unseen(self, values: Floats, rows: Ints, leaves: Ints) -> Flags:
        """Whether each of these rows has a category that no training row at its leaf had."""
        if len(self._columns) == 0 or len(self._keys) == 0:  # as in an edited document
            return np.zeros(len(rows), np.bool_)
        cells = values[self._columns, rows]
        codes = np.fmin(cells, self._n_codes - 1).astype(np.int64)  # fmin passes over NaN
        keys = self._first_keys(self._columns, self._first_rank[leaves]) + codes
        is_unseen = self._keys.take(self._keys.searchsorted(keys), mode="clip") != keys
        has_unseen: Flags = (is_unseen & (cells >= 0) & self._is_tested[:, leaves]).any(axis=0)
        return has_unseen

    @unlocked_property
    def _columns(self) -> Ints:
        """[set columns, 1]"""
        return set_columns(self._splits)[:, None]

    @unlocked_property
    def _is_tested(self) -> Flags:
        """[set columns, nodes]"""
        return np.array([_is_below_set_split(self._splits, c) for c in self._columns[:, 0]])

    def _first_keys(self, columns: Ints, ranks: Ints) -> Ints:
        return (columns * self._n_ranks + ranks) * self._n_codes


def set_columns(splits: Splits) -> Ints:
    """The columns that some set split tests."""
    return np.unique(splits.column[splits.kind == CATEGORY_SET])


def _is_below_set_split(splits: Splits, column: int) -> Flags:
    """By node, whether a set split above it tests this column."""
    is_test = (splits.kind == CATEGORY_SET) & (splits.column == column)
    n_tests = np.append(0.0, is_test[splits.parents[1:]])
    return _path_sums(splits, n_tests) > 0


def _first_ranks(splits: Splits, n_leaves_below: Floats) -> Ints:
    """By node, how many leaves lie to the left of it."""
    running = n_leaves_below.cumsum() - n_leaves_below
    under_earlier_siblings = running[1:] - running[splits.first_child[splits.parents[1:]]]
    return _path_sums(splits, np.append(0.0, under_earlier_siblings)).astype(np.int64)


def _path_sums(splits: Splits, values: Floats) -> Floats:
    """For each node, the sum of its own value and all those above it."""
    sums = values.copy()
    hand_down(splits.parents, np.append(0.0, np.ones(len(splits) - 1)), sums)
    return sums


def _distinct(nodes: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """Each pair once, in order."""
    n_codes = codes.max(initial=0) + 1
    return np.divmod(np.unique(nodes * n_codes + codes), n_codes)
