"""Compiling or loading every kernel before the service says that it is ready."""

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.kernels.trees.checking import check_cells
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.trees.contributions import contributions
from gaintree.domain.trees.traversal import blend_of, predict
from gaintree.domain.trees.tree import Tree


def warm_kernels() -> None:
    """Each kernel has one signature, so a small fit by each algorithm reaches them all."""
    random = np.random.default_rng(0)
    values = random.integers(0, 4, (2, 90)).astype(np.float64)
    target = (values.sum(axis=0) > 3).astype(np.float64)
    values[0, :2] = np.nan
    rising = Hyperparameters(np.ones(2), prune=True, trees=3, directions=np.array([1, 0]))
    data = Dataset(values, np.array([0, 4]), target, classes=2)
    rows = np.arange(len(data))
    for learner in LEARNERS.values():
        fitted = learner.fit(data, rows, rising, Progress())
        if isinstance(fitted, Tree):
            _ = predict(fitted, values), blend_of(fitted, values, 0), fitted.depths
        else:
            fitted.totals(values, rows)
            contributions(fitted, values, rows[:1], fitted.totals(values, rows[:1]), rows[:1])
    data = Dataset(values, data.categories, values[1] % 3, classes=3)
    LEARNERS["forest"].fit(data, rows, Hyperparameters(np.ones(3), False, trees=2), Progress())
    check_cells(np.empty((0, 5)), values, *np.zeros((2, 90), np.int64))


if __name__ == "__main__":
    warm_kernels()
