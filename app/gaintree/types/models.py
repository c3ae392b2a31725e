"""A model's summary."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from typing_extensions import TypedDict

from gaintree.types.base import FeatureType, Json, Result, Task
from gaintree.types.scores import Evaluation
from gaintree.types.tables import Ignored, Reading


@dataclass(slots=True)
class FeatureSummary(Result):
    name: str
    """The column."""
    type: FeatureType
    """How its cells are read."""
    missing: int
    """Unknown cells in training."""
    importance: float
    """Its share of the impurity that the tree removes."""
    required: bool
    """The tree tests it, so every row must have it."""
    categories: list[str] | None
    """Its values, if it has at most 30."""
    example: str | float | None = None
    """A typical value from training."""


@dataclass(kw_only=True)
class Summary(Result):
    """What is known of any model, whether or not a server keeps it."""

    name: str | None
    """A free label, which need not be unique."""
    algorithm: str
    """The one that grew it. Under 30 rows, `auto` hands over to `id3` or `cart`."""
    task: Task
    """Whether it answers a class or a number."""
    target: str
    """The column that it predicts."""
    classes: list[str] | None
    """The possible answers; null for regression."""
    positive: str | None = None
    """Of two classes, the one that is looked for."""
    threshold: float | None = None
    """The probability from which it is the answer."""
    rows: int
    """How many it was trained on."""
    data_sha256: str | None
    """Of the file or JSON body that it was trained on; null if that was not kept."""
    trees: int = 1
    """More than one in an ensemble."""
    leaves: int
    """In all its trees."""
    depth: int
    """The most tests on any path."""
    features: list[FeatureSummary]
    """The columns that it could learn from."""
    ignored: list[Ignored]
    """The columns that were left out."""
    options: Json
    """The training options in effect."""
    notes: list[str]
    """What to know of the table and the scores, in plain words."""
    reading: Reading
    """How the file was read."""
    evaluation: Evaluation | None
    """Its scores on rows that it did not learn from; null if none were taken."""

    @classmethod
    def from_summary(cls, summary: Mapping[str, Any]) -> Self:
        """From the JSON of a reply. Pickles call it by this name."""
        features = [FeatureSummary.of(feature) for feature in summary["features"]]
        scores = summary["evaluation"]
        evaluation = Evaluation.of(scores) if scores else None
        return cls.of({**summary, "features": features, "evaluation": evaluation})

    def in_words(self) -> str:
        size = "1 leaf" if self.leaves == 1 else f"{self.leaves:,} leaves"
        if self.trees > 1:
            size += f" in {self.trees:,} trees"
        return f"{self.algorithm} for {self.target}, {size} from {self.rows:,} rows"


@dataclass(kw_only=True)
class ModelSummary(Summary):
    """What a model predicts, from which columns, and how well."""

    id: str
    """It never changes, and stands for the model in every path."""
    created_at: str
    """When it was stored, in UTC."""
    aliases: list[str] = field(compare=False)  # they come and go, and the model stays the same
    """The aliases that name it now."""


class ModelPage(TypedDict):
    """A page of models."""

    items: list[ModelSummary]
    """Newest first."""
    next: str | None
    """The `cursor` of the next page; null on the last."""
