"""Scans of one sorted list for its best cut.

A scan moves one instance at a time from the second side to the first, which starts with those in
`moved`. It keeps the first of equally good cuts, which is the lowest threshold.
"""

import math

import numpy as np
from numpy import uint32

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.impurity import purity, term
from gaintree.domain.kernels.layout import NEW_VALUE, UNUSABLE, Search
from gaintree.domain.types import Floats, Ids

STRETCH = 32
LN2 = math.log(2)
_ZERO_ONE = np.array([0.0, 1.0])  # a look-up, where a test would be a branch that cannot be guessed
LEFT, WHOLE, TERMS, WEIGHT = range(4)  # the rows of the scratch array, by class


@inline
def _is_open(next_entry: int, left: float, n_samples: float, least: float) -> bool:
    return (next_entry & NEW_VALUE != 0) & (left >= least) & (n_samples - left >= least)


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
    weights: Floats,
    plain: bool,
    mean: float,
    n_samples: float,
    least: float,
    margin: float,
) -> tuple[float, int]:
    """Scan for squared error. Returns the gain and the position, which is 0 if there is no cut."""
    left = residual = 0.0
    for entry in moved:
        left += weights[entry >> 2]
        residual += weights[entry >> 2] * (targets[entry >> 2] - mean)
    best = bar = UNUSABLE
    position = 0
    for at in range(len(entries) - 1):
        weight = 1.0 if plain else weights[entries[at] >> 2]
        left += weight
        residual += weight * (targets[entries[at] >> 2] - mean)
        spread = left * (n_samples - left)
        if residual * residual > bar * spread and _is_open(entries[at + 1], left, n_samples, least):
            best, position = residual * residual / spread, at + 1
            bar = best + margin
    return best, position


@inner
def scan_gini_of_two(
    entries: Ids, moved: Ids, boundary: int, size: int, least: float, margin: float
) -> tuple[float, int]:
    """Scan for Gini on unweighted rows of two classes; those from `boundary` on are the second.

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
    weights: Floats,
    scratch: Floats,
    classes: int,
    n_samples: float,
    least: float,
    margin: float,
    search: Search,
) -> tuple[float, int, int, float]:
    """Scan for entropy or Gini. The gain is not yet divided by the node's weighted count."""
    criterion, table = search.criterion, search.xlogx
    left, whole, terms, class_weight = (
        scratch[LEFT],
        scratch[WHOLE],
        scratch[TERMS],
        scratch[WEIGHT],
    )
    n_left = left_weighted = weighted = whole_terms = left_terms = right_terms = 0.0
    for label in range(classes):
        left[label] = 0.0
    for entry in moved:
        n_left += weights[entry >> 2]
        left[labels[entry >> 2]] += weights[entry >> 2] * class_weight[labels[entry >> 2]]
    for label in range(classes):
        weighted += whole[label]
        left_weighted += left[label]
        whole_terms += term(whole[label], criterion, table)
        terms[2 * label] = term(left[label], criterion, table)
        terms[2 * label + 1] = term(whole[label] - left[label], criterion, table)
        left_terms += terms[2 * label]
        right_terms += terms[2 * label + 1]
    before = purity(weighted, whole_terms, criterion, table)

    best, bar, best_weighted = UNUSABLE, UNUSABLE, 0.0
    position = cuts = 0
    pending = 0.0
    was_open = False
    last = len(entries) - 1
    for at in range(1, last + 1):
        label = labels[entries[at - 1] >> 2]
        weight = 1.0 if search.plain else weights[entries[at - 1] >> 2]
        pending += weight
        n_left += weight
        is_open = (entries[at] & NEW_VALUE != 0) & (n_left >= least)
        is_open &= n_samples - n_left >= least
        cuts += is_open
        # Gain is convex along a run of one class, so a cut between two open cuts cannot win.
        inside = was_open & (at < last) & (entries[min(at + 1, last)] & NEW_VALUE != 0)
        inside &= n_samples - n_left - weights[entries[at] >> 2] >= least
        was_open = is_open
        if (labels[entries[at] >> 2] == label) & (inside | (not is_open)):
            continue
        left[label] += pending * class_weight[label]
        left_weighted += pending * class_weight[label]
        pending = 0.0
        left_term = term(left[label], criterion, table)
        right_term = term(whole[label] - left[label], criterion, table)
        left_terms += left_term - terms[2 * label]
        right_terms += right_term - terms[2 * label + 1]
        terms[2 * label], terms[2 * label + 1] = left_term, right_term
        if is_open:
            gain = purity(left_weighted, left_terms, criterion, table) - before
            gain += purity(weighted - left_weighted, right_terms, criterion, table)
            if gain > bar:
                best, bar, position, best_weighted = gain, gain + margin, at, left_weighted
    return best, position, cuts, best_weighted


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
    weights: Floats,
    scratch: Floats,
    n_samples: float,
    least: float,
    margin: float,
    search: Search,
) -> tuple[float, int, int, float]:
    """`scan_classes` for two classes, which takes logarithms only where a cut could win.

    The best cut by Gini, which is cheap, sets a bar. A side's share of the gain in nats is at most
    excess² / (2 × weight × v), v being the smaller of its own p(1 - p) and the node's.
    """
    first_weight, second_weight = scratch[WEIGHT, 0], scratch[WEIGHT, 1]
    firsts, seconds = scratch[WHOLE, 0], scratch[WHOLE, 1]
    weighted = firsts + seconds
    share, before = seconds / weighted, _pair_purity(firsts, seconds, search)
    best = bar = UNUSABLE
    best_weighted = best_seconds = 0.0
    position = cuts = 0
    for by_gini in (True, False):
        n_left = n_second = 0.0
        for entry in moved:
            n_left += weights[entry >> 2]
            n_second += weights[entry >> 2] * (entry >> 2 >= boundary)
        for at in range(len(entries) - 1):
            instance = entries[at] >> 2
            weight = 1.0 if search.plain else weights[instance]
            n_left += weight
            n_second += weight * _ZERO_ONE[uint32(instance >= boundary)]
            left_seconds = n_second * second_weight
            left = (n_left - n_second) * first_weight + left_seconds
            excess, right = left_seconds - left * share, weighted - left
            is_open = _is_open(entries[at + 1], n_left, n_samples, least)
            cuts += is_open & by_gini
            if excess * excess <= bar * left * right or not is_open:
                continue
            if by_gini:
                bar = excess * excess / (left * right)
                best_weighted, best_seconds, position = left, left_seconds, at + 1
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
                best, best_weighted, position = gain, left, at + 1
        if by_gini and position:
            best = _pair_purity(best_weighted - best_seconds, best_seconds, search) - before
            best += _pair_purity(
                firsts - best_weighted + best_seconds, seconds - best_seconds, search
            )
            best -= 2 * margin  # so that this cut, or a lower one that ties, clears it
            bar = best * LN2 * share * (1 - share) / weighted  # the gain is at most chi-squared
        elif by_gini:
            break
    return best, position, cuts, best_weighted
