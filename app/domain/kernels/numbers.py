"""The best cut of each number column at each node.

A scan walks a node's sorted list and moves one instance at a time from the second side to the
first. It keeps the first of equally good cuts, which is the lowest threshold. Under a learned side
the unknown values start on the second side, where the last cut parts them from all known values,
and a second scan starts with them on the first.
"""

import math

import numpy as np
from numpy import uint32

from app.domain.arrays import Floats, Ids, Ints
from app.domain.kernels.compiling import inline, inner, kernel
from app.domain.kernels.impurity import purity, term, tie_margin, xlogx
from app.domain.kernels.layout import (
    ENTROPY,
    GINI,
    NEW_VALUE,
    SQUARED_ERROR,
    UNKNOWN,
    UNUSABLE,
    WEIGHT_TOLERANCE,
    Candidates,
    Columns,
    Frontier,
    Search,
    Summary,
)

C45_LARGEST_SIDE = 25.0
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
def _scan_means(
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
def _scan_two_classes(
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
def _scan_classes(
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
def _scan_pair(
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
    """`_scan_classes` for two classes, which takes logarithms only where a cut could win.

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


@kernel
def search_numbers(
    columns: Columns,
    frontier: Frontier,
    summary: Summary,
    nodes: Ints,
    search: Search,
    first_slot: int,
    last_slot: int,
    scratch: Floats,
    found: Candidates,
) -> None:
    """Fill `found[i]` for `nodes[i]`. `scratch` is [4, twice the classes]."""
    whole, weights = scratch[WHOLE], scratch[WEIGHT]
    for index in range(len(nodes)):
        node = nodes[index]
        start, end = frontier.starts[node], frontier.starts[node + 1]
        targets, amounts = frontier.targets[start:end], frontier.amounts[start:end]
        labels = summary.labels[start:end]
        first_run = summary.run_starts[node]
        classes = summary.run_starts[node + 1] - first_run
        mass = summary.mass[node]
        margin = tie_margin(search.tie, search.criterion, summary.impurity[node])
        for label in range(classes):
            weights[label] = search.class_weights[summary.run_classes[first_run + label]]
        is_pair = search.criterion == GINI and search.plain and classes == 2
        is_pair = is_pair and weights[0] == weights[1]

        for slot in range(first_slot, last_slot):
            entries = frontier.lists[slot][frontier.offset + start : frontier.offset + end]
            known = len(entries)
            while known and entries[known - 1] & UNKNOWN:
                known -= 1
            rows, known_mass, least = summary.rows[node], mass, search.min_rows
            for label in range(classes):
                whole[label] = summary.run_rows[first_run + label] * weights[label]
            if search.fractional:
                for entry in entries[known:]:
                    label = labels[entry >> 2]
                    rows -= amounts[entry >> 2]
                    known_mass -= amounts[entry >> 2] * weights[label]
                    whole[label] -= amounts[entry >> 2] * weights[label]
                least = max(least, min(search.side_share * rows, C45_LARGEST_SIDE))
            least -= WEIGHT_TOLERANCE

            column = columns.numbers[slot]
            best = UNUSABLE
            found.cuts[index, column] = 0
            has_side = not search.fractional and 0 < known < len(entries)
            for side in range(2 if has_side else 1):
                scanned = entries[: known + 1 if has_side and side == 0 else known]
                moved = entries[known : len(entries) if side else known]
                first_mass, cuts = 0.0, 0
                if is_pair:
                    boundary = summary.run_ends[first_run]
                    gain, position = _scan_two_classes(
                        scanned, moved, boundary, len(entries), least, margin
                    )
                elif search.criterion == SQUARED_ERROR:
                    mean = summary.value[node]
                    gain, position = _scan_means(
                        scanned, moved, targets, amounts, search.plain, mean, rows, least, margin
                    )
                elif classes == 2 and search.criterion == ENTROPY and known > 2 * STRETCH:
                    gain, position, cuts, first_mass = _scan_pair(
                        scanned, moved, summary.run_ends[first_run], amounts, scratch,
                        rows, least, margin * mass, search,
                    )  # fmt: skip
                    gain /= mass
                else:
                    gain, position, cuts, first_mass = _scan_classes(
                        scanned, moved, labels, amounts, scratch, classes,
                        rows, least, margin * mass, search,
                    )  # fmt: skip
                    gain /= mass
                found.cuts[index, column] += cuts
                if position == 0 or (best != UNUSABLE and gain <= best + margin):
                    continue
                best = max(gain, 0.0)
                found.position[index, column] = position
                found.unknown_first[index, column] = side == 1
                if search.criterion == ENTROPY:
                    parts = xlogx(first_mass, search.xlogx) + xlogx(mass - known_mass, search.xlogx)
                    parts += xlogx(known_mass - first_mass, search.xlogx)
                    found.split_info[index, column] = (xlogx(mass, search.xlogx) - parts) / mass
            found.gain[index, column] = best
