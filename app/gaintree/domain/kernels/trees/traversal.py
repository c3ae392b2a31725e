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

# Why a row's way was not plain, as bits.
STEERED = 1  # by an unknown value, or a category that was never seen there
FORKED = 2  # it stopped at a node where it takes every branch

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
    child = first_child + ((value > bound) | uint64(mask) >> uint64(int32(code) + 1) & 1)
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
    """The child that a value goes to, or the split itself if no one child takes it; and marks."""
    mark = math.isnan(value) | ((value < 0) & (routes.kind[uint64(node)] == CATEGORY_SET))
    child = next_node(routes, node, value)
    if child < 0:
        return node, STEERED | FORKED * (child == EVERY_BRANCH)
    return child, int(mark)


@inline
def _follow(routes: Routes, values: Floats, row: int, node: int, tests: Ints) -> tuple[int, int]:
    """Move a row down as far as one path goes. Returns that node, and the last step's marks."""
    mark, before = 0, -1
    while routes.kind[node] != LEAF and node != before:
        column, before = routes.column[node], node
        if len(tests) and tests[column] < 0:
            tests[column] = node
        node, mark = _step(routes, node, values[column, row])
    return node, mark


@kernel
def descend(routes: Routes, values: Floats, rows: Ints, nodes: Ints, marks: Ints) -> None:
    """Move `rows[i]` down as far as one path goes, and set its node and marks.

    `values` is [columns, rows]: NaN is unknown, and a category never seen in training is -1.
    """
    for start in range(0, len(rows), _TOGETHER):
        moving = 0  # a bit for each row. They take turns, so that no step waits for the one before.
        for i in range(start, min(start + _TOGETHER, len(rows))):
            nodes[i] = marks[i] = 0
            moving |= (routes.kind[0] != LEAF) << i - start
        while moving:
            waiting = moving
            while waiting:
                turn = lowest_bit(waiting)
                at, waiting = uint64(start + turn), waiting & waiting - 1
                node = nodes[at]
                value = values[uint64(routes.column[uint64(node)]), uint64(rows[at])]
                child, mark = _step(routes, node, value)
                nodes[at], marks[at] = child, marks[at] | mark
                moving ^= ((child == node) | (routes.kind[uint64(child)] == LEAF)) << turn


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
    """Follow a row down every branch of each fork. Returns how many ends it has listed.

    The branches that wait are kept at the far end of the same lists.
    """
    count, top = 0, len(nodes) - 1
    nodes[top], weights[top] = 0, 1.0
    while top < len(nodes):
        node, mark = _follow(routes, values, row, nodes[top], tests)
        weight, top = weights[top], top + 1
        if mark & FORKED:
            is_each = routes.kind[node] == EACH_CATEGORY
            listed = routes.category_starts[node + 1] - routes.category_starts[node]
            for branch in range((listed if is_each else 2) - 1, -1, -1):
                top, child = top - 1, routes.first_child[node] + branch
                nodes[top], weights[top] = child, weight * unknown[child]
        else:
            nodes[count], weights[count], count = node, weight, count + 1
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
    places: Ints,
    nodes: Ints,
    weights: Floats,
    probabilities: Floats,
) -> None:
    """Add the blend of `rows[i]` to `probabilities[places[i]]`. The two lists are scratch."""
    for i in range(len(rows)):
        for end in range(blend(routes, unknown, values, rows[i], nodes, weights, nodes[:0])):
            _add_node(shares, nodes[end], weights[end], probabilities[places[i]])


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
