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
    name: str = Field(description="The column.")
    reason: str = Field(description="Why it was left out.")


class Reading(Shape):
    """What was found out about a file, or done to it, on the way to a table."""

    format: Annotated[str, one_of(FORMATS)] = Field(description="The kind of file.")
    compression: Literal["gzip", "zip"] | None = Field(
        None, description="How it was packed, if it was."
    )
    encoding: str | None = Field(None, description="Of a text file.")
    separator: str | None = Field(
        None, description="The character between cells, in delimited text."
    )
    sheet: str | None = Field(None, description="The one that was read, of a workbook.")
    lines_skipped: int = Field(0, description="Above the header.")
    rows_dropped: int = Field(0, description="Empty rows, totals and rows with no target.")
    spellings_merged: int = Field(
        0, description="Spellings that were taken as another's, such as `Yes` for `yes`."
    )


class ClassScores(Shape):
    precision: float = Field(description="The share of the answers of this class that were right.")
    recall: float = Field(description="The share of this class's rows that were found.")
    f1: float = Field(description="The harmonic mean of the two.")
    rows: float = Field(description="How many truly have this class.")


class ConfusionMatrix(Shape):
    labels: list[str] = Field(description="The classes, in the order of the rows and columns.")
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
    accuracy: float = Field(description="The share of right answers.")
    accuracy_interval: Interval = Field(description="Wilson, 95%.")
    baseline: float = Field(description="The accuracy of always answering the commonest class.")
    balanced_accuracy: float = Field(description="The mean of the classes' recalls.")
    log_loss: float = Field(description="In nats, with probabilities held above 1e-15.")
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
    per_class: dict[str, ClassScores] = Field(description="Precision, recall and F1, by class.")
    confusion_matrix: ConfusionMatrix = Field(description="True classes against answers.")


class RegressionScores(Scores):
    r2: float | None = Field(description="Null if the target never varies.")
    baseline: float = Field(description="The R² of always answering the mean.")
    r2_interval: Interval | None = Field(None, description="95%.")
    rmse: float = Field(description="The root of the mean squared error, in the target's unit.")
    baseline_rmse: float = Field(description="That of always answering the mean.")
    mae: float = Field(description="The mean absolute error.")


Evaluation = ClassificationScores | RegressionScores


class FeatureSummary(Shape):
    name: str = Field(description="The column.")
    type: FeatureType = Field(description="How its cells are read.")
    missing: int = Field(description="Unknown cells in training.")
    importance: float = Field(description="Its share of the impurity that the tree removes.")
    required: bool = Field(description="The tree tests it, so every row must have it.")
    categories: list[str] | None = Field(description="Its values, if it has at most 30.")
    example: str | float | None = Field(None, description="A typical value from training.")


class ModelSummary(Shape):
    """What a model predicts, from which columns, and how well."""

    id: str = Field(description="It never changes, and stands for the model in every path.")
    created_at: str = Field(description="When it was stored, in UTC.")
    name: str | None = Field(description="A free label, which need not be unique.")
    aliases: list[str] = Field(description="The aliases that name it now.")
    data_sha256: str | None = Field(
        description="Of the file or JSON body that it was trained on; null if that was not kept."
    )
    algorithm: Algorithm = Field(
        description="The one that grew it. Under 30 rows, `auto` hands over to `id3` or `cart`."
    )
    task: Task = Field(description="Whether it answers a class or a number.")
    target: str = Field(description="The column that it predicts.")
    classes: list[str] | None = Field(description="The possible answers; null for regression.")
    positive: str | None = Field(None, description="Of two classes, the one that is looked for.")
    threshold: float | None = Field(
        None, description="The probability from which it is the answer."
    )
    rows: int = Field(description="How many it was trained on.")
    trees: int = Field(1, description="More than one in an ensemble.")
    leaves: int = Field(description="In all its trees.")
    depth: int = Field(description="The most tests on any path.")
    features: list[FeatureSummary] = Field(description="The columns that it could learn from.")
    ignored: list[Ignored] = Field(description="The columns that were left out.")
    options: dict[str, object] = Field(description="The training options in effect.")
    notes: list[str] = Field(
        description="What to know of the table and the scores, in plain words."
    )
    reading: Reading = Field(description="How the file was read.")
    evaluation: Evaluation | None = Field(
        description="Its scores on rows that it did not learn from; null if none were taken."
    )


class FeatureDrift(Shape):
    name: str = Field(description="The column.")
    psi: float = Field(
        description="Population stability index: from 0.1 a shift, from 0.25 a large one."
    )
    unknown: float = Field(description="The share of rows in which it is blank.")
    never_seen: float = Field(description="The share with a category that training never saw.")
    out_of_range: float = Field(description="The share far outside the training range.")


class Drift(Shape):
    """How far a table has moved from the training table."""

    rows: int = Field(description="Of the table that was sent.")
    prediction_psi: float = Field(description="The same index, of the model's predictions.")
    features: list[FeatureDrift] = Field(description="The greatest `psi` first.")
    notes: list[str] = Field(description="What has moved by more than chance, in plain words.")
