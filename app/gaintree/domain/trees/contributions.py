"""What each column adds to an ensemble's answer: its exact Shapley value."""

from functools import cache
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.trees.shapley import Workspace, add_contributions
from gaintree.domain.threads import in_slices
from gaintree.domain.trees.ensemble import Ensemble
from gaintree.domain.types import Floats, Ints


class Contributions(NamedTuple):
    """They add up to the answer, on the ensemble's scale."""

    base: Floats  # [rows]
    by_column: Floats  # [rows, columns]


def contributions(
    ensemble: Ensemble, values: Floats, rows: Ints, totals: Floats, classes: Ints
) -> Contributions:
    """Of the number, or for each row of one of its `classes`. `totals` are those of these rows."""
    mixes, offsets = _mixes(ensemble, totals, classes)
    found = np.zeros((len(rows), len(values)))
    size, longest = ensemble.most_nodes, min(int(ensemble.depths.max()), len(values))
    points, weights = _quadrature(longest // 2 + 1)
    trees = (ensemble.routes, ensemble.starts, ensemble.parents, ensemble.n_samples)

    def add(start: int, stop: int) -> None:
        own, (factors, credits) = slice(start, stop), np.empty((2, size, 3, len(points)))
        earlier, standings = np.empty((2, size), np.int64)
        sums = np.empty((size, len(points)))
        space = Workspace(
            points, weights, earlier, np.empty(size), factors, credits, standings, sums
        )
        add_contributions(
            *trees, ensemble.leaf_values, values, rows[own], mixes[own], space, found[own]
        )

    in_slices(add, len(rows), len(rows) * len(ensemble.n_samples))
    return Contributions(mixes @ ensemble.expected + offsets, found)


def _mixes(ensemble: Ensemble, totals: Floats, classes: Ints) -> tuple[Floats, Floats]:
    """Each row's answer is its totals times its mix, plus its offset."""
    offsets = np.zeros(len(totals))
    if ensemble.scale == "value":
        return np.ones_like(totals), offsets
    if totals.shape[1] == 1:
        return 2.0 * classes[:, None] - 1, offsets + (1 - classes) * (
            ensemble.scale == "probability"
        )
    is_own = np.equal(classes[:, None], np.arange(totals.shape[1]))
    if ensemble.scale == "probability":
        return is_own.astype(np.float64), offsets
    # A class's log odds are its score less those of the others, each as likely as it is among them,
    # and less the entropy of those.
    others = np.where(is_own, -np.inf, totals)
    shares = np.exp(others - others.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return is_own - shares, (shares * np.log(shares.clip(1e-300))).sum(axis=1)


@cache
def _quadrature(count: int) -> tuple[Floats, Floats]:
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2
