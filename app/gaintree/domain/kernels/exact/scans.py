"""Scans of one sorted list for its best cut.

A scan moves one instance at a time from the right side to the left, which starts with those in
`moved`. It keeps the first of equally good cuts, which is the lowest threshold.

Their loops join conditions with `&` and add them up as numbers, which takes no branch.
"""

from typing import NamedTuple

from numpy import uint32

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.exact.sorting import FLAG_BITS
from gaintree.domain.kernels.impurity import purity, term
from gaintree.domain.kernels.layout import NEW_VALUE, UNUSABLE, SearchParams
from gaintree.domain.types import Floats, Ids

CHUNK = 32  # entries that a scan of two classes may skip together
_FEWEST_CHUNKS = 32  # in a shorter list, the test for skipping costs more than it saves

# The rows of `by_class`, which is scratch.
LEFT = 0  # each class's weighted count on the left side
WHOLE = 1  # and on both sides
TERMS = 2  # its term on the left side, and then on the right
CLASS_WEIGHT = 3
BY_CLASS_ROWS = 4


class ScanParams(NamedTuple):
    n_samples: float  # on both sides together
    min_samples: float  # on each side
    margin: float  # by which a cut must gain more than an earlier one


class Cut(NamedTuple):
    """What a scan found."""

    gain: float
    position: int  # of the first entry on the right side; 0 if no cut is allowed
    # Only gain ratio needs these, so the scans that never serve entropy give zeros.
    n_allowed: int  # how many cuts were allowed
    left_weighted: float  # the left side's weighted count


@inline
def is_allowed(next_entry: int, n_left: float, scan: ScanParams) -> bool:
    """Whether a cut may go before this entry: between two values, with enough on each side."""
    is_new_value = next_entry & NEW_VALUE != 0
    n_right = scan.n_samples - n_left
    return is_new_value & (n_left >= scan.min_samples) & (n_right >= scan.min_samples)


@inline
def count_from(entries: Ids, limit: uint32) -> int:
    """How many entries are at least `limit`."""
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
    unweighted: bool,
    mean: float,
    scan: ScanParams,
) -> Cut:
    """Scan for squared error. The gain is the left side's residual, squared, over both sizes."""
    n_left = residual = 0.0
    for entry in moved:
        instance = entry >> FLAG_BITS
        n_left += weights[instance]
        residual += weights[instance] * (targets[instance] - mean)
    best = to_beat = UNUSABLE
    position = 0
    for at in range(len(entries) - 1):
        instance = entries[at] >> FLAG_BITS
        weight = 1.0 if unweighted else weights[instance]
        n_left += weight
        residual += weight * (targets[instance] - mean)
        sizes = n_left * (scan.n_samples - n_left)
        if residual * residual > to_beat * sizes and is_allowed(entries[at + 1], n_left, scan):
            best = residual * residual / sizes
            to_beat = best + scan.margin
            position = at + 1
    return Cut(best, position, 0, 0.0)


@inner
def scan_gini_of_two(entries: Ids, moved: Ids, boundary: int, size: int, scan: ScanParams) -> Cut:
    """Scan for Gini on a node of `size` unweighted rows of two classes.

    The instances from `boundary` on are the positives. The gain depends only on the left side's
    excess of positives over its share. That moves by less than 1 a row, so most chunks cannot
    hold a better cut and are only counted.
    """
    first_positive = uint32(boundary << FLAG_BITS)
    share = (size - boundary) / size
    scan = ScanParams(float(size), scan.min_samples, scan.margin)
    positives = count_from(moved, first_positive)
    best = to_beat = UNUSABLE
    position = 0
    may_skip = size > _FEWEST_CHUNKS * CHUNK
    chunk_size = CHUNK if may_skip else size
    for start in range(0, len(entries) - 1, chunk_size):
        chunk = entries[start : min(start + chunk_size, len(entries) - 1)]
        n_left = float(len(moved) + start)
        if may_skip:
            chunk_positives = count_from(chunk, first_positive)
            excess = positives - n_left * share
            if_positives_first = excess + chunk_positives * (1 - share)
            if_negatives_first = (len(chunk) - chunk_positives) * share - excess
            most_excess = max(if_positives_first, if_negatives_first)
            n_after = n_left + len(chunk)
            least_sizes = min(n_left * (size - n_left), n_after * (size - n_after))
            if 2 * most_excess * most_excess <= to_beat * least_sizes:
                positives += chunk_positives
                continue
        for at in range(len(chunk)):
            n_left += 1.0
            positives += chunk[at] >= first_positive
            excess = positives - n_left * share
            sizes = n_left * (size - n_left)
            is_better = 2 * excess * excess > to_beat * sizes
            if is_better and is_allowed(entries[start + at + 1], n_left, scan):
                best = 2 * excess * excess / sizes
                to_beat = best + scan.margin
                position = start + at + 1
    return Cut(best, position, 0, 0.0)


