"""The best way to part groups of rows into two sets. A group is the rows of one category.

With two classes or a number as the target, the best set is a prefix of the groups in order of
their mean. With more classes, a few groups are tried in every way. Many are ordered by the share of
each of the heaviest classes, and the best prefix is improved a group at a time.

Among many classes, that would peel off a class at a time, in a tree as deep as they are many. So
there the groups are ordered by their commonest class, and neither set may be small.
"""

from typing import NamedTuple

from gaintree.domain.kernels.compiling import inline, inner, int64
from gaintree.domain.kernels.impurity import purity, term
from gaintree.domain.kernels.intrinsics import lowest_bit
from gaintree.domain.kernels.sorting import sort_items
from gaintree.domain.types import Flags, Floats, Ints

MOST_GROUPS_TRIED_IN_FULL = 7  # they can be parted in 63 ways
MOST_ORDERS = 6  # of the heaviest classes, those that each give an order
MOST_PASSES = 4  # over the groups, to improve the best prefix
MANY_CLASSES = 32  # past this, most classes are absent from most groups
LEAST_SHARE = 0.25  # among many classes, what each set needs of the rows outside the largest group
NO_SPLIT = -1e300  # the purity where no split is allowed
_NO_CLASS = -1

# The entries of `CategoryGroups.sums`, and how many they are.
LEFT_SAMPLES, LEFT_WEIGHTED, LEFT_TERMS, RIGHT_TERMS, ALL_SAMPLES, ALL_WEIGHTED, N_SUMS = range(7)
# The same for the columns of `CategoryGroups.class_sums`.
_LEFT_COUNT, _LEFT_TERM, _RIGHT_TERM, N_CLASS_SUMS = range(4)


class CategoryGroups(NamedTuple):
    """A group lists only the classes that it has, so many classes cost little.

    For squared error there is one class, whose count is the sum of the residuals.
    """

    n_samples: Floats  # [groups]
    weighted_count: Floats  # [groups]
    starts: Ints  # [groups + 1] each group's entries in the next two
    labels: Ints  # [entries]
    weighted_class_counts: Floats  # [entries]
    whole: Floats  # [classes] the weighted count of each over all groups
    sums: Floats  # [N_SUMS] of the two sets as they stand
    class_sums: Floats  # [classes, N_CLASS_SUMS] likewise
    chosen: Flags  # [groups] the left set of the best split
    order: Ints  # [groups] scratch
    keys: Floats  # [groups] scratch


class SubsetParams(NamedTuple):
    criterion: int
    xlogx: Floats  # as in SearchParams
    n_classes: int
    min_samples: float  # in each set
    margin: float  # by which a split must be purer than an earlier one


@inline
def _empty_left_set(groups: CategoryGroups, params: SubsetParams) -> None:
    sums = groups.sums
    sums[LEFT_SAMPLES] = sums[LEFT_WEIGHTED] = sums[LEFT_TERMS] = sums[RIGHT_TERMS] = 0.0
    for label in range(params.n_classes):
        right_term = term(groups.whole[label], params.criterion, params.xlogx)
        groups.class_sums[label, _LEFT_COUNT] = groups.class_sums[label, _LEFT_TERM] = 0.0
        groups.class_sums[label, _RIGHT_TERM] = right_term
        sums[RIGHT_TERMS] += right_term


@inline
def _move(groups: CategoryGroups, group: int, sign: float, params: SubsetParams) -> None:
    """Move a group into the left set, or with a sign of -1 out of it."""
    sums, class_sums = groups.sums, groups.class_sums
    sums[LEFT_SAMPLES] += sign * groups.n_samples[group]
    sums[LEFT_WEIGHTED] += sign * groups.weighted_count[group]
    left_change = right_change = 0.0
    for entry in range(groups.starts[group], groups.starts[group + 1]):
        label = groups.labels[entry]
        left_count = class_sums[label, _LEFT_COUNT] + sign * groups.weighted_class_counts[entry]
        left_term = term(left_count, params.criterion, params.xlogx)
        right_term = term(groups.whole[label] - left_count, params.criterion, params.xlogx)
        left_change += left_term - class_sums[label, _LEFT_TERM]
        right_change += right_term - class_sums[label, _RIGHT_TERM]
        class_sums[label, _LEFT_COUNT] = left_count
        class_sums[label, _LEFT_TERM] = left_term
        class_sums[label, _RIGHT_TERM] = right_term
    sums[LEFT_TERMS] += left_change
    sums[RIGHT_TERMS] += right_change


@inline
def _purity(sums: Floats, params: SubsetParams) -> float:
    """The purity of the two sets as they stand."""
    n_right = sums[ALL_SAMPLES] - sums[LEFT_SAMPLES]
    if sums[LEFT_SAMPLES] < params.min_samples or n_right < params.min_samples:
        return NO_SPLIT
    right_weighted = sums[ALL_WEIGHTED] - sums[LEFT_WEIGHTED]
    left = purity(sums[LEFT_WEIGHTED], sums[LEFT_TERMS], params.criterion, params.xlogx)
    right = purity(right_weighted, sums[RIGHT_TERMS], params.criterion, params.xlogx)
    return left + right


