"""A tree's nodes as the API shows them."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from gaintree.domain.models.members import MemberModel
from gaintree.domain.models.model import MOST_LISTED, Model, row_count
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError
from gaintree.types.trees import Candidate, Node


def under(model: Model, root: int, depth: int | None) -> list[int]:
    """A node and those up to `depth` levels below it, in level order."""
    splits = model.tree.splits
    if not 0 <= root < len(splits):
        raise InvalidInputError(f"node must be below {len(splits):,}, the number of nodes.")
    is_entered = splits.is_split
    if depth is not None:
        is_entered = splits.depths < splits.depths[root] + depth
    nodes: list[int] = splits.level_order(is_entered, root).tolist()
    return nodes


def describe_nodes(model: Model, nodes: Iterable[int]) -> Iterator[Node]:
    splits, counts = model.tree.splits, model.tree.counts
    kept, wording = _kept_candidates(model), model.wording
    for node in nodes:
        is_root = node == 0
        yield {
            "id": node,
            "parent": None if is_root else splits.parents.item(node),
            "condition": None if is_root else wording.as_json(node, wording.step(node)),
            "feature": model.tested_feature(node).name if splits.is_split[node] else None,
            "children": splits.n_children.item(node),
            "value": model.answer(node),
            "rows": row_count(counts.n_samples.item(node)),
            "distribution": model.distribution(node),
            "probabilities": _probabilities(model, node) if model.classes else None,
            "mean": None if model.classes else model.mean(node),
            "scores": model.scores(node) if isinstance(model, MemberModel) else None,
            "impurity": None if isinstance(model, MemberModel) else counts.impurity.item(node),
            "candidates": _candidates(model, kept[node]) if node in kept else [],
        }


def candidates_at(model: Model, node: int) -> list[Candidate]:
    """Of a split; none if it is not among the first."""
    tree = model.tree
    n_earlier_splits = np.count_nonzero(tree.splits.is_split[:node])
    if tree.candidates is None or n_earlier_splits >= len(tree.candidates):
        return []
    return _candidates(model, tree.candidates[n_earlier_splits])


def _kept_candidates(model: Model) -> dict[int, Floats]:
    """By node. A tree keeps them only for its first splits."""
    tree = model.tree
    if tree.candidates is None:
        return {}
    split_nodes = np.flatnonzero(tree.splits.is_split).tolist()
    return dict(zip(split_nodes, tree.candidates, strict=False))


def _probabilities(model: Model, node: int) -> dict[str, float]:
    """As /predict gives them. Among many classes, only of those that the node has rows of."""
    probabilities = model.probabilities(node).tolist()
    if len(probabilities) <= MOST_LISTED:
        return dict(zip(model.classes, probabilities, strict=True))
    counts = model.tree.by_class
    codes = counts.classes[counts.entries_of(node)].tolist()
    return {model.classes[code]: probabilities[code] for code in codes}


def _candidates(model: Model, by_feature: Floats) -> list[Candidate]:
    """What each usable column offered, the greatest gain first."""
    candidates: list[Candidate] = [
        {
            "feature": feature.name,
            "gain": gain,
            "gain_ratio": None if math.isnan(ratio) else ratio,
            "threshold": None if math.isnan(cut) else feature.show(cut),
        }
        for feature, (gain, ratio, cut) in zip(model.features, by_feature.tolist(), strict=True)
        if not math.isnan(gain)
    ]
    # Gains are rounded, so that those which tie stay in the order of their columns.
    return sorted(candidates, key=lambda candidate: -float(f"{candidate['gain']:.8g}"))
