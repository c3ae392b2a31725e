"""A tree as flat lists for JSON, and the checks that make a foreign one safe for the kernels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gaintree.domain.arrays import owners, starts_of, sum_by
from gaintree.domain.kernels.layout import CATEGORY_SET, EACH_CATEGORY, KNOWN, LEAF, THRESHOLD
from gaintree.domain.schema.dates import EARLIEST, LATEST
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.times import LONGEST
from gaintree.domain.trees.traversal import likeliest_classes
from gaintree.domain.trees.tree import CUT, Tree
from gaintree.domain.types import Floats, Ints, Json
from gaintree.errors import InvalidInputError

_INTEGERS = ("kind", "column", "first_child", "children")
_NUMBERS = ("threshold", "unknown", "n_samples", "impurity", "value", "shrinkage")
_LISTS = ("category_starts", "categories", "class_starts", "classes")
_OTHER_NUMBERS = ("class_counts", "class_weights")
_STORED_AS = {"n_samples": "rows", "shrinkage": "trust", "class_counts": "class_rows"}


def _key(name: str) -> str:
    return _STORED_AS.get(name, name)


def tree_to_lists(tree: Tree) -> Json:
    """Arrays by name. `working` holds the split candidates, in which NaN stands for null."""
    lists = {name: getattr(tree, name) for name in _INTEGERS + _LISTS}
    lists |= {_key(name): compact(getattr(tree, name)) for name in _NUMBERS + _OTHER_NUMBERS}
    lists |= {"probabilities": tree.probabilities.ravel(), "mean": tree.mean}
    return lists | {"working": tree.candidates.ravel()}


def compact(numbers: Floats) -> Floats | Ints:
    with np.errstate(invalid="ignore"):
        whole = numbers.astype(np.int64)
    return whole if (whole == numbers).all() else numbers


def tree_from_lists(lists: Mapping[str, Any], columns: int) -> Tree:
    """The tree in a document that this service wrote. Any other needs `check_tree` too."""
    arrays: Json = {name: np.array(lists[name], np.int64) for name in _INTEGERS + _LISTS}
    arrays |= {name: np.array(lists[_key(name)], np.float64) for name in _NUMBERS + _OTHER_NUMBERS}
    candidates = np.array(lists["working"], np.float64)
    splits, rest = divmod(len(candidates), 3 * max(columns, 1))
    require(rest == 0 and (columns > 0 or splits == 0), "working does not fit the features")
    probabilities, classes = (
        np.array(lists.get("probabilities", []), np.float64),
        len(arrays["class_weights"]),
    )
    require(len(probabilities) in (0, len(arrays["kind"]) * classes), "probabilities does not fit")
    arrays["probabilities"] = probabilities.reshape((-1, classes) if len(probabilities) else (0, 0))
    arrays["mean"] = np.array(lists.get("mean", []), np.float64)
    return Tree(**arrays, candidates=candidates.reshape(splits, columns, 3))


def check_tree(tree: Tree, features: Sequence[Feature], classes: int) -> None:
    """Refuse arrays that are not one whole tree over these features. Kernels check no index."""
    size = len(tree)
    require(size > 0, "it has no nodes")
    for name in _INTEGERS + _NUMBERS:
        require(
            len(getattr(tree, name)) == size, f"{_key(name)} does not have one entry for each node"
        )
    for name in _NUMBERS + _OTHER_NUMBERS:
        require(np.isfinite(getattr(tree, name)), f"{_key(name)} holds a number that is not finite")
    _check_links(tree)
    _check_tests(tree, features)
    require((tree.n_samples > 0) & (tree.n_samples < 1e15), "a node's rows are out of range")
    require((tree.impurity >= 0) & (tree.impurity < 1e290), "an impurity is out of range")
    require(
        (tree.shrinkage >= 0) & (tree.shrinkage <= 1) & (tree.shrinkage[0] == 1),
        "trust is out of range",
    )
    require((tree.unknown >= 0) & (tree.unknown <= 1), "a share in unknown is out of range")
    shares = sum_by(tree.parents[1:], tree.unknown[1:], size)
    require(np.abs(shares - tree.splits) < 1e-6, "a node's shares in unknown do not add up to 1")
    require(len(tree.class_weights) == classes, "class_weights does not match the classes")
    check_lists(tree.class_starts, tree.classes, np.full(size, classes), "classes")
    require(len(tree.class_counts) == len(tree.classes), "class_rows does not match classes")
    below = sum_by(tree.parents[1:], tree.n_samples[1:], size)
    require(
        np.isclose(below, tree.n_samples * tree.splits), "a node's children do not share its rows"
    )
    require(len(tree.mean) in (0, 0 if classes else size), "mean does not fit the nodes")
    if not classes:
        require(np.abs(tree.mean) < 1e150, "a mean is out of range")
        require(np.abs(tree.value) < 1e150, "a value is out of range")
        require(np.isin(tree.unknown, (0, 1)), "a regression tree cannot blend branches")
        return
    for counts in (tree.class_counts, tree.class_weights):
        require((counts > 1e-300) & (counts < 1e15), "a class's rows or weight is out of range")
    totals = sum_by(owners(tree.class_starts), tree.class_counts, size)
    require(
        np.isclose(totals, tree.n_samples, atol=0), "a node's class_rows do not add up to its rows"
    )
    own = owners(tree.class_starts)
    keys, places = np.unique(
        tree.parents[own[own > 0]] * classes + tree.classes[own > 0], return_inverse=True
    )
    is_split = tree.splits[own]
    is_shared = np.array_equal(keys, (own * classes + tree.classes)[is_split]) and np.allclose(
        sum_by(places, tree.class_counts[own > 0], len(keys)), tree.class_counts[is_split]
    )
    require(is_shared, "a node's children do not share its class_rows")
    if len(tree.probabilities):
        is_whole = np.abs(tree.probabilities.sum(axis=1) - 1) < 1e-6
        require(
            is_whole & (tree.probabilities >= 0).all(axis=1), "probabilities do not add up to 1"
        )
        require(np.isin(tree.unknown, (0, 1)), "a tree with probabilities cannot blend branches")
    require(tree.weighted_count > 0, "a node has no weight")
    require(tree.value == likeliest_classes(tree), "a node's value is not its likeliest class")


def _check_links(tree: Tree) -> None:
    require((tree.kind >= LEAF) & (tree.kind <= KNOWN), "a node's kind is unknown")
    require((tree.children >= 0) & (tree.children < len(tree)), "an index is out of range")
    require(tree.children.sum() == len(tree) - 1, "a child is out of range or a node is unreached")
    in_order = tree.first_child == starts_of(tree.children)[:-1] + 1
    goes_down = (tree.first_child > np.arange(len(tree))) | (tree.children == 0)
    require(in_order & goes_down, "first_child is out of range or makes a cycle")


def check_columns(
    kind: Ints,
    column: Ints,
    threshold: Floats,
    category_starts: Ints,
    categories: Ints,
    features: Sequence[Feature],
) -> None:
    """Each node's test fits the column that it names."""
    in_range = (column >= 0) & (column < len(features))
    require(np.where(kind != LEAF, in_range, column == -1), "a column index is out of range")
    # Leaves have column -1, which is the entry added at the end.
    levels = np.array([len(feature.categories) for feature in features] + [0])[column]
    check_lists(category_starts, categories, levels, "categories")
    has_list = (kind == EACH_CATEGORY) | (kind == CATEGORY_SET)
    require((np.diff(category_starts) > 0) == has_list, "a node's categories do not fit its kind")
    require((kind != THRESHOLD) | (levels == 0), "a category has a threshold")
    for place, feature in enumerate(features):
        if feature.type in ("date", "time"):
            check_moments(feature, threshold[column == place])


