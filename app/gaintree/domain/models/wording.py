"""A tree's branches and rules as a person would say them.

A text names only the categories that training rows had at its node, so it need not cover every row
that can come there. What runs a tree reads `Condition`s, which do.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.layout import CATEGORY_SET, EACH_CATEGORY
from gaintree.domain.kernels.trees.traversal import hand_down
from gaintree.domain.schema.features import Feature
from gaintree.domain.threads import unlocked_property
from gaintree.domain.trees.conditions import (
    MOST_LABELS_SHOWN,
    Bounds,
    Condition,
    bounds_of,
    condition_of,
)
from gaintree.domain.trees.seen_categories import SeenCategoryIndex
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.types import trees as replies


class Band(NamedTuple):
    """A branch of a split as it is drawn, which may stand for several tests of its column."""

    node: int
    bounds: Bounds  # simplified


class Clause(NamedTuple):
    """All that the path to a node asks of one column."""

    column: int
    said: Bounds  # simplified
    general: Bounds  # true also of a value that training never saw


class Wording:
    def __init__(self, tree: Tree, features: Sequence[Feature], joins_tests: bool) -> None:
        """With `joins_tests`, tests of one column in a row are drawn as one split."""
        self._tree = tree
        self._splits = tree.splits
        self._features = features
        self._joins_tests = joins_tests
        self._labels_by_split: dict[int, tuple[str, ...]] = {}

    def condition(self, node: int) -> Condition:
        """The one that leads to any node but the root."""
        return condition_of(self._splits, self._tree.counts.unknown_shares, self._features, node)

    def step(self, node: int) -> Bounds:
        """What its parent's test asks of any node but the root."""
        split = int(self._splits.parents[node])
        above = self._bounds_above(split)
        bounds = self._start(above).narrowed(self.condition(node))
        return self.simplified(bounds, split, node, above)

    def as_json(self, node: int, step: Bounds) -> replies.Condition:
        """`step` is the node's own."""
        condition = self.condition(node)
        is_ordinal_range = condition.feature.has_labels and condition.op in ("<=", ">")
        return {
            "feature": condition.feature.name,
            "op": "in" if is_ordinal_range else condition.op,
            "value": list(step.labels_in_range) if is_ordinal_range else condition.value,
            "unknown": round(condition.unknown_share, 6),
            "text": step.text(MOST_LABELS_SHOWN, say_unknown=False),
        }

    def rule(self, node: int) -> list[Clause]:
        """In the order in which the path to the node first tests their columns."""
        path = self._splits.path_to(node)
        first_tests: dict[str, int] = {}
        for split in path[:-1]:
            first_tests.setdefault(self._tested(split).name, split)
        by_column = bounds_of(map(self.condition, path[1:]))
        return [self._clause(by_column[name], test, node) for name, test in first_tests.items()]

    def bands(self, split: int) -> Iterator[Band]:
        """A split's branches as they are drawn, from left to right."""
        above = self._bounds_above(split)
        pending = [(split, self._start(above))]
        while pending:
            node, bounds = pending.pop()
            if node == split or self._is_joined[node]:
                children = reversed(self._splits.children_of(node))
                pending += [(child, bounds.narrowed(self.condition(child))) for child in children]
            else:
                yield Band(node, self.simplified(bounds, split, node, above))

    @unlocked_property
    def depth(self) -> int:
        """The tree's depth in bands."""
        is_level = ~self._is_joined[self._splits.parents[1:]]
        depths = np.append(0.0, is_level)
        hand_down(self._splits.parents, np.ones(len(depths)), depths)
        return int(depths.max())

    def simplified(
        self, bounds: Bounds, split: int, node: int, above: Bounds | None = None
    ) -> Bounds:
        """`bounds` are those from a split of their column down to a node.

        `above` are those of the path to that split, if it may test the column too.
        """
        reachable = None
        if above and above.lists_labels:
            reachable = above.admitted(above.feature.categories)
        is_of_sets = bounds.lists_labels and self._splits.kind[split] != EACH_CATEGORY
        if self._index is None or not is_of_sets:
            return bounds.simplified(reachable)
        column = int(self._splits.column[split])
        at_node = self._seen_labels(node, column)
        is_one_step = bool(self._splits.parents[node] == split)
        return bounds.as_seen(at_node, self._labels_at_split(split), reachable, is_one_step)

    def has_unseen(self, values: Floats, rows: Ints, leaves: Ints) -> Flags:
        """Whether each of these rows has a category that no training row at its leaf had."""
        if self._index is None:
            return np.zeros(len(rows), np.bool_)
        return self._index.has_unseen(values, rows, leaves)

    def _clause(self, bounds: Bounds, split: int, node: int) -> Clause:
        column, general = int(self._splits.column[split]), bounds
        if self._index is not None and bounds.excluded:
            at_split = set(self._labels_at_split(split))
            excluded = tuple(label for label in bounds.excluded if label in at_split)
            general = bounds._replace(excluded=excluded or bounds.excluded)
        return Clause(column, self.simplified(bounds, split, node), general)

    def _bounds_above(self, split: int) -> Bounds:
        """What the path to a split asks of its column, as far as that shapes its wording."""
        splits, feature = self._splits, self._tested(split)
        bounds = Bounds(feature)
        has_few_labels = len(feature.categories) <= MOST_LABELS_SHOWN
        if feature.type == "ordinal" or (splits.kind[split] == CATEGORY_SET and has_few_labels):
            for node in splits.path_to(split)[1:]:
                if splits.column[splits.parents[node]] == splits.column[split]:
                    bounds = bounds.narrowed(self.condition(node))
        return bounds

    @staticmethod
    def _start(above: Bounds) -> Bounds:
        """A range of ordered categories starts from those that the path has left."""
        return Bounds(above.feature, above.above, above.up_to)

    @unlocked_property
    def _is_joined(self) -> Flags:
        """By node, whether it is a split that is drawn as part of its parent's."""
        splits = self._splits
        if not self._joins_tests:
            return np.zeros(len(splits), np.bool_)
        return np.append(False, splits.column[1:] == splits.column[splits.parents[1:]])

    @unlocked_property
    def _index(self) -> SeenCategoryIndex | None:
        seen = self._tree.seen_categories
        return None if seen is None else SeenCategoryIndex(self._splits, seen)

    def _labels_at_split(self, split: int) -> tuple[str, ...]:
        """Kept, since every leaf below it asks for them."""
        if split not in self._labels_by_split:
            self._labels_by_split[split] = self._seen_labels(split, int(self._splits.column[split]))
        return self._labels_by_split[split]

    def _seen_labels(self, node: int, column: int) -> tuple[str, ...]:
        assert self._index is not None
        labels = self._features[column].categories
        return tuple(labels[code] for code in self._index.at(node, column))

    def _tested(self, split: int) -> Feature:
        return self._features[int(self._splits.column[split])]
