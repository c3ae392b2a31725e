"""Compiling or loading every kernel before the service says that it is ready."""

import numpy as np

from app.domain.algorithms.plan import Plan
from app.domain.dataset import Dataset
from app.domain.progress import Progress
from app.domain.routing import predict
from app.services.training import ALGORITHMS


def warm_kernels() -> None:
    """Each kernel has one signature, so a small fit by each algorithm reaches them all."""
    random = np.random.default_rng(0)
    values = random.integers(0, 4, (2, 60)).astype(np.float64)
    target = (values.sum(axis=0) > 3).astype(np.float64)
    data = Dataset(values, np.array([0, 4]), target, classes=2)
    for learn in ALGORITHMS.values():
        tree = learn(data, np.arange(len(data)), Plan(np.ones(2), prune=True), Progress())
        predict(tree, values)
        _ = tree.depths


if __name__ == "__main__":
    warm_kernels()
