"""No algorithm cuts between numbers that differ only by rounding."""

import numpy as np
import pytest

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.rounding import merge_near_numbers
from gaintree.domain.growing.thresholds import clear_of_values, roundest
from tests.support.models import fit, predictions, to_csv

ALGORITHMS = ["auto", "id3", "c45", "cart", "forest", "boosting"]


def merged(values):
    data = Dataset(np.array([values], float), np.zeros(1, np.int64), np.zeros(len(values)), 0)
    merge_near_numbers(data)
    return data.values[0]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("wraps", [True, False])
def test_rows_written_with_15_digits_get_the_same_answers(algorithm, wraps):
    """The hour as a sine and a cosine. Unless it wraps, each day has rounding errors of its own."""
    steps = np.arange(480)
    angles = 2 * np.pi * (steps % 24 if wraps else steps) / 24
    rows = np.column_stack((np.sin(angles), np.cos(angles))).tolist()
    is_textbook = algorithm in ("id3", "c45")
    noise = 0 if is_textbook else np.random.default_rng(0).normal(0, 0.1, 480)
    target = (steps % 24 * 7 % 5 + noise).tolist()
    table = [["sin", "cos", "y"], *([*row, y] for row, y in zip(rows, target, strict=True))]
    task = "classification" if is_textbook else "regression"
    model = fit(to_csv(table), algorithm=algorithm, task=task, numeric=["sin", "cos"])
    own = [found["value"] for found in predictions(model, rows)]
    written = [[float(f"{cell:.15g}") for cell in row] for row in rows]
    assert [found["value"] for found in predictions(model, written)] == own
    assert own == own[:24] * 20
    assert len(set(own)) > 3


def test_near_numbers_become_the_greatest_of_them():
    found = merged([0.1 + 0.2, 0.3, np.nan, 0.0, np.sin(np.pi), 1000.1 - 1000, 0.1, 5.0])
    expected = [0.1 + 0.2] * 2 + [np.nan] + [np.sin(np.pi)] * 2 + [1000.1 - 1000] * 2 + [5.0]
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "values",
    [
        [0, *(4e15 + np.arange(3))],  # ids
        [1.7e18, 1.7e18 + 256, 1.8e18],  # nanoseconds
        [1.6e9, 1700000000.123, 1700000000.124],  # milliseconds
        np.arange(50) * 1e-20,
        10.0 ** -np.arange(100),  # p-values
        [0.001, 0.002, 9.97e36],  # a code for unknown
        1e9 + np.arange(1000) * 1e-6,
        [-1.7e308, 1.7e308],
        [np.nan, np.nan],
    ],
)
def test_numbers_that_truly_differ_stay_apart(values):
    np.testing.assert_array_equal(merged(values), values)


def test_a_threshold_keeps_clear_of_the_number_above_it():
    assert roundest(0.25, 0.5000000000000001) == 0.4
    assert roundest(-0.25, 1e-16) == -0.1
    assert roundest(3.0, 4.0) == 3.0
    moved = clear_of_values(np.array([0.5, 1.0]), np.array([0.0, 0.5000000000000001, 1.0, 2.0]))
    assert moved.tolist() == [0.25, 1.0]
