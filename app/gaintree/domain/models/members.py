"""One tree of an ensemble as a model of its own, to be listed and drawn like any other."""

from dataclasses import dataclass, field, replace

import numpy as np

from gaintree.domain.models.model import FEW, Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError

_SCALES = {"log_odds": "log odds", "probability": "probability"}


@dataclass(frozen=True, eq=False)
class Member(Model):
    """Its target is a number: what it adds to the ensemble's answer."""

    caption: str = ""
    labels: tuple[str, ...] = ()  # the ensemble's classes, if they are over two
    means: Floats = field(default_factory=lambda: np.empty((0, 0)))  # [nodes, outputs]

    @property
    def title(self) -> str:
        return self.caption

    def answer(self, node: int) -> str | float:
        if not self.labels:
            return super().answer(node)
        return f"{self.labels[self.means[node].argmax()]} {self.means[node].max():+.3g}"

    def scores(self, node: int) -> dict[str, float] | None:
        if not self.labels:
            return None
        greatest = np.sort(np.argsort(-self.means[node], kind="stable")[:FEW])
        return {self.labels[code]: float(self.means[node, code]) for code in greatest.tolist()}


def one_tree(model: Model, number: int | None) -> Model:
    """A model of one tree as it is; of an ensemble, the tree with this number or the first."""
    number, count = number or 0, len(model.trees)
    if not 0 <= number < count:
        raise InvalidInputError(f"tree must be below {count:,}, the number of trees in the model.")
    if (ensemble := model.ensemble) is None:
        return model
    tree, means = ensemble.member(number)
    name = (
        f"{_SCALES[ensemble.scale]} of {model.positive or 'each class'}"
        if model.classes
        else model.target.name
    )
    if model.positive and model.decision.positive == 0:  # its output is that of the other class
        whole = 1 / count if ensemble.scale == "probability" else 0.0
        tree = tree.answering(whole - means)
    return Member(
        (replace(tree, mean=np.empty(0)),),
        model.features,
        Feature(f"added {name}", "numeric"),
        model.columns,
        model.algorithm,
        "regression",
        model.criterion,
        options=model.options,
        caption=f"{name}, tree {number:,} of {count:,}",
        labels=model.classes if len(model.classes) > 2 else (),
        means=means,
    )
