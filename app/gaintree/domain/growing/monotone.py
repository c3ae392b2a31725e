"""Making a tree's answers rise or fall with some columns, whatever the other columns hold."""

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.pruning import limit_leaves
from gaintree.domain.kernels.layout import CATEGORY_SET, KNOWN, THRESHOLD
from gaintree.domain.trees.traversal import node_probabilities
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Flags, Floats, Ints

MOST_LEAVES = 2000  # every two leaves are compared


def made_monotone(tree: Tree, directions: Ints | None) -> Tree:
    """Pool the answers of leaves that are out of order: isotonic regression on a two-way tree.

    `directions` has 1 or -1 for each column with which the value, or the second class's
    probability, may only rise or fall.
    """
    if directions is None or not directions[tree.column[tree.kind == THRESHOLD]].any():
        return tree
    tree = limit_leaves(tree, MOST_LEAVES)
    leaves, is_classes = _leaves_in_order(tree, directions), len(tree.class_weights) > 0
    values = node_probabilities(tree, leaves)[:, 1] if is_classes else tree.value[leaves]
    weights = tree.weighted_count[leaves]
    values = _pooled(values, weights, _is_below(tree, leaves, directions))
    outputs = tree.subtree_sums(sum_by(leaves, values * weights, len(tree))) / tree.weighted_count
    outputs[leaves] = values
    least, most = np.full(len(tree), np.inf), np.full(len(tree), -np.inf)
    least[leaves] = most[leaves] = values
    for node in range(len(tree) - 1, 0, -1):
        parent = tree.parents[node]
        least[parent], most[parent] = min(least[parent], least[node]), max(most[parent], most[node])
    outputs = outputs.clip(least, most)
    tree = tree.answering(np.c_[1 - outputs, outputs] if is_classes else outputs[:, None])
    return tree.prune(least < most)


def _leaves_in_order(tree: Tree, directions: Ints) -> Ints:
    """Each leaf comes after all that must not be above it."""
    leaves, pending = [], [0]
    while pending:
        node = pending.pop()
        if tree.splits[node]:
            pending += tree.children_of(node)[:: 1 if directions[tree.column[node]] < 0 else -1]
        else:
            leaves.append(node)
    return np.array(leaves)


def _is_below(tree: Tree, leaves: Ints, directions: Ints) -> Flags:
    """[leaves, leaves]: whether a rise in one monotone column takes a row between the two."""
    apart = np.zeros((len(leaves), len(leaves)), np.int16)  # in how many columns
    is_across = np.zeros(apart.shape, np.bool_)
    for column in np.unique(tree.column[tree.splits]).tolist():
        takes = _values_taken(tree, column)[leaves].astype(np.float32)
        is_apart, has_known = takes @ takes.T == 0, takes[:, :-1].sum(axis=1) > 0
        apart += is_apart
        if directions[column]:
            is_across |= is_apart & has_known & has_known[:, None]
    is_below: Flags = np.triu(is_across & (apart == 1))
    return is_below


def _values_taken(tree: Tree, column: int) -> Flags:
    """[nodes, kinds of value]: which reach each node. The last kind is the unknown value."""
    splits = np.flatnonzero(tree.splits & (tree.column == column)).tolist()
    marks = [
        tree.categories_of(n) if tree.kind[n] == CATEGORY_SET else [tree.threshold[n]]
        for n in splits
    ]
    kinds = np.append(np.unique(np.concatenate(marks)), np.inf)
    takes = np.ones((len(tree), len(kinds) + 1), np.bool_)
    for node in np.flatnonzero(tree.splits).tolist():
        first = int(tree.first_child[node])
        takes[first : first + 2] = takes[node]
        if tree.column[node] == column:
            if tree.kind[node] == CATEGORY_SET:
                goes_first = np.isin(kinds, tree.categories_of(node))
            else:
                goes_first = (kinds <= tree.threshold[node]) | (tree.kind[node] == KNOWN)
            goes_first = np.append(goes_first, tree.unknown[first] == 1)
            takes[first] &= goes_first
            takes[first + 1] &= ~goes_first
    return takes


def _pooled(values: Floats, weights: Floats, is_below: Flags) -> Floats:
    """Generalised pooling of adjacent violators: each leaf takes in the highest pool below it, for
    as long as that is above it."""
    values, weights, below = values.copy(), weights.copy(), is_below.T.copy()
    pool_of = np.arange(len(values))
    for leaf in range(len(values)):
        while len(lower := pool_of[below[leaf] & (pool_of != leaf)]):
            highest = lower[values[lower].argmax()]
            if values[highest] <= values[leaf]:
                break
            weights[leaf] += weights[highest]
            step = (values[highest] - values[leaf]) * weights[highest] / weights[leaf]
            values[leaf] = min(values[leaf] + step, values[highest])
            below[leaf] |= below[highest]
            pool_of[pool_of == highest] = leaf
    pooled: Floats = values[pool_of]
    return pooled
