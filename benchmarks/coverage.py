"""How often a 95% interval holds the true score of the model that is served.

Each table is generated, so the true score is that on many more rows of its kind.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.support.measuring import heading, row
from gaintree.domain.evaluation.cross_validation import Validated, fit_and_validate, validation_for
from gaintree.domain.evaluation.metrics import main_scores, outcomes
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.types import Floats
from gaintree.types.scores import MainScores

TABLES = 200
ROWS = 300
FRESH_ROWS = 20_000
COLUMNS = 5
GROUP_ROWS = 10


def signal(values: Floats) -> Floats:
    return np.asarray(values[0] + 0.7 * values[1] + 0.5 * values[2] * values[0])


def two_classes(values: Floats, log_odds: Floats, random: np.random.Generator, **by_row) -> Dataset:
    target = (log_odds + random.logistic(size=len(log_odds)) > 0).astype(np.float64)
    return Dataset(values, np.zeros(COLUMNS, np.int64), target, 2, **by_row)


def plain(rows: int, random: np.random.Generator, is_fresh: bool) -> Dataset:
    values = random.normal(size=(COLUMNS, rows))
    return two_classes(values, signal(values) - 1, random)


def grouped(rows: int, random: np.random.Generator, is_fresh: bool) -> Dataset:
    """The rows of a group are alike, and share a risk that no column shows."""
    groups, n_groups = np.arange(rows) // GROUP_ROWS, rows // GROUP_ROWS
    of_group = random.normal(size=(COLUMNS, n_groups))[:, groups]
    values = 0.7 * (of_group + random.normal(size=(COLUMNS, rows)))
    log_odds = 1.5 * signal(values) + random.normal(size=n_groups)[groups] - 1
    return two_classes(values, log_odds, random, groups=groups)


def in_time(rows: int, random: np.random.Generator, is_fresh: bool) -> Dataset:
    """The risk rises with time. Fresh rows are those of the next tenth."""
    times = random.uniform(1, 1.1, rows) if is_fresh else random.uniform(0, 1, rows)
    values = random.normal(size=(COLUMNS, rows))
    return two_classes(values, 1.5 * signal(values) + times - 1.5, random, times=times)


def normal(rows: int, random: np.random.Generator, is_fresh: bool) -> Dataset:
    values = random.normal(size=(COLUMNS, rows))
    target = signal(values) + random.normal(size=rows)
    return Dataset(values, np.zeros(COLUMNS, np.int64), target, 0)


def lognormal(rows: int, random: np.random.Generator, is_fresh: bool) -> Dataset:
    values = random.normal(size=(COLUMNS, rows))
    target = np.exp(0.8 * values[0] + 0.4 * values[1] + 0.5 * random.normal(size=rows))
    return Dataset(values, np.zeros(COLUMNS, np.int64), target, 0)


Kind = Callable[[int, np.random.Generator, bool], Dataset]
KINDS: dict[str, Kind] = {
    "Two classes": plain,
    "Two classes, in groups": grouped,
    "Two classes, in time": in_time,
    "A normal target": normal,
    "A lognormal target": lognormal,
}


class Trial(NamedTuple):
    data: Dataset
    validated: Validated
    true_scores: MainScores


def trials(kind: Kind, algorithm: str, count: int) -> Iterator[Trial]:
    learner, random = LEARNERS[algorithm], np.random.default_rng(0)
    for _ in range(count):
        data, fresh = kind(ROWS, random, False), kind(FRESH_ROWS, random, True)
        params = Hyperparameters(np.ones(data.classes), prune=True)
        if learner.settle:
            params = learner.settle(data, params, Progress())
        labels = ("no", "yes") if data.classes else ()
        validated = fit_and_validate(
            data, validation_for(data), learner, params, labels, Progress()
        )
        predict, rows = validated.estimator.outputs, np.arange(FRESH_ROWS)
        found = outcomes(predict, fresh.values, fresh.target, rows, data.classes)
        yield Trial(data, validated, main_scores(found, data.classes, 1, fresh.row_weights))


def coverage(found: list[Trial], score: str) -> tuple[float, float]:
    """The share of the intervals that hold the true score, and their median width."""
    low, high = np.array([trial.validated.scores[f"{score}_interval"] for trial in found]).T
    true = np.array([trial.true_scores[score] for trial in found])
    return float(np.mean((low <= true) & (true <= high))), float(np.median(high - low))


def run() -> None:
    heading("Algorithm", f"{TABLES} tables of {ROWS} rows", "Score", "Held", "Median width")
    for algorithm in ("auto", "cart"):
        for name, kind in KINDS.items():
            found = list(trials(kind, algorithm, TABLES))
            for score in ("auc", "accuracy") if found[0].data.classes else ("r2",):
                held, width = coverage(found, score)
                row(algorithm, name, score, f"{held:.0%}", f"{width:.2f}")
