"""A tree's nodes as the API shows them."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from app.domain.conditions import condition_of
from app.domain.model import Json, Model, row_count


def under(model: Model, root: int, depth: int | None) -> list[int]:
    """A node and those up to `depth` levels below it, in level order."""
    tree = model.tree
    entered = tree.splits if depth is None else tree.depths < tree.depths[root] + depth
    nodes: list[int] = tree.reached(entered, root).tolist()
    return nodes


def describe_nodes(model: Model, nodes: Iterable[int]) -> Iterator[Json]:
    tree = model.tree
    working = dict(zip(np.flatnonzero(tree.splits).tolist(), tree.working, strict=False))
    for node in nodes:
        yield {
            "id": node,
            "parent": int(tree.parents[node]) if node else None,
            "condition": condition_of(model, node).as_json() if node else None,
            "feature": model.features[tree.column[node]].name if tree.splits[node] else None,
            "children": int(tree.children[node]),
            "value": model.answer(node),
            "rows": row_count(tree.rows[node]),
            "distribution": model.distribution(node),
            "impurity": float(tree.impurity[node]),
            "candidates": _candidates(model, working[node].tolist()) if node in working else [],
        }


def _candidates(model: Model, working: list[list[float]]) -> list[Json]:
    """What each usable column offered, the greatest gain first."""
    offered = [
        {
            "feature": feature.name,
            "gain": gain,
            "gain_ratio": None if math.isnan(ratio) else ratio,
            "threshold": None if math.isnan(cut) else feature.show(cut),
        }
        for feature, (gain, ratio, cut) in zip(model.features, working, strict=True)
        if not math.isnan(gain)
    ]
    return sorted(offered, key=lambda offer: -float(f"{offer['gain']:.8g}"))
