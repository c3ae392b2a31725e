"""Adding to `totals[i]` the leaf that `rows[i]` reaches in each of some two-way trees.

Leaves are added in the order of their trees, so that rounding neither depends on the batch nor runs
against a monotone column. `lists` is [4, room] scratch.
"""

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.layout import LEAF, LeafValues, Routes
from gaintree.domain.kernels.trees.traversal import next_node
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
    the one before it."""
    roots = starts[:-1]
    nodes, places, sources, moving = lists[0], lists[1], lists[2], lists[3]
    for start in range(0, len(rows), len(nodes)):
        stop = min(start + len(nodes), len(rows))
        together = len(nodes) // (stop - start)
        for first in range(0, len(roots), together):
            count = walks = 0
            for root in roots[first : first + together]:
                for place in range(start, stop):
                    nodes[walks], places[walks], sources[walks] = root, place, rows[place]
                    moving[count] = walks
                    count, walks = count + (routes.kind[root] != LEAF), walks + 1
            while count:
                going, count = count, 0
                for i in range(uint64(going)):
                    walk = uint64(moving[i])
                    value = values[
                        uint64(routes.column[uint64(nodes[walk])]), uint64(sources[walk])
                    ]
                    node = next_node(routes, nodes[walk], value)
                    nodes[walk], moving[uint64(count)] = node, walk
                    count += routes.kind[uint64(node)] != LEAF
            for i in range(uint64(walks)):
                _add_leaf(leaves, nodes[i], totals[uint64(places[i])])


@kernel
def add_leaves_by_node(
    routes: Routes,
    starts: Ints,
    leaves: LeafValues,
    values: Floats,
    rows: Ints,
    lists: Ints,
    totals: Floats,
) -> None:
    """Each node in turn partitions its rows, which is quicker where they outnumber the nodes.

    No tree may have more nodes than the room.
    """
    places, spare, firsts, ends = lists[0], lists[1], lists[2], lists[3]
    for start in range(0, len(rows), len(places)):
        for tree in range(len(starts) - 1):
            root, firsts[0], ends[0] = starts[tree], 0, min(len(places), len(rows) - start)
            for i in range(ends[0]):
                places[i] = start + i
            for node in range(root, starts[tree + 1]):
                first, end = firsts[node - root], ends[node - root]
                own, child = places[first:end], routes.first_child[node]
                if routes.kind[node] == LEAF:
                    for place in own:
                        _add_leaf(leaves, node, totals[uint64(place)])
                    continue
                column, seconds = values[routes.column[node]], 0
                for i in range(len(own)):
                    place = own[uint64(i - seconds)] = spare[uint64(seconds)] = own[i]
                    seconds += next_node(routes, node, column[uint64(rows[uint64(place)])]) - child
                for i in range(seconds):
                    own[uint64(len(own) - seconds + i)] = spare[i]
                firsts[child - root], ends[child - root] = first, end - seconds
                firsts[child - root + 1], ends[child - root + 1] = end - seconds, end
