"""How a column's values were distributed in training."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.types import Floats, Ints

BINS = 10
LISTED_CATEGORIES = 20
SAMPLED_ROWS = 50_000
RARE_ROWS = 5  # a category with fewer might as well have been missed
FAR = 0.2  # of the training range: a value that far beyond it is out of range
_FLAGS = ((0, 1), (1, 2), (-1, 1))


@dataclass(frozen=True)
class Profile:
    is_ordered: bool
    # The greatest number in each bin but the last; or the category of each bin but the last, which
    # holds all others.
    edges: tuple[float, ...]
    counts: tuple[float, ...]  # in a sample of the rows, as `counts_of` gives them
    low: float = 0.0  # of the numbers
    high: float = 0.0
    is_weighted: bool = False
    rare_categories: int = 0
    # An ensemble is surer of its own rows than of any to come, so its answers are counted twice.
    held_out_counts: tuple[float, ...] = ()

    @classmethod
    def of(cls, values: Floats, is_ordered: bool, weights: Floats | None = None) -> "Profile":
        rows = sampled_rows(len(values))
        sample = values[rows]
        sample_weights = None if weights is None else weights[rows]
        known = _known_ascending(sample, sample_weights)
        low = high = 0.0
        if is_ordered:
            low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)]).tolist()
            edges = _quantile_edges(known)
            edges = edges[edges < high]
        else:
            edges = _commonest_codes(known)
        empty = cls(is_ordered, tuple(edges.tolist()), (), low, high, weights is not None)
        return replace(empty, counts=tuple(empty.counts_of(sample, sample_weights).tolist()))

    def with_rare_categories(self, codes: Floats) -> "Profile":
        rows = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
        return replace(self, rare_categories=int(np.count_nonzero((rows > 0) & (rows < RARE_ROWS))))

    def with_held_out(self, values: Floats, weights: Floats | None) -> "Profile":
        return replace(self, held_out_counts=tuple(self.counts_of(values, weights).tolist()))

    def counts_of(self, values: Floats, weights: Floats | None) -> Floats:
        """By bin, and then unknown. Weighted rows add up to their `effective_rows`."""
        edges = np.array(self.edges)
        last_bin, unknown_bin = len(edges), len(edges) + 1
        bins = edges.searchsorted(values)
        if not self.is_ordered:
            is_unlisted = np.append(edges, np.nan)[bins] != values
            bins[is_unlisted] = last_bin
        bins[np.isnan(values)] = unknown_bin
        counts = np.bincount(bins, weights, unknown_bin + 1).astype(np.float64)
        if weights is None:
            return counts
        return counts * (effective_rows(weights) / float(counts.sum()))

    @property
    def unknown_share(self) -> float:
        return self.counts[-1] / (sum(self.counts) or 1)

    @property
    def typical(self) -> float | None:
        """A value that training had: one near the median, or the commonest category."""
        if not self.is_ordered:
            listed_counts = self.counts[: len(self.edges)]
            return self.edges[np.argmax(listed_counts)] if self.edges else None
        known_counts = self.counts[:-1]
        if not any(known_counts):
            return None
        middle_bin = np.cumsum(known_counts).searchsorted(sum(known_counts) / 2)
        return (*self.edges, self.high)[middle_bin]

    @property
    def usual_range(self) -> tuple[float, float]:
        """A number outside this range is far from any in training.

        That is by its distance, or by being much nearer to zero, as a share is that is sent in
        place of a percentage.
        """
        margin = FAR * self.high - FAR * self.low  # in this form it cannot overflow
        least, most = self.low - margin, self.high + margin
        if self.low > 0:
            least = max(least, self.low / 2)
        if self.high < 0:
            most = min(most, self.high / 2)
        return least, most


def effective_rows(weights: Floats) -> float:
    """Kish's: how many rows of equal weight would tell as much."""
    shares = weights / weights.sum()
    return 1 / dot(shares, shares)


def sampled_rows(size: int) -> Ints:
    if size <= SAMPLED_ROWS:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).integers(size, size=SAMPLED_ROWS))


def flag_values(values: Floats, profile: Profile) -> tuple[float, ...]:
    """The two values of a number that is a flag, such as 0 and 1; none for any other."""
    low, high = profile.low, profile.high
    if not profile.is_ordered or (low, high) not in _FLAGS:
        return ()
    has_others = ((values > low) & (values < high)).any()
    return () if has_others else (low, high)


def _known_ascending(values: Floats, weights: Floats | None) -> Floats:
    """With weights, as many values again, in which each stands as often as its weight says."""
    is_known = ~np.isnan(values)
    known = values[is_known]
    if weights is None or len(known) == 0:
        return np.sort(known)
    order = known.argsort()
    weight_up_to = weights[is_known][order].cumsum()
    evenly_spaced = (np.arange(len(known)) + 0.5) / len(known) * weight_up_to[-1]
    return np.asarray(known[order][weight_up_to.searchsorted(evenly_spaced)])


def _quantile_edges(ascending: Floats) -> Floats:
    if len(ascending) == 0:
        return ascending
    quantiles = ascending[np.arange(1, BINS) * len(ascending) // BINS]
    # A value that fills several bins gets one of its own, by an edge at the value before it.
    repeated = quantiles[1:][quantiles[1:] == quantiles[:-1]]
    before_repeated = ascending[(ascending.searchsorted(repeated) - 1).clip(min=0)]
    return np.unique(np.append(quantiles, before_repeated))


def _commonest_codes(values: Floats) -> Floats:
    codes, counts = np.unique(values, return_counts=True)
    return np.sort(codes[np.argsort(-counts, kind="stable")[:LISTED_CATEGORIES]])
