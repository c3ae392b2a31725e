"""Adding to a row's `totals` the leaf that it reaches in each of some two-way trees.

Leaves are added in the order of their trees, so that rounding neither depends on the batch nor runs
against a monotone column.
"""

import math

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.layout import LEAF, LeafValues, Routes
from gaintree.domain.kernels.trees.traversal import child_by, next_node
from gaintree.domain.types import Floats, Ints


@inline
def _add_leaf(leaves: LeafValues, leaf: int, total: Floats) -> None:
    first = uint64(leaves.starts[uint64(leaf)])
    if len(total) == 1:
        total[0] += leaves.values[first]
    else:
        for entry in range(first, uint64(leaves.starts[uint64(leaf + 1)])):
            total[uint64(leaves.outputs[entry])] += leaves.values[entry]


@kernel
def add_leaves_by_row(
    routes: Routes,
    starts: Ints,
    leaves: LeafValues,
    values: Floats,
    rows: Ints,
    lists: Ints,
    totals: Floats,
) -> None:
    """Many rows, or many trees for few rows, take each step together, so that no step waits for
    the one before it. `lists` is [4, room] scratch for them."""
    roots = starts[:-1]
    # A walk is one row in one tree. `moving` lists the walks that have not reached a leaf; each is
    # written there, and counted only if it goes on, which takes no branch.
    nodes, places, walk_rows, moving = lists[0], lists[1], lists[2], lists[3]
    for start in range(0, len(rows), len(nodes)):
        stop = min(start + len(nodes), len(rows))
        trees_together = len(nodes) // (stop - start)
        for first in range(0, len(roots), trees_together):
            n_moving = n_walks = 0
            for root in roots[first : first + trees_together]:
                for place in range(start, stop):
                    nodes[n_walks], places[n_walks], walk_rows[n_walks] = root, place, rows[place]
                    moving[n_moving] = n_walks
                    n_moving += routes.kind[root] != LEAF
                    n_walks += 1
            while n_moving:
                n_before, n_moving = n_moving, 0
                for i in range(uint64(n_before)):
                    walk = uint64(moving[i])
                    column = routes.column[uint64(nodes[walk])]
                    value = values[uint64(column), uint64(walk_rows[walk])]
                    node = next_node(routes, nodes[walk], value)
                    nodes[walk] = node
                    moving[uint64(n_moving)] = walk
                    n_moving += routes.kind[uint64(node)] != LEAF
            for i in range(uint64(n_walks)):
                _add_leaf(leaves, nodes[i], totals[uint64(places[i])])


@inline
def _move_on(
    nodes: Ints, node: int, column: Floats, bound: float, mask: int, first: int, unknown: int
) -> None:
    """Move the rows that stand at `node`. With no branch, the loop takes many rows at once."""
    for i in range(len(nodes)):
        child = child_by(bound, mask, first, unknown, column[i])
        nodes[i] += (child - node) * (nodes[i] == node)


@kernel
def add_leaves_by_node(
    routes: Routes,
    starts: Ints,
    leaves: LeafValues,
    values: Floats,
    nodes: Ints,
    totals: Floats,
) -> None:
    """Each node in turn tests all the rows, many at once, and moves on those that stand at it.

    That is quicker for small trees. `values` holds just the rows, and `nodes` is scratch for them.
    """
    for tree in range(len(starts) - 1):
        for i in range(len(nodes)):
            nodes[i] = starts[tree]
        for node in range(starts[tree], starts[tree + 1]):
            if routes.kind[node] == LEAF:
                continue
            column = values[routes.column[node]]
            bound, mask = routes.bounds[node], routes.masks[node]
            first, unknown = routes.first_child[node], routes.unknown_child[node]
            if math.isnan(bound):
                for i in range(len(nodes)):
                    if nodes[i] == node:
                        nodes[i] = next_node(routes, node, column[i])
            elif mask:  # the compiler leaves out the part of the test that is constant
                _move_on(nodes, node, column, math.inf, mask, first, unknown)
            else:
                _move_on(nodes, node, column, bound, 0, first, unknown)
        for i in range(len(nodes)):
            _add_leaf(leaves, nodes[i], totals[i])
