"""What each column adds to an ensemble's answer: its exact Shapley value."""

from functools import cache
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.trees.shapley import ShapleyScratch, add_contributions
from gaintree.domain.progress import check_cancelled
from gaintree.domain.threads import in_slices
from gaintree.domain.trees.ensemble import Ensemble, from_log_odds
from gaintree.domain.types import Floats, Ints

# A call of the kernel cannot be cancelled, so it is given about so many pairs of a row and a node.
_PAIRS_AT_ONCE = 2_000_000
_FEWEST_ROWS_AT_ONCE = 128  # each call prepares its trees, at the cost of about three rows


class Contributions(NamedTuple):
    """They add up to the answer, on the ensemble's scale."""

    base: Floats  # [rows]
    by_column: Floats  # [rows, columns]


def contributions(
    ensemble: Ensemble, values: Floats, rows: Ints, totals: Floats, classes: Ints
) -> Contributions:
    """To each row's number, or to its class in `classes`. `totals` are those of these rows."""
    output_weights, offsets = _linear_form(ensemble, totals, classes)
    splits, found = ensemble.splits, np.zeros((len(rows), len(values)))
    most_columns = min(splits.depth, len(values))  # on any one path
    points, point_weights = _quadrature(most_columns // 2 + 1)
    rows_at_once = max(_FEWEST_ROWS_AT_ONCE, _PAIRS_AT_ONCE // ensemble.most_nodes)

    def add_rows(part: slice, scratch: ShapleyScratch) -> None:
        trees_at_once = _PAIRS_AT_ONCE // (len(rows[part]) * ensemble.most_nodes) + 1
        for first_tree in range(0, ensemble.n_trees, trees_at_once):
            check_cancelled()
            add_contributions(
                splits.routes,
                splits.tree_starts[first_tree : first_tree + trees_at_once + 1],
                splits.parents,
                ensemble.n_samples,
                ensemble.leaf_values,
                values,
                rows[part],
                output_weights[part],
                scratch,
                found[part],
            )

    def add(start: int, stop: int) -> None:
        scratch = _new_scratch(ensemble.most_nodes, points, point_weights)
        for first in range(start, stop, rows_at_once):
            add_rows(slice(first, min(first + rows_at_once, stop)), scratch)

    in_slices(add, len(rows), len(rows) * len(splits))
    return Contributions(output_weights @ ensemble.expected + offsets, found)


def _new_scratch(n_nodes: int, points: Floats, point_weights: Floats) -> ShapleyScratch:
    return ShapleyScratch(
        points=points,
        point_weights=point_weights,
        earlier=np.empty(n_nodes, np.int64),
        shares=np.empty(n_nodes),
        factors=np.empty((n_nodes, 3, len(points))),
        credits=np.empty((n_nodes, 3, len(points))),
        standings=np.empty(n_nodes, np.int64),
        sums=np.empty((n_nodes, len(points))),
    )


def _linear_form(ensemble: Ensemble, totals: Floats, classes: Ints) -> tuple[Floats, Floats]:
    """Weights and an offset for each row: its answer is its weighted totals plus the offset."""
    offsets = np.zeros(len(totals))
    if ensemble.scale == "value":
        return np.ones_like(totals), offsets
    if totals.shape[1] == 1:  # the output is the second class's, so the first has its opposite
        is_first = classes == 0
        if ensemble.scale == "probability":
            offsets[is_first] = 1.0
        return np.where(is_first, -1.0, 1.0)[:, None], offsets
    is_own = np.equal(classes[:, None], np.arange(totals.shape[1]))
    if ensemble.scale == "probability":
        return is_own.astype(np.float64), offsets
    # A class's log odds are its score less those of the others, each as likely as it is among them,
    # and less the entropy of those.
    shares = from_log_odds(np.where(is_own, -np.inf, totals))
    return np.where(is_own, 1.0, -shares), (shares * np.log(shares.clip(1e-300))).sum(axis=1)


@cache
def _quadrature(count: int) -> tuple[Floats, Floats]:
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2
