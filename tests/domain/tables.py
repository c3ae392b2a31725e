"""Encoded tables for the engine's tests."""

from dataclasses import fields

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress


def generated(rows, classes, numbers=5, categories=(), blanks=0.0, seed=0):
    """Numbers are 32-bit floats, so scikit-learn, which rounds to those, sees the same."""
    random = np.random.default_rng(seed)
    drawn = [random.normal(size=rows).astype(np.float32) for _ in range(numbers)]
    values = np.array(drawn + [random.integers(0, count, rows) for count in categories], float)
    signal = np.sin(values[0] * 2) + values[1] * np.cos(values[-1]) + random.normal(0, 0.4, rows)
    target = signal.argsort().argsort() * classes // rows if classes else signal
    values[random.random(values.shape) < blanks] = np.nan
    return Dataset(
        values, np.array([0] * numbers + list(categories)), target.astype(float), classes
    )


def learned(algorithm, data, prune=False, progress=None, **plan):
    plan = Hyperparameters(**{"class_weights": np.ones(data.classes), "prune": prune} | plan)
    return algorithm.fit(data, np.arange(len(data)), plan, progress or Progress())


def predicted(tree, values):
    """Each row's class or number."""
    outputs = tree.outputs(values)
    return outputs.argmax(axis=1) if tree.is_classifier else outputs[:, 0]


def assert_same_tree(first, second, tolerance=0.0):
    assert first.method == second.method
    assert (first.candidates is None) == (second.candidates is None)
    if first.candidates is not None:
        np.testing.assert_allclose(first.candidates, second.candidates, tolerance, tolerance)
    for part in ("splits", "counts", "answers"):
        assert_same_arrays(getattr(first, part), getattr(second, part), tolerance)


def assert_same_arrays(first, second, tolerance=0.0):
    assert type(first) is type(second)
    for array in fields(first):
        one, other = getattr(first, array.name), getattr(second, array.name)
        np.testing.assert_allclose(one, other, tolerance, tolerance, err_msg=array.name)
