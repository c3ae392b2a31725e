"""A node as a segment: who is in it, and how they compare with everyone."""

from typing import Literal

import numpy as np

from gaintree.domain.arrays import owners, sum_by
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.trees.conditions import MOST_LABELS_SHOWN, bounds_of
from gaintree.domain.trees.traversal import node_probabilities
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
            "rows": row_count(tree.n_samples[node]),
            "share": float(tree.n_samples[node] / tree.n_samples[0]),
            "value": model.answer(node),
            "rate": rate,
            "overall": usual,
            "lift": rate / usual if usual > 0 else None,
        } | dict.fromkeys(("label", "count", "probability"))
        if model.classes:
            code = model.decision.positive if model.positive else int(tree.value[node])
            segment |= {
                "label": model.classes[code],
                "count": row_count(rate * tree.n_samples[node]),
                "probability": float(node_probabilities(tree, np.array([node]))[0, code]),
            }
        described.append(segment)
    return described


def sorted_leaves(model: Model, order: Order, descending: bool) -> Ints:
    """Of equal leaves, the one with more rows comes first."""
    tree, (rates, overall) = model.tree, _rates(model)
    lifts = rates / np.where(overall > 0, overall, 1.0)
    keys = {"rows": tree.n_samples, "rate": rates, "lift": lifts}[order]
    leaves = np.flatnonzero(~tree.splits)
    return leaves[np.lexsort((-tree.n_samples[leaves], keys[leaves] * (-1 if descending else 1)))]


def _rates(model: Model) -> tuple[Floats, Floats]:
    """By node: the share of its rows that have its label, or their mean; and the same of all."""
    tree, size = model.tree, len(model.tree)
    if not model.classes:
        return tree.mean if len(tree.mean) else tree.value, np.full(size, model.mean(0))
    codes = np.full(size, model.decision.positive) if model.positive else tree.value.astype(int)
    nodes = owners(tree.class_starts)
    counts = sum_by(nodes, tree.class_counts * (tree.classes == codes[nodes]), size)
    everyone = sum_by(tree.classes, tree.class_counts * (nodes == 0), len(model.classes))
    return counts / tree.n_samples.clip(1e-300), everyone[codes] / tree.n_samples[0]


def _rule(model: Model, node: int) -> list[str]:
    bounds = bounds_of(map(model.condition, model.tree.path_to(node)[1:]))
    return [each.plainly().text(MOST_LABELS_SHOWN) for each in bounds.values()]
