"""A tree as flat arrays, indexed by node in level order."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from gaintree.domain.arrays import owners, ranges, sizes_of, starts_of, sum_by
from gaintree.domain.kernels.layout import EVERY_BRANCH, LEAF, Routes, Shares
from gaintree.domain.kernels.trees.traversal import add_up, hand_down, level_order
from gaintree.domain.trees.routes import make_routes
from gaintree.domain.types import Flags, Floats, Ints

# Sums of fractions differ in their last digits, which must not decide a tie between classes.
PROBABILITY_DIGITS = 12
GAIN, GAIN_RATIO, CUT = range(3)  # the last axis of `Tree.candidates`


@dataclass(frozen=True, eq=False)
class Tree:
    kind: Ints  # LEAF, or the kind of test
    column: Ints  # -1 at a leaf
    threshold: Floats  # 0 unless the kind is THRESHOLD
    first_child: Ints  # a node's children lie together
    children: Ints
    category_starts: Ints
    categories: Ints
    unknown: Floats  # the share of an unknown value that comes here from the parent
    n_samples: Floats
    impurity: Floats
    value: Floats  # the likeliest class, or the number that it answers
    shrinkage: Floats  # the factor on a node's step from its parent's probabilities to its own
    class_starts: Ints  # the classes present at each node, and their rows
    classes: Ints
    class_counts: Floats
    class_weights: Floats  # [classes]; empty for regression
    # Where a node's answer does not follow from its rows alone. Otherwise these are empty.
    probabilities: Floats = field(default_factory=lambda: np.empty((0, 0)))  # [nodes, classes]
    mean: Floats = field(default_factory=lambda: np.empty(0))  # of its rows, for regression
    # [first splits, columns, 3]: what each column offered, NaN where it had nothing.
    candidates: Floats = field(default_factory=lambda: np.empty((0, 0, 3)))

    def __len__(self) -> int:
        return len(self.kind)

    @cached_property
    def splits(self) -> Flags:
        return np.not_equal(self.kind, LEAF)

    @cached_property
    def leaves(self) -> int:
        return len(self) - int(self.splits.sum())

    @cached_property
    def parents(self) -> Ints:
        return np.concatenate(([-1], np.arange(len(self)).repeat(self.children)))

    @cached_property
    def depths(self) -> Ints:
        depths = np.ones(len(self))
        depths[0] = 0
        hand_down(self.parents, np.ones(len(self)), depths)
        return depths.astype(np.int64)

    @cached_property
    def weighted_class_counts(self) -> Floats:
        return self.class_counts * self.class_weights[self.classes]

    @cached_property
    def weighted_count(self) -> Floats:
        """Each node's rows with class weights applied."""
        if len(self.class_weights) == 0:
            return self.n_samples
        return sum_by(owners(self.class_starts), self.weighted_class_counts, len(self))

    @cached_property
    def class_shares(self) -> Floats:
        return self.weighted_class_counts / self.weighted_count.repeat(sizes_of(self.class_starts))

    @cached_property
    def shares(self) -> Shares:
        return Shares(
            self.parents, self.shrinkage, self.class_starts, self.classes, self.class_shares
        )

    @cached_property
    def routes(self) -> Routes:
        unknown_child = np.full(len(self), EVERY_BRANCH)
        takers = np.flatnonzero(self.unknown[1:] == 1) + 1
        unknown_child[self.parents[takers]] = takers
        return make_routes(
            self.kind,
            self.column,
            self.threshold,
            self.first_child,
            unknown_child,
            self.category_starts,
            self.categories,
        )

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, array.name).nbytes for array in fields(self))

    def children_of(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.children[node]))

    def categories_of(self, node: int) -> Ints:
        return self.categories[self.category_starts[node] : self.category_starts[node + 1]]

    def path_to(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = [node]
        while path[-1]:
            path.append(int(self.parents[path[-1]]))
        return path[::-1]

    def subtree_sums(self, values: Floats) -> Floats:
        sums = values.astype(np.float64)
        add_up(self.parents, sums)
        return sums

    def savings(self, risk: Floats) -> Floats:
        """How much of each node's risk its split removes; 0 at a leaf."""
        below = sum_by(self.parents[1:], risk[1:], len(self))
        return np.where(self.splits, risk - below, 0.0)

    def importances(self, columns: int) -> Floats:
        """Each column's share of all the impurity that the splits remove."""
        removed = self.savings(self.weighted_count * self.impurity)[self.splits].clip(0)
        totals = sum_by(self.column[self.splits], removed, columns)
        return totals / totals.sum() if totals.sum() > 0 else totals

    def answering(self, outputs: Floats) -> Tree:
        """The tree with these [nodes, classes] probabilities, or these [nodes, 1] values."""
        if len(self.class_weights) == 0:
            mean = self.mean if len(self.mean) else self.value
            return replace(self, value=outputs[:, 0].copy(), mean=mean)
        outputs = outputs.round(PROBABILITY_DIGITS)
        value = outputs.argmax(axis=1).astype(np.float64)
        return replace(self, value=value, probabilities=outputs, shrinkage=np.ones(len(self)))

    def prune(self, splits: Flags, root: int = 0) -> Tree:
        """The tree under `root` with only these splits, numbered afresh and with no candidates."""
        return self.subset(self.level_order(splits, root), splits)

    def level_order(self, splits: Flags, root: int = 0) -> Ints:
        """The nodes under `root` in level order, entering only these splits."""
        order = np.empty(len(self), np.int64)
        return order[: level_order(self.first_child, self.children, splits, root, order)]

    def subset(self, order: Ints, splits: Flags) -> Tree:
        """The tree made of the nodes that `level_order` listed."""
        kept = splits[order] & self.splits[order]
        children = self.children[order] * kept
        listed = (self.category_starts[order + 1] - self.category_starts[order]) * kept
        present = self.class_starts[order + 1] - self.class_starts[order]
        runs = ranges(self.class_starts[order], present)
        unknown = self.unknown[order]
        unknown[0] = 1.0
        return Tree(
            kind=self.kind[order] * kept,
            column=np.where(kept, self.column[order], -1),
            threshold=np.where(kept, self.threshold[order], 0.0),
            first_child=starts_of(children)[:-1] + 1,
            children=children,
            category_starts=starts_of(listed),
            categories=self.categories[ranges(self.category_starts[order], listed)],
            unknown=unknown,
            n_samples=self.n_samples[order],
            impurity=self.impurity[order],
            value=self.value[order],
            shrinkage=self.shrinkage[order],
            class_starts=starts_of(present),
            classes=self.classes[runs],
            class_counts=self.class_counts[runs],
            class_weights=self.class_weights,
            probabilities=self.probabilities[order]
            if len(self.probabilities)
            else self.probabilities,
            mean=self.mean[order] if len(self.mean) else self.mean,
        )
