"""The arithmetic of one node, with every figure as the learner counted it."""

import numpy as np

from gaintree.domain.models.members import MemberModel
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.models.nodes import candidates_at
from gaintree.domain.models.rationale import why_leaf, why_split
from gaintree.domain.trees.conditions import MOST_LABELS_SHOWN
from gaintree.domain.types import Json


def working_of(model: Model, node: int) -> Json | None:
    """A tree of an ensemble keeps none."""
    if isinstance(model, MemberModel):
        return None
    tree = model.tree
    working = {
        "weight": row_count(tree.counts.weighted_count[node]),
        "class_weights": _class_weights(model, node) if model.classes else None,
        "branches": [
            {
                "text": model.condition(child).text(MOST_LABELS_SHOWN),
                "weight": row_count(tree.counts.weighted_count[child]),
                "impurity": float(tree.counts.impurity[child]),
            }
            for child in tree.splits.children_of(node)
        ],
    }
    if not tree.splits.is_split[node]:
        return working | {"gain": None, "verdict": why_leaf(model, node), "notes": []}
    below = np.array(tree.splits.children_of(node))
    left = (
        tree.counts.weighted_count[below]
        @ tree.counts.impurity[below]
        / tree.counts.weighted_count[node]
    )
    gain, candidates = (
        max(0.0, float(tree.counts.impurity[node] - left)),
        candidates_at(model, node),
    )
    return working | {
        "gain": gain,
        "verdict": why_split(model, node, candidates) if candidates else None,
        "notes": _notes(model, node, gain, candidates),
    }


def _class_weights(model: Model, node: int) -> dict[str, float]:
    counts = model.tree.by_class
    entries = counts.entries_of(node)
    pairs = zip(
        counts.classes[entries].tolist(), counts.weighted_class_counts[entries], strict=True
    )
    return {model.classes[code]: row_count(count) for code, count in pairs}


def _notes(model: Model, node: int, gain: float, candidates: list[Json]) -> list[str]:
    tree, notes = model.tree, []
    feature = model.features[tree.splits.column[node]]
    if feature.missing:
        takers = [
            child
            for child in tree.splits.children_of(node)
            if tree.counts.unknown_shares[child] == 1
        ]
        way = "are shared among the branches, in proportion to the others"
        if takers:
            way = f"go to {model.condition(takers[0]).text(MOST_LABELS_SHOWN, say_unknown=False)}"
        notes.append(f"Rows in which {feature.name} is unknown {way}.")
    listed = next((each["gain"] for each in candidates if each["feature"] == feature.name), gain)
    if abs(listed - gain) > 1e-5 * tree.counts.impurity[node]:
        is_penalised = model.algorithm == "c45" and model.options.get("cut_penalty", True)
        reasons = []
        if is_penalised and feature.is_ordered:
            reasons.append("a number pays a penalty for its many possible cuts")
        if model.is_textbook and feature.missing:
            reasons.append("only rows with a known value earn gain")
        why = ", and ".join(reasons) or "it is of that column's best test"
        notes.append(f"The gain that is listed for {feature.name} differs, since {why}.")
    return notes
