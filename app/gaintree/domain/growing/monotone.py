"""Making a tree's answers rise or fall with some columns, whatever the other columns hold."""

from dataclasses import replace

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.pruning import limit_leaves
from gaintree.domain.kernels.layout import CATEGORY_SET, KNOWN, THRESHOLD
from gaintree.domain.trees.answers import Answers, ListedProbabilities, Numbers
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Flags, Floats, Ints

MOST_LEAVES = 2000  # every two leaves are compared


def made_monotone(tree: Tree, directions: Ints | None) -> Tree:
    """Pool the answers of leaves that are out of order: isotonic regression on a two-way tree.

    `directions` has 1 or -1 for each column with which the value, or the second class's
    probability, may only rise or fall.
    """
    cut_columns = tree.splits.column[tree.splits.kind == THRESHOLD]
    if directions is None or not directions[cut_columns].any():
        return tree
    tree = limit_leaves(tree, MOST_LEAVES)
    splits, weighted_count = tree.splits, tree.counts.weighted_count
    leaves = _leaves_in_order(splits, directions)
    values = tree.probabilities(leaves)[:, 1] if tree.is_classifier else tree.answers.value[leaves]
    values = _pooled(values, weighted_count[leaves], _is_below(splits, leaves, directions))

    # A split answers the mean of its leaves.
    sums = sum_by(leaves, values * weighted_count[leaves], len(tree))
    least, most = _ranges_below(splits, leaves, values)
    outputs = (splits.subtree_sums(sums) / weighted_count).clip(least, most)
    answers: Answers = Numbers(outputs)
    if tree.is_classifier:
        answers = ListedProbabilities.of(np.column_stack((1 - outputs, outputs)))
    pooled = replace(tree, answers=answers, method=tree.method._replace(is_pooled=True))
    return pooled.prune(least < most)


def _ranges_below(splits: Splits, leaves: Ints, values: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest value of the leaves under each node."""
    least, most = np.full(len(splits), np.inf), np.full(len(splits), -np.inf)
    least[leaves] = most[leaves] = values
    for node in range(len(splits) - 1, 0, -1):
        parent = splits.parents[node]
        least[parent] = min(least[parent], least[node])
        most[parent] = max(most[parent], most[node])
    return least, most


def _leaves_in_order(splits: Splits, directions: Ints) -> Ints:
    """Each leaf comes after all that must not be above it."""
    leaves, pending = [], [0]
    while pending:
        node = pending.pop()
        if not splits.is_split[node]:
            leaves.append(node)
        elif directions[splits.column[node]] < 0:
            pending += splits.children_of(node)
        else:
            pending += reversed(splits.children_of(node))
    return np.array(leaves)


def _is_below(splits: Splits, leaves: Ints, directions: Ints) -> Flags:
    """[leaves, leaves]: whether a rise in one monotone column takes a row between the two."""
    columns_apart = np.zeros((len(leaves), len(leaves)), np.int16)
    is_apart_by_monotone = np.zeros(columns_apart.shape, np.bool_)
    for column in np.unique(splits.column[splits.is_split]).tolist():
        reaches = _values_reaching(splits, column)[leaves].astype(np.float32)
        is_apart = reaches @ reaches.T == 0
        columns_apart += is_apart
        if directions[column]:
            has_known = reaches[:, :-1].sum(axis=1) > 0
            is_apart_by_monotone |= is_apart & has_known & has_known[:, None]
    is_below: Flags = np.triu(is_apart_by_monotone & (columns_apart == 1))
    return is_below


def _values_reaching(splits: Splits, column: int) -> Flags:
    """[nodes, values]: which of a column's values reach each node.

    One value stands for all that no test tells apart, and the last is the unknown value.
    """
    tests = np.flatnonzero(splits.is_split & (splits.column == column)).tolist()
    is_set = splits.kind == CATEGORY_SET
    named = [splits.categories_of(n) if is_set[n] else [splits.threshold[n]] for n in tests]
    values = np.append(np.unique(np.concatenate(named)), np.inf)
    reaches = np.ones((len(splits), len(values) + 1), np.bool_)
    for node in np.flatnonzero(splits.is_split).tolist():
        first = int(splits.first_child[node])
        reaches[first : first + 2] = reaches[node]
        if splits.column[node] != column:
            continue
        if is_set[node]:
            goes_first = np.isin(values, splits.categories_of(node))
        else:
            goes_first = (values <= splits.threshold[node]) | (splits.kind[node] == KNOWN)
        goes_first = np.append(goes_first, splits.unknown_child[node] == first)
        reaches[first] &= goes_first
        reaches[first + 1] &= ~goes_first
    return reaches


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
