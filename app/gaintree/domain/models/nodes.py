"""A tree's nodes as the API shows them."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from gaintree.domain.models.members import MemberModel
from gaintree.domain.models.model import FEW, Model, row_count
from gaintree.domain.types import Floats, Json
from gaintree.errors import InvalidInputError


def under(model: Model, root: int, depth: int | None) -> list[int]:
    """A node and those up to `depth` levels below it, in level order."""
    tree = model.tree
    if not 0 <= root < len(tree):
        raise InvalidInputError(f"node must be below {len(tree):,}, the number of nodes.")
    entered = (
        tree.splits.is_split
        if depth is None
        else tree.splits.depths < tree.splits.depths[root] + depth
    )
    nodes: list[int] = tree.splits.level_order(entered, root).tolist()
    return nodes


def describe_nodes(model: Model, nodes: Iterable[int]) -> Iterator[Json]:
    tree = model.tree
    candidates: dict[int, Floats] = {}
    if tree.candidates is not None:
        candidates = dict(
            zip(np.flatnonzero(tree.splits.is_split).tolist(), tree.candidates, strict=False)
        )
    for node in nodes:
        is_root, is_split = node == 0, tree.splits.is_split[node]
        yield {
            "id": node,
            "parent": None if is_root else int(tree.splits.parents[node]),
            "condition": None if is_root else model.condition(node).as_json(),
            "feature": model.features[tree.splits.column[node]].name if is_split else None,
            "children": int(tree.splits.n_children[node]),
            "value": model.answer(node),
            "rows": row_count(tree.counts.n_samples[node]),
            "distribution": model.distribution(node),
            "probabilities": _probabilities(model, node),
            "mean": None if model.classes else model.mean(node),
            "scores": model.scores(node),
            "impurity": None
            if isinstance(model, MemberModel)
            else float(tree.counts.impurity[node]),
            "candidates": _candidates(model, candidates[node]) if node in candidates else [],
        }


def candidates_at(model: Model, node: int) -> list[Json]:
    """Of a split; none if it is not among the first."""
    kept, place = model.tree.candidates, int(model.tree.splits.is_split[:node].sum())
    if kept is None or place >= len(kept):
        return []
    return _candidates(model, kept[place])


def _probabilities(model: Model, node: int) -> dict[str, float] | None:
    """As /predict gives them. Among many classes, only of those that the node has rows of."""
    if not model.classes:
        return None
    tree, shares = model.tree, model.tree.probabilities(np.array([node]))[0].tolist()
    if len(shares) <= FEW:
        return dict(zip(model.classes, shares, strict=True))
    codes = tree.by_class.classes[tree.by_class.entries_of(node)].tolist()
    return {model.classes[code]: shares[code] for code in codes}


def _candidates(model: Model, figures: Floats) -> list[Json]:
    """What each usable column offered, the greatest gain first."""
    offered = [
        {
            "feature": feature.name,
            "gain": gain,
            "gain_ratio": None if math.isnan(ratio) else ratio,
            "threshold": None if math.isnan(cut) else feature.show(cut),
        }
        for feature, (gain, ratio, cut) in zip(model.features, figures.tolist(), strict=True)
        if not math.isnan(gain)
    ]
    # Rounded, gains that tie stay in the order of their columns.
    return sorted(offered, key=lambda offer: -float(f"{offer['gain']:.8g}"))
