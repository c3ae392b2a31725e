"""How good a way of learning is on rows that it has not seen, and what a user should know."""

import math
from dataclasses import replace

import numpy as np

from app.domain.algorithms.plan import Algorithm, Plan
from app.domain.dataset import Dataset
from app.domain.errors import quote, quote_all
from app.domain.metrics import Outcomes, outcomes, score
from app.domain.model import Json, Model
from app.domain.progress import Progress
from app.domain.selection import FEWEST_ROWS, deal_folds
from app.domain.threads import in_parallel

FOLDS = 5
HOLD_OUT_FROM = 20_000  # rows; from here on one fold is a large enough test
_SEED = 1  # not that of the folds which choose a tree


def fits_needed(rows: int) -> int:
    if rows < FEWEST_ROWS:
        return rows if rows > 1 else 0
    return FOLDS if rows < HOLD_OUT_FROM else 1


def estimate(
    data: Dataset, learn: Algorithm, plan: Plan, classes: tuple[str, ...], progress: Progress
) -> Json:
    """Learn afresh without each fold, choices of pruning included, and score on that fold."""
    rows, fits = np.arange(len(data)), fits_needed(len(data))
    if len(data) < FEWEST_ROWS:
        method, fold_of = "leave-one-out cross-validation", rows
    else:
        method = f"{FOLDS}-fold cross-validation" if fits > 1 else f"{1 / FOLDS:.0%} hold-out"
        fold_of = deal_folds(data, rows, FOLDS, _SEED)

    def try_fold(fold: int) -> Outcomes:
        quietly = replace(plan, explain=False)
        tree = learn(data, rows[fold_of != fold], quietly, progress.part(1 / fits))
        return outcomes(tree, data.values, data.target, rows[fold_of == fold])

    data.prepare()
    parts = in_parallel(try_fold, range(fits))
    return score(Outcomes(*map(np.concatenate, zip(*parts, strict=True))), classes, method)


def findings(model: Model) -> list[str]:
    """What the figures say, in plain words."""
    found = [_no_better(model), _giveaway(model), _never_predicted(model)]
    return [finding for finding in found if finding]


def _no_better(model: Model) -> str | None:
    scores = model.evaluation
    if not scores or len(model.classes) == 1:
        return None
    if not model.classes:
        if scores["r2"] is None or scores["r2"] > 1 / math.sqrt(scores["rows"]):
            return None
        return (
            "The tree is no better than the baseline of always answering the mean: "
            f"R² is {scores['r2']:.2f} on unseen rows."
        )
    error = math.sqrt(scores["baseline"] * (1 - scores["baseline"]) / scores["rows"])
    if scores["accuracy"] > scores["baseline"] + min(1.645 * error, 0.1):
        return None
    return (
        "Within the margin of error, the tree is no better than the baseline of always answering "
        f"the commonest class: {scores['accuracy']:.1%} right on unseen rows against "
        f"{scores['baseline']:.1%}."
    )


def _giveaway(model: Model) -> str | None:
    tree = model.tree
    if len(tree) == 1 or tree.rows[0] < FEWEST_ROWS:
        return None
    importances = tree.importances(len(model.features))
    if not (scores := model.evaluation):
        unexplained = float((tree.mass * tree.impurity)[~tree.splits].sum())
        unexplained /= tree.mass[0] * tree.impurity[0] or 1
    elif model.classes:
        unexplained = (1 - scores["accuracy"]) / (1 - scores["baseline"] or 1)
    else:
        unexplained = 2 * (1 - (scores["r2"] or 0))
    if importances.max() < 0.97 or unexplained > 0.04 or len(model.features) == 1:
        return None
    return (
        f"The column {quote(model.features[importances.argmax()].name)} alone gives the target "
        "away. If it is not known before the target is, it is a leak: leave it out with ignore."
    )


def _never_predicted(model: Model) -> str | None:
    answered = set(model.tree.value[~model.tree.splits].tolist())
    never = [label for code, label in enumerate(model.classes) if code not in answered]
    if not never:
        return None
    subject = "class {} is" if len(never) == 1 else "classes {} are"
    return (
        f"The {subject.format(quote_all(never))} never predicted. "
        "If rare classes matter, try class_weight=balanced."
    )
