"""Putting together, as trees, the nodes that the exact grower's steps have made."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import starts_of
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.kernels.layout import EVERY_BRANCH, SQUARED_ERROR
from gaintree.domain.trees.counts import ClassCounts, Counts, NumberCounts
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints


class Nodes(NamedTuple):
    """What one step adds. Its nodes have consecutive ids."""

    # By node.
    unknown_shares: Floats
    n_samples: Floats
    impurity: Floats
    mean: Floats  # for regression
    n_classes: Ints
    # By class that a node has rows of.
    classes: Ints
    class_counts: Floats
    # By node that is split.
    split_ids: Ints
    kind: Ints
    column: Ints
    threshold: Floats
    first_child: Ints
    n_categories: Ints
    # By category that a split lists.
    categories: Ints


def assemble(steps: list[Nodes], n_trees: int, params: GrowerParams) -> list[tuple[Tree, Ints]]:
    """Each tree, and the id of each of its nodes.

    The steps are in the order of their ids, of which the roots have the first.
    """
    nodes = Nodes(*map(np.concatenate, zip(*steps, strict=True)))
    splits, counts, trees = _splits(nodes), _counts(nodes, params), []
    for root in range(n_trees):
        ids = splits.level_order(splits.is_split, root)
        trees.append((Tree.of(splits.take(ids, splits.is_split[ids]), counts.take(ids)), ids))
    return trees


def _splits(nodes: Nodes) -> Splits:
    """The nodes of all the trees, mixed."""
    size = len(nodes.n_samples)

    def by_node(by_split: np.ndarray) -> np.ndarray:
        spread = np.zeros(size, by_split.dtype)
        spread[nodes.split_ids] = by_split
        return spread

    splits = Splits(
        tree_starts=np.array([0, size]),
        kind=by_node(nodes.kind),
        column=by_node(nodes.column),
        threshold=by_node(nodes.threshold),
        first_child=by_node(nodes.first_child),
        unknown_child=np.full(size, EVERY_BRANCH),
        category_starts=starts_of(by_node(nodes.n_categories)),
        categories=nodes.categories,
    )
    takers = np.flatnonzero((nodes.unknown_shares == 1) & (splits.parents >= 0))
    splits.unknown_child[splits.parents[takers]] = takers
    return splits


def _counts(nodes: Nodes, params: GrowerParams) -> Counts:
    if params.criterion == SQUARED_ERROR:
        return NumberCounts(nodes.n_samples, nodes.impurity, nodes.unknown_shares, nodes.mean)
    return ClassCounts(
        n_samples=nodes.n_samples,
        impurity=nodes.impurity,
        unknown_shares=nodes.unknown_shares,
        starts=starts_of(nodes.n_classes),
        classes=nodes.classes,
        class_counts=nodes.class_counts,
        class_weights=params.class_weights,
    )
