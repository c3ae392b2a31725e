"""Scores of predictions against the truth. Every one takes the rows' weights into account."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot, sum_by
from gaintree.domain.evaluation.intervals import Clusters, interval, proportion_interval
from gaintree.domain.evaluation.ranking import Ranking, calibration
from gaintree.domain.trees.decision import LIKELIEST, Decision
from gaintree.domain.types import Floats, Ints, Json

SMALLEST_PROBABILITY = 1e-15  # keeps the log loss finite
_CELLS_AT_ONCE = 2_000_000


class Outcomes(NamedTuple):
    """By row."""

    actual: Floats
    predicted: Floats
    probability: Floats  # given to the truth
    risk: Floats  # the probability given to the positive class; empty unless the model has two

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def outcomes(
    predict: Callable[[Floats], Floats],
    values: Floats,
    target: Floats,
    rows: Ints,
    classes: int,
    decision: Decision = LIKELIEST,
) -> Outcomes:
    """Try a model on some rows. A class past the model's own has probability 0.

    `predict` goes from [columns, rows] to [rows, classes] probabilities, or to [rows, 1] numbers.
    """
    size, parts = _CELLS_AT_ONCE // max(classes, len(values), 10), []
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        outputs, actual = predict(values.take(part, axis=1)), target[part]
        if not classes:
            parts.append(Outcomes(actual, outputs[:, 0], actual[:0], actual[:0]))
            continue
        truth = actual.astype(np.int64).clip(max=classes - 1)
        given = outputs[np.arange(len(part)), truth] * (actual < classes)
        risk = outputs[:, decision.positive] if classes == 2 else actual[:0]
        parts.append(Outcomes(actual, decision.answers(outputs), given, risk))
    return Outcomes.joined(parts)


def score(
    found: Outcomes,
    classes: Sequence[str],
    method: str,
    decision: Decision = LIKELIEST,
    weights: Floats | None = None,
    clusters: Sequence[Clusters] = (),
) -> Json:
    """Rows of one of the `clusters` may err together, which widens the intervals."""
    weights = np.ones(len(found.actual)) if weights is None else weights
    scores: Json = {"method": method, "rows": len(found.actual)}
    if not classes:
        return scores | _regression(found, weights, clusters)
    scores |= _classification(found, classes, weights, clusters) | {"auc": None}
    if len(found.risk):
        is_positive = found.actual == decision.positive
        scores |= {
            "positive": classes[decision.positive],
            "threshold": decision.threshold,
            "brier": float(np.average((found.risk - is_positive) ** 2, weights=weights)),
        }
        scores |= Ranking(found.risk, is_positive, weights).scores(clusters)
        scores["calibration"] = calibration(found.risk, is_positive * 1.0, weights)
    return scores


def main_scores(found: Outcomes, classes: int, positive: int, weights: Floats) -> Json:
    """The few by which models are compared."""
    if not classes:
        return {"r2": _r2(found, weights)}
    ranking = Ranking(found.risk, found.actual == positive, weights) if classes == 2 else None
    return {
        "accuracy": float(np.average(found.actual == found.predicted, weights=weights)),
        "auc": ranking.auc if ranking else None,
        "log_loss": _log_loss(found.probability, weights),
    }


def _log_loss(probabilities: Floats, weights: Floats) -> float:
    losses = -np.log(probabilities.clip(SMALLEST_PROBABILITY))
    return float(np.average(losses, weights=weights)) + 0.0


def _classification(
    found: Outcomes, classes: Sequence[str], weights: Floats, clusters: Sequence[Clusters]
) -> Json:
    total, count = float(weights.sum()), len(classes)
    pairs = (found.actual * count + found.predicted).astype(np.int64)
    confusion = sum_by(pairs, weights, count * count).reshape(count, count)
    right, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    recall, precision = right / actual.clip(1e-300), right / predicted.clip(1e-300)
    f1 = 2 * right / (actual + predicted).clip(1e-300)
    is_right = found.actual == found.predicted
    counts = confusion.round(6) if (weights % 1).any() else confusion.astype(np.int64)
    return {
        "accuracy": float(np.average(is_right, weights=weights)),
        "accuracy_interval": proportion_interval(is_right, weights, clusters),
        "baseline": float(actual.max()) / total,
        "balanced_accuracy": float(recall[actual > 0].mean()),
        "log_loss": _log_loss(found.probability, weights),
        "baseline_log_loss": _log_loss(actual / total, actual),
        "per_class": {
            label: {
                "precision": float(precision[code]),
                "recall": float(recall[code]),
                "f1": float(f1[code]),
                "rows": rows,
            }
            for (code, label), rows in zip(
                enumerate(classes), counts.sum(axis=1).tolist(), strict=True
            )
        },
        "confusion_matrix": {"labels": list(classes), "counts": counts.tolist()},
    }


def _squares(found: Outcomes, weights: Floats) -> tuple[Floats, Floats]:
    """Each row's squared error, and its squared distance from the mean."""
    mean = np.average(found.actual, weights=weights)
    return (found.predicted - found.actual) ** 2, (found.actual - mean) ** 2


def _r2(found: Outcomes, weights: Floats) -> float | None:
    error, variance = (dot(weights, squares) for squares in _squares(found, weights))
    return 1 - error / variance if np.ptp(found.actual) and variance else None


def _regression(found: Outcomes, weights: Floats, clusters: Sequence[Clusters]) -> Json:
    errors, spreads = _squares(found, weights)
    shares, r2, bounds = weights / weights.sum(), _r2(found, weights), None
    error, variance = dot(shares, errors), dot(shares, spreads)
    if r2 is not None:
        influences = shares * (spreads * (1 - r2) - errors) / variance
        bounds = interval(r2, influences, clusters, -math.inf)
    return {
        "r2": r2,
        "r2_interval": bounds,
        "baseline": 0.0,
        "rmse": math.sqrt(error),
        "baseline_rmse": math.sqrt(variance),
        "mae": dot(shares, np.abs(found.predicted - found.actual)),
        "calibration": calibration(found.predicted, found.actual, weights),
    }
