"""A model as the exports that run see it: trees whose branches have conditions, and whose ends
have numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.layout import EACH_CATEGORY
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.answers import PROBABILITY_DIGITS
from gaintree.domain.trees.conditions import Condition, condition_of
from gaintree.domain.trees.counting import unknown_shares
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError

# Probabilities are rounded to a whole number of these before a class is chosen.
STEPS = 10.0**PROBABILITY_DIGITS


class Split(NamedTuple):
    """Any test in one form. Its numbers are nodes, and its own node means that the row stops."""

    feature: Feature
    threshold: float  # infinite unless it compares
    above: int
    listed: dict[str, int]  # by category
    otherwise: int  # for every other known value
    unknown: dict[int, float]  # the share of an unknown value that each child takes


@dataclass(frozen=True, eq=False)
class Part:
    """One tree. A row ends at a leaf, or at a split that has no branch for its category."""

    splits: Splits
    unknown_shares: Floats  # by node
    features: Sequence[Feature]
    outputs: list[int]  # those of the model's that it adds to
    values: Floats  # [nodes, its outputs]

    def branches(self, node: int) -> list[tuple[int, Condition]]:
        """Each child with its condition; and the node itself, if a row can stop there."""
        found = [
            (child, condition_of(self.splits, self.unknown_shares, self.features, child))
            for child in self.splits.children_of(node)
        ]
        if self.splits.kind[node] == EACH_CATEGORY:
            labels = tuple(condition.labels[0] for _, condition in found)
            found.append((node, Condition(found[0][1].feature, "not in", labels=labels)))
        return found

    def split(self, node: int) -> Split:
        branches = self.branches(node)
        threshold, above, otherwise = math.inf, node, node
        listed: dict[str, int] = {}
        for child, condition in branches:
            if condition.op == ">":
                threshold, above = condition.threshold, child
            elif condition.op in ("=", "in"):
                listed |= dict.fromkeys(condition.labels, child)
            elif condition.op != "is unknown":
                otherwise = child
        unknown = {child: condition.unknown for child, condition in branches if condition.unknown}
        return Split(branches[0][1].feature, threshold, above, listed, otherwise, unknown)


def parts_of(model: Model) -> list[Part]:
    """Their values add up, with `base_of`, to the model's outputs on `scale_of`."""
    if ensemble := model.ensemble:
        parts = []
        for member in map(ensemble.member, range(ensemble.n_trees)):
            outputs = np.flatnonzero(member.outputs.any(axis=0)).tolist()
            shares = unknown_shares(member.splits, member.n_samples)
            values = member.outputs[:, outputs]
            parts.append(Part(member.splits, shares, model.features, outputs, values))
        return parts
    tree = model.tree
    values = tree.answers.value[:, None]
    if model.classes:
        values = tree.probabilities(np.arange(len(tree)), rounded=False)
    outputs = list(range(values.shape[1]))
    return [Part(tree.splits, tree.counts.unknown_shares, model.features, outputs, values)]


def base_of(model: Model) -> Floats:
    """[outputs]. An ensemble for two classes has one output, that of the second."""
    return model.ensemble.base if model.ensemble else np.zeros(len(model.classes) or 1)


def scale_of(model: Model) -> str:
    if model.ensemble:
        return model.ensemble.scale
    return "probability" if model.classes else "value"


def tested_features(model: Model) -> list[Feature]:
    return [model.features[column] for column in model.required]


def check_size(model: Model, form: str, most: int, per_leaf: int | None = None) -> None:
    """Refuse a model whose leaves hold over `most` numbers, before any of it is written."""
    if per_leaf is not None:
        size = model.estimator.n_leaves * per_leaf
    elif model.ensemble and model.ensemble.scale == "log_odds":
        size = len(model.ensemble.leaf_values.values)
    else:
        size = model.estimator.n_leaves * len(base_of(model))
    if size > most:
        smaller = "fewer trees or max_depth" if model.ensemble else "pruning or max_leaves"
        raise InvalidInputError(
            f"The model's leaves hold {size:,} values, more than the {most:,} that the {form} "
            f"export can hold. Train it with {smaller}."
        )