@inline
def _next_heaviest(whole: Floats, previous: int) -> int:
    """The class after `previous` in order of falling weight, and then of label."""
    found = _NO_CLASS
    for label in range(len(whole)):
        if previous != _NO_CLASS:
            is_lighter = whole[label] < whole[previous]
            if not (is_lighter or (whole[label] == whole[previous] and label > previous)):
                continue
        if found == _NO_CLASS or whole[label] > whole[found]:
            found = label
    return found


@inline
def _order_key(groups: CategoryGroups, group: int, label: int) -> float:
    """The group's share of this class; or, given no class, the one that it has most of."""
    key = most = 0.0
    for entry in range(groups.starts[group], groups.starts[group + 1]):
        weighted = groups.weighted_class_counts[entry]
        if groups.labels[entry] == label:
            key = weighted / groups.weighted_count[group]
        elif label == _NO_CLASS and weighted > most:
            key = groups.labels[entry]
            most = weighted
    return key


@inner
def _try_every_set(groups: CategoryGroups, n_groups: int, params: SubsetParams) -> float:
    """Choose the best of all sets, and return its purity. The last group stays on the right."""
    _empty_left_set(groups, params)
    best = NO_SPLIT
    members = best_members = 0  # a bit for each group
    for step in range(1, 1 << (n_groups - 1)):
        group = lowest_bit(step)  # a Gray code, in which one group moves at each step
        members ^= 1 << group
        _move(groups, group, 1.0 if members & (1 << group) else -1.0, params)
        score = _purity(groups.sums, params)
        if score > best + params.margin:
            best = score
            best_members = members
    for group in range(n_groups):
        groups.chosen[group] = best_members & (1 << group) != 0
    return best


@inner
def _try_prefixes(
    groups: CategoryGroups, n_groups: int, label: int, best: float, params: SubsetParams
) -> float:
    """Order the groups by `_order_key`, and choose the best prefix if it is purer than `best`.

    Returns the greater purity.
    """
    order = groups.order[:n_groups]
    for group in range(n_groups):
        order[group] = group
        groups.keys[group] = _order_key(groups, group, label)
    sort_items(order, groups.keys)

    _empty_left_set(groups, params)
    best_length = 0
    for length in range(1, n_groups):
        _move(groups, order[length - 1], 1.0, params)
        score = _purity(groups.sums, params)
        # Groups that are all alike tie in any sets. Halving them makes a bush, not a chain.
        is_evener = (
            n_groups > MOST_GROUPS_TRIED_IN_FULL
            and best_length > 0
            and 2 * groups.sums[LEFT_SAMPLES] <= groups.sums[ALL_SAMPLES]
        )
        if score > best + params.margin or (is_evener and score >= best - params.margin):
            best = max(best, score)
            best_length = length
    if best_length:
        for i in range(n_groups):
            groups.chosen[order[i]] = i < best_length
    return best


@inner
def _improve(groups: CategoryGroups, n_groups: int, best: float, params: SubsetParams) -> float:
    """Move single groups to the other set while that makes the split purer. Returns its purity."""
    chosen = groups.chosen
    _empty_left_set(groups, params)
    for group in range(n_groups):
        if chosen[group]:
            _move(groups, group, 1.0, params)
    for _ in range(MOST_PASSES):
        before = best
        for group in range(n_groups):
            sign = -1.0 if chosen[group] else 1.0
            _move(groups, group, sign, params)
            score = _purity(groups.sums, params)
            if score > best + params.margin:
                best = score
                chosen[group] = not chosen[group]
            else:
                _move(groups, group, -sign, params)
        if best == before:
            break
    return best


@inner
def best_subset(groups: CategoryGroups, n_groups: int, params: SubsetParams) -> float:
    """Mark the left set in `chosen`, leave its counts in `sums`, and return the split's purity."""
    n_classes = params.n_classes
    best = NO_SPLIT
    label = int64(_NO_CLASS)
    if n_classes > 2 and n_groups <= MOST_GROUPS_TRIED_IN_FULL:
        best = _try_every_set(groups, n_groups, params)
    elif min(n_classes, n_groups) > MANY_CLASSES:
        largest = 0.0
        for group in range(n_groups):
            largest = max(largest, groups.n_samples[group])
        min_samples = max(params.min_samples, LEAST_SHARE * (groups.sums[ALL_SAMPLES] - largest))
        params = SubsetParams(params.criterion, params.xlogx, n_classes, min_samples, params.margin)
        best = _try_prefixes(groups, n_groups, label, best, params)
    else:
        for _ in range(min(MOST_ORDERS, n_classes) if n_classes > 2 else 1):
            label = _next_heaviest(groups.whole[:n_classes], label)
            best = _try_prefixes(groups, n_groups, label, best, params)
    if best == NO_SPLIT:
        return best
    if n_classes > 2 and n_groups > MOST_GROUPS_TRIED_IN_FULL:
        best = _improve(groups, n_groups, best, params)

    n_samples = weighted = 0.0
    for group in range(n_groups):  # a product, because a branch on `chosen` cannot be predicted
        n_samples += groups.n_samples[group] * groups.chosen[group]
        weighted += groups.weighted_count[group] * groups.chosen[group]
    groups.sums[LEFT_SAMPLES] = n_samples
    groups.sums[LEFT_WEIGHTED] = weighted
    return best
