"""The rows and the bins that an ensemble and a search work on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR, THRESHOLD
from gaintree.domain.types import Floats, Ints

MOST_ROWS, MOST_CELLS, FEWEST_SAMPLED = 150_000, 2_400_000, 20_000
EXACT_DEPTH, EXACT_CUTS, EXACT_CELLS = 6, 32, 1_000_000
SHARP = 25.0  # the chi-squared of a cut that the best of many on noise seldom reaches
TIME_BINS = 8
# Not a usual seed: in a table that was generated from the same one, the draws would be a column.
_SEED = 0x9E3779B97F4A7C15


class Drawn(NamedTuple):
    data: Dataset  # its weights make up for the rows that were not drawn
    own_weights: Floats  # what its rows weigh in the table


def draw_sample(data: Dataset, most: int | None = None) -> Drawn:
    """At most so many rows. Rare classes keep all theirs."""
    most = most or int(np.clip(MOST_CELLS // max(1, len(data.values)), FEWEST_SAMPLED, MOST_ROWS))
    if len(data) <= most:
        return Drawn(data, data.row_weights)
    labels = data.target.astype(np.int64) if data.classes else np.zeros(len(data), np.int64)
    counts = np.bincount(labels)
    # The cap on each class that leaves that many rows in all.
    ordered = np.sort(counts)
    caps = (most - (ordered.cumsum() - ordered)) / np.arange(len(ordered), 0, -1)
    cap = caps[(caps <= ordered).argmax()]
    rates = (cap / counts.clip(1)).clip(max=1.0)[labels]
    rows = np.flatnonzero(np.random.default_rng(_SEED).random(len(data)) < rates)
    sample = replace(data, weights=data.row_weights / rates).subset(rows)
    return Drawn(sample, data.row_weights[rows])


def sample_of(data: Dataset, most: int | None = None) -> Dataset:
    return draw_sample(data, most).data


def binning_for(data: Dataset, directions: Ints | None, most: int = 128) -> Binning:
    """Few bins make a search quick and smooth. They would hide a sharp cut, so it gets an edge.

    The date that validation goes by gets so few that it can show a trend but not single days.
    """
    max_bins = np.full(len(data.values), int(np.clip(1.5 * len(data) ** 0.5, 24, most)))
    wanted = _exact_cuts(sample_of(data, max(2000, EXACT_CELLS // len(data.values))).standardised())
    for column in data.time_columns:
        if data.times is not None and np.array_equal(data.values[column], data.times):
            max_bins[column], wanted[column] = TIME_BINS, np.empty(0)
    return Binning.of(data, max_bins, directions, wanted)


def _exact_cuts(data: Dataset) -> dict[int, Floats]:
    """By column, the most useful thresholds of a small exact tree on the numbers."""
    columns = np.flatnonzero(data.categories == 0)
    numbers = replace(data, values=data.values[columns], categories=data.categories[columns])
    criterion = ENTROPY if data.classes else SQUARED_ERROR
    params = GrowerParams(criterion, np.ones(data.classes), min_leaf=0.0, max_depth=EXACT_DEPTH)
    (tree,) = grow(numbers, params)
    gains = np.where(tree.splits.kind == THRESHOLD, tree.gains, 0.0)
    best = np.argsort(-gains, kind="stable")[:EXACT_CUTS]
    # An edge that chance has placed would let the teacher seem to predict noise.
    unit = 1 / (2 * np.log(2)) if data.classes else tree.counts.impurity[best]
    best = best[gains[best] > (SHARP + 3 * max(0, data.classes - 2)) * unit]
    return {
        int(columns[place]): tree.splits.threshold[best[tree.splits.column[best] == place]]
        for place in np.unique(tree.splits.column[best])
    }
