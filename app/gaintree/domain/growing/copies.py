"""Making each row of a table one observation.

A row of whole weight n is n copies of it. Where the columns are few and coarse, such repeats are
separate observations that happen to agree, and a fold may part them. Where rows repeat far more
than the columns' variety explains, the repeats are one observation, which would otherwise be
learned in one fold and scored in the next.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.arrays import dot, sum_by
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.types import Flags, Floats, Ints

Keys = NDArray[np.uint64]

FEWEST_REPEATS = 0.01  # of the rows; fewer cannot move a score
MOST_EXPANDED = 200_000  # rows; the counts of a larger total are parted into about so many
FEWEST_WITH_FACTOR = 10  # distinct rows: so many counts seldom share a factor by chance
MOST_GRID_CELLS = 100  # more distinct rows are enough to learn from, even as copies
FEWEST_PER_GRID_CELL = 10
_SAMPLED_ROWS = 10_000
_SAMPLED_REPEATS = 1000


class Observations(NamedTuple):
    data: Dataset
    n_copies: int  # rows of the table that were merged into an earlier one


class _Distinct(NamedTuple):
    """A table's distinct rows."""

    rows: Ints  # where each first stands
    keys: Keys
    counts: Ints  # how often it stands there, or is counted by whole weights
    weights: Floats  # in all


