"""One tree of an ensemble as a model of its own, to be listed and drawn like any other."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.domain.models.model import FEW, Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.counting import Arrivals, count
from gaintree.domain.trees.counts import NumberCounts
from gaintree.domain.trees.ensemble import Member
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError

_SCALES = {"log_odds": "log odds", "probability": "probability"}


@dataclass(frozen=True, eq=False, kw_only=True)
class MemberModel(Model):
    """Its target is a number: what it adds to the ensemble's answer."""

    caption: str
    labels: tuple[str, ...] | None  # the ensemble's classes, if they are over two
    added: Floats  # [nodes, outputs]

    @property
    def title(self) -> str:
        return self.caption

    def answer(self, node: int) -> str | float:
        if self.labels is None:
            return super().answer(node)
        return f"{self.labels[self.added[node].argmax()]} {self.added[node].max():+.3g}"

    def scores(self, node: int) -> dict[str, float] | None:
        if self.labels is None:
            return None
        greatest = np.sort(np.argsort(-self.added[node], kind="stable")[:FEW])
        return {self.labels[code]: float(self.added[node, code]) for code in greatest.tolist()}


def one_tree(model: Model, number: int | None) -> Model:
    """A model of one tree as it is; of an ensemble, the tree with this number or the first."""
    number, n_trees = number or 0, model.n_trees
    if not 0 <= number < n_trees:
        raise InvalidInputError(
            f"tree must be below {n_trees:,}, the number of trees in the model."
        )
    if (ensemble := model.ensemble) is None:
        return model
    member = ensemble.member(number)
    value = member.outputs.max(axis=1)
    if model.positive and model.decision.positive == 0:  # its output is that of the other class
        whole = 1 / n_trees if ensemble.scale == "probability" else 0.0
        value = whole - value
    name = model.target.name
    if model.classes:
        name = f"{_SCALES[ensemble.scale]} of {model.positive or 'each class'}"
    return MemberModel(
        estimator=_as_regression_tree(member, value),
        features=model.features,
        target=Feature(f"added {name}", "numeric"),
        columns=model.columns,
        algorithm=model.algorithm,
        task="regression",
        criterion=model.criterion,
        options=model.options,
        caption=f"{name}, tree {number:,} of {n_trees:,}",
        labels=model.classes if len(model.classes) > 2 else None,
        added=member.outputs,
    )


def _as_regression_tree(member: Member, value: Floats) -> Tree:
    """As if each row's target were the value of its leaf."""
    leaves = np.flatnonzero(member.splits.is_leaf)
    arrivals = Arrivals(rows=leaves, nodes=leaves, weights=member.n_samples[leaves])
    counts = count(member.splits, arrivals, value, "squared_error", class_weights=np.empty(0))
    assert isinstance(counts, NumberCounts)
    # The ensemble's own figures stand, since sums of them differ in their last digits.
    return Tree.of(member.splits, replace(counts, n_samples=member.n_samples, mean=value))
