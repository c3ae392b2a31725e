"""What the client and the library return. The fields are those of the API's replies."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

Json = dict[str, Any]


@dataclass(slots=True)
class _Result:
    @classmethod
    def of(cls, reply: Json) -> Self:
        """Fields that a newer server adds are passed over."""
        known = cls.__dataclass_fields__
        return cls(**{name: value for name, value in reply.items() if name in known})


@dataclass(slots=True)
class Feature(_Result):
    name: str
    type: Literal["numeric", "categorical", "boolean", "date", "time"]
    missing: int
    importance: float
    required: bool
    categories: list[str] | None


@dataclass(slots=True)
class Evaluation(_Result):
    """The scores of the other task are None."""

    method: str
    rows: int
    baseline: float
    accuracy: float | None = None
    accuracy_interval: list[float] | None = None
    balanced_accuracy: float | None = None
    log_loss: float | None = None
    auc: float | None = None
    per_class: dict[str, dict[str, float]] | None = None
    confusion_matrix: Json | None = None
    r2: float | None = None
    rmse: float | None = None
    baseline_rmse: float | None = None
    mae: float | None = None
    r2_interval: list[float] | None = None
    baseline_log_loss: float | None = None
    positive: str | None = None
    threshold: float | None = None
    auc_interval: list[float] | None = None
    average_precision: float | None = None
    ks: float | None = None
    brier: float | None = None
    cutoffs: list[dict[str, float]] | None = None
    calibration: list[dict[str, float]] | None = None
    sizes: list[dict[str, float | None]] | None = None
    ensemble: dict[str, float | None] | None = None


@dataclass(slots=True)
class Drift(_Result):
    rows: int
    prediction_psi: float
    features: list[Json]
    notes: list[str]


@dataclass(slots=True)
class Scored(_Result):
    """How many rows a scored file had: in all, and with each kind of odd value."""

    rows: int = 0
    unknown: int = 0
    never_seen: int = 0
    out_of_range: int = 0


def count_header(field_name: str) -> str:
    """The header of a reply that holds a field of `Scored`."""
    kind = "" if field_name == "rows" else f"-{field_name.replace('_', '-').title()}"
    return f"Gaintree{kind}-Rows"


@dataclass(slots=True)
class Summary(_Result):
    name: str | None
    algorithm: str
    task: Literal["classification", "regression"]
    target: str
    classes: list[str] | None
    rows: int
    leaves: int
    depth: int
    features: list[Feature]
    ignored: list[dict[str, str]]
    options: Json
    notes: list[str]
    reading: Json
    evaluation: Evaluation | None
    trees: int = field(default=1, kw_only=True)
    positive: str | None = field(default=None, kw_only=True)
    threshold: float | None = field(default=None, kw_only=True)

    @classmethod
    def from_summary(cls, summary: Json) -> Self:
        features = [Feature.of(feature) for feature in summary["features"]]
        evaluation = summary["evaluation"] and Evaluation.of(summary["evaluation"])
        return cls.of(summary | {"features": features, "evaluation": evaluation})


@dataclass(slots=True)
class Model(Summary):
    """A model that a server keeps."""

    id: str
    created_at: str


@dataclass(slots=True)
class Prediction(_Result):
    value: str | float
    probabilities: dict[str, float] | None = None
    notes: list[str] = field(default_factory=list)
    reason: str | None = None
    path: list[Json] | None = None
    branches: list[Json] | None = None
    leaf: int | None = None
    base: float | None = None
    scale: str | None = None
    contributions: list[Json] | None = None


@dataclass(slots=True)
class Job(_Result):
    id: str
    created_at: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    model_id: str | None
    error: str | None


@dataclass(slots=True)
class Alias(_Result):
    name: str
    model_id: str
    updated_at: str
