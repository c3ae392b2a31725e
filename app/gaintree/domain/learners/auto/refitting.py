"""Making a tree that was grown on made-up rows describe the real ones."""

from dataclasses import replace

import numpy as np

from gaintree.domain.arrays import owners, starts_of, sum_by
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.fixed_splits import FixedSplits
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.kernels.layout import CATEGORY_SET
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats


def node_sums(tree: Tree, values: Floats, weights: Floats) -> Floats:
    """[outputs, nodes]: each row of `weights`, summed over the rows that pass through a node."""
    leaves = apply(tree, values)[0]
    return np.array([tree.subtree_sums(sum_by(leaves, weight, len(tree))) for weight in weights])


def refit(draft: Tree, drafted_on: Floats, data: Dataset, params: GrowerParams) -> Tree:
    """The two-way tests of `draft`, with the figures of `data`."""
    tree = grow(data, params, fixed=_past_thin_branches(draft, data, params.min_leaf))[0]
    return _listing_lighter_sides(tree, drafted_on)


def _past_thin_branches(tree: Tree, data: Dataset, min_leaf: float) -> FixedSplits:
    """A split with too few rows on one side gives way to the subtree of its other side."""
    rows = node_sums(tree, data.values, np.ones((1, len(data))))[0]
    split_of = FixedSplits.of(tree).split_of
    nodes = np.flatnonzero(tree.splits)
    first = tree.first_child[nodes]
    is_thin = np.minimum(rows[first], rows[first + 1]) < min_leaf
    heavier = first + (rows[first + 1] > rows[first])
    for node, heir in zip(nodes[is_thin][::-1], heavier[is_thin][::-1], strict=True):
        split_of[node] = split_of[heir]
    return FixedSplits(tree, split_of)


def _listing_lighter_sides(tree: Tree, values: Floats) -> Tree:
    """Turn round each set of categories that holds most rows, so that new ones join the heavier.

    Its new list is the categories in `values` that took the other side.
    """
    sets = np.flatnonzero(tree.kind == CATEGORY_SET)
    first = tree.first_child[sets]
    is_turned = tree.n_samples[first] > tree.n_samples[first + 1]
    sets, first = sets[is_turned], first[is_turned]
    if len(sets) == 0:
        return tree
    holders = owners(tree.category_starts)
    pairs = [np.array((holders, tree.categories))[:, ~np.isin(holders, sets)]]
    is_other_side = np.isin(np.arange(len(tree)), first + 1)
    nodes, rows = apply(tree, values)[0], np.arange(values.shape[1])
    while len(nodes):
        parents, hit = tree.parents[nodes], is_other_side[nodes]
        codes = values[tree.column[parents[hit]], rows[hit]]
        pairs.append(np.array((parents[hit], codes))[:, ~np.isnan(codes)].astype(np.int64))
        nodes, rows = parents[parents > 0], rows[parents > 0]
    holders, codes = np.concatenate(pairs, axis=1)
    span = codes.max() + 1
    holders, categories = np.divmod(np.unique(holders * span + codes), span)
    starts = starts_of(np.bincount(holders, minlength=len(tree)))
    tree = replace(tree, category_starts=starts, categories=categories)

    place = np.arange(len(tree))
    place[first], place[first + 1] = first + 1, first
    swapped = replace(tree, first_child=tree.first_child[place], children=tree.children[place])
    return tree.subset(place[swapped.level_order(tree.splits[place])], tree.splits)
