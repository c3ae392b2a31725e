"""Giving tests that were found elsewhere the counts of a table's own rows."""

from dataclasses import replace

import numpy as np

from gaintree.domain.arrays import starts_of, sum_by
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.kernels.layout import LEAF, Routes
from gaintree.domain.trees.traversal import likeliest_classes
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints


def counted(routes: Routes, data: Dataset, leaves: Ints, class_weights: Floats) -> Tree:
    """The two-way tree of these tests, in level order, at whose `leaves` the rows end.

    Every leaf must have a row. Impurity is the entropy, or the squared error.
    """
    size, weights = len(routes.kind), data.row_weights
    children, unknown = 2 * (routes.kind != LEAF), np.zeros(size)
    unknown[0] = unknown[routes.unknown_child[children > 0]] = 1.0
    none, zeros = np.empty(0, np.int64), np.zeros(size)
    tree = Tree(
        routes.kind,
        routes.column,
        routes.threshold,
        starts_of(children)[:-1] + 1,
        children,
        routes.category_starts,
        routes.categories,
        unknown,
        n_samples=zeros,
        impurity=zeros,
        value=zeros,
        shrinkage=np.ones(size),
        class_starts=np.zeros(size + 1, np.int64),
        classes=none,
        class_counts=np.empty(0),
        class_weights=class_weights,
    )

    def summed(values: Floats) -> Floats:
        return tree.subtree_sums(sum_by(leaves, values, size))

    n_samples = summed(weights)
    if not data.classes:
        # Deviations are taken from each leaf's own mean, so a small spread keeps its digits.
        origin = np.zeros(size)
        origin[leaves] = data.target
        mean = origin + sum_by(leaves, weights * (data.target - origin[leaves]), size) / n_samples
        mean = np.where(children > 0, summed(weights * data.target) / n_samples, mean)
        squares = sum_by(leaves, weights * (data.target - mean[leaves]) ** 2, size)
        squares += sum_by(
            tree.parents[1:], (n_samples * (mean - mean[tree.parents]) ** 2)[1:], size
        )
        impurity = tree.subtree_sums(squares) / n_samples
        return replace(tree, n_samples=n_samples, value=mean, impurity=impurity)

    cells = data.target.astype(np.int64) * size + leaves
    by_class = sum_by(cells, weights, data.classes * size).reshape(-1, size)
    counts = np.array([tree.subtree_sums(part) for part in by_class]).T
    nodes, classes = np.nonzero(counts)
    tree = replace(
        tree,
        n_samples=n_samples,
        class_starts=starts_of(np.bincount(nodes, minlength=size)),
        classes=classes.copy(),
        class_counts=counts[nodes, classes],
    )
    entropy = -sum_by(nodes, tree.class_shares * np.log2(tree.class_shares), size)
    return replace(tree, impurity=entropy.clip(0) + 0.0, value=likeliest_classes(tree))
