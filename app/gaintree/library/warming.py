"""Compiling or loading every kernel before the service says that it is ready."""

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.kernels.trees.checking import check_cells
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.trees.traversal import blend_of, predict


def warm_kernels() -> None:
    """Each kernel has one signature, so a small fit by each algorithm reaches them all."""
    random = np.random.default_rng(0)
    values = random.integers(0, 4, (2, 90)).astype(np.float64)
    target = (values.sum(axis=0) > 3).astype(np.float64)
    values[0, :2] = np.nan
    rising = Hyperparameters(np.ones(2), prune=True, directions=np.array([1, 0]))
    data = Dataset(values, np.array([0, 4]), target, classes=2)
    for learner in LEARNERS.values():
        tree = learner.fit(data, np.arange(len(data)), rising, Progress())
        _ = predict(tree, values), blend_of(tree, values, 0), tree.depths
    data = Dataset(values, data.categories, values[1] % 3, classes=3)
    LEARNERS["auto"].fit(data, np.arange(len(data)), Hyperparameters(np.ones(3), True), Progress())
    check_cells(np.empty((0, 5)), values, *np.zeros((2, 90), np.int64))


if __name__ == "__main__":
    warm_kernels()
