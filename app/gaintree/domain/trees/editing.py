"""Changes to a single tree's splits. Each result is in level order, and is yet to be counted."""

from dataclasses import replace

import numpy as np

from gaintree.domain.arrays import owners, ranges, starts_of
from gaintree.domain.kernels.layout import EACH_CATEGORY
from gaintree.domain.kernels.trees.traversal import level_order
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Flags, Ints


def with_subtrees_raised(splits: Splits, source: Ints, is_kept: Flags) -> Splits:
    """Each node takes the test and the children of its `source`, or is a leaf if it is not kept."""
    order = np.empty(len(splits), np.int64)
    size = level_order(splits.first_child[source], splits.n_children[source], is_kept, 0, order)
    order = order[:size]
    return splits.take(source[order], is_kept[order])


def with_new_branches(splits: Splits, nodes: Ints, categories: Ints) -> Splits:
    """A leaf for each of these categories, under the split that is given beside it.

    Those splits have a branch for each category, and send an unknown value down all of them.
    """
    new_nodes, new_categories = np.unique(np.stack((nodes, categories)), axis=1)
    listed_nodes = np.append(owners(splits.category_starts), new_nodes)
    listed = np.append(splits.categories, new_categories)
    in_order = np.lexsort((listed, listed_nodes))
    widened = replace(
        splits,
        category_starts=starts_of(np.bincount(listed_nodes, minlength=len(splits))),
        categories=listed[in_order],
    )
    # Each node's children, in one list. A new leaf is a copy of the last node, which is a leaf.
    children = np.full(widened.n_children.sum(), len(splits) - 1)
    is_multiway = splits.kind == EACH_CATEGORY
    is_old = np.ones(len(children), np.bool_)
    was_listed = in_order < len(splits.categories)
    is_old[is_multiway.repeat(widened.n_children)] = was_listed[is_multiway[listed_nodes[in_order]]]
    children[is_old] = ranges(splits.first_child, splits.n_children)

    child_starts, levels = starts_of(widened.n_children), [np.zeros(1, np.int64)]
    while len(level := levels[-1]):
        levels.append(children[ranges(child_starts[level], widened.n_children[level])])
    order = np.concatenate(levels)
    return widened.take(order, widened.is_split[order])
