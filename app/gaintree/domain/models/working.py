"""The arithmetic of one node, with every figure as the learner counted it."""

import numpy as np

from gaintree.domain.models.members import MemberModel
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.models.nodes import candidates_at
from gaintree.domain.models.rationale import why_leaf, why_split
from gaintree.domain.trees.conditions import MOST_LABELS_SHOWN
from gaintree.types.trees import Candidate, Working, WorkingBranch

_GAIN_TOLERANCE = 1e-5  # of a node's impurity: two gains that are closer count as the same


def working_of(model: Model, node: int) -> Working | None:
    """A tree of an ensemble keeps none."""
    if isinstance(model, MemberModel):
        return None
    splits, counts = model.tree.splits, model.tree.counts
    if splits.is_split[node]:
        gain = _gain(model, node)
        candidates = candidates_at(model, node)
        verdict = why_split(model, node, candidates) if candidates else None
        notes = _notes(model, node, gain, candidates)
    else:
        gain = None
        verdict = why_leaf(model, node)
        notes = []
    return {
        "weight": row_count(counts.weighted_count[node]),
        "class_weights": _weights_by_class(model, node) if model.classes else None,
        "branches": [_branch(model, child) for child in splits.children_of(node)],
        "gain": gain,
        "verdict": verdict,
        "notes": notes,
    }


def _branch(model: Model, child: int) -> WorkingBranch:
    counts = model.tree.counts
    return {
        "text": model.wording.step(child).text(MOST_LABELS_SHOWN),
        "weight": row_count(counts.weighted_count[child]),
        "impurity": float(counts.impurity[child]),
    }


def _gain(model: Model, node: int) -> float:
    """The node's impurity, less the weighted mean of its children's."""
    weights, impurity = model.tree.counts.weighted_count, model.tree.counts.impurity
    children = np.array(model.tree.splits.children_of(node))
    remaining = weights[children] @ impurity[children] / weights[node]
    return max(0.0, float(impurity[node] - remaining))


def _weights_by_class(model: Model, node: int) -> dict[str, float]:
    counts = model.tree.by_class
    entries = counts.entries_of(node)
    codes = counts.classes[entries].tolist()
    weights = counts.weighted_class_counts[entries].tolist()
    return {model.classes[code]: row_count(each) for code, each in zip(codes, weights, strict=True)}


def _notes(model: Model, node: int, gain: float, candidates: list[Candidate]) -> list[str]:
    feature = model.tested_feature(node)
    notes = []
    if feature.missing:
        notes.append(f"Rows in which {feature.name} is unknown {_way_of_unknown(model, node)}.")
    listed = next((each["gain"] for each in candidates if each["feature"] == feature.name), gain)
    if abs(listed - gain) > _GAIN_TOLERANCE * model.tree.counts.impurity[node]:
        why = _why_gain_differs(model, node)
        notes.append(f"The gain that is listed for {feature.name} differs, since {why}.")
    return notes


def _way_of_unknown(model: Model, node: int) -> str:
    for child in model.tree.splits.children_of(node):
        if model.tree.counts.unknown_shares[child] == 1:
            return f"go to {model.wording.step(child).text(MOST_LABELS_SHOWN, say_unknown=False)}"
    return "are shared among the branches, in proportion to the others"


def _why_gain_differs(model: Model, node: int) -> str:
    feature = model.tested_feature(node)
    reasons = []
    if model.algorithm == "c45" and model.options.get("cut_penalty", True) and feature.is_ordered:
        reasons.append("a number pays a penalty for its many possible cuts")
    if model.is_textbook and feature.missing:
        reasons.append("only rows with a known value earn gain")
    return ", and ".join(reasons) if reasons else "it is of that column's best test"
