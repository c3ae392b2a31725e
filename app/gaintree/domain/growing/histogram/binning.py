"""Cutting a table's columns into bins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.thresholds import clear_of_values, midpoints
from gaintree.domain.kernels.histogram.binning import MOST_BINS, assign_bins
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.threads import in_slices
from gaintree.domain.types import Bytes, Floats, Ints

MOST_CATEGORIES = 65_000  # rarer ones share a bin with those that were never seen
QUANTILE_ROWS = 200_000  # of a larger table, a sample of this many gives the quantiles
MOST_WANTED = MOST_BINS // 4  # of a column's edges, those that a caller may choose
_COUNTED_ROWS = 2000  # enough to tell a column of few values from one that fills its bins
_ROWS_AT_ONCE = 1 << 15  # of a categorical column, those that are turned into integers together


@dataclass(frozen=True, eq=False)
class Binning:
    # By column: the thresholds between a number's bins, or the category of each bin but the last.
    edges: list[Floats]
    categories: Ints  # as in Dataset
    directions: Ints  # as in Bins

    @classmethod
    def of(
        cls,
        data: Dataset,
        max_bins: Ints,
        directions: Ints | None = None,
        wanted: Mapping[int, Floats] | None = None,
    ) -> "Binning":
        """Bins of about equally many rows, which also end at the `wanted` thresholds."""
        edges = [np.empty(0)] * len(data.values)
        wanted = wanted or {}
        sample: Ints | slice = slice(None)
        if len(data) > QUANTILE_ROWS:
            sample = np.sort(np.random.default_rng(0).integers(len(data), size=QUANTILE_ROWS))

        def find(start: int, stop: int) -> None:
            for column in range(start, stop):
                n_categories = data.categories[column]
                if n_categories:
                    edges[column] = _commonest_codes(data.values[column], n_categories)
                else:
                    given = wanted.get(column, np.empty(0))[:MOST_WANTED]
                    n_bins = min(int(max_bins[column]), MOST_BINS - len(given))
                    edges[column] = _edges(data.values[column, sample], n_bins, given)

        in_slices(find, len(edges), data.values.size)
        directions = np.zeros(len(edges), np.int64) if directions is None else directions
        return cls(edges, data.categories, directions)

    def bins(self, values: Floats) -> Bins:
        """`values` is [columns, rows]."""
        counts = np.array([len(edges) + 1 for edges in self.edges], np.int64)
        wide = np.flatnonzero(counts > MOST_BINS)
        high_bytes = np.zeros(len(counts), np.int64)
        high_bytes[wide] = len(counts) + np.arange(len(wide))
        by_column = np.empty((len(counts) + len(wide), values.shape[1]), np.uint8)

        def assign(start: int, stop: int) -> None:
            for column in range(start, stop):
                if self.categories[column]:
                    high = by_column[high_bytes[column]] if high_bytes[column] else None
                    self._bin_categories(column, values[column], by_column[column], high)
                else:
                    edges = self.edges[column]
                    padded = np.append(edges, np.full(MOST_BINS - len(edges), np.inf))
                    assign_bins(values[column], padded, int(counts[column]), by_column[column])

        in_slices(assign, len(values), values.size)
        return Bins(by_column, high_bytes, counts, self.categories > 0, self.directions)

    def _bin_categories(self, column: int, values: Floats, low: Bytes, high: Bytes | None) -> None:
        """Write the low byte of each value's bin, and for a wide column the high one."""
        kept = self.edges[column].astype(np.int64)
        n_categories = self.categories[column]
        other_bin = len(kept)
        unknown_bin = other_bin + 1
        # By code, then for an unknown value, and last for -1, the code of one that was never seen.
        bin_of = np.full(n_categories + 2, other_bin, np.uint16)
        bin_of[kept] = np.arange(len(kept))
        bin_of[n_categories] = unknown_bin
        for part, codes in _codes(values, n_categories):
            found = bin_of[codes]
            low[part] = found  # which keeps the low byte
            if high is not None:
                high[part] = found >> 8


def expected_bins(data: Dataset) -> int:
    """About the most bins that its columns get in all, from a sample and without binning them."""
    step = 1 + len(data) // _COUNTED_ROWS
    n_bins = int(data.categories.clip(max=MOST_CATEGORIES).sum())
    for column in np.flatnonzero(data.categories == 0):
        n_bins += min(MOST_BINS, len(np.unique(data.values[column, ::step])))
    return n_bins


def _codes(values: Floats, n_categories: int) -> Iterator[tuple[slice, Ints]]:
    """The values as integers, a part at a time to save memory. Unknown is `n_categories`."""
    step = max(n_categories, _ROWS_AT_ONCE)
    for start in range(0, len(values), step):
        part = slice(start, start + step)
        yield part, np.fmin(values[part], n_categories).astype(np.int64)


def _commonest_codes(values: Floats, n_categories: int) -> Floats:
    """The categories that get a bin of their own, ascending."""
    counts = np.zeros(n_categories, np.int64)
    for _, codes in _codes(values, n_categories):
        counts += np.bincount(codes, minlength=n_categories)[:n_categories]
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    return np.sort(commonest).astype(np.float64)


def _edges(values: Floats, max_bins: int, given: Floats) -> Floats:
    """Those of at most `max_bins` bins, and those that are given."""
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    if len(given) and len(ordered) > 1:  # they were placed among only some of the rows
        given = clear_of_values(given, ordered)
    return np.union1d(_quantiles(ordered, max_bins), given)


def _quantiles(ordered: Floats, max_bins: int) -> Floats:
    """The edges of at most `max_bins` bins, each midway between two neighbouring values."""
    ends = np.flatnonzero(ordered[1:] != ordered[:-1])  # of each distinct value but the greatest
    if len(ends) >= max_bins:
        # The bins are even in the share of the rows plus the share of the distinct values, so
        # that one very common value does not use up the bins of all the others.
        row_shares = (ends + 1) / len(ordered)
        value_shares = np.arange(1, len(ends) + 1) / (len(ends) + 1)
        places = (row_shares + value_shares).searchsorted(2 * np.arange(1, max_bins) / max_bins)
        ends = ends[np.unique(places.clip(max=len(ends) - 1))]
    return midpoints(ordered[ends], ordered[ends + 1])
