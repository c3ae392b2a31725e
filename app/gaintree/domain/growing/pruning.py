"""Ways to make a grown tree smaller, each as a choice of the splits to keep."""

import heapq

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.kernels.trees.cost_complexity import EMPTY, find_ccp_alphas
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Flags, Floats


def training_errors(tree: Tree) -> Floats:
    """The weighted count that each node would get wrong as a leaf."""
    counts = tree.by_class
    is_wrong = counts.classes != tree.answers.value[counts.nodes]
    return sum_by(counts.nodes, np.where(is_wrong, counts.weighted_class_counts, 0.0), len(tree))


def useful_splits(tree: Tree) -> Flags:
    """The splits whose subtree makes fewer training errors than a leaf would."""
    return tree.splits.subtree_sums(tree.savings(training_errors(tree))) > 1e-3


def ccp_alphas(tree: Tree) -> Floats:
    """For each split, the cost per leaf from which cost-complexity pruning removes it.

    The risk is the impurity, weighted by the node's share of the training weight.
    """
    counts = tree.counts
    risk = counts.impurity * counts.weighted_count / counts.weighted_count[0]
    leaves_added = (tree.splits.n_children - 1.0).clip(0)
    alphas, scratch = np.zeros(len(tree)), np.full((3, len(tree)), EMPTY)
    find_ccp_alphas(tree.splits.parents, tree.savings(risk).clip(0), leaves_added, scratch, alphas)
    alphas[alphas <= 1e-14 * risk[0]] = 0.0
    # Equal strengths differ in their last digits, which must not make two steps of the path.
    steps, step_of = np.unique(alphas, return_inverse=True)
    is_new = np.append(True, steps[1:] > steps[:-1] * (1 + 1e-9))
    merged: Floats = steps[is_new][is_new.cumsum() - 1][step_of]
    return merged


def limit_leaves(tree: Tree, most: int) -> Tree:
    """Keep the splits that pruning would remove last, as many as fit.

    A split ranks by its ccp_alpha, so one that only pays further down is not lost.
    """
    if tree.n_leaves <= most:
        return tree
    splits, alphas, gains = tree.splits, ccp_alphas(tree), tree.gains
    is_kept = np.zeros(len(tree), np.bool_)
    offered = [(0.0, 0.0, 0)]  # a heap of splits, the best first
    n_leaves = 1
    while offered and n_leaves < most:
        *_, node = heapq.heappop(offered)
        added = int(splits.n_children[node]) - 1
        if n_leaves + added > most:
            continue
        is_kept[node] = True
        n_leaves += added
        for child in splits.children_of(node):
            if splits.is_split[child]:
                heapq.heappush(offered, (-alphas[child], -gains[child], child))
    return tree.prune(is_kept)