@inner
def scan_classes(
    entries: Ids,
    moved: Ids,
    labels: Ids,
    weights: Floats,
    by_class: Floats,
    n_classes: int,
    scan: ScanParams,
    search: SearchParams,
) -> Cut:
    """Scan for entropy or Gini. The gain and the margin are times the node's weighted count."""
    criterion, table = search.criterion, search.xlogx
    left = by_class[LEFT]
    whole = by_class[WHOLE]
    terms = by_class[TERMS]
    class_weight = by_class[CLASS_WEIGHT]
    n_left = left_weighted = weighted = whole_terms = left_terms = right_terms = 0.0
    for label in range(n_classes):
        left[label] = 0.0
    for entry in moved:
        instance = entry >> FLAG_BITS
        n_left += weights[instance]
        left[labels[instance]] += weights[instance] * class_weight[labels[instance]]
    for label in range(n_classes):
        weighted += whole[label]
        left_weighted += left[label]
        whole_terms += term(whole[label], criterion, table)
        terms[2 * label] = term(left[label], criterion, table)
        terms[2 * label + 1] = term(whole[label] - left[label], criterion, table)
        left_terms += terms[2 * label]
        right_terms += terms[2 * label + 1]
    node_purity = purity(weighted, whole_terms, criterion, table)

    best = to_beat = UNUSABLE
    best_weighted = 0.0
    position = n_allowed = 0
    pending = 0.0  # the weight of one class that has moved left, but is not yet in the terms
    last_allowed = False
    last = len(entries) - 1
    for at in range(1, last + 1):
        instance = entries[at - 1] >> FLAG_BITS
        next_instance = entries[at] >> FLAG_BITS
        label = labels[instance]
        weight = 1.0 if search.plain else weights[instance]
        pending += weight
        n_left += weight
        allowed = is_allowed(entries[at], n_left, scan)
        n_allowed += allowed

        # Gain is convex along a run of one class, so a cut between two allowed cuts cannot win.
        next_allowed = (at < last) & (entries[min(at + 1, last)] & NEW_VALUE != 0)
        next_allowed &= scan.n_samples - n_left - weights[next_instance] >= scan.min_samples
        cannot_win = (last_allowed & next_allowed) | (not allowed)
        last_allowed = allowed
        if (labels[next_instance] == label) & cannot_win:
            continue

        left[label] += pending * class_weight[label]
        left_weighted += pending * class_weight[label]
        pending = 0.0
        left_term = term(left[label], criterion, table)
        right_term = term(whole[label] - left[label], criterion, table)
        left_terms += left_term - terms[2 * label]
        right_terms += right_term - terms[2 * label + 1]
        terms[2 * label] = left_term
        terms[2 * label + 1] = right_term
        if allowed:
            gain = purity(left_weighted, left_terms, criterion, table) - node_purity
            gain += purity(weighted - left_weighted, right_terms, criterion, table)
            if gain > to_beat:
                best = gain
                to_beat = gain + scan.margin
                position = at
                best_weighted = left_weighted
    return Cut(best, position, n_allowed, best_weighted)
