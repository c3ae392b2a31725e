"""The best way to part groups of rows into two sets.

A group is the rows of one category. Its stretch of `groups` holds its rows, its mass, and then
its mass in each class (for squared error, its sum of residuals).
"""

from app.domain.arrays import Flags, Floats, Ints
from app.domain.kernels.compiling import inline, inner
from app.domain.kernels.impurity import purity, term
from app.domain.kernels.layout import Search

ROWS, MASS, CLASSES = range(3)
MOST_GROUPS_TRIED_IN_FULL = 7
MOST_ORDERS = 6
MOST_PASSES = 4
NO_SPLIT = -1e300


@inner
def sort_items(items: Ints, keys: Floats) -> None:
    """Shell sort by `keys[item]`, then by item."""
    gap = 1
    while gap * 3 < len(items):
        gap = gap * 9 // 4 + 1
    while gap:
        for i in range(gap, len(items)):
            item = items[i]
            at = i
            while at >= gap:
                other = items[at - gap]
                if keys[other] < keys[item] or (keys[other] == keys[item] and other < item):
                    break
                items[at] = other
                at -= gap
            items[at] = item
        gap = 0 if gap == 1 else max(1, gap * 4 // 9)


@inline
def _move(group: Floats, sign: float, left: Floats) -> None:
    for i in range(len(left)):
        left[i] += sign * group[i]


@inner
def _purity(left: Floats, whole: Floats, least: float, criterion: int, table: Floats) -> float:
    if left[ROWS] < least or whole[ROWS] - left[ROWS] < least:
        return NO_SPLIT
    left_terms = right_terms = 0.0
    for i in range(CLASSES, len(left)):
        left_terms += term(left[i], criterion, table)
        right_terms += term(whole[i] - left[i], criterion, table)
    first = purity(left[MASS], left_terms, criterion, table)
    return first + purity(whole[MASS] - left[MASS], right_terms, criterion, table)


@inner
def best_subset(
    groups: Floats,
    whole: Floats,
    least: float,
    margin: float,
    search: Search,
    left: Floats,
    keys: Floats,
    order: Ints,
    chosen: Flags,
) -> float:
    """Mark one set in `chosen`, leave its sums in `left`, and return the purity of the split.

    With two classes or a number as the target, the best set is a prefix of the groups in order of
    their mean. With more classes, a few groups are tried in every way. Many are ordered by the
    share of each of the heaviest classes, and the best prefix is improved a group at a time.
    """
    criterion, table = search.criterion, search.xlogx
    count, width = len(order), len(whole)
    many_classes = width > CLASSES + 2
    best = NO_SPLIT
    if many_classes and count <= MOST_GROUPS_TRIED_IN_FULL:
        members = best_members = 0
        for i in range(width):
            left[i] = 0.0
        for step in range(1, 1 << (count - 1)):  # a Gray code: one group moves at each step
            group = 0
            while not step >> group & 1:
                group += 1
            members ^= 1 << group
            _move(groups[group * width :], 1.0 if members >> group & 1 else -1.0, left)
            score = _purity(left, whole, least, criterion, table)
            if score > best + margin:
                best, best_members = score, members
        for group in range(count):
            chosen[group] = best_members >> group & 1 == 1
    else:
        previous = -1
        for _ in range(min(MOST_ORDERS, width - CLASSES) if many_classes else 1):
            label = -1  # the heaviest class that comes after the previous one
            for i in range(CLASSES, width):
                if previous >= 0 and (
                    whole[i] > whole[previous] or (whole[i] == whole[previous] and i <= previous)
                ):
                    continue
                if label < 0 or whole[i] > whole[label]:
                    label = i
            previous = label
            for group in range(count):
                order[group] = group
                keys[group] = groups[group * width + label] / groups[group * width + MASS]
            sort_items(order, keys)
            for i in range(width):
                left[i] = 0.0
            size = 0
            for i in range(count - 1):
                _move(groups[order[i] * width :], 1.0, left)
                score = _purity(left, whole, least, criterion, table)
                if score > best + margin:
                    best, size = score, i + 1
            if size:
                for i in range(count):
                    chosen[order[i]] = i < size
    if best == NO_SPLIT:
        return best

    for i in range(width):
        left[i] = 0.0
    for group in range(count):
        _move(groups[group * width :], 1.0 if chosen[group] else 0.0, left)
    for _ in range(MOST_PASSES if many_classes and count > MOST_GROUPS_TRIED_IN_FULL else 0):
        start = best
        for group in range(count):
            sign = -1.0 if chosen[group] else 1.0
            _move(groups[group * width :], sign, left)
            score = _purity(left, whole, least, criterion, table)
            if score > best + margin:
                best, chosen[group] = score, not chosen[group]
            else:
                _move(groups[group * width :], -sign, left)
        if best == start:
            break
    return best
