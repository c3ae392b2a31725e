"""Accuracy and size on public tables

Each fold is sent as a CSV file with no option but `target`, `task` and the one that is named. The
peers' scores on the same folds come from the reference data.
"""

from statistics import fmean, geometric_mean

import numpy as np

from benchmarks.support import public
from benchmarks.support.measuring import heading, row
from gaintree.library import scoring
from gaintree.library.uploads import Upload
from tests.support.models import fit, limits

TREES = {
    "c50": "C5.0",
    "sklearn_tuned": "scikit-learn, pruning tuned",
    "weka_j48": "Weka J48",
    "weka_reptree": "Weka REPTree",
    "ydf_cart": "YDF CART",
    "rpart": "rpart",
    "sklearn_default": "scikit-learn, defaults",
}
ENSEMBLES = {
    "catboost": "CatBoost",
    "lightgbm": "LightGBM",
    "xgboost": "XGBoost",
    "sklearn_forest": "scikit-learn's forest",
}
EASY_LEAVES = 24  # a tree of fewer is no easier to read


def cross_validated(table, key, folds, **options):
    results = []
    for training, test in table.folds(folds):
        model = fit(training, target=table.target, task=table.task, **options)
        outer = scoring.evaluate(model, Upload(test), limits())
        results.append((outer[key], 0 if model.ensemble else model.tree.n_leaves))
    return dict(zip(("score", "leaves"), np.mean(results, axis=0), strict=True))


def mean_score(group, results):
    return group.shown(fmean(result["score"] for result in results))


def default_trees(group, folds, peers, rival):
    ours = [cross_validated(table, group.key, folds) for table in group.tables]
    theirs = [peers[table.name] for table in group.tables]
    heading(group.title, "Score", "Leaves", f"Leaves, each at least {EASY_LEAVES}")
    by_peer = {TREES[key]: [t[key] for t in theirs] for key in TREES if key in theirs[0]}
    for name, results in ({"**Gaintree**": ours} | by_peer).items():
        sizes = (geometric_mean(max(r["leaves"], n) for r in results) for n in (1, EASY_LEAVES))
        row(name, mean_score(group, results), *(f"{size:.1f}" for size in sizes))
    print()
    heading("Table", "Gaintree", "Leaves", TREES[rival], "Leaves")
    for table, *pair in zip(group.tables, ours, by_peer[TREES[rival]], strict=True):
        cells = [(group.shown(result["score"]), f"{result['leaves']:.1f}") for result in pair]
        row(table.name, *cells[0], *cells[1])
    print()


def run():
    if not public.FOLDER.is_dir():
        print(public.SKIPPED)
        return
    groups = classes, rare, numbers = public.groups()
    ten_fold, five_fold = public.reference("peers.json"), public.five_fold_peers()
    default_trees(classes, 10, ten_fold, "c50")
    default_trees(rare, 5, five_fold, "sklearn_tuned")
    default_trees(numbers, 10, ten_fold, "sklearn_tuned")

    def ours(group, **options):
        return mean_score(
            group, [cross_validated(t, group.key, 5, **options) for t in group.tables]
        )

    def theirs(group, key):
        return mean_score(group, [five_fold[table.name][key] for table in group.tables])

    heading(classes.title, "Gaintree", "scikit-learn, best first")
    for size in (8, 16):
        row(
            f"`max_leaves={size}`",
            ours(classes, max_leaves=size),
            theirs(classes, f"sklearn_{size}"),
        )
    print()
    heading("Ensemble", *(group.title for group in groups))
    for algorithm in ("boosting", "forest"):
        row(f"**Gaintree `{algorithm}`**", *(ours(group, algorithm=algorithm) for group in groups))
    for key, name in ENSEMBLES.items():
        row(name, *(theirs(group, key) for group in groups))
