"""Scoring a learner on rows that it was not fitted on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gaintree.domain.evaluation.intervals import clusters_of
from gaintree.domain.evaluation.metrics import Outcomes, Predict, main_scores, outcomes, score
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import FEWEST_ROWS, Fold
from gaintree.domain.learners.learner import Comparison, Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_parallel
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.trees.ensemble import Estimator
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints
from gaintree.types.scores import MainScores, Scores, SizeScores

FOLDS = 5
HOLD_OUT_FROM = 20_000  # rows; from here on one fold is a large enough test
_SEED = 1  # not that of the folds which choose a tree


class Validation(NamedTuple):
    method: str
    folds: list[Fold]  # none if there is nothing to hold out


class Validated(NamedTuple):
    estimator: Estimator
    scores: Scores
    held_out: Outcomes  # each held-out row's prediction


class _FoldOutcomes(NamedTuple):
    """Of what was fitted without one fold, on that fold's rows."""

    own: Outcomes
    # Only a learner that compares has these.
    by_leaves: dict[int, Outcomes]
    ensemble: Outcomes | None

    def with_at_most(self, leaves: int) -> Outcomes:
        """A fold whose own tree was small has not tried the largest sizes."""
        if not self.by_leaves:
            return self.own
        return self.by_leaves[min(leaves, max(self.by_leaves))]


def validation_for(data: Dataset, group: str = "", time: str = "") -> Validation:
    """`group` and `time` are what to call those columns."""
    rows = np.arange(len(data))
    if len(data) < FEWEST_ROWS and data.groups is None and data.times is None:
        return Validation("leave-one-out cross-validation", data.holdout.folds(rows, len(data)))
    folds_used = FOLDS if len(data) < HOLD_OUT_FROM else 1
    folds = data.holdout.folds(rows, FOLDS, folds_used, _SEED)
    if len(folds) == 1:
        method = f"{len(folds[0].test) / len(data):.0%} hold-out"
    else:
        method = f"{len(folds)}-fold cross-validation"
    if data.times is not None:
        method += f", forward in time by {time}"
    if data.groups is not None:
        method += f", grouped by {group}"
    return Validation(method, folds)


def fit_and_validate(
    data: Dataset,
    validation: Validation,
    learner: Learner,
    params: Hyperparameters,
    classes: tuple[str, ...],
    progress: Progress,
    decision: Decision = LIKELIEST,
) -> Validated:
    """Fit on all the rows. Also fit afresh without each fold, and score on that fold."""
    folds, fold_params = validation.folds, replace(params, explain=False)
    share = 1 / (len(folds) + 1)

    def fit_all() -> Estimator:
        return learner.fit(data, np.arange(len(data)), params, progress.part(share))

    def try_fold(fold: Fold) -> _FoldOutcomes:
        fitted = _fit(learner, data, fold.train, fold_params, progress.part(share))
        return _test(fitted, data, fold.test, decision)

    if learner.compare:  # a search keeps only one thread busy, so the model is fitted beside them
        tasks: list[Callable[[], Any]] = [fit_all, *(partial(try_fold, fold) for fold in folds)]
        estimator, *by_fold = in_parallel(lambda task: task(), tasks)
    else:
        if "trees" not in learner.options and len(folds) > 1:
            data.prepare()  # sorts the columns once, for all folds
        by_fold = in_parallel(try_fold, folds)
        estimator = fit_all()
    if isinstance(estimator, Tree) and len(estimator) == 1:
        by_fold = [
            _as_one_leaf(tried, estimator, data, fold.test, decision)
            for tried, fold in zip(by_fold, folds, strict=True)
        ]

    rows = np.concatenate([fold.test for fold in folds])
    weights = data.row_weights[rows]
    held_out = Outcomes.joined([each.own for each in by_fold])
    clusters = clusters_of(data.holdout, rows)
    scores = score(held_out, classes, validation.method, decision, weights, clusters)
    if any(each.ensemble for each in by_fold):
        _add_comparisons(scores, by_fold, data.classes, decision, weights)
    return Validated(estimator, scores, held_out._replace(weights=weights))


def _as_one_leaf(
    tried: _FoldOutcomes, leaf: Tree, data: Dataset, rows: Ints, decision: Decision
) -> _FoldOutcomes:
    """A model of one leaf is scored as that, whatever its folds grew. It ranks no row above
    another, as the folds' own leaves would seem to by their slightly different shares."""
    own = outcomes(leaf.outputs, data.values, data.target, rows, data.classes, decision)
    return tried._replace(own=own, by_leaves=dict.fromkeys(tried.by_leaves, own))


def _fit(
    learner: Learner, data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress
) -> Comparison:
    if learner.compare:
        return learner.compare(data, rows, params, progress)
    return Comparison(learner.fit(data, rows, params, progress), sizes={}, ensemble=None)


def _test(fitted: Comparison, data: Dataset, rows: Ints, decision: Decision) -> _FoldOutcomes:
    def outcomes_of(predict: Predict) -> Outcomes:
        return outcomes(predict, data.values, data.target, rows, data.classes, decision)

    return _FoldOutcomes(
        own=outcomes_of(fitted.estimator.outputs),
        by_leaves={leaves: outcomes_of(tree.outputs) for leaves, tree in fitted.sizes.items()},
        ensemble=outcomes_of(fitted.ensemble) if fitted.ensemble else None,
    )


def _add_comparisons(
    scores: Scores, by_fold: list[_FoldOutcomes], classes: int, decision: Decision, weights: Floats
) -> None:
    """Adds the main scores of smaller trees, and of the ensemble."""

    def over_all_folds(parts: list[Outcomes]) -> MainScores:
        return main_scores(Outcomes.joined(parts), classes, decision.positive, weights)

    sizes: list[SizeScores] = []
    for leaves in max((each.by_leaves for each in by_fold), key=len):
        at_size = over_all_folds([each.with_at_most(leaves) for each in by_fold])
        sizes.append({"leaves": leaves, **at_size})
    scores["sizes"] = sizes
    scores["ensemble"] = over_all_folds([each.ensemble or each.own for each in by_fold])
