"""Which rows are held out. Evaluation, pruning and the teacher all ask here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.types import Flags, Floats, Ints

FEWEST_ROWS = 30  # with fewer there is too little to validate on
LATER_SHARE = 0.5  # of the rows, the latest that folds by time hold out between them
PERIODS = 20

_Part = tuple[Flags, Flags]  # by row: whether it is learned from, and whether it is scored


class Fold(NamedTuple):
    """Rows in ascending order."""

    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Holdout:
    target: Floats
    groups: Ints | None = None
    times: Floats | None = None

    def folds(self, rows: Ints, count: int, used: int | None = None, seed: int = 0) -> list[Fold]:
        """Of `count` folds of these rows, as many as are `used`, less any that come out empty.

        Without times the folds are stratified. With them, each learns from the rows before it, and
        the latest comes first. With groups too, it learns from no group that it is scored on.
        """
        used = used or count
        if self.times is None:
            fold_of = self._stratified(rows, count, seed)
            parts = [(fold_of != fold, fold_of == fold) for fold in range(used)]
        else:
            span = min(used / count, LATER_SHARE)
            period = periods(self.times[rows], 1 - span * np.arange(used, 0, -1) / used)
            parts = [(period < used - fold, period == used - fold) for fold in range(used)]
            if self.groups is not None:
                parts = _apart(self.groups[rows], parts, self._stratified(rows, count, seed))
        return [
            Fold(rows[train], rows[test]) for train, test in parts if train.any() and test.any()
        ]

    def bags(self, count: int, share: float) -> Flags:
        """[count, rows]: samples of a `share` of the rows, which take whole groups or periods."""
        units = self.clusters(np.arange(len(self.target)))
        size = len(self.target) if units is None else int(units.max()) + 1
        random, bags = np.random.default_rng(0), np.empty((count, size), np.bool_)
        for first in range(0, count, 10):  # of every ten samples, each row is in equally many
            turns = random.permutation(size) % 10
            for number in range(first, min(first + 10, count)):
                bags[number] = ((np.arange(10) + number) % 10 < round(10 * share)).take(turns)
        bags[~bags.any(axis=1)] = True
        return bags if units is None else bags[:, units]

    def clusters(self, rows: Ints) -> Ints | None:
        """A number from 0 for each row, shared by those that may err together; None if none do."""
        if self.groups is not None:
            units = self.groups[rows]
        elif self.times is not None:
            units = periods(self.times[rows], np.arange(1, PERIODS) / PERIODS)
        else:
            return None
        return np.unique(units, return_inverse=True)[1]

    def _stratified(self, rows: Ints, count: int, seed: int) -> Ints:
        """A fold for each row, so that all folds get alike targets."""
        target, units = self.target[rows], None if self.groups is None else self.clusters(rows)
        if units is not None:
            target = sum_by(units, target, 0) / np.bincount(units)
        random = np.random.default_rng(seed)
        shuffled = random.permutation(len(target))
        order = shuffled[target[shuffled].argsort(kind="stable")]
        # Each run of neighbours is shuffled afresh, or the last fold would get the largest of each.
        turns = random.permuted(np.tile(np.arange(count), (len(target) // count + 1, 1)), axis=1)
        fold_of = np.empty(len(target), np.int64)
        fold_of[order] = turns.ravel()[: len(target)]
        return fold_of if units is None else fold_of[units]


def periods(times: Floats, shares: Floats) -> Ints:
    """Each row's period, when the later periods start after about these shares of the rows.

    Rows of one time stay together, and the earliest time is always in period 0.
    """
    levels, counts = np.unique(times, return_counts=True)
    before = (counts.cumsum() - counts)[1:] / len(times)
    nearest = ((before[1:] + before[:-1]) / 2).searchsorted(shares)
    starts = levels[1:][nearest] if len(before) else np.full(len(shares), np.inf)
    return starts.searchsorted(times, "right")


def _apart(groups: Ints, parts: list[_Part], fold_of: Ints) -> list[_Part]:
    """Folds by time, in which no group is both learned from and scored.

    Each scores the groups that are new in its period. Of the others it scores its own share, on
    all their later rows, and does without their earlier ones. No row is scored twice.
    """
    apart, is_scored = [], np.zeros(len(groups), np.bool_)
    for fold, (earlier, period) in enumerate(parts):
        is_new = period & ~np.isin(groups, groups[earlier])
        test = (is_new | (~earlier & (fold_of == fold))) & ~is_scored
        is_scored |= test
        apart.append((earlier & ~np.isin(groups, groups[test]), test))
    return apart
