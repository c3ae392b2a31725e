"""Compiling or loading every kernel before the service says that it is ready.

Each kernel has one signature, so a small fit by each algorithm reaches them all.
"""

import subprocess
import sys
from contextlib import ExitStack
from typing import Any, cast

import numpy as np

from gaintree.domain.evaluation.probing import Probe
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.forest import grow_forest
from gaintree.domain.kernels.compiling import can_cache_in
from gaintree.domain.kernels.histogram.leaves import differ_by_chance
from gaintree.domain.kernels.trees.checking import check_cells
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.threads import available_cores
from gaintree.domain.trees.contributions import contributions
from gaintree.domain.trees.tree import Tree


def warm_kernels() -> None:
    """If they must be compiled, a second process does those of the histograms meanwhile."""
    check_cells(np.empty((0, 5)), np.empty((0, 0)), *np.zeros((2, 1), np.int64))
    with ExitStack() as helpers:
        stats = cast(Any, check_cells).stats
        # The second process can hand its work over only through the cache.
        if stats.cache_misses and can_cache_in(stats.cache_path) and available_cores() > 1:
            code = f"import {__spec__.name} as warming; warming._warm_histograms()"
            helpers.enter_context(subprocess.Popen([sys.executable, "-P", "-c", code]))
        _fit(_table(classes=2), "id3", "c45", "cart")
    _fit(_table(classes=2), "auto", "forest", "boosting")
    _fit(_table(classes=3), "forest")
    differ_by_chance(np.ones((2, 2)), 0)


def _table(classes: int) -> Dataset:
    values = np.random.default_rng(0).integers(0, 4, (2, 90)).astype(np.float64)
    target = (values.sum(axis=0) // 4 + values[1] // 3 * (classes > 2)).astype(np.float64)
    values[0, :2] = np.nan
    return Dataset(values, np.array([0, 4]), target, classes)


def _fit(data: Dataset, *algorithms: str) -> None:
    values, rows = data.values, np.arange(len(data))
    rising = np.array([1, 0]) if data.classes == 2 else None
    params = Hyperparameters(np.ones(data.classes), prune=True, trees=3, directions=rising)
    for algorithm in algorithms:
        fitted = LEARNERS[algorithm].fit(data, rows, params, Progress())
        if isinstance(fitted, Tree):
            _ = fitted.outputs(values), fitted.blend(values, 0), fitted.splits.depth
        else:
            fitted.totals(values, rows)
            contributions(fitted, values, rows[:1], fitted.totals(values, rows[:1]), rows[:1])


def _warm_histograms() -> None:
    """Without the learners, which would compile the exact grower too."""
    data = _table(classes=2)
    Probe.of(data).trial(data.holdout.folds(np.arange(len(data)), 2, 1))
    grow_forest(data, Binning.of(data, np.full(2, 4)).bins(data.values), 1, 1, 2, Progress())


if __name__ == "__main__":
    warm_kernels()
