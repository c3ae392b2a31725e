"""Cutting a table's columns into bins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.thresholds import midpoints
from gaintree.domain.kernels.histogram.binning import MOST_BINS, assign_bins
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.threads import in_slices
from gaintree.domain.types import Floats, Ints

MOST_CATEGORIES = 65_000  # rarer ones share a bin with those that were never seen
QUANTILE_ROWS = 200_000
_ROWS_AT_ONCE = 1 << 15


@dataclass(frozen=True, eq=False)
class Binning:
    # By column: the thresholds between a number's bins, or the category of each bin but the last.
    edges: list[Floats]
    categories: Ints
    directions: Ints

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
        sample: Ints | slice = slice(None)
        if len(data) > QUANTILE_ROWS:
            sample = np.sort(np.random.default_rng(0).integers(len(data), size=QUANTILE_ROWS))

        def find(start: int, stop: int) -> None:
            for column in range(start, stop):
                if levels := data.categories[column]:
                    edges[column] = _commonest_codes(data.values[column], levels)
                    continue
                given = (wanted or {}).get(column, np.empty(0))[: MOST_BINS // 4]
                count = min(int(max_bins[column]), MOST_BINS - len(given))
                edges[column] = np.union1d(_quantiles(data.values[column, sample], count), given)

        in_slices(find, len(edges), data.values.size)
        directions = np.zeros(len(edges), np.int64) if directions is None else directions
        return cls(edges, data.categories, directions)

    def bins(self, values: Floats) -> Bins:
        counts = np.array([len(edges) + 1 for edges in self.edges], np.int64)
        is_wide = counts > MOST_BINS
        high_bytes = (len(counts) - 1 + is_wide.cumsum()) * is_wide
        by_column = np.empty((len(counts) + is_wide.sum(), values.shape[1]), np.uint8)

        def assign(start: int, stop: int) -> None:
            for column in range(start, stop):
                edges, unknown = self.edges[column], int(counts[column])
                if not (levels := self.categories[column]):
                    padded = np.append(edges, np.full(MOST_BINS - len(edges), np.inf))
                    assign_bins(values[column], padded, unknown, by_column[column])
                    continue
                bin_of = np.full(levels + 2, len(edges), np.uint16)  # -1 is never seen
                bin_of[edges.astype(np.int64)], bin_of[levels] = np.arange(len(edges)), unknown
                for part, codes in _codes(values[column], levels):
                    by_column[column, part] = found = bin_of[codes]
                    if is_wide[column]:
                        by_column[high_bytes[column], part] = found >> 8

        in_slices(assign, len(values), values.size)
        return Bins(by_column, high_bytes, counts, self.categories > 0, self.directions)


def _codes(values: Floats, levels: int) -> Iterator[tuple[slice, Ints]]:
    """A part at a time, which saves memory. An unknown value's code follows the others."""
    step = max(levels, _ROWS_AT_ONCE)
    for start in range(0, len(values), step):
        part = slice(start, start + step)
        yield part, np.fmin(values[part], levels).astype(np.int64)


def _commonest_codes(values: Floats, levels: int) -> Floats:
    counts = np.zeros(levels, np.int64)
    for _, codes in _codes(values, levels):
        counts += np.bincount(codes, minlength=levels)[:levels]
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    return np.sort(commonest).astype(np.float64)


def _quantiles(values: Floats, max_bins: int) -> Floats:
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    steps = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(steps) >= max_bins:
        # Half of a value's size is its rows and half is its own, so that one very common value
        # does not use up the bins of all the others.
        sizes = (steps + 1) / len(ordered) + np.arange(1, len(steps) + 1) / (len(steps) + 1)
        places = sizes.searchsorted(2 * np.arange(1, max_bins) / max_bins)
        steps = steps[np.unique(places.clip(max=len(steps) - 1))]
    return midpoints(ordered[steps], ordered[steps + 1])