def as_observations(data: Dataset) -> Observations:
    """The table with copies merged into one weighted row, and with counts expanded."""
    keys = _row_keys(data)
    ordered = np.sort(keys)
    n_repeats = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
    has_counts = _has_counts(data, n_repeats)
    if not has_counts and n_repeats < FEWEST_REPEATS * len(data):
        return Observations(data, 0)

    by_row = data.row_weights.astype(np.int64) if has_counts else np.ones(len(data), np.int64)
    distinct = _distinct_rows(data, keys, by_row)
    counts = distinct.counts
    if not _is_small_grid(data, distinct):
        reduced = distinct._replace(counts=counts // _common_factors(data, distinct))
        counts = np.ones_like(counts) if _are_copies(data, reduced) else reduced.counts
    if np.array_equal(counts, distinct.counts):
        natural = _expanded(data, np.arange(len(data)), by_row, data.row_weights)
        return Observations(natural if has_counts else data, 0)
    merged = _expanded(data, distinct.rows, counts, distinct.weights)
    return Observations(merged, max(0, len(data) - len(merged)))


def _has_counts(data: Dataset, n_repeats: int) -> bool:
    """A survey's whole weights are no counts: its rows repeat, and none stands for just one."""
    if data.weights is None or (data.weights % 1).any() or (data.weights == 1).all():
        return False
    return n_repeats == 0 or bool(data.weights.min() == 1)


def _columns(data: Dataset) -> list[Floats]:
    """All that tells rows apart, the target last."""
    structure = [part.astype(np.float64) for part in (data.groups, data.times) if part is not None]
    return [*data.values, *structure, data.target]


def _hashed(cells: Floats, column: int) -> Keys:
    """SplitMix64's mixing, after a start that differs by column."""
    bits = (cells + 0.0).view(np.uint64)  # adding zero clears the sign of -0.0
    bits += np.uint64((column + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def _row_keys(data: Dataset) -> Keys:
    """The sum of its cells' hashes, from which any one can be taken out again."""
    keys, columns = np.zeros(len(data), np.uint64), _columns(data)
    for start in range(0, len(data), 1 << 15):  # a part at a time stays in the cache
        part = slice(start, start + (1 << 15))
        for column, cells in enumerate(columns):
            keys[part] += _hashed(cells[part], column)
    return keys


def _distinct_rows(data: Dataset, keys: Keys, counts: Ints) -> _Distinct:
    _, firsts, place_of = np.unique(keys, return_index=True, return_inverse=True)
    order = firsts.argsort()
    return _Distinct(
        rows=firsts[order],
        keys=keys[firsts[order]],
        counts=np.bincount(place_of, counts)[order].astype(np.int64),
        weights=sum_by(place_of, data.row_weights, len(firsts))[order],
    )


def _is_small_grid(data: Dataset, distinct: _Distinct) -> bool:
    """A few cells that are each met often, such as the hours of a day by their sine and cosine.

    Unlike measurements, such rows share the values of most columns with each other.
    """
    n_distinct = len(distinct.rows)
    if n_distinct > MOST_GRID_CELLS or distinct.counts.mean() < FEWEST_PER_GRID_CELL:
        return False
    n_values = [len(np.unique(cells)) for cells in data.values[:, distinct.rows]]
    return bool(len(n_values) and np.median(n_values) < 0.8 * n_distinct)


def _common_factors(data: Dataset, distinct: _Distinct) -> Ints:
    """For each, the factor of all the counts in its class: 5, if that was copied five times.

    Round counts share a factor too, but few of them are that factor itself. And the categories of
    a lone column may well have equally many rows.
    """
    if len(data.values) == 1 and data.categories[0]:
        return np.ones_like(distinct.counts)
    classes = np.zeros(len(distinct.rows), np.int64)
    if data.classes:
        classes = data.target[distinct.rows].astype(np.int64)
    sizes = np.bincount(classes)
    factors = np.zeros(len(sizes), np.int64)
    np.gcd.at(factors, classes, distinct.counts)
    n_once = np.bincount(classes, distinct.counts == factors[classes])
    is_copied = (n_once >= FEWEST_WITH_FACTOR) & (n_once > sizes / 3)
    return np.where(is_copied, factors, 1)[classes]


def _are_copies(data: Dataset, distinct: _Distinct) -> bool:
    counts = distinct.counts
    is_repeated = counts > 1
    if (counts - 1).sum() < FEWEST_REPEATS * counts.sum():
        return False
    columns = [cells[distinct.rows] for cells in _columns(data)]
    # The target is left out, since a rule may fix it.
    without_target = distinct.keys - _hashed(columns[-1], len(columns) - 1)
    _, alike, n_targets = np.unique(without_target, return_inverse=True, return_counts=True)
    equal_pairs = _share_of_equal_pairs(np.bincount(alike, counts))
    if equal_pairs < 2 * _chance_of_equal_pairs(columns[: len(data.values)], counts):
        return False
    # Columns that go together make more repeats than that. Such repeats still show what they are:
    # they come with other targets, or they lie among single rows that differ in only one cell.
    if np.mean(n_targets[alike[is_repeated]] > 1) > 0.5:
        return False
    if is_repeated.mean() > 0.5:
        return True
    sampled = np.flatnonzero(is_repeated)[:: 1 + is_repeated.sum() // _SAMPLED_REPEATS]
    near = [_is_equal_but_for(column, columns, distinct, sampled) for column in range(len(columns))]
    return bool(np.any(near, axis=0).mean() < 0.5)


def _share_of_equal_pairs(counts: NDArray[Any]) -> float:
    total = float(counts.sum())
    return dot(counts / total, (counts - 1) / (total - 1))


def _chance_of_equal_pairs(columns: list[Floats], counts: Ints) -> float:
    """That two rows would be equal, if the columns were independent."""
    drawn = np.random.default_rng(0).choice(len(counts), _SAMPLED_ROWS, p=counts / counts.sum())
    by_value = (np.unique(cells[drawn], return_counts=True)[1] for cells in columns)
    return math.prod(map(_share_of_equal_pairs, by_value))


def _is_equal_but_for(
    column: int, columns: list[Floats], distinct: _Distinct, chosen: Ints
) -> Flags:
    """For each chosen row, whether another differs from it in this column alone."""
    rest = distinct.keys - _hashed(columns[column], column)
    ordered = np.sort(rest)
    n_equal = ordered.searchsorted(rest[chosen], "right") - ordered.searchsorted(rest[chosen])
    return n_equal > 1


def _expanded(data: Dataset, rows: Ints, counts: Ints, weights: Floats) -> Dataset:
    """Each of these rows as so many observations, which share its weight."""
    if counts.sum() <= max(MOST_EXPANDED, len(data)):
        places = np.arange(len(rows)).repeat(counts)
        shares = (weights / counts)[places]
    else:
        places, sizes = _parted(counts)
        shares = sizes * (weights / counts)[places]
    return replace(data.take(rows[places]), weights=None if (shares == 1).all() else shares)


def _parted(counts: Ints) -> tuple[Ints, Ints]:
    """The counts in parts, and where each came from. Each is halved as by tossing coins, so that
    the parts differ as separate observations would."""
    random, largest = np.random.default_rng(0), counts.sum() / MOST_EXPANDED
    places, sizes = np.arange(len(counts)), counts.copy()
    while (is_large := sizes > 2 * largest).any():
        halves = random.binomial(sizes[is_large], 0.5)
        sizes[is_large] -= halves
        places, sizes = np.append(places, places[is_large]), np.append(sizes, halves)
    return places[sizes > 0], sizes[sizes > 0]
