"""Scoring a learner on rows that it was not fitted on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from gaintree.domain.evaluation.intervals import clusters_of
from gaintree.domain.evaluation.metrics import Outcomes, Predict, main_scores, outcomes, score
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import FEWEST_ROWS, Fold
from gaintree.domain.learners.learner import Comparison, Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_parallel
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.types import Floats, Ints, Json
from gaintree.types.scores import MainScores, Scores, SizeScores

FOLDS = 5
HOLD_OUT_FROM = 20_000  # rows; from here on one fold is a large enough test
_SEED = 1  # not that of the folds which choose a tree


class Validation(NamedTuple):
    method: str
    folds: list[Fold]  # none if there is nothing to hold out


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


def cross_validate(
    data: Dataset,
    validation: Validation,
    learner: Learner,
    params: Hyperparameters,
    classes: tuple[str, ...],
    progress: Progress,
    decision: Decision = LIKELIEST,
    meanwhile: Sequence[Callable[[], object]] = (),
) -> tuple[Json, Outcomes]:  # RENAME: Scores, once its callers in the library say so
    """Fit afresh without each fold, every choice of the learner's included, and score on that fold.

    Returns the scores, and the outcomes on all held-out rows. Other tasks, to be run `meanwhile`,
    share the threads with the folds.
    """
    folds = validation.folds
    fold_params = replace(params, explain=False)

    def try_fold(fold: Fold) -> _FoldOutcomes:
        fitted = _fit(learner, data, fold.train, fold_params, progress.part(1 / len(folds)))
        return _test(fitted, data, fold.test, decision)

    uses_exact_grower = not learner.compare and "trees" not in learner.options
    if uses_exact_grower and len(folds) > 1:
        data.prepare()  # sorts the columns once, for all folds
    tasks: list[Callable[[], object]] = [*meanwhile, *(partial(try_fold, fold) for fold in folds)]
    results = in_parallel(lambda task: task(), tasks)
    by_fold = cast(list[_FoldOutcomes], results[len(meanwhile) :])

    rows = np.concatenate([fold.test for fold in folds])
    weights = data.row_weights[rows]
    held_out = Outcomes.joined([each.own for each in by_fold])
    clusters = clusters_of(data.holdout, rows)
    scores = score(held_out, classes, validation.method, decision, weights, clusters)
    if any(each.ensemble for each in by_fold):
        _add_comparisons(cast(Scores, scores), by_fold, data.classes, decision, weights)
    return scores, held_out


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
