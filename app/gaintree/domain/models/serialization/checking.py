"""Refusing trees that are not whole, or whose figures do not add up.

Kernels check no index, so a document from elsewhere passes here before any of them sees it. Each
check relies on those before it. Messages name the document's own lists.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.arrays import owners, ranges, sizes_of, starts_of, sum_by
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EACH_CATEGORY,
    EVERY_BRANCH,
    KNOWN,
    LEAF,
    THRESHOLD,
)
from gaintree.domain.schema.dates import EARLIEST, LATEST
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.times import LONGEST
from gaintree.domain.trees.answers import ListedProbabilities, ShrunkShares, likeliest_classes
from gaintree.domain.trees.counts import ClassCounts, NumberCounts
from gaintree.domain.trees.ensemble import DEEPEST, Ensemble
from gaintree.domain.trees.seen_categories import SeenCategories
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import CUT, Tree
from gaintree.domain.types import Floats, Ints
from gaintree.errors import InvalidInputError

# Within these, no sum or square of a model's figures overflows.
_MOST_ROWS = 1e15
_LARGEST_VALUE = 1e150
_LARGEST_SQUARE = 1e290


def require(holds: Any, fault: str) -> None:
    if not np.all(holds):
        raise InvalidInputError(f"The document's tree is not valid: {fault}.")


def check_tree(tree: Tree, features: Sequence[Feature], n_classes: int) -> None:
    splits, counts = tree.splits, tree.counts
    _check_nodes(splits, counts.n_samples, features)
    is_in_level_order = splits.first_child == starts_of(splits.n_children)[:-1] + 1
    require(is_in_level_order, "first_child is out of range or makes a cycle")
    lists = {"impurity": counts.impurity, "unknown": counts.unknown_shares}
    _check_by_node(lists | {"value": tree.answers.value}, len(tree))
    require(_within(counts.impurity, 0, _LARGEST_SQUARE), "an impurity is out of range")
    _check_unknown_shares(splits, counts.unknown_shares)
    if tree.candidates is not None:
        _check_candidates(tree.candidates, splits, features)
    if tree.seen_categories:
        _check_seen_categories(tree.seen_categories, splits, features)
    if isinstance(counts, NumberCounts):
        _check_by_node({"mean": counts.mean}, len(tree))
        require(np.abs(counts.mean) < _LARGEST_VALUE, "a mean is out of range")
        require(np.abs(tree.answers.value) < _LARGEST_VALUE, "a value is out of range")
        require(not splits.blends, "a regression tree cannot blend branches")
    else:
        _check_class_counts(splits, counts, n_classes)
        _check_class_answers(tree)


def check_ensemble(ensemble: Ensemble, features: Sequence[Feature], n_classes: int) -> None:
    splits = ensemble.splits
    _check_nodes(splits, ensemble.n_samples, features)
    require(splits.kind != EACH_CATEGORY, "a node's kind is unknown")
    require(not splits.blends, "unknown_child is out of range")
    require(splits.depth <= DEEPEST, f"it is over {DEEPEST} levels deep")
    require(ensemble.n_samples > 1e-30, "a node's rows are out of range")
    _check_by_node({"gain": ensemble.gains}, len(splits))
    require(_within(ensemble.gains, 0, _LARGEST_SQUARE), "a gain is out of range")
    _check_leaf_values(ensemble, n_classes)


def check_moments(feature: Feature, seconds: Floats) -> None:
    """Dates and times must be fit to be written."""
    if feature.type in ("date", "time"):
        low, high = (EARLIEST, LATEST) if feature.type == "date" else (-LONGEST, LONGEST)
        require(~((seconds < low) | (seconds > high)), f"a {feature.type} is out of range")


def _check_nodes(splits: Splits, n_samples: Floats, features: Sequence[Feature]) -> None:
    """What a single tree and an ensemble both have."""
    require(len(splits) > 0, "it has no nodes")
    lists = {
        "column": splits.column,
        "threshold": splits.threshold,
        "first_child": splits.first_child,
        "unknown_child": splits.unknown_child,
        "rows": n_samples,
    }
    _check_by_node(lists, len(splits))
    _check_tests(splits, features)
    _check_links(splits)
    require((n_samples > 0) & (n_samples < _MOST_ROWS), "a node's rows are out of range")
    is_shared = np.isclose(splits.children_sums(n_samples), n_samples, atol=0)
    require(is_shared[splits.is_split], "a node's children do not share its rows")


def _check_tests(splits: Splits, features: Sequence[Feature]) -> None:
    """Each node's test fits the column that it names."""
    kind, column = splits.kind, splits.column
    require(_within(kind, LEAF, KNOWN), "a node's kind is unknown")
    is_in_range = np.where(splits.is_split, _within(column, 0, len(features) - 1), column == -1)
    require(is_in_range, "a column index is out of range")
    # Leaves have column -1, which is the entry added at the end.
    n_categories = np.array([feature.n_unordered_categories for feature in features] + [0])[column]
    _check_index_lists(splits.category_starts, splits.categories, n_categories, "categories")
    n_listed = sizes_of(splits.category_starts)
    has_list = (kind == EACH_CATEGORY) | (kind == CATEGORY_SET)
    require((n_listed > 0) == has_list, "a node's categories do not fit its kind")
    require(n_listed[kind == EACH_CATEGORY] > 1, "a split has only one branch")
    require(n_categories[kind == THRESHOLD] == 0, "a category has a threshold")
    for place, feature in enumerate(features):
        if feature.type in ("date", "time"):
            check_moments(feature, splits.threshold[column == place])
        elif feature.type == "ordinal":
            cuts = splits.threshold[(column == place) & (kind == THRESHOLD)]
            is_between = (cuts >= 0) & (cuts < len(feature.categories) - 1)
            require(is_between, "a threshold is not between two ordered categories")


