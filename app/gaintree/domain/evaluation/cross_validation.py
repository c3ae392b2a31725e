"""Scoring a learner on rows that it was not fitted on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from gaintree.domain.evaluation.intervals import clusters_of
from gaintree.domain.evaluation.metrics import Outcomes, main_scores, outcomes, score
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import FEWEST_ROWS, Fold
from gaintree.domain.learners.learner import Comparison, Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_parallel
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.trees.ensemble import outputs
from gaintree.domain.types import Floats, Json

FOLDS = 5
HOLD_OUT_FROM = 20_000  # rows; from here on one fold is a large enough test
_SEED = 1  # not that of the folds which choose a tree


class Validation(NamedTuple):
    method: str
    folds: list[Fold]  # none if there is nothing to hold out


class _Tried(NamedTuple):
    own: Outcomes
    sizes: dict[int, Outcomes]
    ensemble: Outcomes | None


def validation_for(data: Dataset, group: str = "", time: str = "") -> Validation:
    """`group` and `time` are what to call those columns."""
    rows, is_plain = np.arange(len(data)), data.groups is None and data.times is None
    if len(data) < FEWEST_ROWS and is_plain:
        return Validation("leave-one-out cross-validation", data.holdout.folds(rows, len(data)))
    folds = data.holdout.folds(rows, FOLDS, FOLDS if len(data) < HOLD_OUT_FROM else 1, _SEED)
    method = f"{len(folds)}-fold cross-validation"
    if len(folds) == 1:
        method = f"{len(folds[0].test) / len(data):.0%} hold-out"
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
) -> tuple[Json, Outcomes]:
    """Fit afresh without each fold, every choice of the learner's included, and score on that fold.

    Work to be done `meanwhile` shares the threads with the folds.
    """
    method, folds = validation

    def try_fold(fold: Fold) -> _Tried:
        def tried(predict: Callable[[Floats], Floats]) -> Outcomes:
            return outcomes(predict, data.values, data.target, fold.test, data.classes, decision)

        given = (data, fold.train, replace(params, explain=False), progress.part(1 / len(folds)))
        if learner.compare:
            estimator, sizes, ensemble = learner.compare(*given)
        else:
            estimator, sizes, ensemble = Comparison(learner.fit(*given), {}, None)
        by_size = {leaves: tried(partial(outputs, other)) for leaves, other in sizes.items()}
        return _Tried(tried(partial(outputs, estimator)), by_size, ensemble and tried(ensemble))

    if len(folds) > 1 and not (learner.compare or "trees" in learner.options):
        data.prepare()  # for the exact grower
    tasks: list[Callable[[], object]] = [*meanwhile, *(partial(try_fold, fold) for fold in folds)]
    parts = cast(list[_Tried], in_parallel(lambda task: task(), tasks)[len(meanwhile) :])
    rows = np.concatenate([fold.test for fold in folds])
    weights, own = data.row_weights[rows], Outcomes.joined([part.own for part in parts])
    scores = score(own, classes, method, decision, weights, clusters_of(data.holdout, rows))

    def brief(found: list[Outcomes]) -> Json:
        return main_scores(Outcomes.joined(found), data.classes, decision.positive, weights)

    if any(part.ensemble for part in parts):
        scores["sizes"] = [
            {"leaves": leaves} | brief([_at_most(part, leaves) for part in parts])
            for leaves in max((part.sizes for part in parts), key=len)
        ]
        scores["ensemble"] = brief([part.ensemble or part.own for part in parts])
    return scores, own


def _at_most(tried: _Tried, leaves: int) -> Outcomes:
    """A fold whose own tree was small has not tried the largest sizes."""
    return tried.sizes[min(leaves, max(tried.sizes))] if tried.sizes else tried.own
