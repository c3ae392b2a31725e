"""Scores of predictions against the truth. Every one takes the rows' weights into account."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot, sum_by
from gaintree.domain.evaluation.intervals import (
    Clusters,
    auc_interval,
    proportion_interval,
    r2_interval,
)
from gaintree.domain.evaluation.ranking import Auc, Ranking, auc_within_folds, calibration
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.types import Floats, Ints
from gaintree.types.scores import (
    ClassificationScores,
    ClassScores,
    ConfusionMatrix,
    MainScores,
    RegressionScores,
    Scores,
)

SMALLEST_PROBABILITY = 1e-15  # keeps the log loss finite
_TINY = 1e-300  # in place of a divisor of zero, so that 0 / 0 is 0
_CELLS_AT_ONCE = 2_000_000
_LEAST_CELLS_PER_ROW = 10  # predicting takes room for each row, however narrow the table

# From [columns, rows] to [rows, classes] probabilities, or to [rows, 1] numbers.
Predict = Callable[[Floats], Floats]


class Outcomes(NamedTuple):
    """What a model predicted for some rows, beside the truth. Each array is by row."""

    actual: Floats
    predicted: Floats
    probability: Floats  # the probability given to the true class; empty for regression
    risk: Floats  # the probability given to the positive class; empty unless the model has two
    weights: Floats | None = None  # None stands for ones
    folds: Ints | None = None  # ascending; None if one model predicted them all

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        """Each part is a fold."""
        return cls(
            actual=np.concatenate([part.actual for part in parts]),
            predicted=np.concatenate([part.predicted for part in parts]),
            probability=np.concatenate([part.probability for part in parts]),
            risk=np.concatenate([part.risk for part in parts]),
            folds=np.arange(len(parts)).repeat([len(part.actual) for part in parts]),
        )


def batch_size(columns: int, classes: int) -> int:
    """How many rows to predict at once, so that the memory stays bounded."""
    return _CELLS_AT_ONCE // max(columns, classes, _LEAST_CELLS_PER_ROW)


def outcomes(
    predict: Predict,
    values: Floats,
    target: Floats,
    rows: Ints,
    classes: int,
    decision: Decision = LIKELIEST,
) -> Outcomes:
    """Try a model on some rows. A class past the model's own has probability 0."""
    size = batch_size(len(values), classes)
    empty = np.empty(0)
    parts = []
    for start in range(0, len(rows), size):
        batch = rows[start : start + size]
        outputs = predict(values.take(batch, axis=1))
        actual = target[batch]
        if not classes:
            parts.append(Outcomes(actual, outputs[:, 0], probability=empty, risk=empty))
            continue
        true_class = actual.astype(np.int64).clip(max=classes - 1)
        probability = np.where(actual < classes, outputs[np.arange(len(batch)), true_class], 0.0)
        risk = outputs[:, decision.positive] if classes == 2 else empty
        parts.append(Outcomes(actual, decision.answers(outputs), probability, risk))
    return Outcomes.joined(parts)._replace(folds=None)


def score(
    found: Outcomes,
    classes: Sequence[str],
    method: str,
    decision: Decision = LIKELIEST,
    weights: Floats | None = None,
    clusters: Sequence[Clusters] = (),
) -> Scores:
    """Rows of one of the `clusters` may err together, which widens the intervals."""
    if weights is None:
        weights = np.ones(len(found.actual))
    if found.folds is not None:  # each has a model of its own
        clusters = [*clusters, Clusters(found.folds, widening=1.0)]
    if not classes:
        return _regression_scores(found, method, weights, clusters)
    scores = _classification_scores(found, classes, method, weights, clusters)
    if len(found.risk):
        _add_two_class_scores(scores, found, classes, decision, weights, clusters)
    return scores


def main_scores(found: Outcomes, classes: int, positive: int, weights: Floats) -> MainScores:
    """The few by which models are compared."""
    if not classes:
        return MainScores(r2=_r2(found, weights))
    auc = _auc(found, positive, weights) if classes == 2 else None
    return MainScores(
        accuracy=float(np.average(found.actual == found.predicted, weights=weights)),
        auc=auc.value if auc else None,
        log_loss=_log_loss(found.probability, weights),
    )


def _auc(
    found: Outcomes, positive: int, weights: Floats, of_all_rows: Ranking | None = None
) -> Auc | None:
    """Within the folds, or over all rows where each fold has one class, as one row has."""
    is_positive = found.actual == positive
    if found.folds is not None and (
        within := auc_within_folds(found.risk, is_positive, weights, found.folds)
    ):
        return within
    ranking = of_all_rows or Ranking(found.risk, is_positive, weights)
    return None if ranking.auc is None else Auc(ranking.auc, ranking.influences(ranking.auc))