def _check_links(splits: Splits) -> None:
    """The nodes make whole trees."""
    starts, size = splits.tree_starts, len(splits)
    spans_the_nodes = len(starts) > 1 and starts[0] == 0 and starts[-1] == size
    require(spans_the_nodes and sizes_of(starts) > 0, "tree_starts is out of range")
    nodes = np.flatnonzero(splits.is_split)
    first, n_children = splits.first_child[nodes], splits.n_children[nodes]
    tree_ends = starts[owners(starts) + 1][nodes]
    stays_below = (first > nodes) & (first + n_children <= tree_ends)
    require(stays_below, "first_child is out of range or makes a cycle")
    times_reached = np.bincount(np.append(starts[:-1], ranges(first, n_children)), minlength=size)
    require(times_reached == 1, "a node is unreached, or has two parents")
    unknown_child = splits.unknown_child[nodes]
    branch = unknown_child - first
    is_child = _within(branch, 0, n_children - 1)
    require(is_child | (unknown_child == EVERY_BRANCH), "unknown_child is out of range")
    require(branch[splits.kind[nodes] == KNOWN] == 1, "unknown misses its own branch")


def _check_unknown_shares(splits: Splits, shares: Floats) -> None:
    require(_within(shares, 0, 1), "a share in unknown is out of range")
    totals = splits.children_sums(shares)[splits.is_split]
    require(np.abs(totals - 1) < 1e-6, "a node's shares in unknown do not add up to 1")
    takers = splits.unknown_child[splits.parents[1:]]
    agrees = shares[1:] == (takers == np.arange(1, len(splits)))
    require(agrees | (takers == EVERY_BRANCH), "unknown does not agree with unknown_child")


def _check_candidates(candidates: Floats, splits: Splits, features: Sequence[Feature]) -> None:
    require(len(candidates) <= splits.is_split.sum(), "working has more splits than the tree")
    require(~np.isinf(candidates), "working holds a number that is not finite")
    for column, feature in enumerate(features):
        cuts = candidates[:, column, CUT]
        require(feature.is_ordered or np.isnan(cuts).all(), "a category has a threshold")
        check_moments(feature, cuts)
        if feature.type == "ordinal":
            is_outside = (cuts < 0) | (cuts >= len(feature.categories))
            require(~is_outside, "a threshold is not between two ordered categories")


def _check_seen_categories(
    seen: SeenCategories, splits: Splits, features: Sequence[Feature]
) -> None:
    fault = "an index in seen_categories is out of range"
    require(len(seen.columns) == len(seen.categories), fault)
    require(_within(seen.columns, 0, len(features) - 1), fault)
    n_categories = np.array([feature.n_unordered_categories for feature in features], np.int64)
    require(_within(seen.categories, 0, n_categories[seen.columns] - 1), fault)
    # Numbered through all the columns, a leaf's categories are one ascending list.
    firsts = starts_of(n_categories)
    limits = np.where(splits.is_leaf, firsts[-1], 0)
    numbers = firsts[seen.columns] + seen.categories
    _check_index_lists(seen.starts, numbers, limits, "seen_categories")


