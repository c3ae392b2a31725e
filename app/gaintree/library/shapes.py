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
    rows: float


class ConfusionMatrix(Shape):
    labels: list[str]
    counts: list[list[float]] = Field(description="A row for each true class, a column per answer.")


Interval = Annotated[list[float], Field(min_length=2, max_length=2)]


class Cutoff(Shape):
    threshold: float = Field(description="A row is flagged from this probability on.")
    flagged: float = Field(description="The share of all rows that are flagged.")
    precision: float = Field(description="The share of those that are positive.")
    recall: float = Field(description="The share of the positive rows that are flagged.")
    false_positive_rate: float = Field(description="The share of the others that are flagged.")
    lift: float = Field(description="The precision, over the share of positives in all rows.")


class CalibrationBin(Shape):
    predicted: float = Field(description="The mean probability, or value, given to these rows.")
    observed: float = Field(description="Their share of positives, or their true mean.")
    rows: int = Field(description="How many rows the bin has.")


class MainScores(Shape):
    accuracy: float | None = Field(None, description="For classes.")
    auc: float | None = Field(None, description="For two classes.")
    log_loss: float | None = Field(None, description="For classes.")
    r2: float | None = Field(None, description="For regression.")


class SizeScores(MainScores):
    leaves: int = Field(description="The scores are of the best tree with at most so many.")


class Scores(Shape):
    method: str = Field(description="Which rows were held out.")
    rows: int = Field(description="How many were scored.")
    calibration: list[CalibrationBin] | None = Field(
        None,
        description="For two classes and regression: predicted against true, in up to 10 bins.",
    )
    sizes: list[SizeScores] | None = Field(None, description="For `auto`: 2, 4, 8, … leaves.")
    ensemble: MainScores | None = Field(
        None,
        description="For `auto`: the ensemble that taught it, which shows what being readable "
        "costs.",
    )


class ClassificationScores(Scores):
    accuracy: float
    accuracy_interval: Interval = Field(description="Wilson, 95%.")
    baseline: float = Field(description="The accuracy of always answering the commonest class.")
    balanced_accuracy: float
    log_loss: float
    auc: float | None = Field(description="For two classes.")
    auc_interval: Interval | None = Field(None, description="DeLong, 95%.")
    baseline_log_loss: float | None = Field(
        None, description="Of always giving the classes' shares."
    )
    positive: str | None = Field(None, description="Of two classes, the one that is looked for.")
    threshold: float | None = Field(None, description="At which the answers were made, if any.")
    average_precision: float | None = Field(None, description="The area under precision by recall.")
    ks: float | None = Field(
        None, description="The greatest gap between recall and false positive rate."
    )
    brier: float | None = Field(None, description="The mean squared error of the probability.")
    cutoffs: list[Cutoff] | None = Field(None, description="At most 100, the highest first.")
    leaf_cutoffs: list[Cutoff] | None = Field(
        None, description="For one tree, as trained: the same at its leaves' own probabilities."
    )
    per_class: dict[str, ClassScores]
    confusion_matrix: ConfusionMatrix


class RegressionScores(Scores):
    r2: float | None = Field(description="Null if the target never varies.")
    baseline: float = Field(description="The R² of always answering the mean.")
    r2_interval: Interval | None = Field(None, description="95%.")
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
    example: str | float | None = Field(None, description="A typical value from training.")


class ModelSummary(Shape):
    id: str
    created_at: str
    name: str | None
    aliases: list[str] = Field(description="The aliases that name it now.")
    data_sha256: str | None = Field(
        description="Of the file or JSON body that it was trained on; null if that was not kept."
    )
    algorithm: Algorithm
    task: Task
    target: str
    classes: list[str] | None
    positive: str | None = Field(None, description="Of two classes, the one that is looked for.")
    threshold: float | None = Field(
        None, description="The probability from which it is the answer."
    )
    rows: int
    trees: int = Field(1, description="More than one in an ensemble.")
    leaves: int
    depth: int
    features: list[FeatureSummary]
    ignored: list[Ignored]
    options: dict[str, object]
    notes: list[str]
    reading: Reading
    evaluation: Evaluation | None


class FeatureDrift(Shape):
    name: str = Field(description="The column.")
    psi: float = Field(
        description="Population stability index: from 0.1 a shift, from 0.25 a large one."
    )
    unknown: float = Field(description="The share of rows in which it is blank.")
    never_seen: float = Field(description="The share with a category that training never saw.")
    out_of_range: float = Field(description="The share far outside the training range.")


class Drift(Shape):
    rows: int = Field(description="Of the table that was sent.")
    prediction_psi: float = Field(description="The same index, of the model's predictions.")
    features: list[FeatureDrift] = Field(description="The greatest `psi` first.")
    notes: list[str] = Field(description="What has moved by more than chance, in plain words.")
