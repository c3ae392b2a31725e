"""The best way to part groups of rows into two sets. A group is the rows of one category."""

from typing import NamedTuple

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.impurity import purity, term
from gaintree.domain.kernels.sorting import sort_items
from gaintree.domain.types import Flags, Floats, Ints

MOST_GROUPS_TRIED_IN_FULL = 7
MOST_ORDERS = 6
MOST_PASSES = 4
MANY_CLASSES = 32
NO_SPLIT = -1e300

# The figures of the two sets as they stand, and then of each class: its weight and terms.
SAMPLES, WEIGHTED, LEFT_TERMS, RIGHT_TERMS, ALL_SAMPLES, ALL_WEIGHTED, CLASSES = range(7)


class CategoryGroups(NamedTuple):
    """A group lists only the classes that it has, so many classes cost little.

    For squared error there is one class, whose count is the sum of the residuals.
    """

    n_samples: Floats  # [groups]
    weighted_count: Floats
    starts: Ints  # [groups + 1] into the next two
    labels: Ints
    weighted_class_counts: Floats
    whole: Floats  # [classes] the weighted count of each over all groups
    state: Floats  # [CLASSES + 3 × classes]
    chosen: Flags  # [groups] the first set
    order: Ints  # scratch, by group
    keys: Floats


@inline
def _empty_first_set(groups: CategoryGroups, classes: int, criterion: int, table: Floats) -> None:
    state = groups.state
    state[SAMPLES] = state[WEIGHTED] = state[LEFT_TERMS] = state[RIGHT_TERMS] = 0.0
    for label in range(classes):
        at = CLASSES + 3 * label
        state[at] = state[at + 1] = 0.0
        state[at + 2] = term(groups.whole[label], criterion, table)
        state[RIGHT_TERMS] += state[at + 2]


@inline
def _move(groups: CategoryGroups, group: int, sign: float, criterion: int, table: Floats) -> None:
    """Move a group into the first set, or with a sign of -1 out of it."""
    state = groups.state
    state[SAMPLES] += sign * groups.n_samples[group]
    state[WEIGHTED] += sign * groups.weighted_count[group]
    left_change = right_change = 0.0
    for entry in range(groups.starts[group], groups.starts[group + 1]):
        label = groups.labels[entry]
        at = CLASSES + 3 * label
        weighted = state[at] + sign * groups.weighted_class_counts[entry]
        left, right = (
            term(weighted, criterion, table),
            term(groups.whole[label] - weighted, criterion, table),
        )
        left_change += left - state[at + 1]
        right_change += right - state[at + 2]
        state[at], state[at + 1], state[at + 2] = weighted, left, right
    state[LEFT_TERMS] += left_change
    state[RIGHT_TERMS] += right_change


@inline
def _purity(state: Floats, least: float, criterion: int, table: Floats) -> float:
    if state[SAMPLES] < least or state[ALL_SAMPLES] - state[SAMPLES] < least:
        return NO_SPLIT
    first = purity(state[WEIGHTED], state[LEFT_TERMS], criterion, table)
    return first + purity(
        state[ALL_WEIGHTED] - state[WEIGHTED], state[RIGHT_TERMS], criterion, table
    )


@inline
def _next_heaviest(whole: Floats, previous: int) -> int:
    found = -1
    for label in range(len(whole)):
        is_later = previous < 0 or whole[label] < whole[previous]
        is_later = is_later or (whole[label] == whole[previous] and label > previous)
        if is_later and (found < 0 or whole[label] > whole[found]):
            found = label
    return found


@inline
def _order_key(groups: CategoryGroups, group: int, label: int) -> float:
    """The group's share of this class; or, for a label of -1, the class that it has most of."""
    key = most = 0.0
    for entry in range(groups.starts[group], groups.starts[group + 1]):
        weighted = groups.weighted_class_counts[entry]
        if groups.labels[entry] == label:
            key = weighted / groups.weighted_count[group]
        elif label < 0 and weighted > most:
            key, most = groups.labels[entry], weighted
    return key


@inner
def best_subset(
    groups: CategoryGroups,
    count: int,
    classes: int,
    least: float,
    margin: float,
    criterion: int,
    table: Floats,
) -> float:
    """Mark one set in `chosen`, leave its counts in `state`, and return the split's purity.

    With two classes or a number as the target, the best set is a prefix of the groups in order of
    their mean. With more classes, a few groups are tried in every way. Many are ordered by the
    share of each of the heaviest classes, and the best prefix is improved a group at a time.

    Among many classes, that would peel off a class at a time, in a tree as deep as they are many.
    So those groups are ordered by their commonest class, and neither set may be small.
    """
    state, chosen, order = groups.state, groups.chosen, groups.order[:count]
    best, label = NO_SPLIT, -1
    is_search = classes > 2 and count > MOST_GROUPS_TRIED_IN_FULL
    is_crowded = min(classes, count) > MANY_CLASSES
    if is_crowded:
        largest = 0.0
        for group in range(count):
            largest = max(largest, groups.n_samples[group])
        least = max(least, (state[ALL_SAMPLES] - largest) / 4)
    for _ in range(min(MOST_ORDERS, classes) if is_search and not is_crowded else 1):
        _empty_first_set(groups, classes, criterion, table)
        in_full = classes > 2 and not is_search
        if not in_full:
            label = -1 if is_crowded else _next_heaviest(groups.whole[:classes], label)
            for group in range(count):
                order[group], groups.keys[group] = group, _order_key(groups, group, label)
            sort_items(order, groups.keys)
        members = best_members = 0  # a bit for each group, or the length of the prefix
        for step in range(1, 1 << (count - 1) if in_full else count):
            if in_full:  # a Gray code: one group moves at each step
                group = 0
                while not step >> group & 1:
                    group += 1
                members ^= 1 << group
                sign = 1.0 if members >> group & 1 else -1.0
            else:
                group, members, sign = order[step - 1], step, 1.0
            _move(groups, group, sign, criterion, table)
            score = _purity(state, least, criterion, table)
            # Groups that are all alike tie in any sets. Halving them makes a bush, not a chain.
            is_evener = count > MOST_GROUPS_TRIED_IN_FULL and best_members > 0
            is_evener = is_evener and 2 * state[SAMPLES] <= state[ALL_SAMPLES]
            if score > best + margin or (is_evener and score >= best - margin):
                best, best_members = max(best, score), members
        for i in range(count if best_members else 0):
            chosen[i if in_full else order[i]] = (
                best_members >> i & 1 == 1 if in_full else i < best_members
            )
    if best == NO_SPLIT:
        return best

    if is_search:
        _empty_first_set(groups, classes, criterion, table)
        for sweep in range(MOST_PASSES + 1):  # the first only brings the chosen groups over
            start = best
            for group in range(count):
                if sweep == 0 and not chosen[group]:
                    continue
                sign = -1.0 if sweep and chosen[group] else 1.0
                _move(groups, group, sign, criterion, table)
                score = _purity(state, least, criterion, table)
                if sweep and score > best + margin:
                    best, chosen[group] = score, not chosen[group]
                elif sweep:
                    _move(groups, group, -sign, criterion, table)
            if sweep and best == start:
                break
    state[SAMPLES] = state[WEIGHTED] = 0.0
    for group in range(count):
        state[SAMPLES] += groups.n_samples[group] * chosen[group]
        state[WEIGHTED] += groups.weighted_count[group] * chosen[group]
    return best