def _check_class_counts(splits: Splits, counts: ClassCounts, n_classes: int) -> None:
    size = len(splits)
    require(counts.n_classes == n_classes, "class_weights does not match the classes")
    _check_index_lists(counts.starts, counts.classes, np.full(size, n_classes), "classes")
    require(len(counts.class_counts) == len(counts.classes), "class_rows does not match classes")
    for figures in (counts.class_counts, counts.class_weights):
        require(_within(figures, 1e-300, _MOST_ROWS), "a class's rows or weight is out of range")
    totals = sum_by(counts.nodes, counts.class_counts, size)
    adds_up = np.isclose(totals, counts.n_samples, atol=0)
    require(adds_up, "a node's class_rows do not add up to its rows")
    require(counts.weighted_count > 0, "a node has no weight")

    # A key stands for a node and a class. The children's entries, summed, are the splits' own.
    is_child, is_split = counts.nodes > 0, splits.is_split[counts.nodes]
    own_keys = (counts.nodes * n_classes + counts.classes)[is_split]
    parent_keys = (splits.parents[counts.nodes] * n_classes + counts.classes)[is_child]
    keys, key_of = np.unique(parent_keys, return_inverse=True)
    from_children = sum_by(key_of, counts.class_counts[is_child], len(keys))
    is_shared = np.array_equal(keys, own_keys) and np.allclose(
        from_children, counts.class_counts[is_split]
    )
    require(is_shared, "a node's children do not share its class_rows")


def _check_class_answers(tree: Tree) -> None:
    answers = tree.answers
    if isinstance(answers, ShrunkShares):
        _check_by_node({"trust": answers.shrinkage}, len(tree))
        is_in_range = _within(answers.shrinkage, 0, 1) & (answers.shrinkage[0] == 1)
        require(is_in_range, "trust is out of range")
        likeliest = likeliest_classes(tree.splits, tree.by_class, answers.shrinkage)
    else:
        assert isinstance(answers, ListedProbabilities)
        probabilities = answers.probabilities
        require(_within(probabilities, 0, 1), "probabilities do not add up to 1")
        require(np.abs(probabilities.sum(axis=1) - 1) < 1e-6, "probabilities do not add up to 1")
        require(not tree.splits.blends, "a tree with probabilities cannot blend branches")
        likeliest = probabilities.argmax(axis=1)
    require(answers.value == likeliest, "a node's value is not its likeliest class")


def _check_leaf_values(ensemble: Ensemble, n_classes: int) -> None:
    base, is_leaf = ensemble.base, ensemble.splits.is_leaf
    starts, outputs, values = ensemble.leaf_values
    fits_target = (ensemble.scale == "value") == (n_classes == 0) and n_classes != 1
    require(fits_target, "scale does not fit the target")
    require(len(base) == (n_classes if n_classes > 2 else 1), "base does not fit the classes")
    _check_index_lists(starts, outputs, np.where(is_leaf, len(base), 0), "outputs")
    require(len(values) == len(outputs), "values does not match outputs")
    require(sizes_of(starts)[is_leaf] > 0, "a leaf has no value")
    require(np.abs(np.append(values, base)) < _LARGEST_VALUE, "a value is out of range")
    if ensemble.scale == "probability":  # the leaves of a forest hold shares of a whole
        by_leaf = np.add.reduceat(values, starts[:-1][is_leaf])
        first_leaves = starts_of(is_leaf)[ensemble.splits.tree_starts[:-1]]
        least = base.sum() + np.minimum.reduceat(by_leaf, first_leaves).sum()
        most = base.sum() + np.maximum.reduceat(by_leaf, first_leaves).sum()
        is_whole = most < 1 + 1e-6 and (n_classes == 2 or least > 1 - 1e-6)
        require(is_whole and np.append(values, base) >= 0, "probabilities do not add up to 1")


def _check_by_node(lists: Mapping[str, NDArray[Any]], size: int) -> None:
    for name, items in lists.items():
        require(len(items) == size, f"{name} does not have one entry for each node")
        require(np.isfinite(items), f"{name} holds a number that is not finite")


def _check_index_lists(starts: Ints, items: Ints, limits: Ints, name: str) -> None:
    """Each node has an ascending list of indexes below its limit."""
    spans_the_items = len(starts) == len(limits) + 1 and starts[0] == 0 and starts[-1] == len(items)
    require(spans_the_items and sizes_of(starts) >= 0, f"the starts of {name} are out of range")
    nodes = owners(starts)
    require(_within(items, 0, limits[nodes] - 1), f"an index in {name} is out of range")
    require((np.diff(items) > 0) | (np.diff(nodes) > 0), f"a node's {name} are not in order")


def _within(values: NDArray[Any], low: float, high: float | Ints) -> NDArray[np.bool_]:
    return (values >= low) & (values <= high)
