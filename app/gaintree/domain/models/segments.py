"""A node as a segment: who is in it, and how they compare with everyone."""

from typing import Literal

import numpy as np

from gaintree.domain.models.model import Model, row_count
from gaintree.domain.trees.conditions import MOST_LABELS_SHOWN, bounds_of
from gaintree.domain.trees.counts import NumberCounts
from gaintree.domain.types import Floats, Ints, Json

Order = Literal["rows", "rate", "lift"]


def describe_segments(model: Model, nodes: Ints) -> list[Json]:
    tree, (rates, overall) = model.tree, _rates(model)
    described = []
    for node in nodes.tolist():
        rate, usual = float(rates[node]), float(overall[node])
        segment = {
            "id": node,
            "rule": _rule(model, node),
            "rows": row_count(tree.counts.n_samples[node]),
            "share": float(tree.counts.n_samples[node] / tree.counts.n_samples[0]),
            "value": model.answer(node),
            "rate": rate,
            "overall": usual,
            "lift": rate / usual if usual > 0 else None,
        } | dict.fromkeys(("label", "count", "probability"))
        if model.classes:
            code = model.decision.positive if model.positive else int(tree.answers.value[node])
            segment |= {
                "label": model.classes[code],
                "count": row_count(rate * tree.counts.n_samples[node]),
                "probability": float(tree.probabilities(np.array([node]))[0, code]),
            }
        described.append(segment)
    return described


def sorted_leaves(model: Model, order: Order, descending: bool) -> Ints:
    """Of equal leaves, the one with more rows comes first."""
    tree, (rates, overall) = model.tree, _rates(model)
    lifts = rates / np.where(overall > 0, overall, 1.0)
    keys = {"rows": tree.counts.n_samples, "rate": rates, "lift": lifts}[order]
    leaves = np.flatnonzero(tree.splits.is_leaf)
    if descending:
        keys = -keys
    return leaves[np.lexsort((-tree.counts.n_samples[leaves], keys[leaves]))]


def _rates(model: Model) -> tuple[Floats, Floats]:
    """By node: the share of its rows that have its label, or their mean; and the same of all."""
    counts = model.tree.counts
    if isinstance(counts, NumberCounts):
        return counts.mean, np.full(len(counts.mean), counts.mean[0])
    labels = model.tree.answers.value.astype(np.int64)
    if model.positive:
        labels[:] = model.decision.positive
    everyone, at_root = np.zeros(counts.n_classes), counts.entries_of(0)
    everyone[counts.classes[at_root]] = counts.class_counts[at_root]
    rates = counts.rows_of_class(labels) / counts.n_samples.clip(1e-300)
    return rates, everyone[labels] / counts.n_samples[0]


def _rule(model: Model, node: int) -> list[str]:
    bounds = bounds_of(map(model.condition, model.tree.splits.path_to(node)[1:]))
    return [each.plainly().text(MOST_LABELS_SHOWN) for each in bounds.values()]
