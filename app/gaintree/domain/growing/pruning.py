"""Ways to make a grown tree smaller, each as a choice of the splits to keep."""

import heapq

import numpy as np

from gaintree.domain.arrays import owners, sum_by
from gaintree.domain.kernels.trees.cost_complexity import EMPTY, find_ccp_alphas
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Flags, Floats


def training_errors(tree: Tree) -> Floats:
    """The weighted count that each node would get wrong as a leaf."""
    nodes = owners(tree.class_starts)
    wrong = tree.classes != tree.value[nodes]
    return sum_by(nodes, tree.weighted_class_counts * wrong, len(tree))


def useful_splits(tree: Tree) -> Flags:
    """The splits whose subtree makes fewer training errors than a leaf would."""
    return tree.subtree_sums(tree.savings(training_errors(tree))) > 1e-3


def ccp_alphas(tree: Tree) -> Floats:
    """For each split, the cost per leaf from which cost-complexity pruning removes it.

    The risk is the impurity, weighted by the node's share of the training weight.
    """
    risk = tree.impurity * tree.weighted_count / tree.weighted_count[0]
    added = (tree.children - 1.0).clip(0)
    found = np.zeros(len(tree))
    find_ccp_alphas(
        tree.parents, tree.savings(risk).clip(0), added, np.full((3, len(tree)), EMPTY), found
    )
    # Equal strengths differ in their last digits, which must not make two steps of the path.
    steps, step_of = np.unique(np.where(found > 1e-14 * risk[0], found, 0.0), return_inverse=True)
    is_new = np.append(True, steps[1:] > steps[:-1] * (1 + 1e-9))
    merged: Floats = steps[is_new][is_new.cumsum() - 1][step_of]
    return merged


def limit_leaves(tree: Tree, most: int) -> Tree:
    """Keep the splits that pruning would remove last, as many as fit.

    A split ranks by its ccp_alpha, so one that only pays further down is not lost.
    """
    if tree.leaves <= most:
        return tree
    alphas = ccp_alphas(tree)
    kept = np.zeros(len(tree), np.bool_)
    own = tree.savings(tree.impurity * tree.weighted_count)
    offered, leaves = [(0.0, 0.0, 0)], 1
    while offered and leaves < most:
        node = heapq.heappop(offered)[2]
        if leaves + tree.children[node] - 1 <= most:
            kept[node] = True
            leaves += int(tree.children[node]) - 1
            for child in tree.children_of(node):
                if tree.splits[child]:
                    heapq.heappush(offered, (-alphas[child], -own[child], child))
    return tree.prune(kept)
