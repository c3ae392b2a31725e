"""A node as a segment: who is in it, and how they compare with everyone."""

from typing import Literal, NamedTuple

import numpy as np

from gaintree.domain.models.model import Model, row_count
from gaintree.domain.trees.conditions import MOST_LABELS_SHOWN
from gaintree.domain.trees.counts import NumberCounts
from gaintree.domain.types import Floats, Ints
from gaintree.types.trees import Segment

Order = Literal["rows", "rate", "lift"]

_TINY = 1e-300  # divides in place of 0, so that a node with no rows has a rate of 0


class _Rates(NamedTuple):
    """By node: the share of rows that have the node's label, or for a number their mean."""

    own: Floats  # of its own rows
    overall: Floats  # of all training rows
    labels: Ints  # of two classes the positive, or else its likeliest; none for a number


def describe_segments(model: Model, nodes: Ints) -> list[Segment]:
    n_samples = model.tree.counts.n_samples
    rates = _rates(model)
    segments = []
    for node in nodes.tolist():
        rate, overall = float(rates.own[node]), float(rates.overall[node])
        segment: Segment = {
            "id": node,
            "rule": _rule(model, node),
            "rows": row_count(n_samples[node]),
            "share": float(n_samples[node] / n_samples[0]),
            "value": model.answer(node),
            "rate": rate,
            "overall": overall,
            "lift": rate / overall if overall > 0 else None,
            "label": None,
            "count": None,
            "probability": None,
        }
        if model.classes:
            code = rates.labels[node]
            segment["label"] = model.classes[code]
            segment["count"] = row_count(rate * n_samples[node])
            segment["probability"] = float(model.probabilities(node)[code])
        segments.append(segment)
    return segments


def sorted_leaves(model: Model, order: Order, descending: bool) -> Ints:
    """Of equal leaves, the one with more rows comes first."""
    keys = _sort_keys(model, order)
    if descending:
        keys = -keys
    leaves = np.flatnonzero(model.tree.splits.is_leaf)
    return leaves[np.lexsort((-model.tree.counts.n_samples[leaves], keys[leaves]))]


def _sort_keys(model: Model, order: Order) -> Floats:
    if order == "rows":
        return model.tree.counts.n_samples
    rates = _rates(model)
    if order == "rate":
        return rates.own
    return rates.own / np.where(rates.overall > 0, rates.overall, 1.0)


def _rates(model: Model) -> _Rates:
    counts = model.tree.counts
    if isinstance(counts, NumberCounts):
        overall = np.full(len(counts.mean), counts.mean[0])
        return _Rates(own=counts.mean, overall=overall, labels=np.empty(0, np.int64))
    if model.positive:
        labels = np.full(len(model.tree), model.decision.positive)
    else:
        labels = model.tree.answers.value.astype(np.int64)
    at_root = counts.entries_of(0)
    rows_by_class = np.zeros(counts.n_classes)
    rows_by_class[counts.classes[at_root]] = counts.class_counts[at_root]
    return _Rates(
        own=counts.rows_of_class(labels) / counts.n_samples.clip(min=_TINY),
        overall=rows_by_class[labels] / counts.n_samples[0],
        labels=labels,
    )


def _rule(model: Model, node: int) -> list[str]:
    return [clause.said.text(MOST_LABELS_SHOWN) for clause in model.wording.rule(node)]
