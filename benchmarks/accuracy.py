"""Accuracy and size on public tables

Each fold is sent as a CSV file with no option but `target`, `task` and the one that is named. The
peers' scores on the same folds come from the reference data.
"""

from statistics import fmean, geometric_mean

from benchmarks.support import public
from benchmarks.support.measuring import heading, row
from gaintree.library import scoring
from gaintree.library.uploads import Upload
from tests.support.leaf_rules import RULES, broken_rules, least_rows
from tests.support.models import fit, limits, nodes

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


def cross_validated(table, key, folds, **options):
    results = []
    for training, test in table.folds(folds):
        model = fit(training, target=table.target, task=table.task, **options)
        outer = scoring.evaluate(model, Upload(test), limits())
        result = {"score": outer[key], "leaves": 0 if model.ensemble else model.tree.n_leaves}
        results.append(result if options else result | broken_in(model, outer))
    return {name: fmean(result[name] for result in results) for name in results[0]}


def broken_in(model, scores):
    """How many leaves of a default tree break each rule."""
    listed, rare_share = nodes(model), None
    if len(model.classes) == 2:
        rare_share = min(listed[0]["distribution"].values()) / listed[0]["rows"]
    error = 1 - scores["accuracy" if model.classes else "r2"]
    return broken_rules(listed, least_rows(model.rows, error, rare_share))


def mean_score(group, results):
    return group.shown(fmean(result["score"] for result in results))


def default_trees(group, folds, peers, rival):
    ours = [cross_validated(table, group.key, folds) for table in group.tables]
    theirs = [peers[table.name] for table in group.tables]
    heading(group.title, "Score", "Leaves")
    by_peer = {TREES[key]: [t[key] for t in theirs] for key in TREES if key in theirs[0]}
    for name, results in ({"**Gaintree**": ours} | by_peer).items():
        leaves = geometric_mean(result["leaves"] for result in results)
        row(name, mean_score(group, results), f"{leaves:.1f}")
    print()
    heading("Share of leaves", *RULES)
    all_leaves = sum(result["leaves"] for result in ours)
    row(group.title, *(f"{sum(r[rule] for r in ours) / all_leaves:.2%}" for rule in RULES))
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
