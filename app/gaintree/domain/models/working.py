"""The arithmetic of one node, with every figure as the learner counted it."""

import numpy as np

from gaintree.domain.models.members import Member
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.models.nodes import candidates_at
from gaintree.domain.models.verdicts import leaf_verdict, split_verdict
from gaintree.domain.trees.conditions import MOST_LABELS_SHOWN
from gaintree.domain.types import Json


def working_of(model: Model, node: int) -> Json | None:
    """A tree of an ensemble keeps none."""
    if isinstance(model, Member):
        return None
    tree = model.tree
    runs = slice(*tree.class_starts[node : node + 2])
    counts = zip(tree.classes[runs].tolist(), tree.weighted_class_counts[runs], strict=True)
    working = {
        "weight": row_count(tree.weighted_count[node]),
        "class_weights": {model.classes[code]: row_count(count) for code, count in counts} or None,
        "branches": [
            {
                "text": model.condition(child).text(MOST_LABELS_SHOWN),
                "weight": row_count(tree.weighted_count[child]),
                "impurity": float(tree.impurity[child]),
            }
            for child in tree.children_of(node)
        ],
    }
    if not tree.splits[node]:
        return working | {"gain": None, "verdict": leaf_verdict(model, node), "notes": []}
    below = np.array(tree.children_of(node))
    left = tree.weighted_count[below] @ tree.impurity[below] / tree.weighted_count[node]
    gain, candidates = max(0.0, float(tree.impurity[node] - left)), candidates_at(model, node)
    return working | {
        "gain": gain,
        "verdict": split_verdict(model, node, candidates) if candidates else None,
        "notes": _notes(model, node, gain, candidates),
    }


def _notes(model: Model, node: int, gain: float, candidates: list[Json]) -> list[str]:
    tree, notes = model.tree, []
    feature = model.features[tree.column[node]]
    if feature.missing:
        takers = [child for child in tree.children_of(node) if tree.unknown[child] == 1]
        way = "are shared among the branches, in proportion to the others"
        if takers:
            way = f"go to {model.condition(takers[0]).text(MOST_LABELS_SHOWN, say_unknown=False)}"
        notes.append(f"Rows in which {feature.name} is unknown {way}.")
    listed = next((each["gain"] for each in candidates if each["feature"] == feature.name), gain)
    if abs(listed - gain) > 1e-5 * tree.impurity[node]:
        is_penalised = model.algorithm == "c45" and model.options.get("cut_penalty", True)
        reasons = [
            "a number pays a penalty for its many possible cuts"
            * bool(is_penalised and feature.is_ordered),
            "only rows with a known value earn gain" * bool(model.is_textbook and feature.missing),
        ]
        why = ", and ".join(filter(None, reasons)) or "it is of that column's best test"
        notes.append(f"The gain that is listed for {feature.name} differs, since {why}.")
    return notes
