"""One tree of an ensemble as a model of its own, to be listed and drawn like any other."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.domain.models.model import MOST_LISTED, Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.counting import Arrivals, count
from gaintree.domain.trees.counts import NumberCounts
from gaintree.domain.trees.ensemble import Ensemble, Member
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError

_SCALE_NAMES = {"log_odds": "log odds", "probability": "probability"}


@dataclass(frozen=True, eq=False, kw_only=True)
class MemberModel(Model):
    """Its target is a number: what it adds to the ensemble's answer."""

    caption: str
    ensemble_classes: tuple[str, ...]
    added: Floats  # [nodes, outputs]

    @property
    def title(self) -> str:
        return self.caption

    @property
    def _adds_by_class(self) -> bool:
        return len(self.ensemble_classes) > 2

    def answer(self, node: int) -> str | float:
        """Among over two classes, the one to which it adds most, as in "setosa +0.12"."""
        if not self._adds_by_class:
            return super().answer(node)
        added = self.added[node]
        return f"{self.ensemble_classes[added.argmax()]} {added.max():+.3g}"

    def scores(self, node: int) -> dict[str, float] | None:
        """Among over two classes, what it adds to each. Of many, only the greatest are listed."""
        if not self._adds_by_class:
            return None
        added = self.added[node]
        greatest = np.argsort(-added, kind="stable")[:MOST_LISTED].tolist()
        return {self.ensemble_classes[code]: float(added[code]) for code in sorted(greatest)}


def one_tree(model: Model, number: int | None) -> Model:
    """A model of one tree as it is; of an ensemble, the tree with this number or the first."""
    if number is None:
        number = 0
    if not 0 <= number < model.n_trees:
        raise InvalidInputError(
            f"tree must be below {model.n_trees:,}, the number of trees in the model."
        )
    if (ensemble := model.ensemble) is None:
        return model
    member = ensemble.member(number)
    name = _output_name(model, ensemble)
    return MemberModel(
        estimator=_as_regression_tree(member, _node_values(model, ensemble, member)),
        features=model.features,
        target=Feature(f"added {name}", "numeric"),
        columns=model.columns,
        algorithm=model.algorithm,
        task="regression",
        criterion=model.criterion,
        reading=model.reading,
        options=model.options,
        caption=f"{name}, tree {number:,} of {model.n_trees:,}",
        ensemble_classes=model.classes,
        added=member.outputs,
    )


def _output_name(model: Model, ensemble: Ensemble) -> str:
    """What the trees add up to."""
    if not model.classes:
        return model.target.name
    label = "each class" if model.positive is None else model.positive
    return f"{_SCALE_NAMES[ensemble.scale]} of {label}"


def _node_values(model: Model, ensemble: Ensemble, member: Member) -> Floats:
    """What each node adds to the number, to the positive class, or to the class it favours most."""
    values: Floats = member.outputs.max(axis=1)
    if model.positive and model.decision.positive == 0:
        # The output is the second class's, so the first gets the rest of what a tree gives both.
        to_both = 1 / ensemble.n_trees if ensemble.scale == "probability" else 0.0
        return to_both - values
    return values


def _as_regression_tree(member: Member, value: Floats) -> Tree:
    """As if each row's target were the value of its leaf."""
    leaves = np.flatnonzero(member.splits.is_leaf)
    arrivals = Arrivals(rows=leaves, nodes=leaves, weights=member.n_samples[leaves])
    counts = count(member.splits, arrivals, value, "squared_error", class_weights=np.empty(0))
    assert isinstance(counts, NumberCounts)
    # The ensemble's own figures stand, since sums of them differ in their last digits.
    return Tree.of(member.splits, replace(counts, n_samples=member.n_samples, mean=value))
