"""Giving a document of an earlier version what the current one records."""

from typing import Any

import numpy as np

from gaintree.domain.kernels.layout import EVERY_BRANCH
from gaintree.domain.models.serialization import VERSION
from gaintree.domain.models.serialization.checking import require
from gaintree.domain.trees.tree import Method
from gaintree.domain.types import Ints, Json

_MOST_LISTED_CLASSES = 30  # with more, version 2 kept no probabilities for a searched tree


def upgraded(document: Json) -> Json:
    if document["version"] == VERSION:
        return document
    features = [feature | {"takes_letters": False} for feature in document["features"]]
    document = document | {"features": features}
    if not document.get("tree"):
        return document
    tree = {"probabilities": [], "mean": []} | document["tree"]
    tree["unknown_child"] = _unknown_child(tree["children"], tree["unknown"])
    return document | {"tree": tree, "method": _method(document, tree)._asdict()}


def _unknown_child(n_children: list[int], shares: list[float]) -> Ints:
    """The child that has the whole share of an unknown value, if one does."""
    fits = len(shares) == len(n_children) == sum(n_children) + 1 and min(n_children) >= 0
    require(fits, "a child is out of range or a node is unreached")
    parents = np.arange(len(shares)).repeat(n_children)  # of all nodes but the root
    takers = np.flatnonzero(np.equal(shares[1:], 1))
    unknown_child = np.full(len(shares), EVERY_BRANCH)
    unknown_child[parents[takers]] = takers + 1
    return unknown_child


def _method(document: Json, tree: dict[str, Any]) -> Method:
    """Those versions did not record it, so it is told from the lists that they filled."""
    has_probabilities, has_mean = len(tree["probabilities"]) > 0, len(tree["mean"]) > 0
    lists_answers = has_probabilities or has_mean
    if document["algorithm"] != "auto":
        return Method(is_pooled=lists_answers)
    may_be_searched = (
        document["version"] == 2
        and document["options"].get("prune", True)
        and len(tree["kind"]) > 1
    )
    if may_be_searched and lists_answers:
        return Method("searched", "teacher")
    if may_be_searched and len(tree["class_weights"]) > _MOST_LISTED_CLASSES:
        return Method("searched", "parent")
    if has_mean or len(tree["class_weights"]) > 0:
        return Method("greedy", "parent", is_pooled=has_probabilities)
    return Method()
