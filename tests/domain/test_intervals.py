"""Intervals hold the true score, and are as wide as what is not known."""

import numpy as np
import pytest

from benchmarks import coverage
from gaintree.domain.evaluation.metrics import Outcomes, score
from tests.support.models import fit, to_csv


def noise(rows, positives, seed):
    cells = np.random.default_rng(seed).normal(size=(rows, 3)).round(3).tolist()
    labels = ["yes"] * positives + ["no"] * (rows - positives)
    return to_csv([[*"abc", "y"], *([*row, y] for row, y in zip(cells, labels, strict=True))])


@pytest.mark.parametrize(
    ("kind", "name", "widest"),
    [
        (coverage.lognormal, "r2", 0.8),
        (coverage.grouped, "auc", 0.3),
        (coverage.in_time, "accuracy", 0.25),
    ],
)
def test_an_interval_holds_the_true_score_of_the_model_that_is_served(kind, name, widest):
    held, width = coverage.coverage(list(coverage.trials(kind, "cart", 40)), name)
    assert held >= 0.88
    assert width < widest


def test_four_positive_rows_leave_the_auc_open():
    scores = fit(noise(300, 4, 0), evaluate=True).evaluation
    low, high = scores["auc_interval"]
    assert scores["auc"] == 0.5
    assert low < 0.3 and high > 0.7


@pytest.mark.parametrize("algorithm", ["auto", "c45", "cart"])
@pytest.mark.parametrize("seed", range(3))
def test_ten_rows_give_a_wide_interval(algorithm, seed):
    scores = fit(noise(10, 3 + seed, seed), algorithm=algorithm, evaluate=True).evaluation
    low, high = scores["auc_interval"]
    assert low <= scores["auc"] <= high
    assert high - low > 0.4


def test_folds_of_unlike_base_rates_do_not_lower_the_auc():
    def fold(positives, risk):
        actual = (np.arange(100) < positives).astype(float)
        return Outcomes(actual, np.zeros(100), np.full(100, 0.5), risk + actual / 100)

    # Each model ranks its own fold rightly, from a base rate that is the other fold's.
    held_out = Outcomes.joined([fold(10, risk=0.4), fold(40, risk=0.1)])
    assert score(held_out, ["no", "yes"], "folds")["auc"] == 1
