"""The scan for entropy among two classes, which takes logarithms only where a cut could win.

It goes by chunks of the list. A first pass finds a good cut between chunks, which sets a gain to
beat. Gain is convex, so no cut inside a chunk beats both of those that would move just one class
of it. In the second pass most chunks are therefore only counted.

The second class is called the positives. A cut is given by its left side's rows and positives.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint32

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.exact.scans import (
    CLASS_WEIGHT,
    WHOLE,
    Cut,
    ScanParams,
    count_from,
    is_allowed,
)
from gaintree.domain.kernels.exact.sorting import FLAG_BITS
from gaintree.domain.kernels.impurity import xlogx
from gaintree.domain.kernels.layout import NEW_VALUE, UNUSABLE, SearchParams
from gaintree.domain.types import Floats, Ids

_LN_2 = math.log(2)  # nats in a bit
_ZERO_ONE = np.array([0.0, 1.0])  # a look-up, where a test would be an unpredictable branch


class _Node(NamedTuple):
    negatives: float  # weighted counts
    positives: float
    negative_weight: float  # class weights
    positive_weight: float
    purity: float


@inline
def _purity(negatives: float, positives: float, table: Floats) -> float:
    return xlogx(negatives, table) + xlogx(positives, table) - xlogx(negatives + positives, table)


@inline
def _counts(
    entries: Ids, first_positive: uint32, weights: Floats, unweighted: bool
) -> tuple[float, float]:
    """The rows of these entries, and the positives among them."""
    if unweighted:
        return float(len(entries)), float(count_from(entries, first_positive))
    n_samples = n_positive = 0.0
    for i in range(len(entries)):
        weight = weights[entries[i] >> FLAG_BITS]
        n_samples += weight
        n_positive += weight * _ZERO_ONE[uint32(entries[i] >= first_positive)]
    return n_samples, n_positive


@inline
def _chi_squared(node: _Node, n_left: float, n_positive: float) -> tuple[float, float]:
    """A cut's chi-squared, as a numerator and a denominator. Its gain in nats is at most that."""
    negatives = (n_left - n_positive) * node.negative_weight
    positives = n_positive * node.positive_weight
    left = negatives + positives
    whole = node.negatives + node.positives
    excess = positives * node.negatives - negatives * node.positives
    return excess * excess * whole, node.negatives * node.positives * left * (whole - left)


@inner
def _gain(node: _Node, n_left: float, n_positive: float, to_beat: float, table: Floats) -> float:
    """A cut's gain, or UNUSABLE if a bound shows that it is under `to_beat`.

    A side's share of the gain in nats is at most excess² / (2 × variance). The variance is the
    side's weight times the smaller of its own p(1 - p) and the node's.
    """
    negatives = (n_left - n_positive) * node.negative_weight
    positives = n_positive * node.positive_weight
    right_negatives = node.negatives - negatives
    right_positives = node.positives - positives
    left = negatives + positives
    right = right_negatives + right_positives
    share = node.positives / (node.negatives + node.positives)
    excess = positives - left * share
    left_variance = min(negatives * positives / left, left * share * (1 - share))
    right_variance = min(right_negatives * right_positives / right, right * share * (1 - share))
    if min(left_variance, right_variance) > 0:
        bound = excess * excess * (left_variance + right_variance)
        if bound < 2 * _LN_2 * to_beat * left_variance * right_variance:
            return UNUSABLE
    sides = _purity(negatives, positives, table) + _purity(right_negatives, right_positives, table)
    return sides - node.purity


@inline
def _screened_gain(
    node: _Node, n_left: float, n_positive: float, to_beat: float, table: Floats
) -> float:
    """As `_gain`, but it tries the quicker bound of chi-squared first."""
    numerator, denominator = _chi_squared(node, n_left, n_positive)
    if numerator < _LN_2 * to_beat * denominator:
        return UNUSABLE
    return _gain(node, n_left, n_positive, to_beat, table)


@inner
def scan_entropy_of_two(
    entries: Ids,
    moved: Ids,
    boundary: int,
    weights: Floats,
    by_class: Floats,
    scan: ScanParams,
    search: SearchParams,
) -> Cut:
    """As `scan_classes`. The instances from `boundary` on are the positives."""
    first_positive = uint32(boundary << FLAG_BITS)
    table = search.xlogx
    negatives, positives = by_class[WHOLE, 0], by_class[WHOLE, 1]
    negative_weight, positive_weight = by_class[CLASS_WEIGHT, 0], by_class[CLASS_WEIGHT, 1]
    purity = _purity(negatives, positives, table)
    node = _Node(negatives, positives, negative_weight, positive_weight, purity)
    last = len(entries) - 1
    chunk_size = 8 + 8 * int(math.sqrt(len(entries)) / 32)  # about a quarter of the root, in eights
    n_moved, moved_positive = _counts(moved, first_positive, weights, search.plain)

    # The first pass counts the allowed cuts, and finds the greatest chi-squared between chunks.
    n_left, n_positive = n_moved, moved_positive
    greatest = best_left = best_positive = 0.0
    n_allowed = 0
    for start in range(0, last, chunk_size):
        stop = min(start + chunk_size, last)
        size, chunk_positive = _counts(entries[start:stop], first_positive, weights, search.plain)
        if n_left >= scan.min_samples and scan.n_samples - n_left - size >= scan.min_samples:
            following = entries[start + 1 : stop + 1]
            for i in range(len(following)):
                n_allowed += following[i] & NEW_VALUE
        else:
            cut_left = n_left
            for at in range(start, stop):
                cut_left += weights[entries[at] >> FLAG_BITS]
                n_allowed += is_allowed(entries[at + 1], cut_left, scan)
        n_left += size
        n_positive += chunk_positive
        numerator, denominator = _chi_squared(node, n_left, n_positive)
        if numerator > greatest * denominator and is_allowed(entries[stop], n_left, scan):
            greatest = numerator / denominator
            best_left, best_positive = n_left, n_positive
    if n_allowed == 0:
        return Cut(UNUSABLE, 0, 0, 0.0)
    best = UNUSABLE
    if greatest:  # a little lower, so that this cut, or an earlier one that ties, is found again
        best = _gain(node, best_left, best_positive, 0.0, table) - 2 * scan.margin

    # The second pass looks inside the chunks that may hold a better cut.
    n_left, n_positive = n_moved, moved_positive
    position = 0
    for start in range(0, last, chunk_size):
        stop = min(start + chunk_size, last)
        size, chunk_positive = _counts(entries[start:stop], first_positive, weights, search.plain)
        with_positives = n_left + chunk_positive
        with_negatives = n_left + size - chunk_positive
        can_skip = (
            _screened_gain(node, with_positives, n_positive + chunk_positive, best, table) < best
            and _screened_gain(node, with_negatives, n_positive, best, table) < best
        )
        if not can_skip:
            cut_left, cut_positive = n_left, n_positive
            for at in range(start, stop):
                weight = weights[entries[at] >> FLAG_BITS]
                cut_left += weight
                cut_positive += weight * _ZERO_ONE[uint32(entries[at] >= first_positive)]
                if is_allowed(entries[at + 1], cut_left, scan):
                    gain = _screened_gain(node, cut_left, cut_positive, best, table)
                    if gain > best + scan.margin:
                        best = gain
                        best_left, best_positive = cut_left, cut_positive
                        position = at + 1
        n_left += size
        n_positive += chunk_positive
    left_weighted = (best_left - best_positive) * negative_weight + best_positive * positive_weight
    return Cut(best, position, n_allowed, left_weighted)
