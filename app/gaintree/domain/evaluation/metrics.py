"""Scores of predictions against the truth."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.trees.traversal import predict
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints, Json

Z_95 = 1.959964
SMALLEST_PROBABILITY = 1e-15  # keeps the log loss finite
_CELLS_AT_ONCE = 2_000_000


class Outcomes(NamedTuple):
    """By row: the truth, the answer, and the probability given to the truth."""

    actual: Floats
    predicted: Floats
    probability: Floats


def outcomes(tree: Tree, values: Floats, target: Floats, rows: Ints) -> Outcomes:
    """Try a tree on some rows. A class past the tree's own has probability 0."""
    classes, actual = len(tree.class_weights), target[rows]
    predicted, probability = np.empty(len(rows)), np.zeros(len(rows))
    size = _CELLS_AT_ONCE // max(classes, 10)
    for start in range(0, len(rows), size):
        part = slice(start, start + size)
        answers = predict(tree, values, rows[part])
        predicted[part] = answers.values
        if classes:
            known = np.flatnonzero(actual[part] < classes)
            truth = actual[part][known].astype(np.int64)
            probability[start + known] = answers.probabilities[known, truth]
    return Outcomes(actual, predicted, probability)


def score(found: Outcomes, classes: Sequence[str], method: str) -> Json:
    scores = _classification(found, classes) if classes else _regression(found)
    return {"method": method, "rows": len(found.actual)} | scores


def _classification(found: Outcomes, classes: Sequence[str]) -> Json:
    size, count = len(found.actual), len(classes)
    pairs = (found.actual * count + found.predicted).astype(np.int64)
    confusion = np.bincount(pairs, minlength=count * count).reshape(count, count)
    right, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    recall, precision = right / actual.clip(1), right / predicted.clip(1)
    f1 = 2 * right / (actual + predicted).clip(1)
    accuracy = int(right.sum()) / size
    return {
        "accuracy": accuracy,
        "accuracy_interval": _wilson_interval(accuracy, size),
        "baseline": int(actual.max()) / size,
        "balanced_accuracy": float(recall[actual > 0].mean()),
        "log_loss": float(-np.log(found.probability.clip(SMALLEST_PROBABILITY)).mean()) + 0.0,
        "auc": _auc(found) if count == 2 else None,
        "per_class": {
            label: {
                "precision": float(precision[code]),
                "recall": float(recall[code]),
                "f1": float(f1[code]),
                "rows": int(actual[code]),
            }
            for code, label in enumerate(classes)
        },
        "confusion_matrix": {"labels": list(classes), "counts": confusion.tolist()},
    }


def _wilson_interval(share: float, size: int) -> list[float]:
    centre = share + Z_95**2 / (2 * size)
    spread = Z_95 * math.sqrt(share * (1 - share) / size + Z_95**2 / (4 * size**2))
    low, high = ((centre + sign * spread) / (1 + Z_95**2 / size) for sign in (-1, 1))
    return [max(0.0, min(low, share)), min(1.0, max(high, share))]


def _auc(found: Outcomes) -> float | None:
    """The chance that a row of the second class scores above one of the first, ties as halves."""
    is_second = found.actual == 1
    scores = np.where(is_second, found.probability, 1 - found.probability).round(11)
    firsts, seconds = np.sort(scores[~is_second]), np.sort(scores[is_second])
    if len(firsts) == 0 or len(seconds) == 0:
        return None
    beaten = firsts.searchsorted(seconds, "left") + firsts.searchsorted(seconds, "right")
    return float(beaten.mean()) / (2 * len(firsts))


def _regression(found: Outcomes) -> Json:
    misses = found.predicted - found.actual
    error, variance = float((misses**2).mean()), float(found.actual.var())
    return {
        "r2": 1 - error / variance if np.ptp(found.actual) and variance else None,
        "baseline": 0.0,
        "rmse": math.sqrt(error),
        "baseline_rmse": math.sqrt(variance),
        "mae": float(np.abs(misses).mean()),
    }
