"""The shapes of a model's summary. Replies are documented with them, and imports checked."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from gaintree.domain.schema.features import FeatureType
from gaintree.domain.types import Task
from gaintree.library.options import Algorithm, one_of
from gaintree.tables.formats import FORMATS


class Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)  # most are only ever described, not used


class Ignored(Shape):
    name: str
    reason: str


class Reading(Shape):
    """How the file was read."""

    format: Annotated[str, one_of(FORMATS)]
    compression: Literal["gzip", "zip"] | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    lines_skipped: int = Field(0, description="Above the header.")
    rows_dropped: int = Field(0, description="Empty rows, totals and rows with no target.")
    spellings_merged: int = 0


class ClassScores(Shape):
    precision: float
    recall: float
    f1: float
    rows: int


class ConfusionMatrix(Shape):
    labels: list[str]
    counts: list[list[int]] = Field(description="A row for each true class, a column per answer.")


class ClassificationScores(Shape):
    method: str
    rows: int
    accuracy: float
    accuracy_interval: list[float] = Field(min_length=2, max_length=2, description="Wilson, 95%.")
    baseline: float = Field(description="The accuracy of always answering the commonest class.")
    balanced_accuracy: float
    log_loss: float
    auc: float | None = Field(description="For two classes.")
    per_class: dict[str, ClassScores]
    confusion_matrix: ConfusionMatrix


class RegressionScores(Shape):
    method: str
    rows: int
    r2: float | None = Field(description="Null if the target never varies.")
    baseline: float = Field(description="The R² of always answering the mean.")
    rmse: float
    baseline_rmse: float
    mae: float


Evaluation = ClassificationScores | RegressionScores


class FeatureSummary(Shape):
    name: str
    type: FeatureType
    missing: int = Field(description="Unknown cells in training.")
    importance: float = Field(description="Its share of the impurity that the tree removes.")
    required: bool = Field(description="The tree tests it, so every row must have it.")
    categories: list[str] | None = Field(description="Its values, if it has at most 30.")


class ModelSummary(Shape):
    id: str
    created_at: str
    name: str | None
    algorithm: Algorithm
    task: Task
    target: str
    classes: list[str] | None
    rows: int
    leaves: int
    depth: int
    features: list[FeatureSummary]
    ignored: list[Ignored]
    options: dict[str, object]
    notes: list[str]
    reading: Reading
    evaluation: Evaluation | None
