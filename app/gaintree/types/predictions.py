"""Predictions, with their explanations."""

from dataclasses import dataclass, field
from typing import Literal

from typing_extensions import TypedDict

from gaintree.types.base import Cell, ModelResult
from gaintree.types.trees import Condition

Scale = Literal["probability", "log_odds", "value"]


class Step(TypedDict):
    condition: Condition
    """The branch that the row took."""
    value: str | float | None
    """The row's value."""
    node: int
    """The id of the node that it leads to."""
    rows: float
    """That node's training rows."""
    distribution: dict[str, float] | None
    """Those rows by class; null for regression."""


class Branch(TypedDict):
    weight: float
    """The share of the row that took it."""
    node: int
    """The id of the node where it ends."""
    value: str | float
    """That node's answer."""
    path: list[Step]
    """Its steps, from the fork."""


class Contribution(TypedDict):
    feature: str
    """The column."""
    value: str | float | None
    """The row's value."""
    contribution: float
    """Its exact Shapley value, on the prediction's scale."""


@dataclass(slots=True)
class Prediction(ModelResult):
    # A reply leaves out every field that has its default.
    value: str | float | None
    """The answer: a class as text, or a number. Null for a file's totals and spacer rows."""
    probabilities: dict[str, float] | None = None
    """By class; absent for regression."""
    notes: list[str] = field(default_factory=list)
    """Unknown or new values that steered it."""
    reason: str | None = None
    """With `explain`: why, in one sentence."""
    path: list[Step] | None = None
    """With `explain`, of a tree: the steps from the root."""
    branches: list[Branch] | None = None
    """The heaviest, if it was blended."""
    leaf: int | None = None
    """Of a tree: the node in `/tree` where the path ends."""
    base: float | None = None
    """Of an ensemble: the answer before any column."""
    scale: Scale | None = None
    """On which `base` and the contributions add up."""
    contributions: list[Contribution] | None = None
    """The largest first: to `positive`, or else to the predicted class or value."""
    row: dict[str, Cell] | None = None
    """The row as given, if a file was sent."""


class Predictions(TypedDict):
    """The answers."""

    model_id: str
    """The model that answered."""
    predictions: list[Prediction]
    """In the order of the rows."""


@dataclass(slots=True)
class Scored(ModelResult):
    """How many rows a scored file had: in all, and with each kind of odd value."""

    rows: int = 0
    unknown: int = 0
    never_seen: int = 0
    out_of_range: int = 0


# A server sends the fields of `Scored` as these headers, since the body is the file.
COUNT_HEADERS = {
    "rows": "Gaintree-Rows",
    "unknown": "Gaintree-Unknown-Rows",
    "never_seen": "Gaintree-Never-Seen-Rows",
    "out_of_range": "Gaintree-Out-Of-Range-Rows",
}
