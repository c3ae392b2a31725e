"""How a column's values were distributed in training, and how far others are from that."""

from dataclasses import dataclass

import numpy as np

from gaintree.domain.types import Floats, Ints

BINS = 10
LISTED_CATEGORIES = 20
SAMPLED_ROWS = 50_000
FAR = 0.2  # of the training range: a value that far beyond it is out of range
_FLAGS = ((0, 1), (1, 2), (-1, 1))


@dataclass(frozen=True)
class Profile:
    is_ordered: bool
    # The greatest number in each bin but the last; or the category of each bin but the last, which
    # holds all others.
    edges: tuple[float, ...]
    counts: tuple[int, ...]  # in a sample of the rows, by bin and then unknown
    low: float = 0.0  # of the numbers
    high: float = 0.0

    @classmethod
    def of(cls, values: Floats, is_ordered: bool) -> "Profile":
        sample = values[sampled_rows(len(values))]
        known = np.sort(sample[~np.isnan(sample)])
        low = high = 0.0
        if is_ordered:
            low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)]).tolist()
            edges = _quantile_edges(known)
            edges = edges[edges < high]
        else:
            edges = _commonest_codes(known)
        counts = _counts(sample, edges, is_ordered)
        return cls(is_ordered, tuple(edges.tolist()), tuple(counts.tolist()), low, high)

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

    def psi(self, values: Floats) -> tuple[float, float]:
        """The population stability index of these values, and about the most that chance gives."""
        trained = np.array(self.counts)
        counted = _counts(values, np.array(self.edges), self.is_ordered)
        is_used = trained + counted > 0
        # Half a row in each bin keeps the logarithm finite.
        before, now = trained[is_used] + 0.5, counted[is_used] + 0.5
        expected, actual = before / before.sum(), now / now.sum()
        psi = (actual - expected) @ np.log(actual / expected)
        # By chance it is a scaled chi-squared. This is that one's mean plus three deviations.
        freedom = len(before) - 1
        chance = (freedom + 3 * (2 * freedom) ** 0.5) * (1 / before.sum() + 1 / now.sum())
        return float(psi), float(chance)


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


def _counts(values: Floats, edges: Floats, is_ordered: bool) -> Ints:
    last_bin, unknown_bin = len(edges), len(edges) + 1
    bins = edges.searchsorted(values)
    if not is_ordered:
        is_unlisted = np.append(edges, np.nan)[bins] != values
        bins[is_unlisted] = last_bin
    bins[np.isnan(values)] = unknown_bin
    return np.bincount(bins, minlength=unknown_bin + 1)
