"""The structure of a tree: which way a row goes at each node. It holds no count and no answer."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from gaintree.domain.arrays import owners, ranges, sizes_of, starts_of
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EACH_CATEGORY,
    EVERY_BRANCH,
    LEAF,
    THRESHOLD,
    Routes,
)
from gaintree.domain.kernels.trees.traversal import MASKED_CODES, add_up, hand_down, level_order
from gaintree.domain.threads import unlocked_property
from gaintree.domain.types import Flags, Floats, Ints

NO_PARENT = -1


@dataclass(frozen=True, eq=False)
class Splits:
    """The nodes of one tree, or of an ensemble's trees one after another, as arrays by node.

    A node's children lie together, somewhere after it. A single tree is in level order.
    """

    tree_starts: Ints  # [trees + 1] each tree's root, and then the number of nodes
    kind: Ints  # LEAF, or the kind of test
    column: Ints  # -1 at a leaf
    threshold: Floats  # 0 unless the kind is THRESHOLD
    first_child: Ints
    unknown_child: Ints  # the child that takes an unknown value, or EVERY_BRANCH
    category_starts: Ints  # [nodes + 1] each node's part of `categories`
    categories: Ints  # ascending within a node

    @classmethod
    def of_one_leaf(cls) -> Splits:
        return cls(
            tree_starts=np.array([0, 1]),
            kind=np.array([LEAF]),
            column=np.array([-1]),
            threshold=np.zeros(1),
            first_child=np.array([1]),
            unknown_child=np.array([EVERY_BRANCH]),
            category_starts=np.zeros(2, np.int64),
            categories=np.empty(0, np.int64),
        )

    def __len__(self) -> int:
        return len(self.kind)

    @property
    def n_trees(self) -> int:
        return len(self.tree_starts) - 1

    @unlocked_property
    def is_split(self) -> Flags:
        return np.not_equal(self.kind, LEAF)

    @property
    def is_leaf(self) -> Flags:
        return ~self.is_split

    @unlocked_property
    def n_leaves(self) -> int:
        return len(self) - int(np.count_nonzero(self.is_split))

    @unlocked_property
    def n_children(self) -> Ints:
        return children_by_kind(self.kind, self.category_starts)

    @unlocked_property
    def parents(self) -> Ints:
        parents = np.full(len(self), NO_PARENT)
        children = ranges(self.first_child, self.n_children)
        parents[children] = np.arange(len(self)).repeat(self.n_children)
        return parents

    @unlocked_property
    def depths(self) -> Ints:
        steps = np.where(self.parents == NO_PARENT, 0.0, 1.0)
        depths = steps.copy()
        hand_down(self.parents, steps, depths)
        return depths.astype(np.int64)

    @property
    def depth(self) -> int:
        return int(self.depths.max())

    @unlocked_property
    def blends(self) -> bool:
        """Whether an unknown value can take several branches."""
        return bool((self.unknown_child[self.is_split] == EVERY_BRANCH).any())

    @unlocked_property
    def routes(self) -> Routes:
        """The tests as the kernels read them."""
        bounds = np.where(self.kind == THRESHOLD, self.threshold, np.inf)
        bounds[self.kind == EACH_CATEGORY] = np.nan
        # A set's mask starts with every bit on, and each category that it lists turns one off.
        masks = np.where(self.kind == CATEGORY_SET, -1, 0)
        nodes = owners(self.category_starts)
        fits_mask = self.categories < MASKED_CODES
        np.subtract.at(masks, nodes[fits_mask], 2 << self.categories[fits_mask])
        bounds[nodes[~fits_mask]] = np.nan
        return Routes(
            kind=self.kind,
            column=self.column,
            threshold=self.threshold,
            first_child=self.first_child,
            unknown_child=self.unknown_child,
            category_starts=self.category_starts,
            categories=self.categories,
            bounds=bounds,
            masks=masks,
        )

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, array.name).nbytes for array in fields(self))

    def children_of(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.n_children[node]))

    def categories_of(self, node: int) -> Ints:
        return self.categories[self.category_starts[node] : self.category_starts[node + 1]]

    def path_to(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = []
        while node != NO_PARENT:
            path.append(node)
            node = int(self.parents[node])
        return path[::-1]

    def subtree_sums(self, values: Floats) -> Floats:
        """For each node of a single tree, the sum of its own value and all those below it."""
        sums = values.astype(np.float64)
        add_up(self.parents, sums)
        return sums

    def children_sums(self, values: Floats) -> Floats:
        """For each node, the sum of its children's values; 0 at a leaf."""
        # Shifted by one, so that the roots add to a place that is then dropped.
        return np.bincount(self.parents + 1, values, len(self) + 1)[1:].astype(np.float64)

    def level_order(self, is_entered: Flags, root: int = 0) -> Ints:
        """The nodes under `root` in level order, going below only the splits that are entered."""
        order = np.empty(len(self), np.int64)
        return order[: level_order(self.first_child, self.n_children, is_entered, root, order)]

    def take(self, nodes: Ints, is_kept: Flags) -> Splits:
        """A single tree of these nodes, which are in level order.

        `is_kept` runs parallel to them. A split that is not kept becomes a leaf.
        """
        is_kept = is_kept & self.is_split[nodes]
        first_child = starts_of(np.where(is_kept, self.n_children[nodes], 0))[:-1] + 1
        unknown_child = self.unknown_child[nodes]
        has_own_branch = is_kept & (unknown_child != EVERY_BRANCH)
        moved_child = unknown_child - self.first_child[nodes] + first_child
        first_category = self.category_starts[nodes]
        n_categories = np.where(is_kept, self.category_starts[nodes + 1] - first_category, 0)
        return Splits(
            tree_starts=np.array([0, len(nodes)]),
            kind=np.where(is_kept, self.kind[nodes], LEAF),
            column=np.where(is_kept, self.column[nodes], -1),
            threshold=np.where(is_kept, self.threshold[nodes], 0.0),
            first_child=first_child,
            unknown_child=np.where(has_own_branch, moved_child, EVERY_BRANCH),
            category_starts=starts_of(n_categories),
            categories=self.categories[ranges(first_category, n_categories)],
        )


def children_by_kind(kind: Ints, category_starts: Ints) -> Ints:
    """How many children each node has."""
    n_children = np.where(kind == EACH_CATEGORY, sizes_of(category_starts), 2)
    n_children[kind == LEAF] = 0
    return n_children
