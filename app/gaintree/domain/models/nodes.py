"""A tree's nodes as the API shows them."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from gaintree.domain.models.members import Member
from gaintree.domain.models.model import FEW, Model, row_count
from gaintree.domain.trees.traversal import node_probabilities
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError


def under(model: Model, root: int, depth: int | None) -> list[int]:
    """A node and those up to `depth` levels below it, in level order."""
    tree = model.tree
    if not 0 <= root < len(tree):
        raise InvalidInputError(f"node must be below {len(tree):,}, the number of nodes.")
    entered = tree.splits if depth is None else tree.depths < tree.depths[root] + depth
    nodes: list[int] = tree.level_order(entered, root).tolist()
    return nodes


def describe_nodes(model: Model, nodes: Iterable[int]) -> Iterator[Json]:
    tree = model.tree
    candidates = dict(zip(np.flatnonzero(tree.splits).tolist(), tree.candidates, strict=False))
    for node in nodes:
        yield {
            "id": node,
            "parent": int(tree.parents[node]) if node else None,
            "condition": model.condition(node).as_json() if node else None,
            "feature": model.features[tree.column[node]].name if tree.splits[node] else None,
            "children": int(tree.children[node]),
            "value": model.answer(node),
            "rows": row_count(tree.n_samples[node]),
            "distribution": model.distribution(node),
            "probabilities": _probabilities(model, node),
            "mean": None if model.classes else model.mean(node),
            "scores": model.scores(node),
            "impurity": None if isinstance(model, Member) else float(tree.impurity[node]),
            "candidates": _candidates(model, candidates[node].tolist())
            if node in candidates
            else [],
        }


def candidates_at(model: Model, node: int) -> list[Json]:
    """Of a split; none if it is not among the first."""
    kept, place = model.tree.candidates, int(model.tree.splits[:node].sum())
    return _candidates(model, kept[place].tolist()) if place < len(kept) else []


def _probabilities(model: Model, node: int) -> dict[str, float] | None:
    """As /predict gives them. Among many classes, only of those that the node has rows of."""
    if not model.classes:
        return None
    tree, shares = model.tree, node_probabilities(model.tree, np.array([node]))[0].tolist()
    if len(shares) <= FEW:
        return dict(zip(model.classes, shares, strict=True))
    codes = tree.classes[tree.class_starts[node] : tree.class_starts[node + 1]].tolist()
    return {model.classes[code]: shares[code] for code in codes}


def _candidates(model: Model, candidates: list[list[float]]) -> list[Json]:
    """What each usable column offered, the greatest gain first."""
    offered = [
        {
            "feature": feature.name,
            "gain": gain,
            "gain_ratio": None if math.isnan(ratio) else ratio,
            "threshold": None if math.isnan(cut) else feature.show(cut),
        }
        for feature, (gain, ratio, cut) in zip(model.features, candidates, strict=True)
        if not math.isnan(gain)
    ]
    return sorted(offered, key=lambda offer: -float(f"{offer['gain']:.8g}"))
