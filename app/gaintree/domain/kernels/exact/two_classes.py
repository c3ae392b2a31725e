"""The scan for entropy among two classes, which takes logarithms only where a cut could win.

It goes by stretches of the list. The best cut between stretches sets a bar. Gain is convex, so no
cut inside a stretch beats both of those that would move just one class of it. Most stretches are
then only counted.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint32

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.exact.scans import WEIGHT, WHOLE, count_from, is_open
from gaintree.domain.kernels.impurity import xlogx
from gaintree.domain.kernels.layout import NEW_VALUE, UNUSABLE, SearchParams
from gaintree.domain.types import Floats, Ids

LN2 = math.log(2)
_ZERO_ONE = np.array([0.0, 1.0])  # a look-up, where a test would be a branch that cannot be guessed


class _Node(NamedTuple):
    firsts: float  # weighted counts
    seconds: float
    first_weight: float  # class weights
    second_weight: float
    purity: float


@inline
def _purity(first: float, second: float, table: Floats) -> float:
    return xlogx(first, table) + xlogx(second, table) - xlogx(first + second, table)


@inline
def _counts(entries: Ids, limit: uint32, weights: Floats, plain: bool) -> tuple[float, float]:
    """The rows of these entries, and those of the second class."""
    if plain:
        return float(len(entries)), float(count_from(entries, limit))
    n_samples = n_second = 0.0
    for i in range(len(entries)):
        weight = weights[entries[i] >> 2]
        n_samples, n_second = (
            n_samples + weight,
            n_second + weight * _ZERO_ONE[uint32(entries[i] >= limit)],
        )
    return n_samples, n_second


@inline
def _chi_squared(node: _Node, n_left: float, n_second: float) -> tuple[float, float]:
    """Of a cut, as a numerator and a denominator. Its gain in nats is at most that."""
    first, second = (n_left - n_second) * node.first_weight, n_second * node.second_weight
    left, weighted = first + second, node.firsts + node.seconds
    excess = second * node.firsts - first * node.seconds
    return excess * excess * weighted, node.firsts * node.seconds * left * (weighted - left)


@inner
def _gain(node: _Node, n_left: float, n_second: float, bar: float, table: Floats) -> float:
    """Of a cut, or UNUSABLE if it is clearly under the bar.

    A side's share of it in nats is at most excess² / (2 × weight × v), v being the smaller of its
    own p(1 - p) and the node's.
    """
    first, second = (n_left - n_second) * node.first_weight, n_second * node.second_weight
    other_first, other_second = node.firsts - first, node.seconds - second
    left, right = first + second, other_first + other_second
    share = node.seconds / (node.firsts + node.seconds)
    by_left = min(first * second / left, left * share * (1 - share))
    by_right = min(other_first * other_second / right, right * share * (1 - share))
    most = (second - left * share) ** 2 * (by_left + by_right)
    if min(by_left, by_right) > 0 and most < 2 * LN2 * bar * by_left * by_right:
        return UNUSABLE
    return _purity(first, second, table) + _purity(other_first, other_second, table) - node.purity


@inline
def _gain_from(node: _Node, n_left: float, n_second: float, bar: float, table: Floats) -> float:
    """The same, after a quicker test."""
    above, below = _chi_squared(node, n_left, n_second)
    return UNUSABLE if above < LN2 * bar * below else _gain(node, n_left, n_second, bar, table)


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
    search: SearchParams,
) -> tuple[float, int, int, float]:
    """As `scan_classes`. The instances from `boundary` on are of the second class."""
    limit, table, plain = uint32(boundary << 2), search.xlogx, search.plain
    firsts, seconds = scratch[WHOLE, 0], scratch[WHOLE, 1]
    purity = _purity(firsts, seconds, table)
    node = _Node(firsts, seconds, scratch[WEIGHT, 0], scratch[WEIGHT, 1], purity)
    last, stretch = len(entries) - 1, 8 + 8 * int(math.sqrt(len(entries)) / 32)
    n_left, n_second = _counts(moved, limit, weights, plain)
    greatest, best_left, best_second, cuts = 0.0, 0.0, 0.0, 0
    for start in range(0, last, stretch):
        stop = min(start + stretch, last)
        size, gained = _counts(entries[start:stop], limit, weights, plain)
        if n_left >= least and n_samples - n_left - size >= least:
            following = entries[start + 1 : stop + 1]
            for i in range(len(following)):
                cuts += following[i] & NEW_VALUE
        else:
            left = n_left
            for at in range(start, stop):
                left += weights[entries[at] >> 2]
                cuts += is_open(entries[at + 1], left, n_samples, least)
        n_left, n_second = n_left + size, n_second + gained
        above, below = _chi_squared(node, n_left, n_second)
        if above > greatest * below and is_open(entries[stop], n_left, n_samples, least):
            greatest, best_left, best_second = above / below, n_left, n_second

    # A little lower, so that this cut, or a lower one that ties, clears it.
    best = _gain(node, best_left, best_second, 0.0, table) - 2 * margin if greatest else UNUSABLE
    position = 0
    n_left, n_second = _counts(moved, limit, weights, plain)
    for start in range(0, last if cuts else 0, stretch):
        stop = min(start + stretch, last)
        size, gained = _counts(entries[start:stop], limit, weights, plain)
        if not (
            _gain_from(node, n_left + gained, n_second + gained, best, table) < best
            and _gain_from(node, n_left + size - gained, n_second, best, table) < best
        ):
            left, second = n_left, n_second
            for at in range(start, stop):
                weight = weights[entries[at] >> 2]
                left, second = (
                    left + weight,
                    second + weight * _ZERO_ONE[uint32(entries[at] >= limit)],
                )
                if is_open(entries[at + 1], left, n_samples, least):
                    gain = _gain_from(node, left, second, best, table)
                    if gain > best + margin:
                        best, best_left, best_second, position = gain, left, second, at + 1
        n_left, n_second = n_left + size, n_second + gained
    weighted = (best_left - best_second) * node.first_weight + best_second * node.second_weight
    return best, position, cuts, weighted
