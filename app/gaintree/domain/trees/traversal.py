"""The one traversal: from encoded rows to the nodes they reach and the answers there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import ranges
from gaintree.domain.kernels.trees.traversal import FORKED, add_shares, descend
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

# Sums of fractions differ in their last digits, which must not decide a tie between classes.
PROBABILITY_DIGITS = 12
_FORKS_AT_ONCE = 1 << 14
_CELLS_AT_ONCE = 1 << 20


class Answers(NamedTuple):
    nodes: Ints  # where each row's one path ends
    marks: Ints  # STEERED and FORKED
    values: Floats  # a class or a number
    probabilities: Floats  # [rows, classes]


def apply(tree: Tree, values: Floats, rows: Ints | None = None) -> tuple[Ints, Ints]:
    """Where each row's one path ends, and its marks. `values` is [columns, rows]."""
    rows = np.arange(values.shape[1]) if rows is None else rows
    nodes, marks = np.zeros(len(rows), np.int64), np.empty(len(rows), np.int64)
    descend(tree.routes, values, rows, nodes, marks)
    return nodes, marks


def blends(
    tree: Tree, values: Floats, rows: Ints, forks: Ints
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Follow `rows[i]` down every branch of `forks[i]`, yielding (i, node reached, weight)."""
    pending = [(np.arange(len(rows)), forks, np.ones(len(rows)))]
    while pending:
        index, nodes, weights = pending.pop()
        counts = tree.children[nodes]
        if len(index) > 1 and counts.sum() > _FORKS_AT_ONCE:  # keep memory bounded
            half = len(index) // 2
            pending += [(index[p], nodes[p], weights[p]) for p in (slice(half, None), slice(half))]
            continue
        index, nodes = index.repeat(counts), ranges(tree.first_child[nodes], counts)
        weights = weights.repeat(counts) * tree.unknown[nodes]
        marks = np.empty(len(nodes), np.int64)
        descend(tree.routes, values, rows[index], nodes, marks)
        forked = marks & FORKED != 0
        yield index[~forked], nodes[~forked], weights[~forked]
        if forked.any():
            pending.append((index[forked], nodes[forked], weights[forked]))


def predict(tree: Tree, values: Floats, rows: Ints | None = None) -> Answers:
    nodes, marks = apply(tree, values, rows)
    if len(tree.class_weights) == 0:  # regression trees never fork
        return Answers(nodes, marks, tree.value[nodes], np.empty((len(nodes), 0)))
    probabilities = np.zeros((len(nodes), len(tree.class_weights)))
    is_forked = marks & FORKED != 0
    _add(tree, np.arange(len(nodes)), nodes, 1.0 - is_forked, probabilities)
    if is_forked.any():
        forked = np.flatnonzero(is_forked)
        forked_rows = forked if rows is None else rows[forked]
        for index, reached, weights in blends(tree, values, forked_rows, nodes[forked]):
            _add(tree, forked[index], reached, weights, probabilities)
    probabilities.round(PROBABILITY_DIGITS, out=probabilities)
    return Answers(nodes, marks, probabilities.argmax(axis=1).astype(np.float64), probabilities)


def node_probabilities(tree: Tree, nodes: Ints) -> Floats:
    """[nodes, classes]: what a row that stops at each of these nodes is told."""
    probabilities = np.zeros((len(nodes), len(tree.class_weights)))
    _add(tree, np.arange(len(nodes)), nodes, np.ones(len(nodes)), probabilities)
    return probabilities.round(PROBABILITY_DIGITS, out=probabilities)


def likeliest_classes(tree: Tree) -> Floats:
    """Each node's most probable class, worked out in parts that bound the memory."""
    parts = 1 + len(tree) * len(tree.class_weights) // _CELLS_AT_ONCE
    likeliest = [
        node_probabilities(tree, nodes).argmax(axis=1)
        for nodes in np.array_split(np.arange(len(tree)), parts)
    ]
    return np.concatenate(likeliest).astype(np.float64)


def _add(tree: Tree, rows: Ints, nodes: Ints, weights: Floats, probabilities: Floats) -> None:
    shares = (tree.class_starts, tree.classes, tree.class_shares)
    add_shares(tree.parents, tree.shrinkage, *shares, rows, nodes, weights, probabilities)
