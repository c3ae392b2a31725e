"""Scans of one sorted list for its best cut.

A scan moves one instance at a time from the second side to the first, which starts with those in
`moved`. It keeps the first of equally good cuts, which is the lowest threshold.
"""

import math

import numpy as np
from numpy import uint32

from app.domain.arrays import Floats, Ids
from app.domain.kernels.compiling import inline, inner
from app.domain.kernels.impurity import purity, term
from app.domain.kernels.layout import (
    NEW_VALUE,
    UNUSABLE,
    Search,
)

STRETCH = 32
LN2 = math.log(2)
_ZERO_ONE = np.array([0.0, 1.0])  # a look-up, where a test would be a branch that cannot be guessed
LEFT, WHOLE, TERMS, WEIGHT = range(4)  # the rows of the scratch array, by class


@inline
def _is_open(next_entry: int, left: float, rows: float, least: float) -> bool:
    return (next_entry & NEW_VALUE != 0) & (left >= least) & (rows - left >= least)


@inline
def _count_from(entries: Ids, limit: uint32) -> int:
    count = 0
    for i in range(len(entries)):
        count += entries[i] >= limit
    return count


@inner
def scan_means(
    entries: Ids,
    moved: Ids,
    targets: Floats,
    amounts: Floats,
    plain: bool,
    mean: float,
    rows: float,
    least: float,
    margin: float,
) -> tuple[float, int]:
    """Scan for squared error. Returns the gain and the position, which is 0 if there is no cut."""
    left = residual = 0.0
    for entry in moved:
        left += amounts[entry >> 2]
        residual += amounts[entry >> 2] * (targets[entry >> 2] - mean)
    best = bar = UNUSABLE
    position = 0
    for at in range(len(entries) - 1):
        amount = 1.0 if plain else amounts[entries[at] >> 2]
        left += amount
        residual += amount * (targets[entries[at] >> 2] - mean)
        spread = left * (rows - left)
        if residual * residual > bar * spread and _is_open(entries[at + 1], left, rows, least):
            best, position = residual * residual / spread, at + 1
            bar = best + margin
    return best, position


@inner
def scan_gini_of_two(
    entries: Ids, moved: Ids, boundary: int, size: int, least: float, margin: float
) -> tuple[float, int]:
    """Scan for Gini on whole rows of two classes; instances from `boundary` on are the second.

    The gain depends only on how far the first side's count of that class is from its share. That
    moves by less than 1 a row, so most stretches cannot hold a better cut and are only counted.
    """
    limit, share = uint32(boundary << 2), (size - boundary) / size
    seconds = _count_from(moved, limit)
    best = bar = UNUSABLE
    position = 0
    stretch = STRETCH if size > 32 * STRETCH else size
    for start in range(0, len(entries) - 1, stretch):
        part = entries[start : min(start + stretch, len(entries) - 1)]
        left = float(len(moved) + start)
        if stretch == STRETCH:
            gained, end = _count_from(part, limit), left + len(part)
            excess = seconds - left * share
            most = max(excess + gained * (1 - share), (len(part) - gained) * share - excess)
            if 2 * most * most <= bar * min(left * (size - left), end * (size - end)):
                seconds += gained
                continue
        for at in range(len(part)):
            left += 1.0
            seconds += part[at] >= limit
            excess, spread = seconds - left * share, left * (size - left)
            if 2 * excess * excess > bar * spread and _is_open(
                entries[start + at + 1], left, size, least
            ):
                best, position = 2 * excess * excess / spread, start + at + 1
                bar = best + margin
    return best, position


