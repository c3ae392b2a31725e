"""The figures that go with a node's answer, in reasons, rules and drawings alike."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.models.model import Model, row_count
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
        probabilities = tree.probabilities(np.array([node]))[0]
    answer = int(model.decision.answers(probabilities[None])[0])
    code = model.decision.positive if model.leads_with_risk else answer
    counts, entries = tree.by_class, tree.by_class.entries_of(node)
    class_count = counts.class_counts[entries][counts.classes[entries] == code].sum()
    return ClassFigures(
        answer=model.classes[answer],
        label=model.classes[code],
        probability=float(probabilities[code]),
        class_count=_short_count(class_count),
        n_samples=_short_count(counts.n_samples[node]),
    )


def _short_count(count: float) -> float:
    return row_count(round(float(count), 2))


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
    return f"weighted {kind}row" if "weight" in model.options else f"{kind}row"


def counted(count: float, unit: str) -> str:
    return f"{_short_count(count):,} {unit}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A small risk keeps two digits, and no share rounds to all or nothing unless it is."""
    if 0 < share < 1e-4 or 0.9995 <= share < 1:
        return "under 0.01%" if share < 0.5 else "over 99.9%"
    if share < 0.0995:
        return f"{100 * share:.2g}%"
    return f"{share:.1%}" if 0.995 <= share < 1 else f"{share:.0%}"


def short_number(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e15 else f"{number:.4g}"
