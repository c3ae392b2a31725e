"""A tree's branches and rules as a person would say them.

A text names only the categories that training rows had at its node, so it need not cover every row
that can come there. What runs a tree reads `Condition`s, which do.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from gaintree.domain.kernels.layout import CATEGORY_SET, EACH_CATEGORY
from gaintree.domain.kernels.trees.traversal import hand_down
from gaintree.domain.schema.features import Feature
from gaintree.domain.threads import unlocked_property
from gaintree.domain.trees.conditions import (
    MOST_LABELS_SHOWN,
    Bounds,
    condition_of,
    labels_of,
)
from gaintree.domain.trees.seen_categories import SeenCategoryIndex
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.types import trees as replies

_CACHED_NODES = 2048


class Band(NamedTuple):
    """A branch of a split as it is drawn, which may stand for several tests of its column."""

    node: int
    bounds: Bounds  # simplified


class Clause(NamedTuple):
    """All that the path to a node asks of one column."""

    column: int
    said: Bounds  # simplified
    general: Bounds  # true also of a value that training never saw
    # The categories of the node's training rows, if the path lets others come there too.
    only_seen: frozenset[int] | None = None


# By column, what a path asks of it and the split that first tests it.
_Path = dict[int, tuple[Bounds, int]]


class _Above(NamedTuple):
    """What the path to a split asks of its column, as far as that shapes its wording."""

    start: Bounds  # a range of ordered categories starts from those that the path has left
    reachable: tuple[str, ...] | None = None  # the categories, if it rules any out


class Wording:
    def __init__(self, tree: Tree, features: Sequence[Feature], joins_tests: bool) -> None:
        """With `joins_tests`, tests of one column in a row are drawn as one split."""
        self._tree = tree
        self._splits = tree.splits
        self._features = features
        self._joins_tests = joins_tests
        # Kept, since every node below asks for them.
        self.condition = lru_cache(_CACHED_NODES)(
            partial(condition_of, tree.splits, tree.counts.unknown_shares, features)
        )
        self._paths: dict[int, _Path] = {}
        self._bounds_above = lru_cache(_CACHED_NODES)(self._find_bounds_above)
        self._labels_at_split = lru_cache(_CACHED_NODES)(self._find_labels_at_split)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._tree, self._features, self._joins_tests)  # without the caches

    def step(self, node: int) -> Bounds:
        """What its parent's test asks of any node but the root."""
        split = self._splits.parents.item(node)
        above = self._bounds_above(split)
        bounds = above.start.narrowed(self.condition(node))
        return self.simplified(bounds, split, node, above.reachable)

    def as_json(self, node: int, step: Bounds) -> replies.Condition:
        """`step` is the node's own."""
        condition = self.condition(node)
        is_ordinal_range = condition.op in ("<=", ">") and condition.feature.has_labels
        return {
            "feature": condition.feature.name,
            "op": "in" if is_ordinal_range else condition.op,
            "value": list(step.labels_in_range) if is_ordinal_range else condition.value,
            "unknown": round(condition.unknown_share, 6),
            "text": step.text(MOST_LABELS_SHOWN, say_unknown=False),
        }

    def rule(self, node: int) -> list[Clause]:
        """In the order in which the path to the node first tests their columns."""
        return [self._clause(bounds, split, node) for bounds, split in self._path(node).values()]

    def bands(self, split: int) -> list[Band]:
        """A split's branches as they are drawn, from left to right."""
        start, reachable = self._bounds_above(split)
        bands = []
        pending = [(split, start)]
        while pending:
            node, bounds = pending.pop()
            if node == split or self._is_joined[node]:
                for child in reversed(self._splits.children_of(node)):
                    pending.append((child, bounds.narrowed(self.condition(child))))
            else:
                bands.append(Band(node, self.simplified(bounds, split, node, reachable)))
        return bands

    @unlocked_property
    def depth(self) -> int:
        """The tree's depth in bands."""
        is_level = ~self._is_joined[self._splits.parents[1:]]
        depths = np.append(0.0, is_level)
        hand_down(self._splits.parents, np.ones(len(depths)), depths)
        return int(depths.max())

    def simplified(
        self, bounds: Bounds, split: int, node: int, reachable: tuple[str, ...] | None = None
    ) -> Bounds:
        """`bounds` are those from a split of their column down to a node.

        `reachable` are the categories that can come to that split, if not all can.
        """
        if not self._is_worded_as_seen(bounds, split):
            return bounds.simplified(reachable)
        return self._as_seen(bounds, split, node, self._seen_codes(node, split), reachable)

    def has_unseen(self, values: Floats, rows: Ints, leaves: Ints) -> Flags:
        """Whether each of these rows has a category that no training row at its leaf had."""
        if self._index is None:
            return np.zeros(len(rows), np.bool_)
        return self._index.has_unseen(values, rows, leaves)

    def _is_worded_as_seen(self, bounds: Bounds, split: int) -> bool:
        if not bounds.lists_labels or self._tree.seen_categories is None:
            return False
        return bool(self._splits.kind.item(split) != EACH_CATEGORY)

    def _as_seen(
        self,
        bounds: Bounds,
        split: int,
        node: int,
        seen_codes: list[int],
        reachable: tuple[str, ...] | None = None,
    ) -> Bounds:
        at_node = labels_of(bounds.feature, seen_codes)
        is_one_step = self._splits.parents.item(node) == split
        return bounds.as_seen(at_node, self._labels_at_split(split), reachable, is_one_step)

    def _clause(self, bounds: Bounds, split: int, node: int) -> Clause:
        column = self._splits.column.item(split)
        if not self._is_worded_as_seen(bounds, split):
            return Clause(column, bounds.simplified(), bounds)
        general = bounds
        if excluded := tuple(filter(self._labels_at_split(split).__contains__, bounds.excluded)):
            general = bounds.with_labels(bounds.allowed, excluded)
        codes = self._seen_codes(node, split)
        only_seen = frozenset(codes) if len(codes) < bounds.n_admitted else None
        return Clause(column, self._as_seen(bounds, split, node, codes), general, only_seen)

    def _find_bounds_above(self, split: int) -> _Above:
        column = self._splits.column.item(split)
        feature = self._features[column]
        if feature.type == "ordinal":
            bounds = self._path_bounds(split, column)
            return _Above(Bounds(feature, bounds.above, bounds.up_to))
        has_few_labels = 0 < len(feature.categories) <= MOST_LABELS_SHOWN
        if has_few_labels and self._splits.kind.item(split) == CATEGORY_SET:
            bounds = self._path_bounds(split, column)
            if bounds.lists_labels:
                return _Above(Bounds(feature), bounds.admitted(feature.categories))
        return _Above(Bounds(feature))

    def _path_bounds(self, node: int, column: int) -> Bounds:
        """What the path to a node asks of one column."""
        path = self._path(node)
        return path[column][0] if column in path else Bounds(self._features[column])

    def _path(self, node: int) -> _Path:
        """It goes on from the nearest split above whose path is kept."""
        splits, paths = self._splits, self._paths
        if len(paths) > _CACHED_NODES:
            paths = self._paths = {}
        below = []
        while node and node not in paths:
            below.append(node)
            node = splits.parents.item(node)
        path = paths.get(node, {})
        for child in reversed(below):
            column, condition = splits.column.item(node), self.condition(child)
            bounds, first_test = path.get(column) or (Bounds(condition.feature), node)
            path = path | {column: (bounds.narrowed(condition), first_test)}
            node = child
            if splits.is_split[node]:
                paths[node] = path
        return path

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

    def _find_labels_at_split(self, split: int) -> frozenset[str]:
        feature = self._features[self._splits.column.item(split)]
        return frozenset(labels_of(feature, self._seen_codes(split, split)))

    def _seen_codes(self, node: int, split: int) -> list[int]:
        """The categories of a node's training rows, in the column that a split tests."""
        assert self._index is not None
        return self._index.at(node, self._splits.column.item(split))
