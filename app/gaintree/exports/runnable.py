"""A model as the exports that run see it: trees whose values are added to a base.

A single tree is then an ensemble of one, with a base of zero.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.layout import EACH_CATEGORY
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.answers import PROBABILITY_DIGITS
from gaintree.domain.trees.conditions import Bounds, Condition, condition_of
from gaintree.domain.trees.counting import unknown_shares
from gaintree.domain.trees.ensemble import Member
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError
from gaintree.types.predictions import Scale

# As in the engine, a probability is rounded before a class is chosen: it is multiplied by this,
# rounded to a whole number, and divided again.
ROUNDING_FACTOR = 10.0**PROBABILITY_DIGITS


class UniformSplit(NamedTuple):
    """A split of any kind in one form: the node that each value leads to.

    Where that is the split's own node, the row stops there.
    """

    feature: Feature
    threshold: float  # infinite unless it compares
    above: int  # for a value over the threshold
    listed: dict[str, int]  # by category
    otherwise: int  # for every other known value
    unknown_shares: dict[int, float]  # by each child that takes a share of an unknown value


@dataclass(frozen=True, eq=False)
class RunnableTree:
    """A row ends at a leaf, or at a split that has no branch for its category."""

    splits: Splits
    unknown_shares: Floats  # [nodes]
    features: Sequence[Feature]
    outputs: list[int]  # those of the model's that it adds to
    values: Floats  # [nodes, its outputs]

    @property
    def split_nodes(self) -> list[int]:
        nodes: list[int] = np.flatnonzero(self.splits.is_split).tolist()
        return nodes

    def branches(self, node: int) -> dict[int, Condition]:
        """The condition of each child; and lastly of the node itself, if a row can stop there."""
        splits = self.splits
        branches = {
            child: _by_labels(condition_of(splits, self.unknown_shares, self.features, child))
            for child in splits.children_of(node)
        }
        if splits.kind[node] == EACH_CATEGORY:
            labels = tuple(condition.labels[0] for condition in branches.values())
            branches[node] = Condition(self.features[splits.column[node]], "not in", labels=labels)
        return branches

    def uniform_split(self, node: int) -> UniformSplit:
        threshold = math.inf
        above = otherwise = node
        listed: dict[str, int] = {}
        shares: dict[int, float] = {}
        for child, condition in self.branches(node).items():
            if condition.op == ">":
                threshold = condition.threshold
                above = child
            elif condition.op in ("=", "in"):
                listed |= dict.fromkeys(condition.labels, child)
            elif condition.op != "is unknown":
                otherwise = child
            if condition.unknown_share:
                shares[child] = condition.unknown_share
        feature = self.features[self.splits.column[node]]
        return UniformSplit(feature, threshold, above, listed, otherwise, shares)


def _by_labels(condition: Condition) -> Condition:
    """A threshold between ordered categories, as the set of those below it.

    Each export reads an ordered category that was never seen as unknown, so no other gets here.
    """
    if not (condition.feature.has_labels and condition.op in ("<=", ">")):
        return condition
    labels = Bounds(condition.feature, up_to=condition.threshold).labels_in_range
    return condition._replace(op="in" if condition.op == "<=" else "not in", labels=labels)


def runnable_trees(model: Model) -> list[RunnableTree]:
    """Their values add up, with `base_of`, to the model's outputs on `scale_of`."""
    if ensemble := model.ensemble:
        members = map(ensemble.member, range(ensemble.n_trees))
        return [_runnable_member(member, model.features) for member in members]
    tree = model.tree
    if model.classes:
        values = tree.probabilities(np.arange(len(tree)), rounded=False)
    else:
        values = tree.answers.value[:, None]
    outputs = list(range(values.shape[1]))
    return [RunnableTree(tree.splits, tree.counts.unknown_shares, model.features, outputs, values)]


def _runnable_member(member: Member, features: Sequence[Feature]) -> RunnableTree:
    outputs = np.flatnonzero(member.outputs.any(axis=0)).tolist()
    shares = unknown_shares(member.splits, member.n_samples)
    return RunnableTree(member.splits, shares, features, outputs, member.outputs[:, outputs])


def base_of(model: Model) -> Floats:
    """[outputs]. An ensemble for two classes has one output, that of the second."""
    if model.ensemble:
        return model.ensemble.base
    return np.zeros(len(model.classes) if model.classes else 1)


def scale_of(model: Model) -> Scale:
    if model.ensemble:
        return model.ensemble.scale
    return "probability" if model.classes else "value"


def check_size(model: Model, format: str, most_values: int, per_leaf: int | None = None) -> None:
    """Refuse a model whose leaves hold too many numbers, before any of it is written.

    Without `per_leaf`, a leaf holds one for each output, or if boosted those that it lists.
    """
    n_leaves = model.estimator.n_leaves
    if per_leaf is not None:
        n_values = n_leaves * per_leaf
    elif model.ensemble and model.ensemble.scale == "log_odds":
        n_values = len(model.ensemble.leaf_values.values)
    else:
        n_values = n_leaves * len(base_of(model))
    if n_values > most_values:
        remedy = "fewer trees or max_depth" if model.ensemble else "pruning or max_leaves"
        raise InvalidInputError(
            f"The model's leaves hold {n_values:,} values, more than the {most_values:,} that the "
            f"{format} export can hold. Train it with {remedy}."
        )
