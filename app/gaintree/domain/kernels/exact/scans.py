"""Scans of one sorted list for its best cut.

A scan moves one instance at a time from the second side to the first, which starts with those in
`moved`. It keeps the first of equally good cuts, which is the lowest threshold.
"""

from numpy import uint32

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.impurity import purity, term
from gaintree.domain.kernels.layout import NEW_VALUE, UNUSABLE, SearchParams
from gaintree.domain.types import Floats, Ids

STRETCH = 32
LEFT, WHOLE, TERMS, WEIGHT = range(4)  # the rows of the scratch array, by class


@inline
def is_open(next_entry: int, left: float, n_samples: float, least: float) -> bool:
    return (next_entry & NEW_VALUE != 0) & (left >= least) & (n_samples - left >= least)


@inline
def count_from(entries: Ids, limit: uint32) -> int:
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
        if residual * residual > bar * spread and is_open(entries[at + 1], left, n_samples, least):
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
    seconds = count_from(moved, limit)
    best = bar = UNUSABLE
    position = 0
    stretch = STRETCH if size > 32 * STRETCH else size
    for start in range(0, len(entries) - 1, stretch):
        part = entries[start : min(start + stretch, len(entries) - 1)]
        left = float(len(moved) + start)
        if stretch == STRETCH:
            gained, end = count_from(part, limit), left + len(part)
            excess = seconds - left * share
            most = max(excess + gained * (1 - share), (len(part) - gained) * share - excess)
            if 2 * most * most <= bar * min(left * (size - left), end * (size - end)):
                seconds += gained
                continue
        for at in range(len(part)):
            left += 1.0
            seconds += part[at] >= limit
            excess, spread = seconds - left * share, left * (size - left)
            if 2 * excess * excess > bar * spread and is_open(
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
    search: SearchParams,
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
    was_cut = False
    last = len(entries) - 1
    for at in range(1, last + 1):
        label = labels[entries[at - 1] >> 2]
        weight = 1.0 if search.plain else weights[entries[at - 1] >> 2]
        pending += weight
        n_left += weight
        is_cut = (entries[at] & NEW_VALUE != 0) & (n_left >= least)
        is_cut &= n_samples - n_left >= least
        cuts += is_cut
        # Gain is convex along a run of one class, so a cut between two open cuts cannot win.
        inside = was_cut & (at < last) & (entries[min(at + 1, last)] & NEW_VALUE != 0)
        inside &= n_samples - n_left - weights[entries[at] >> 2] >= least
        was_cut = is_cut
        if (labels[entries[at] >> 2] == label) & (inside | (not is_cut)):
            continue
        left[label] += pending * class_weight[label]
        left_weighted += pending * class_weight[label]
        pending = 0.0
        left_term = term(left[label], criterion, table)
        right_term = term(whole[label] - left[label], criterion, table)
        left_terms += left_term - terms[2 * label]
        right_terms += right_term - terms[2 * label + 1]
        terms[2 * label], terms[2 * label + 1] = left_term, right_term
        if is_cut:
            gain = purity(left_weighted, left_terms, criterion, table) - before
            gain += purity(weighted - left_weighted, right_terms, criterion, table)
            if gain > bar:
                best, bar, position, best_weighted = gain, gain + margin, at, left_weighted
    return best, position, cuts, best_weighted
