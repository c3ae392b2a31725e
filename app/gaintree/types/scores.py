"""A model's scores on rows with true answers."""

from dataclasses import dataclass
from typing import Annotated, Any, NotRequired, final

from typing_extensions import TypedDict

from gaintree.types.base import ModelResult


class _TwoItems:
    """Tells Pydantic the length of a list, without importing it."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler(source) | {"min_length": 2, "max_length": 2}


Interval = Annotated[list[float], _TwoItems()]  # the lower end, then the upper


class ClassScores(TypedDict):
    precision: float
    """The share of the answers of this class that were right."""
    recall: float
    """The share of this class's rows that were found."""
    f1: float
    """The harmonic mean of the two."""
    rows: float
    """How many truly have this class."""


class ConfusionMatrix(TypedDict):
    labels: list[str]
    """The classes, in the order of the rows and columns."""
    counts: list[list[float]]
    """A row for each true class, a column per answer."""


class Cutoff(TypedDict):
    threshold: float
    """A row is flagged from this probability on."""
    flagged: float
    """The share of all rows that are flagged."""
    precision: float
    """The share of those that are positive."""
    recall: float
    """The share of the positive rows that are flagged."""
    false_positive_rate: float
    """The share of the others that are flagged."""
    lift: float
    """The precision, over the share of positives in all rows."""


class CalibrationBin(TypedDict):
    predicted: float
    """The mean probability, or value, given to these rows."""
    observed: float
    """Their share of positives, or their true mean."""
    rows: int
    """How many rows the bin has."""


class MainScores(TypedDict, total=False):
    accuracy: float | None
    """For classes."""
    auc: float | None
    """For two classes."""
    log_loss: float | None
    """For classes."""
    r2: float | None
    """For regression."""


class SizeScores(MainScores):
    leaves: int
    """The scores are of the best tree with at most so many."""


class _CommonScores(TypedDict):
    method: str
    """Which rows were held out."""
    rows: int
    """How many were scored."""
    calibration: NotRequired[list[CalibrationBin] | None]
    """For two classes and regression: predicted against true, in up to 10 bins."""
    sizes: NotRequired[list[SizeScores] | None]
    """For `auto`: 2, 4, 8, … leaves."""
    ensemble: NotRequired[MainScores | None]
    """For `auto`: the ensemble that taught it, which shows what being readable costs."""
    notes: NotRequired[list[str] | None]
    """For a table that was sent: its rows that have no true answer, or one that the model lacks."""


@final
class ClassificationScores(_CommonScores):
    accuracy: float
    """The share of right answers."""
    accuracy_interval: Interval
    """Wilson, 95%."""
    baseline: float
    """The accuracy of always answering the commonest class."""
    balanced_accuracy: float
    """The mean of the classes' recalls."""
    log_loss: float
    """In nats, with probabilities held above 1e-15."""
    auc: float | None
    """For two classes."""
    auc_interval: NotRequired[Interval | None]
    """95%, from DeLong's variance."""
    baseline_log_loss: NotRequired[float | None]
    """Of always giving the classes' shares."""
    positive: NotRequired[str | None]
    """Of two classes, the one that is looked for."""
    threshold: NotRequired[float | None]
    """At which the answers were made, if any."""
    average_precision: NotRequired[float | None]
    """The area under precision by recall."""
    ks: NotRequired[float | None]
    """The greatest gap between recall and false positive rate."""
    brier: NotRequired[float | None]
    """The mean squared error of the probability."""
    cutoffs: NotRequired[list[Cutoff] | None]
    """At most 100, the highest first."""
    leaf_cutoffs: NotRequired[list[Cutoff] | None]
    """For one tree, as trained: the same at its leaves' own probabilities."""
    per_class: dict[str, ClassScores]
    """Precision, recall and F1, by class."""
    confusion_matrix: ConfusionMatrix
    """True classes against answers."""


@final
class RegressionScores(_CommonScores):
    r2: float | None
    """Null if the target never varies."""
    baseline: float
    """The R² of always answering the mean."""
    r2_interval: NotRequired[Interval | None]
    """95%."""
    rmse: float
    """The root of the mean squared error, in the target's unit."""
    baseline_rmse: float
    """That of always answering the mean."""
    mae: float
    """The mean absolute error."""


# Both are final, so that a type checker can tell them apart by `"accuracy" in scores`.
Scores = ClassificationScores | RegressionScores


@dataclass(slots=True)
class Evaluation(ModelResult):
    """`Scores` for a Python caller, who can read any of them: those that do not apply are None.

    A reply leaves those out, so the fields are listed again here. A test holds the lists together.
    """

    method: str
    rows: int
    baseline: float
    accuracy: float | None = None
    accuracy_interval: Interval | None = None
    balanced_accuracy: float | None = None
    log_loss: float | None = None
    auc: float | None = None
    per_class: dict[str, ClassScores] | None = None
    confusion_matrix: ConfusionMatrix | None = None
    r2: float | None = None
    rmse: float | None = None
    baseline_rmse: float | None = None
    mae: float | None = None
    r2_interval: Interval | None = None
    baseline_log_loss: float | None = None
    positive: str | None = None
    threshold: float | None = None
    auc_interval: Interval | None = None
    average_precision: float | None = None
    ks: float | None = None
    brier: float | None = None
    cutoffs: list[Cutoff] | None = None
    leaf_cutoffs: list[Cutoff] | None = None
    calibration: list[CalibrationBin] | None = None
    sizes: list[SizeScores] | None = None
    ensemble: MainScores | None = None
    notes: list[str] | None = None

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, handler: Any) -> Any:
        """In JSON, and so in the OpenAPI document, it is the scores of one task."""
        return handler.generate_schema(Scores)

    def in_words(self) -> str:
        return "\n".join([self._scores_in_words(), *(self.notes or ())])

    def _scores_in_words(self) -> str:
        if self.accuracy is None or self.accuracy_interval is None:
            r2 = "undefined" if self.r2 is None else f"{self.r2:.3f}"
            return f"R² {r2}, RMSE {self.rmse:.4g}, MAE {self.mae:.4g} ({self.method})"
        low, high = self.accuracy_interval
        accuracy = (
            f"Accuracy {self.accuracy:.1%} ({low:.1%} to {high:.1%}) against a baseline of "
            f"{self.baseline:.1%} ({self.method})"
        )
        if not (self.auc_interval and self.per_class and self.positive):
            return accuracy
        low, high = self.auc_interval
        of_positive = self.per_class[self.positive]
        at = "" if self.threshold is None else f" at a threshold of {self.threshold:g}"
        return (
            f"{accuracy}\nAUC {self.auc:.3f} ({low:.3f} to {high:.3f}). For {self.positive}{at}, "
            f"recall {of_positive['recall']:.1%} and precision {of_positive['precision']:.1%}"
        )
