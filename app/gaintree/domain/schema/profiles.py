"""How a column's values were distributed in training, and how far others are from that."""

from dataclasses import dataclass

import numpy as np

from gaintree.domain.types import Floats, Ints

BINS, LISTED_CATEGORIES = 10, 20
SAMPLED_ROWS = 50_000
FAR = 0.2  # of the training range: a value that far beyond it is out of range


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
        known, low, high = np.sort(sample[sample == sample]), 0.0, 0.0
        if is_ordered:
            places = np.arange(1, BINS if len(known) else 0) * len(known) // BINS
            # Also the value before each, so that one which fills several bins gets its own.
            below = known.searchsorted(known[places[1:]][known[places[1:]] == known[places[:-1]]])
            edges = np.unique(known[np.append(places, (below - 1).clip(0))])
            low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)]).tolist()
            edges = edges[edges < high]
        else:
            codes, sizes = np.unique(known, return_counts=True)
            edges = np.sort(codes[np.argsort(-sizes, kind="stable")[:LISTED_CATEGORIES]])
        counts = _counts(sample, edges, is_ordered)
        return cls(is_ordered, tuple(edges.tolist()), tuple(counts.tolist()), low, high)

    @property
    def typical(self) -> float | None:
        """A value that training had: one near the median, or the commonest category."""
        if self.is_ordered:
            middle = np.cumsum(self.counts[:-1]).searchsorted(sum(self.counts[:-1]) / 2)
            return (*self.edges, self.high)[middle] if any(self.counts[:-1]) else None
        return self.edges[np.argmax(self.counts[:-2])] if self.edges else None

    @property
    def usual_range(self) -> tuple[float, float]:
        """A number outside it is far from any in training: by its distance, or by being much nearer
        to zero, as a share is that is sent in place of a percentage."""
        margin = FAR * self.high - FAR * self.low
        least = max(self.low - margin, self.low / 2 if self.low > 0 else -np.inf)
        return least, min(self.high + margin, self.high / 2 if self.high < 0 else np.inf)

    def psi(self, values: Floats) -> tuple[float, float]:
        """The population stability index of these values, and about the most that chance gives."""
        before, now = np.array(self.counts), _counts(values, np.array(self.edges), self.is_ordered)
        before, now = (counts[before + now > 0] + 0.5 for counts in (before, now))
        shares, other = before / before.sum(), now / now.sum()
        freedom = len(before) - 1
        chance = (freedom + 3 * (2 * freedom) ** 0.5) * (1 / before.sum() + 1 / now.sum())
        return float((other - shares) @ np.log(other / shares)), float(chance)


def sampled_rows(size: int) -> Ints:
    if size <= SAMPLED_ROWS:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).integers(size, size=SAMPLED_ROWS))


def flag_values(values: Floats, profile: Profile) -> tuple[float, ...]:
    """The two values of a number that is a flag, such as 0 and 1 or -1 and 1."""
    low, high = profile.low, profile.high
    may_be = profile.is_ordered and (low, high) in ((0, 1), (1, 2), (-1, 1))
    return (low, high) if may_be and not ((values > low) & (values < high)).any() else ()


def _counts(values: Floats, edges: Floats, is_ordered: bool) -> Ints:
    bins = edges.searchsorted(values)
    if not is_ordered:
        bins[np.append(edges, np.nan)[bins] != values] = len(edges)
    bins[values != values] = len(edges) + 1
    return np.bincount(bins, minlength=len(edges) + 2)
