"""Walks over a finished tree. A parent always comes before its children, so none recurses."""

import math

from numpy import int32, uint64

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.intrinsics import lowest_bit
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EACH_CATEGORY,
    EVERY_BRANCH,
    LEAF,
    NO_BRANCH,
    Routes,
    Shares,
)
from gaintree.domain.types import Flags, Floats, Ints

# A row's flags.
MET_UNKNOWN = 1  # it met an unknown value, or a category that was never seen there
BLENDED = 2  # it stopped at a node where it takes every branch

MASKED_CODES = 62  # with a bit for never seen and one for all later codes, they fill a mask
_TOGETHER = 60  # rows


@inline
def find_category(routes: Routes, node: int, code: float) -> int:
    """A category's place in the node's list, or NO_BRANCH."""
    first = low = routes.category_starts[node]
    end = high = routes.category_starts[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if routes.categories[middle] < code:
            low = middle + 1
        else:
            high = middle
    return low - first if low < end and routes.categories[low] == code else NO_BRANCH


@inline
def child_by(bound: float, mask: int, first_child: int, unknown_child: int, value: float) -> int:
    """For a test that has a bound. It has no branch, so it can take many values at once."""
    code = value if value > -1.0 else -1.0
    code = code if code < MASKED_CODES else float(MASKED_CODES)
    is_unlisted = uint64(mask) >> uint64(int32(code) + 1) & 1
    child = first_child + ((value > bound) | is_unlisted)
    return int(child if value == value else unknown_child)


@inline
def next_node(routes: Routes, node: int, value: float) -> int:
    """The child of a split that a value goes to; or else EVERY_BRANCH or NO_BRANCH."""
    at = uint64(node)
    bound, unknown_child = routes.bounds[at], routes.unknown_child[at]
    if math.isnan(bound) and not math.isnan(value):
        branch = find_category(routes, node, value)
        if routes.kind[at] == CATEGORY_SET:
            branch = int(branch == NO_BRANCH)
        return NO_BRANCH if branch == NO_BRANCH else int(routes.first_child[at] + branch)
    return child_by(bound, routes.masks[at], routes.first_child[at], unknown_child, value)


@inline
def _step(routes: Routes, node: int, value: float) -> tuple[int, int]:
    """The child that a value goes to, or the split itself if no one child takes it; and flags."""
    is_never_seen = (value < 0) & (routes.kind[uint64(node)] == CATEGORY_SET)
    child = next_node(routes, node, value)
    if child < 0:
        return node, MET_UNKNOWN | BLENDED if child == EVERY_BRANCH else MET_UNKNOWN
    return child, MET_UNKNOWN if math.isnan(value) | is_never_seen else 0


@inline
def _follow(routes: Routes, values: Floats, row: int, node: int, tests: Ints) -> tuple[int, int]:
    """Move a row down as far as one path goes. Returns that node, and the last step's flags."""
    flags, before = 0, -1
    while routes.kind[node] != LEAF and node != before:
        column, before = routes.column[node], node
        if len(tests) and tests[column] < 0:
            tests[column] = node
        node, flags = _step(routes, node, values[column, row])
    return node, flags


@kernel
def descend(routes: Routes, values: Floats, rows: Ints, nodes: Ints, flags: Ints) -> None:
    """Move `rows[i]` down from `nodes[i]` as far as one path goes, and set its node and flags.

    `values` is [columns, rows]: NaN is unknown, and a category never seen in training is -1.
    Some rows take turns, and bits stand in for branches, so that no step waits for the one before.
    """
    for start in range(0, len(rows), _TOGETHER):
        moving = 0  # a bit for each row
        for i in range(start, min(start + _TOGETHER, len(rows))):
            flags[i] = 0
            moving |= (routes.kind[nodes[i]] != LEAF) << (i - start)
        while moving:
            waiting = moving
            while waiting:
                turn = lowest_bit(waiting)
                waiting &= waiting - 1
                at = uint64(start + turn)
                node = nodes[at]
                value = values[uint64(routes.column[uint64(node)]), uint64(rows[at])]
                child, step_flags = _step(routes, node, value)
                nodes[at] = child
                flags[at] |= step_flags
                has_stopped = (child == node) | (routes.kind[uint64(child)] == LEAF)
                moving ^= has_stopped << turn


@kernel
def blend(
    routes: Routes,
    unknown: Floats,
    values: Floats,
    row: int,
    nodes: Ints,
    weights: Floats,
    tests: Ints,
) -> int:
    """Follow a row down every branch at each unknown value. Returns how many ends it has listed.

    The branches that wait are kept at the far end of the same lists. `tests`, unless it is empty,
    gets the first split that the row met on each column.
    """
    count, top = 0, len(nodes) - 1
    nodes[top], weights[top] = 0, 1.0
    while top < len(nodes):
        node, flags = _follow(routes, values, row, nodes[top], tests)
        weight = weights[top]
        top += 1
        if not flags & BLENDED:
            nodes[count], weights[count] = node, weight
            count += 1
            continue
        n_children = 2
        if routes.kind[node] == EACH_CATEGORY:
            n_children = routes.category_starts[node + 1] - routes.category_starts[node]
        for branch in range(n_children - 1, -1, -1):
            top -= 1
            child = routes.first_child[node] + branch
            nodes[top], weights[top] = child, weight * unknown[child]
    return count


@inline
def _add_node(shares: Shares, node: int, weight: float, probabilities: Floats) -> None:
    """Add a node's probabilities, which are its own shares shrunk toward its parent's."""
    remaining = 1.0
    while node >= 0 and remaining > 1e-15:
        own = remaining * shares.shrinkage[node]
        for run in range(shares.starts[node], shares.starts[node + 1]):
            probabilities[shares.classes[run]] += weight * own * shares.shares[run]
        node, remaining = shares.parents[node], remaining - own


@kernel
def add_shares(shares: Shares, nodes: Ints, probabilities: Floats) -> None:
    for i in range(len(nodes)):
        _add_node(shares, nodes[i], 1.0, probabilities[i])


@kernel
def add_blends(
    routes: Routes,
    unknown: Floats,
    shares: Shares,
    values: Floats,
    rows: Ints,
    nodes: Ints,
    weights: Floats,
    probabilities: Floats,
) -> None:
    """Add the blend of `rows[i]` to `probabilities[i]`. The two lists are scratch."""
    for i in range(len(rows)):
        n_ends = blend(routes, unknown, values, rows[i], nodes, weights, nodes[:0])
        for end in range(n_ends):
            _add_node(shares, nodes[end], weights[end], probabilities[i])


@kernel
def level_order(first_child: Ints, children: Ints, splits: Flags, root: int, order: Ints) -> int:
    """List the nodes under `root`, entering only `splits`. Returns how many there are."""
    order[0] = root
    done, count = 0, 1
    while done < count:
        node = order[done]
        done += 1
        for child in range(children[node] if splits[node] else 0):
            order[count] = first_child[node] + child
            count += 1
    return count


@kernel
def add_up(parents: Ints, values: Floats) -> None:
    """Make each node's value the sum over its subtree."""
    for node in range(len(parents) - 1, 0, -1):
        values[parents[node]] += values[node]


@kernel
def hand_down(parents: Ints, factors: Floats, values: Floats) -> None:
    """Add to each node's value its parent's final value times the node's factor."""
    for node in range(1, len(parents)):
        values[node] += factors[node] * values[parents[node]]
