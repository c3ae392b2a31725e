"""Exact TreeSHAP, in one pass down each tree and one back up.

Take a leaf of value v. For each column on its path, let z be the share of the training weight that
the path's tests of it let through, and o be 1 if the row passes them and 0 if not. A column's
Shapley value from that leaf is v (o - z) times the integral, over t from 0 to 1, of the product of
the other columns' z (1 - t) + o t. That is a polynomial, so Gauss-Legendre points give it exactly.
A node keeps that product, and then its sum over the leaves below, at each point.
"""

from typing import NamedTuple

from numpy import uint64

from gaintree.domain.kernels.compiling import inner, kernel
from gaintree.domain.kernels.layout import LEAF, LeafValues, Routes
from gaintree.domain.kernels.trees.traversal import next_node
from gaintree.domain.types import Floats, Ints

# How a row stands at a node, by the tests of the column that leads there.
PASSES, FAILS_HERE, FAILED_BEFORE = range(3)


class ShapleyScratch(NamedTuple):
    """Arrays by the nodes of one tree."""

    points: Floats
    point_weights: Floats
    earlier: Ints  # the nearest node above that was reached by the same column; or the root
    shares: Floats  # z
    factors: Floats  # [nodes, 3, points] what the product is multiplied by on the way here
    credits: Floats  # [nodes, 3, points] what the column gets of the sum
    standings: Ints
    sums: Floats  # [nodes, points]


@inner
def _prepare(
    routes: Routes, parents: Ints, n_samples: Floats, root: int, end: int, space: ShapleyScratch
) -> None:
    space.shares[0], space.standings[0] = 1.0, PASSES
    for node in range(root + 1, end):
        at, parent = node - root, parents[node]
        above = parent
        while above != root and routes.column[parents[above]] != routes.column[parent]:
            above = parents[above]
        before, step = space.shares[above - root], n_samples[node] / n_samples[parent]
        space.earlier[at], space.shares[at] = above - root, before * step
        share, factors, credits = before * step, space.factors[at], space.credits[at]
        for point in range(len(space.points)):
            t, weight = space.points[point], space.point_weights[point]
            was, now = 1 / (before * (1 - t) + t), share * (1 - t) + t
            factors[PASSES, point] = now * was
            factors[FAILS_HERE, point] = share * (1 - t) * was
            factors[FAILED_BEFORE, point] = step
            credits[PASSES, point] = weight * ((1 - share) / now - (1 - before) * was)
            credits[FAILS_HERE, point] = weight * (-1 / (1 - t) - (1 - before) * was)
            credits[FAILED_BEFORE, point] = 0.0


@kernel
def add_contributions(
    routes: Routes,
    starts: Ints,
    parents: Ints,
    n_samples: Floats,
    leaves: LeafValues,
    values: Floats,
    rows: Ints,
    output_weights: Floats,
    space: ShapleyScratch,
    contributions: Floats,
) -> None:
    """Add to `contributions[i]` what each column gives `rows[i]`.

    What is explained is the sum of that row's outputs, each times its `output_weights[i]`.
    """
    sums, standings, points = space.sums, space.standings, uint64(len(space.points))
    for tree in range(len(starts) - 1):
        root, end = starts[tree], starts[tree + 1]
        _prepare(routes, parents, n_samples, root, end, space)
        for i in range(len(rows)):
            for point in range(points):
                sums[0, point] = 1.0
            for node in range(root, end):
                own = sums[uint64(node - root)]
                if routes.kind[node] == LEAF:
                    value = 0.0
                    for entry in range(leaves.starts[node], leaves.starts[node + 1]):
                        value += leaves.values[entry] * output_weights[i, leaves.outputs[entry]]
                    for point in range(points):
                        own[point] *= value
                    continue
                taken = next_node(routes, node, values[routes.column[node], rows[i]])
                for child in range(routes.first_child[node], routes.first_child[node] + 2):
                    at = uint64(child - root)
                    has_failed = standings[uint64(space.earlier[at])] != PASSES
                    here = PASSES if child == taken else FAILS_HERE
                    standings[at] = FAILED_BEFORE if has_failed else here
                    factors = space.factors[at, uint64(standings[at])]
                    for point in range(points):
                        sums[at, point] = own[point] * factors[point]
            for node in range(end - 1, root - 1, -1):
                if routes.kind[node] == LEAF:
                    continue
                first, own = routes.first_child[node] - root, sums[uint64(node - root)]
                credit = 0.0
                one, other = sums[uint64(first)], sums[uint64(first + 1)]
                of_one = space.credits[uint64(first), uint64(standings[first])]
                of_other = space.credits[uint64(first + 1), uint64(standings[first + 1])]
                for point in range(points):
                    own[point] = one[point] + other[point]
                    credit += one[point] * of_one[point] + other[point] * of_other[point]
                contributions[i, uint64(routes.column[node])] += credit
