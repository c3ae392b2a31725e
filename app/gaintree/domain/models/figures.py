"""The figures that go with a node's answer, in reasons, rules and drawings alike."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.models.model import Model, row_count
from gaintree.domain.trees.traversal import node_probabilities
from gaintree.domain.types import Floats


class ClassFigures(NamedTuple):
    answer: str
    label: str  # the class that the figures are of: of two the positive, or else the answer
    probability: float  # as /predict gives it
    class_count: float  # its training rows at the node
    n_samples: float

    @property
    def is_unanimous(self) -> bool:
        return (
            self.label == self.answer
            and self.probability == 1
            and self.class_count == self.n_samples
        )

    def counts(self, unit: str) -> str:
        return f"{self.class_count:,} of {counted(self.n_samples, unit)}"


def class_figures(model: Model, node: int, probabilities: Floats | None = None) -> ClassFigures:
    """A row that blends the branches below the node has `probabilities` of its own."""
    tree = model.tree
    if probabilities is None:
        probabilities = node_probabilities(tree, np.array([node]))[0]
    answer = int(model.decision.answers(probabilities[None])[0])
    code = model.decision.positive if model.leads_with_risk else answer
    runs = slice(*tree.class_starts[node : node + 2])
    count = float(tree.class_counts[runs][tree.classes[runs] == code].sum())
    counts = (row_count(round(float(each), 2)) for each in (count, tree.n_samples[node]))
    return ClassFigures(
        model.classes[answer], model.classes[code], float(probabilities[code]), *counts
    )


def probability_name(model: Model) -> str:
    """Class weights make a probability that of a table in which the classes are that common."""
    return "weighted probability" if "class_weight" in model.options else "probability"


def chance_text(model: Model, label: str, probability: float) -> str:
    text, threshold = percent(probability), model.decision.threshold
    if threshold is not None:
        side = "at or over" if probability >= threshold else "under"
        text += f", {side} the threshold of {100 * threshold:.4g}%"
    return f"{probability_name(model)} of {label} {text}"


def risk_text(model: Model, figures: ClassFigures) -> str:
    """The short form, for where there is little room."""
    name = probability_name(model).replace("probability", "P")
    return f"{name}({figures.label}) = {percent(figures.probability)}"


def row_name(model: Model, kind: str = "") -> str:
    return f"{'weighted ' * ('weight' in model.options)}{kind}row"


def counted(count: float, unit: str) -> str:
    return f"{row_count(round(float(count), 2)):,} {unit}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A small risk keeps two digits, and no share rounds to all or nothing unless it is."""
    if 0 < share < 1e-4 or 0.9995 <= share < 1:
        return "under 0.01%" if share < 0.5 else "over 99.9%"
    if share < 0.0995:
        return f"{100 * share:.2g}%"
    return f"{share:.1%}" if 0.995 <= share < 1 else f"{share:.0%}"


def short_number(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e15 else f"{number:.4g}"