def _log_loss(probabilities: Floats, weights: Floats) -> float:
    losses = -np.log(probabilities.clip(SMALLEST_PROBABILITY))
    return float(np.average(losses, weights=weights)) + 0.0  # adding zero turns -0.0 into 0.0


def _classification_scores(
    found: Outcomes,
    classes: Sequence[str],
    method: str,
    weights: Floats,
    clusters: Sequence[Clusters],
) -> ClassificationScores:
    confusion = _confusion_matrix(found, len(classes), weights)
    right = confusion.diagonal()
    actual = confusion.sum(axis=1)
    predicted = confusion.sum(axis=0)
    recall = right / actual.clip(_TINY)
    precision = right / predicted.clip(_TINY)
    f1 = 2 * right / (actual + predicted).clip(_TINY)

    has_fractions = (weights % 1).any()
    counts = confusion.round(6) if has_fractions else confusion.astype(np.int64)
    class_rows = counts.sum(axis=1).tolist()
    per_class = {
        label: ClassScores(
            precision=float(precision[code]),
            recall=float(recall[code]),
            f1=float(f1[code]),
            rows=class_rows[code],
        )
        for code, label in enumerate(classes)
    }
    total = float(weights.sum())
    is_right = found.actual == found.predicted
    return ClassificationScores(
        method=method,
        rows=len(found.actual),
        accuracy=float(np.average(is_right, weights=weights)),
        accuracy_interval=proportion_interval(is_right, weights, clusters),
        baseline=float(actual.max()) / total,
        balanced_accuracy=float(recall[actual > 0].mean()),
        log_loss=_log_loss(found.probability, weights),
        baseline_log_loss=_log_loss(actual / total, actual),
        per_class=per_class,
        confusion_matrix=ConfusionMatrix(labels=list(classes), counts=counts.tolist()),
        auc=None,
    )


def _confusion_matrix(found: Outcomes, classes: int, weights: Floats) -> Floats:
    """[true class, predicted class]"""
    cells = (found.actual * classes + found.predicted).astype(np.int64)
    return sum_by(cells, weights, classes * classes).reshape(classes, classes)


def _add_two_class_scores(
    scores: ClassificationScores,
    found: Outcomes,
    classes: Sequence[str],
    decision: Decision,
    weights: Floats,
    clusters: Sequence[Clusters],
) -> None:
    is_positive = found.actual == decision.positive
    ranking = Ranking(found.risk, is_positive, weights)
    scores["positive"] = classes[decision.positive]
    scores["threshold"] = decision.threshold
    scores["brier"] = float(np.average((found.risk - is_positive) ** 2, weights=weights))
    scores["auc_interval"] = None
    if auc := _auc(found, decision.positive, weights, ranking):
        scores["auc"] = auc.value
        scores["auc_interval"] = auc_interval(*auc, is_positive, weights, clusters)
    scores["average_precision"] = ranking.average_precision()
    scores["ks"] = ranking.ks()
    scores["cutoffs"] = ranking.cutoffs()
    scores["calibration"] = calibration(found.risk, is_positive.astype(np.float64), weights)


def _squared_errors(found: Outcomes, weights: Floats) -> tuple[Floats, Floats]:
    """By row: of the model, and of the baseline that always answers the mean."""
    mean = np.average(found.actual, weights=weights)
    return (found.predicted - found.actual) ** 2, (found.actual - mean) ** 2


def _r2(found: Outcomes, weights: Floats) -> float | None:
    """None if the target never varies."""
    errors, baseline_errors = _squared_errors(found, weights)
    baseline = dot(weights, baseline_errors)
    if np.ptp(found.actual) == 0 or baseline == 0:
        return None
    return 1 - dot(weights, errors) / baseline


def _regression_scores(
    found: Outcomes, method: str, weights: Floats, clusters: Sequence[Clusters]
) -> RegressionScores:
    errors, baseline_errors = _squared_errors(found, weights)
    shares = weights / weights.sum()
    variance = dot(shares, baseline_errors)
    r2 = _r2(found, weights)
    interval = None
    if r2 is not None:
        interval = r2_interval(shares * errors, shares * baseline_errors, clusters)
    return RegressionScores(
        method=method,
        rows=len(found.actual),
        r2=r2,
        r2_interval=interval,
        baseline=0.0,
        rmse=math.sqrt(dot(shares, errors)),
        baseline_rmse=math.sqrt(variance),
        mae=dot(shares, np.abs(found.predicted - found.actual)),
        calibration=calibration(found.predicted, found.actual, weights),
    )