@inner
def scan_classes(
    entries: Ids,
    moved: Ids,
    labels: Ids,
    amounts: Floats,
    scratch: Floats,
    classes: int,
    rows: float,
    least: float,
    margin: float,
    search: Search,
) -> tuple[float, int, int, float]:
    """Scan for entropy or Gini. Returns the gain times the mass, and the first side's mass last."""
    criterion, table = search.criterion, search.xlogx
    left, whole, terms, weights = scratch[LEFT], scratch[WHOLE], scratch[TERMS], scratch[WEIGHT]
    left_rows = left_mass = mass = whole_terms = left_terms = right_terms = 0.0
    for label in range(classes):
        left[label] = 0.0
    for entry in moved:
        left_rows += amounts[entry >> 2]
        left[labels[entry >> 2]] += amounts[entry >> 2] * weights[labels[entry >> 2]]
    for label in range(classes):
        mass += whole[label]
        left_mass += left[label]
        whole_terms += term(whole[label], criterion, table)
        terms[2 * label] = term(left[label], criterion, table)
        terms[2 * label + 1] = term(whole[label] - left[label], criterion, table)
        left_terms += terms[2 * label]
        right_terms += terms[2 * label + 1]
    before = purity(mass, whole_terms, criterion, table)

    best, bar, best_mass = UNUSABLE, UNUSABLE, 0.0
    position = cuts = 0
    pending = 0.0
    was_open = False
    last = len(entries) - 1
    for at in range(1, last + 1):
        label = labels[entries[at - 1] >> 2]
        amount = 1.0 if search.plain else amounts[entries[at - 1] >> 2]
        pending += amount
        left_rows += amount
        is_open = (entries[at] & NEW_VALUE != 0) & (left_rows >= least)
        is_open &= rows - left_rows >= least
        cuts += is_open
        # Gain is convex along a run of one class, so a cut between two open cuts cannot win.
        inside = was_open & (at < last) & (entries[min(at + 1, last)] & NEW_VALUE != 0)
        inside &= rows - left_rows - amounts[entries[at] >> 2] >= least
        was_open = is_open
        if (labels[entries[at] >> 2] == label) & (inside | (not is_open)):
            continue
        left[label] += pending * weights[label]
        left_mass += pending * weights[label]
        pending = 0.0
        left_term = term(left[label], criterion, table)
        right_term = term(whole[label] - left[label], criterion, table)
        left_terms += left_term - terms[2 * label]
        right_terms += right_term - terms[2 * label + 1]
        terms[2 * label], terms[2 * label + 1] = left_term, right_term
        if is_open:
            gain = purity(left_mass, left_terms, criterion, table) - before
            gain += purity(mass - left_mass, right_terms, criterion, table)
            if gain > bar:
                best, bar, position, best_mass = gain, gain + margin, at, left_mass
    return best, position, cuts, best_mass


@inline
def _pair_purity(first: float, second: float, search: Search) -> float:
    criterion, table = search.criterion, search.xlogx
    terms = term(first, criterion, table) + term(second, criterion, table)
    return purity(first + second, terms, criterion, table)


@inner
def scan_entropy_of_two(
    entries: Ids,
    moved: Ids,
    boundary: int,
    amounts: Floats,
    scratch: Floats,
    rows: float,
    least: float,
    margin: float,
    search: Search,
) -> tuple[float, int, int, float]:
    """`scan_classes` for two classes, which takes logarithms only where a cut could win.

    The best cut by Gini, which is cheap, sets a bar. A side's share of the gain in nats is at most
    excess² / (2 × mass × v), v being the smaller of its own p(1 - p) and the node's.
    """
    first_weight, second_weight = scratch[WEIGHT, 0], scratch[WEIGHT, 1]
    firsts, seconds = scratch[WHOLE, 0], scratch[WHOLE, 1]
    mass = firsts + seconds
    share, before = seconds / mass, _pair_purity(firsts, seconds, search)
    best = bar = UNUSABLE
    best_mass = best_seconds = 0.0
    position = cuts = 0
    for by_gini in (True, False):
        left_rows = second_rows = 0.0
        for entry in moved:
            left_rows += amounts[entry >> 2]
            second_rows += amounts[entry >> 2] * (entry >> 2 >= boundary)
        for at in range(len(entries) - 1):
            instance = entries[at] >> 2
            amount = 1.0 if search.plain else amounts[instance]
            left_rows += amount
            second_rows += amount * _ZERO_ONE[uint32(instance >= boundary)]
            left_seconds = second_rows * second_weight
            left = (left_rows - second_rows) * first_weight + left_seconds
            excess, right = left_seconds - left * share, mass - left
            is_open = _is_open(entries[at + 1], left_rows, rows, least)
            cuts += is_open & by_gini
            if excess * excess <= bar * left * right or not is_open:
                continue
            if by_gini:
                bar = excess * excess / (left * right)
                best_mass, best_seconds, position = left, left_seconds, at + 1
                continue
            right_seconds = seconds - left_seconds
            left_v = min(left_seconds * (left - left_seconds) / left**2, share * (1 - share))
            right_v = min(right_seconds * (right - right_seconds) / right**2, share * (1 - share))
            if min(left_v, right_v) > 0:
                most = excess * excess * (1 / (left * left_v) + 1 / (right * right_v))
                if most < 2 * LN2 * best:
                    continue
            gain = _pair_purity(left - left_seconds, left_seconds, search) - before
            gain += _pair_purity(right - right_seconds, right_seconds, search)
            if gain > best + margin:
                best, best_mass, position = gain, left, at + 1
        if by_gini and position:
            best = _pair_purity(best_mass - best_seconds, best_seconds, search) - before
            best += _pair_purity(firsts - best_mass + best_seconds, seconds - best_seconds, search)
            best -= 2 * margin  # so that this cut, or a lower one that ties, clears it
            bar = best * LN2 * share * (1 - share) / mass  # the gain is at most chi-squared
        elif by_gini:
            break
    return best, position, cuts, best_mass
