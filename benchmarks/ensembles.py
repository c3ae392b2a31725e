"""Forests and boosting beside other libraries

Each library gets arrays in memory, in the layout that suits it, and every core.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score

from benchmarks.reading import encoded
from benchmarks.support import public
from benchmarks.support.measuring import duration, heading, megabytes, row, timed
from benchmarks.support.tables import as_csv, table
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.trees.contributions import contributions

ROWS, TEST_ROWS, EXPLAINED_ROWS = 1_000_000, 100_000, 2000
TREES, LEAVES, RATE = 100, 31, 0.1


def ours(data, algorithm, **given):
    params = Hyperparameters(np.ones(data.classes), False, **given)
    return LEARNERS[algorithm].fit(data, np.arange(len(data)), params, Progress())


def by_gaintree(data, _cells):
    model = ours(data, "boosting", trees=TREES, max_leaves=LEAVES, learning_rate=RATE)
    return model, lambda values: model.totals(values, np.arange(values.shape[1]))[:, 0]


def by_lightgbm(data, cells, **options):
    given = lightgbm.Dataset(
        cells, data.target, categorical_feature=np.flatnonzero(data.categories).tolist()
    )
    model = lightgbm.train({"objective": "binary", "verbose": -1} | options, given, TREES)
    return model, lambda values: model.predict(values.T, raw_score=True)


def by_xgboost(data, cells):
    kinds = {
        "feature_types": ["c" if n else "q" for n in data.categories],
        "enable_categorical": True,
    }
    options = {"objective": "binary:logistic", "grow_policy": "lossguide", "max_depth": 0}
    options |= {"max_leaves": LEAVES, "learning_rate": RATE}
    model = xgboost.train(options, xgboost.QuantileDMatrix(cells, data.target, **kinds), TREES)
    return model, lambda values: model.predict(xgboost.DMatrix(values.T, **kinds))


BOOSTERS = {
    "Gaintree": by_gaintree,
    "LightGBM": by_lightgbm,
    "LightGBM, quantized": partial(by_lightgbm, use_quantized_grad=True),
    "XGBoost": by_xgboost,
}


def as_rows(data):
    return np.ascontiguousarray(data.values.T, np.float32)


def boosted(name, data, test):
    """Seconds, AUC, and the megabytes that the fit added. It needs a fresh process."""
    cells, small = as_rows(data), data.subset(np.arange(2000))
    BOOSTERS[name](small, as_rows(small))
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    idle = megabytes(os.getpid(), "VmRSS")
    seconds, (_, predict) = timed(lambda: BOOSTERS[name](data, cells), 1)
    added = megabytes(os.getpid(), "VmHWM") - idle
    return seconds, roc_auc_score(test.target, predict(test.values)), added


def large_tables():
    heading(f"{TREES} trees of {LEAVES} leaves, 1M rows", *BOOSTERS, "Ratio to LightGBM")
    for kind, words in (("Numbers", 0), ("Half of them categories", 10)):
        both = encoded(as_csv(table(ROWS + TEST_ROWS, 20 - words, words)))
        data, test = both.subset(np.arange(ROWS)), both.subset(np.arange(ROWS, len(both)))
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
            found = [pool.submit(boosted, name, data, test).result() for name in BOOSTERS]
        assert found[0][1] > found[1][1] - 0.001
        cells = (f"{duration(s)}, {memory:.0f} MB, AUC {auc:.4f}" for s, auc, memory in found)
        row(kind, *cells, f"**{found[1][0] / found[0][0]:.1f}×**")
    print()


def explaining():
    data = encoded(as_csv(table(TEST_ROWS, 10, 10)))
    (model, _), (peer, _) = (fit(data, as_rows(data)) for fit in (by_gaintree, by_lightgbm))
    heading("Contributions of such a model", "Gaintree", "LightGBM", "Ratio")
    for size in (1, EXPLAINED_ROWS):
        rows, cells = np.arange(size), as_rows(data)[:size]
        totals = model.totals(data.values, rows)
        own = partial(contributions, model, data.values, rows, totals, np.ones(size, np.int64))
        seconds, found = timed(own, 9)
        assert np.allclose(found.base + found.by_column.sum(axis=1), totals[:, 0])
        theirs, _ = timed(partial(peer.predict, cells, pred_contrib=True), 9)
        row(f"{size:,} × 20", duration(seconds), duration(theirs), f"**{theirs / seconds:.1f}×**")
    print()


def default_times(entry):
    """Seconds for our boosting and CatBoost, and for our forest and scikit-learn's."""
    data = encoded(next(entry.folds(5))[0], target=entry.target, task=entry.task)
    frame = pd.DataFrame(data.values.T)
    cells = pd.get_dummies(frame, columns=np.flatnonzero(data.categories)).to_numpy(np.float32)
    booster, forest = (
        (catboost.CatBoostClassifier, RandomForestClassifier)
        if data.classes
        else (catboost.CatBoostRegressor, RandomForestRegressor)
    )
    fits = (
        lambda: ours(data, "boosting"),
        lambda: booster(verbose=0, allow_writing_files=False).fit(cells, data.target),
        lambda: ours(data, "forest"),
        lambda: forest(n_jobs=-1).fit(cells, data.target),
    )
    return [timed(fit, 1)[0] for fit in fits]


def public_tables():
    heading(
        "Defaults, one fold",
        "`boosting`",
        "CatBoost",
        "Ratios",
        "`forest`",
        "scikit-learn",
        "Ratios",
    )
    for group in public.groups():
        times, cells = np.array([default_times(entry) for entry in group.tables]).T, []
        for own, theirs in (times[:2], times[2:]):
            ratios = theirs / own
            spread = f"**{geometric_mean(ratios):.1f}×**, least {ratios.min():.1f}×"
            cells += [duration(own.sum()), duration(theirs.sum()), spread]
        row(group.title.split(",")[0], *cells)


def run():
    large_tables()
    explaining()
    if public.FOLDER.is_dir():
        public_tables()
    else:
        print(public.SKIPPED)
