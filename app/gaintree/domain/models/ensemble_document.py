"""An ensemble as flat lists for JSON, and the checks that make a foreign one safe to run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gaintree.domain.arrays import owners, sizes_of
from gaintree.domain.kernels.layout import CATEGORY_SET, KNOWN, LEAF, THRESHOLD, LeafValues
from gaintree.domain.models.document import check_columns, check_lists, compact, require
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.ensemble import DEEPEST, Ensemble
from gaintree.domain.trees.routes import make_routes
from gaintree.domain.types import Json

_BY_NODE = ("kind", "column", "first_child", "unknown_child")
_INTEGERS = (*_BY_NODE, "tree_starts", "category_starts", "categories", "output_starts", "outputs")
_NUMBERS = ("threshold", "rows", "gain", "values", "base")


def ensemble_to_lists(ensemble: Ensemble) -> Json:
    routes, (starts, outputs, values) = ensemble.routes, ensemble.leaf_values
    return {
        name: getattr(routes, name) for name in (*_BY_NODE, "category_starts", "categories")
    } | {
        "scale": ensemble.scale,
        "base": ensemble.base,
        "tree_starts": ensemble.starts,
        "threshold": routes.threshold,
        "rows": compact(ensemble.n_samples),
        "gain": ensemble.gains,
        "output_starts": starts,
        "outputs": outputs,
        "values": values,
    }


def ensemble_from_lists(
    lists: Mapping[str, Any], features: Sequence[Feature], classes: int, is_foreign: bool
) -> Ensemble:
    arrays: Json = {name: np.array(lists[name], np.int64) for name in _INTEGERS}
    arrays |= {name: np.array(lists[name], np.float64) for name in _NUMBERS}
    if is_foreign:
        _check_trees(arrays, features)
        _check_values(arrays, lists["scale"], classes)
    tests = (
        "kind",
        "column",
        "threshold",
        "first_child",
        "unknown_child",
        "category_starts",
        "categories",
    )
    ensemble = Ensemble(
        arrays["tree_starts"],
        make_routes(*(arrays[name] for name in tests)),
        arrays["rows"],
        arrays["gain"],
        LeafValues(arrays["output_starts"], arrays["outputs"], arrays["values"]),
        arrays["base"],
        lists["scale"],
    )
    require(not is_foreign or ensemble.depths.max() <= DEEPEST, f"it is over {DEEPEST} levels deep")
    return ensemble


def _check_trees(arrays: Json, features: Sequence[Feature]) -> None:
    kind, starts, n_samples = arrays["kind"], arrays["tree_starts"], arrays["rows"]
    size, splits = len(kind), np.flatnonzero(kind != LEAF)
    for name in (*_BY_NODE, "threshold", "rows", "gain"):
        require(len(arrays[name]) == size, f"{name} does not have one entry for each node")
    for name in _NUMBERS:
        require(np.isfinite(arrays[name]), f"{name} holds a number that is not finite")
    fits = len(starts) > 1 and starts[0] == 0 and starts[-1] == size
    require(fits and sizes_of(starts) > 0, "tree_starts is out of range")
    require(np.isin(kind, (LEAF, THRESHOLD, CATEGORY_SET, KNOWN)), "a node's kind is unknown")
    first, ends = arrays["first_child"][splits], starts[owners(starts) + 1][splits]
    require((first > splits) & (first + 1 < ends), "first_child is out of range or makes a cycle")
    reached = np.bincount(np.concatenate((starts[:-1], first, first + 1)), minlength=size)
    require(reached == 1, "a node is unreached, or has two parents")
    sides = arrays["unknown_child"][splits] - first
    require(
        (sides == 1) | ((sides == 0) & (kind[splits] != KNOWN)), "unknown_child is out of range"
    )
    lists = (arrays["category_starts"], arrays["categories"])
    check_columns(kind, arrays["column"], arrays["threshold"], *lists, features)
    require((n_samples > 1e-30) & (n_samples < 1e15), "a node's rows are out of range")
    below = n_samples[first] + n_samples[first + 1]
    require(np.isclose(below, n_samples[splits], atol=0), "a node's children do not share its rows")
    require((arrays["gain"] >= 0) & (arrays["gain"] < 1e290), "a gain is out of range")


def _check_values(arrays: Json, scale: str, classes: int) -> None:
    base, starts, values = arrays["base"], arrays["output_starts"], arrays["values"]
    is_leaf = arrays["kind"] == LEAF
    require((scale == "value") == (classes == 0) and classes != 1, "scale does not fit the target")
    require(len(base) == (classes if classes > 2 else 1), "base does not fit the classes")
    check_lists(starts, arrays["outputs"], len(base) * is_leaf, "outputs")
    require(len(values) == len(arrays["outputs"]), "values does not match outputs")
    require(sizes_of(starts)[is_leaf] > 0, "a leaf has no value")
    require(np.abs(np.append(values, base)) < 1e150, "a value is out of range")
    if scale == "probability":  # the leaves of a forest hold shares, which must make a whole
        sums = np.add.reduceat(values, starts[:-1][is_leaf])
        firsts = (is_leaf.cumsum() - is_leaf)[arrays["tree_starts"][:-1]]
        least, most = (
            base.sum() + f.reduceat(sums, firsts).sum() for f in (np.minimum, np.maximum)
        )
        is_whole = most < 1 + 1e-6 and (classes == 2 or least > 1 - 1e-6)
        require(is_whole and np.append(values, base) >= 0, "probabilities do not add up to 1")
