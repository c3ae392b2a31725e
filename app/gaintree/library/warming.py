"""Compiling or loading every kernel before the service says that it is ready."""

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.trees.traversal import predict


def warm_kernels() -> None:
    """Each kernel has one signature, so a small fit by each algorithm reaches them all."""
    random = np.random.default_rng(0)
    values = random.integers(0, 4, (2, 60)).astype(np.float64)
    target = (values.sum(axis=0) > 3).astype(np.float64)
    data = Dataset(values, np.array([0, 4]), target, classes=2)
    for learner in LEARNERS.values():
        tree = learner.fit(
            data, np.arange(len(data)), Hyperparameters(np.ones(2), prune=True), Progress()
        )
        predict(tree, values)
        _ = tree.depths


if __name__ == "__main__":
    warm_kernels()
