"""A finished tree's tests, for the grower to follow. That gives a pruned tree its own figures."""

from dataclasses import dataclass

import numpy as np

from gaintree.domain.arrays import owners, ranges, sizes_of, starts_of
from gaintree.domain.growing.exact.partitioning import branch_counts
from gaintree.domain.growing.exact.splitting import Splitter
from gaintree.domain.kernels.layout import EACH_CATEGORY, EVERY_BRANCH, FrontierSplits
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Ints

NO_SPLIT = -1


@dataclass(frozen=True)
class FixedSplits:
    """The rows that follow it must reach every branch that it keeps."""

    tree: Tree
    split_of: Ints  # the node whose test and children each node uses, or NO_SPLIT

    @classmethod
    def of(cls, tree: Tree) -> "FixedSplits":
        return cls(tree, np.where(tree.splits, np.arange(len(tree)), NO_SPLIT))

    def follow(self, splitter: Splitter, fixed_nodes: Ints) -> tuple[FrontierSplits, Ints]:
        """The splits of a frontier that stands at these nodes, and where its children stand."""
        tree = self.tree
        used = np.where(fixed_nodes == NO_SPLIT, NO_SPLIT, self.split_of[fixed_nodes])
        nodes = np.flatnonzero(used != NO_SPLIT)
        used = used[nodes]
        first_child, taker = tree.first_child[used], tree.routes.unknown_child[used]
        unknown = np.where(taker == EVERY_BRANCH, EVERY_BRANCH, taker - first_child)
        tests = (nodes, tree.kind[used], tree.column[used], tree.threshold[used], unknown)
        if not splitter.params.multiway:
            listed = tree.category_starts[used + 1] - tree.category_starts[used]
            categories = tree.categories[ranges(tree.category_starts[used], listed)]
            splits = FrontierSplits(*tests, starts_of(listed), categories)
            return splits, ranges(first_child, branch_counts(splits))

        # A raised subtree meets categories that it had no branch for. Each becomes a leaf.
        splits = splitter.completed(*tests)
        counts = branch_counts(splits)
        children = ranges(first_child, counts)
        span = int(splitter.data.categories.max(initial=0)) + 1
        listed = sizes_of(tree.category_starts)[used]
        had = np.arange(len(used)).repeat(listed) * span
        had += tree.categories[ranges(tree.category_starts[used], listed)]
        has = owners(splits.category_starts) * span + splits.categories
        at = had.searchsorted(has).clip(max=len(had) - 1)
        matched = np.where(had[at] == has, ranges(first_child, listed)[at], NO_SPLIT)
        children[(splits.kind == EACH_CATEGORY).repeat(counts)] = matched
        return splits, children
