"""The figures that go with a node's answer, in reasons, rules and drawings alike."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gaintree.domain.models.model import Model, row_count
from gaintree.domain.types import Floats

MOVED = "moved by a monotone constraint"
_Z_95 = NormalDist().inv_cdf(0.975)


class ClassFigures(NamedTuple):
    answer: str
    label: str  # the class that the figures are of: the positive one, or the answer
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
        """Such as "80 of 200 rows"."""
        return f"{self.class_count:,} of {counted(self.n_samples, unit)}"


def class_figures(model: Model, node: int, probabilities: Floats | None = None) -> ClassFigures:
    """A row that blends the branches below the node has `probabilities` of its own."""
    if probabilities is None:
        probabilities = model.probabilities(node)
        answer = int(model.node_answers.item(node))
    else:
        answer = int(model.decision.answers(probabilities[np.newaxis])[0])
    code = model.decision.positive if model.leads_with_risk else answer
    counts = model.tree.by_class
    class_count = 0.0
    for entry in range(counts.starts.item(node), counts.starts.item(node + 1)):
        if counts.classes.item(entry) == code:
            class_count = counts.class_counts.item(entry)
    return ClassFigures(
        answer=model.classes[answer],
        label=model.classes[code],
        probability=probabilities.item(code),
        class_count=short_count(class_count),
        n_samples=short_count(counts.n_samples.item(node)),
    )


def is_moved(model: Model, node: int) -> bool:
    """Whether a monotone constraint gave a leaf an answer that its own rows contradict: one outside
    their 95% interval, or against their majority."""
    tree = model.tree
    if not tree.method.is_pooled or tree.splits.is_split[node]:
        return False
    n_samples = float(tree.counts.n_samples[node])
    if not model.classes:
        answer, mean = float(tree.answers.value[node]), model.mean(node)
        margin = _Z_95 * math.sqrt(tree.counts.impurity[node] / n_samples)
        return abs(answer - mean) > margin and not math.isclose(answer, mean)
    counts = tree.by_class
    entries = counts.entries_of(node)
    answer_code = int(tree.answers.value[node])
    share = float(counts.class_shares[entries][counts.classes[entries] == answer_code].sum())
    if model.decision.threshold is None and share < counts.class_shares[entries].max():
        return True
    # Wilson's interval holds the probabilities from which the share is within this margin.
    probability = float(model.probabilities(node)[answer_code])
    margin = _Z_95 * math.sqrt(probability * (1 - probability) / n_samples)
    return abs(share - probability) > margin and not math.isclose(share, probability)


def _probability_name(model: Model) -> str:
    """Class weights make a probability that of a table in which the classes are that common."""
    return "weighted probability" if "class_weight" in model.options else "probability"


def chance_text(model: Model, label: str, probability: float) -> str:
    """Such as "probability of yes 40%, under the threshold of 50%"."""
    text = percent(probability)
    threshold = model.decision.threshold
    if threshold is not None:
        side = "at or over" if probability >= threshold else "under"
        text += f", {side} the threshold of {100 * threshold:.4g}%"
    return f"{_probability_name(model)} of {label} {text}"


def risk_text(model: Model, figures: ClassFigures) -> str:
    """Such as "P(yes) = 40%", for where there is little room."""
    name = _probability_name(model).replace("probability", "P")
    return f"{name}({figures.label}) = {percent(figures.probability)}"


def row_name(model: Model, name: str = "row") -> str:
    return f"weighted {name}" if "weight" in model.options else name


def counted(count: float, unit: str) -> str:
    """Such as "1 row" or "1,200.5 rows"."""
    plural = "" if count == 1 else "s"
    return f"{short_count(count):,} {unit}{plural}"


def short_count(count: float) -> float:
    """A count of rows for a text: whole, or to two places."""
    return int(count) if count % 1 == 0 else row_count(round(float(count), 2))


def percent(share: float) -> str:
    """A small risk keeps two digits, and no share rounds to all or nothing unless it is."""
    if 0 < share < 0.0001:
        return "under 0.01%"
    if share < 0.0995:
        return f"{100 * share:.2g}%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    if 0.995 <= share < 1:
        return f"{share:.1%}"
    return f"{share:.0%}"


def short_number(number: float) -> str:
    """To four digits; but a large number is written out, which reads better than an exponent."""
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e15 else f"{number:.4g}"
