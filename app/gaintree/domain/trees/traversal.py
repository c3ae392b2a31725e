"""The one traversal: from encoded rows to the nodes they reach and the answers there."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.layout import Routes
from gaintree.domain.kernels.trees.traversal import FORKED, add_blends, add_shares, blend, descend
from gaintree.domain.threads import in_slices
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.trees.tree import PROBABILITY_DIGITS, Tree
from gaintree.domain.types import Floats, Ints

_CELLS_AT_ONCE = 1 << 20
_STEPS = 10  # about those of a row


class Answers(NamedTuple):
    nodes: Ints  # where each row's one path ends
    marks: Ints  # STEERED and FORKED
    values: Floats  # a class or a number
    probabilities: Floats  # [rows, classes]


class Blend(NamedTuple):
    """Where a row ends when it takes every branch at each unknown value."""

    nodes: Ints
    weights: Floats
    tests: Ints  # by column: the first split on it that the row met, or -1


def apply(tree: Tree, values: Floats, rows: Ints | None = None) -> tuple[Ints, Ints]:
    """Where each row's one path ends, and its marks. `values` is [columns, rows]."""
    return apply_routes(tree.routes, values, rows)


def apply_routes(routes: Routes, values: Floats, rows: Ints | None = None) -> tuple[Ints, Ints]:
    rows = np.arange(values.shape[1]) if rows is None else rows
    nodes, marks = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)

    def move(start: int, stop: int) -> None:
        descend(routes, values, rows[start:stop], nodes[start:stop], marks[start:stop])

    in_slices(move, len(rows), _STEPS * len(rows))
    return nodes, marks


def blend_of(tree: Tree, values: Floats, row: int) -> Blend:
    found = Blend(np.empty(len(tree), np.int64), np.empty(len(tree)), np.full(len(values), -1))
    count = blend(tree.routes, tree.unknown, values, row, *found)
    return Blend(found.nodes[:count], found.weights[:count], found.tests)


def predict(
    tree: Tree, values: Floats, rows: Ints | None = None, decision: Decision = LIKELIEST
) -> Answers:
    nodes, marks = apply(tree, values, rows)
    if len(tree.class_weights) == 0:  # regression trees never fork
        return Answers(nodes, marks, tree.value[nodes], np.empty((len(nodes), 0)))
    probabilities = node_probabilities(tree, nodes)
    if len(forked := np.flatnonzero(marks & FORKED)):
        probabilities[forked] = 0.0
        room = (np.empty(len(tree), np.int64), np.empty(len(tree)))
        own = forked if rows is None else rows[forked]
        add_blends(
            tree.routes, tree.unknown, tree.shares, values, own, forked, *room, probabilities
        )
        probabilities[forked] = probabilities[forked].round(PROBABILITY_DIGITS)
    return Answers(nodes, marks, decision.answers(probabilities), probabilities)


def node_probabilities(tree: Tree, nodes: Ints, rounded: bool = True) -> Floats:
    """[nodes, classes]: what a row that stops at each of these nodes is told."""
    if len(tree.probabilities):
        return tree.probabilities.take(nodes, axis=0)
    probabilities = np.zeros((len(nodes), len(tree.class_weights)))
    add_shares(tree.shares, nodes, probabilities)
    return probabilities.round(PROBABILITY_DIGITS, out=probabilities) if rounded else probabilities


def likeliest_classes(tree: Tree) -> Floats:
    """Each node's most probable class, worked out in parts that bound the memory."""
    parts = 1 + len(tree) * len(tree.class_weights) // _CELLS_AT_ONCE
    likeliest = [
        LIKELIEST.answers(node_probabilities(tree, nodes))
        for nodes in np.array_split(np.arange(len(tree)), parts)
    ]
    return np.concatenate(likeliest)
