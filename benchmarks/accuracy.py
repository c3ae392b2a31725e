"""Accuracy and size of `auto` on public tables

Ten folds, row i in fold i % 10. Each fold is sent as a CSV file with no option but `task`. The
peers' accuracy and size come from the reference data; scikit-learn's log loss is measured here.
"""

import gzip
import io
import json
from statistics import fmean, geometric_mean

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.measuring import heading, row
from gaintree.library import scoring
from gaintree.library.uploads import Upload
from tests.support.models import fit, from_csv, limits, to_csv
from tests.support.needs import DATA

PEERS = {
    "c50": "C5.0",
    "sklearn_tuned": "scikit-learn, pruning tuned",
    "weka_j48": "Weka J48",
    "weka_reptree": "Weka REPTree",
    "ydf_cart": "YDF CART",
    "rpart": "rpart",
    "sklearn_default": "scikit-learn, defaults",
}
FOLDS = 10


def cross_validated(data, task):
    header, *rows = from_csv(data)
    results = []
    for fold in range(FOLDS):
        training = [cells for at, cells in enumerate(rows) if at % FOLDS != fold]
        model = fit(to_csv([header, *training]), task=task, evaluate=True)
        test = Upload(to_csv([header, *rows[fold::FOLDS]]))
        outer, key = (
            scoring.evaluate(model, test, limits()),
            "accuracy" if model.classes else "r2",
        )
        gap = model.evaluation[key] - outer[key]
        results.append((outer[key], model.tree.leaves, outer.get("log_loss", 0), gap))
    return dict(zip(("score", "leaves", "log_loss", "gap"), np.mean(results, axis=0), strict=True))


def tuned_log_loss(data, entry):
    kinds = dict.fromkeys([*entry["categorical"], entry["target"]], str)
    frame = pd.read_csv(io.BytesIO(data), dtype=kinds, keep_default_na=False, na_values=[""])
    target = frame.pop(entry["target"]).to_numpy()
    cells = pd.get_dummies(frame, columns=entry["categorical"], dummy_na=True).to_numpy(np.float32)
    losses = []
    for fold in range(FOLDS):
        held = np.arange(len(target)) % FOLDS == fold
        impurity = 1 - (pd.Series(target[~held]).value_counts(normalize=True) ** 2).sum()
        grid = {"ccp_alpha": impurity * np.array([0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001, 0])}
        folds = KFold(5, shuffle=True, random_state=0)
        search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, cv=folds, n_jobs=-1)
        shares = search.fit(cells[~held], target[~held]).predict_proba(cells[held])
        of_truth = (shares * (search.classes_ == target[held, None])).sum(axis=1)
        losses.append(-np.log(of_truth.clip(1e-15)).mean())
    return fmean(losses)


def summary(name, results, scale):
    score = fmean(result["score"] for result in results) * scale
    row(
        name,
        f"{score:.{2 if scale == 100 else 3}f}",
        f"{geometric_mean(r['leaves'] for r in results):.1f}",
    )


def run():
    if not (DATA / "datasets").is_dir():
        print("Skipped: the reference data is absent. Set GAINTREE_DATA.")
        return
    index, peers = (
        json.loads((DATA / "datasets" / name).read_text()) for name in ("index.json", "peers.json")
    )
    for task, measure, scale, rival in (
        ("classification", "Accuracy %", 100, "c50"),
        ("regression", "R²", 1, "sklearn_tuned"),
    ):
        names = [name for name in index if name in peers and index[name]["task"] == task]
        ours, their_losses = [], []
        heading("Table", measure, "Leaves", PEERS[rival], "Leaves")
        for name in names:
            data = (DATA / "datasets" / index[name]["file"]).read_bytes()
            data = gzip.decompress(data) if index[name]["file"].endswith(".gz") else data
            ours.append(cross_validated(data, task))
            pair = (ours[-1], peers[name][rival])
            row(
                name,
                *(
                    text
                    for r in pair
                    for text in (f"{r['score'] * scale:.4g}", f"{r['leaves']:.1f}")
                ),
            )
            their_losses += [tuned_log_loss(data, index[name])] if scale == 100 else []
        print()
        heading(f"Mean of {len(names)} tables", measure, "Leaves")
        summary("**Gaintree**", ours, scale)
        for key in filter(peers[names[0]].__contains__, PEERS):
            summary(PEERS[key], [peers[name][key] for name in names], scale)
        best = [
            max(peers[name].values(), key=lambda r: (r["score"], -r["leaves"])) for name in names
        ]
        summary("The best peer of each table, with hindsight", best, scale)
        print(f"\nReported less outer-fold {measure}: {fmean(r['gap'] for r in ours) * scale:+.3f}")
        if their_losses:
            our_loss = fmean(result["log_loss"] for result in ours)
            print(f"Mean log loss: {our_loss:.3f}; tuned scikit-learn: {fmean(their_losses):.3f}\n")
