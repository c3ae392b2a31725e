"""Walks over a finished tree. A parent always comes before its children, so none recurses."""

import math

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EVERY_BRANCH,
    KNOWN,
    LEAF,
    NO_BRANCH,
    THRESHOLD,
    Routes,
)
from gaintree.domain.types import Flags, Floats, Ints

# Why a row's way was not plain, as bits.
STEERED = 1  # by an unknown value, or a category that was never seen there
FORKED = 2  # it stopped at a node where it takes every branch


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


@kernel
def descend(routes: Routes, values: Floats, rows: Ints, nodes: Ints, marks: Ints) -> None:
    """Move `rows[i]` down from `nodes[i]` as far as one path goes, and add to its marks.

    `values` is [columns, rows]: NaN is unknown, and a category never seen in training is -1.
    """
    for i in range(len(rows)):
        node, mark = nodes[i], 0
        while routes.kind[node] != LEAF:
            kind, value = routes.kind[node], values[routes.column[node], rows[i]]
            if math.isnan(value):
                mark |= STEERED
                if routes.unknown_child[node] == EVERY_BRANCH:
                    mark |= FORKED
                    break
                node = routes.unknown_child[node]
                continue
            if kind == THRESHOLD:
                branch = int(value > routes.threshold[node])
            elif kind == KNOWN:
                branch = 0
            else:
                branch = find_category(routes, node, value)
                if kind == CATEGORY_SET:
                    mark |= value < 0
                    branch = int(branch == NO_BRANCH)
                elif branch == NO_BRANCH:
                    mark |= STEERED
                    break
            node = routes.first_child[node] + branch
        nodes[i], marks[i] = node, mark


@kernel
def add_shares(
    parents: Ints,
    shrinkage: Floats,
    class_starts: Ints,
    classes: Ints,
    class_shares: Floats,
    rows: Ints,
    nodes: Ints,
    weights: Floats,
    probabilities: Floats,
) -> None:
    """Add the nodes' probabilities to their rows. Each is shrunk toward its parent's."""
    for i in range(len(rows)):
        node, weight = nodes[i], weights[i]
        while node >= 0 and weight > 1e-15:
            own = weight * shrinkage[node]
            for run in range(class_starts[node], class_starts[node + 1]):
                probabilities[rows[i], classes[run]] += own * class_shares[run]
            node, weight = parents[node], weight - own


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