def check_moments(feature: Feature, seconds: Floats) -> None:
    """Dates and times must be fit to be written."""
    low, high = (EARLIEST, LATEST) if feature.type == "date" else (-LONGEST, LONGEST)
    require(~((seconds < low) | (seconds > high)), f"a {feature.type} is out of range")


def _check_tests(tree: Tree, features: Sequence[Feature]) -> None:
    lists = (tree.category_starts, tree.categories)
    check_columns(tree.kind, tree.column, tree.threshold, *lists, features)
    listed = np.diff(tree.category_starts)
    expected = np.where(tree.kind == EACH_CATEGORY, listed.clip(2), 2) * tree.splits
    require(tree.children == expected, "a node's children do not fit its kind")
    require((tree.kind != EACH_CATEGORY) | (listed > 1), "a split has only one branch")
    is_known = tree.kind == KNOWN
    require(tree.unknown[tree.first_child[is_known] + 1] == 1, "unknown misses its own branch")
    require(len(tree.candidates) <= tree.splits.sum(), "working has more splits than the tree")
    require(~np.isinf(tree.candidates), "working holds a number that is not finite")
    for column, feature in enumerate(features):
        cuts = tree.candidates[:, column, CUT]
        require(feature.is_ordered or np.isnan(cuts).all(), "a category has a threshold")
        if feature.type in ("date", "time"):
            check_moments(feature, cuts)


def check_lists(starts: Ints, items: Ints, limits: Ints, name: str) -> None:
    """Each node has an ascending list of indexes below its limit."""
    fits = len(starts) == len(limits) + 1 and starts[0] == 0 and starts[-1] == len(items)
    fits = fits and (starts >= 0).all() and (np.diff(starts) >= 0).all()
    require(fits, f"the starts of {name} are out of range")
    nodes = owners(starts)
    require((items >= 0) & (items < limits[nodes]), f"an index in {name} is out of range")
    require((np.diff(items) > 0) | (np.diff(nodes) > 0), f"a node's {name} are not in order")


def require(holds: Any, fault: str) -> None:
    if not np.all(holds):
        raise InvalidInputError(f"The document's tree is not valid: {fault}.")
