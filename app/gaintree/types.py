"""What the client and the library return. The fields are those of the API's replies."""

import gc
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from itertools import starmap
from typing import Any, Literal, Self

import msgspec
from msgspec.structs import astuple

from gaintree.errors import GaintreeError
from gaintree.python.notebook import model_html

Json = dict[str, Any]

_SHOWN_COLUMNS = 10


@dataclass(slots=True)
class _Result:
    @classmethod
    def of(cls, reply: Json) -> Self:
        """Fields that a newer server adds are passed over."""
        known = cls.__dataclass_fields__
        return cls(**{name: value for name, value in reply.items() if name in known})


@dataclass(slots=True)
class _Answered(_Result):
    """`model_id` is of the server's model that answered. It plays no part in equality."""

    model_id: str | None = field(default=None, kw_only=True, compare=False)


@dataclass(slots=True)
class Feature(_Result):
    name: str
    type: Literal["numeric", "categorical", "boolean", "date", "time"]
    missing: int
    importance: float
    required: bool
    categories: list[str] | None


@dataclass(slots=True)
class Evaluation(_Answered):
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
    leaf_cutoffs: list[dict[str, float]] | None = None
    calibration: list[dict[str, float]] | None = None
    sizes: list[dict[str, float | None]] | None = None
    ensemble: dict[str, float | None] | None = None

    def in_words(self) -> str:
        if self.accuracy is None or self.accuracy_interval is None:
            r2 = "undefined" if self.r2 is None else f"{self.r2:.3f}"
            return f"R² {r2}, RMSE {self.rmse:.4g}, MAE {self.mae:.4g} ({self.method})"
        low, high = self.accuracy_interval
        line = (
            f"Accuracy {self.accuracy:.1%} ({low:.1%} to {high:.1%}) against a baseline of "
            f"{self.baseline:.1%} ({self.method})"
        )
        if not (self.auc_interval and self.per_class and self.positive):
            return line
        (low, high), own = self.auc_interval, self.per_class[self.positive]
        at = "" if self.threshold is None else f" at a threshold of {self.threshold:g}"
        return (
            f"{line}\nAUC {self.auc:.3f} ({low:.3f} to {high:.3f}). For {self.positive}{at}, "
            f"recall {own['recall']:.1%} and precision {own['precision']:.1%}"
        )


@dataclass(slots=True)
class Drift(_Answered):
    rows: int
    prediction_psi: float
    features: list[Json]
    notes: list[str]


@dataclass(slots=True)
class Scored(_Answered):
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
    data_sha256: str | None = field(default=None, kw_only=True)

    @classmethod
    def from_summary(cls, summary: Json) -> Self:
        features = [Feature.of(feature) for feature in summary["features"]]
        evaluation = summary["evaluation"] and Evaluation.of(summary["evaluation"])
        return cls.of(summary | {"features": features, "evaluation": evaluation})

    def in_words(self) -> str:
        leaves = f"{self.leaves:,} lea{'f' if self.leaves == 1 else 'ves'}"
        trees = f" in {self.trees:,} trees" if self.trees > 1 else ""
        return f"{self.algorithm} for {self.target}, {leaves}{trees} from {self.rows:,} rows"

    def _html(self, title: str, export: Callable[[str], str] | None) -> str:
        lines = [self.in_words()]
        lines += self.evaluation.in_words().splitlines() if self.evaluation else []
        svg, notes = None, self.notes
        try:
            svg = export("svg") if export and self.trees == 1 else None
        except GaintreeError as error:
            notes = [f"The tree is not drawn. {error}", *notes]
        ranked = sorted(self.features, key=lambda feature: -feature.importance)[:_SHOWN_COLUMNS]
        importances = [(f.name, f.importance) for f in ranked if f.importance]
        return model_html(title, lines, svg, importances, notes)


@dataclass
class Model(Summary):
    """A model that a server keeps. Its `aliases` come and go, and play no part in equality."""

    id: str
    created_at: str
    aliases: list[str] = field(default_factory=list, compare=False)

    def _repr_html_(self) -> str:
        labels = ", ".join(filter(None, [self.name, *self.aliases]))
        title = f"Model {self.id} ({labels})" if labels else f"Model {self.id}"
        return self._html(title, vars(self).get("_export"))

    def drawn_by(self, export: Callable[[str], str]) -> Self:
        """Give it the means to fetch its drawing. That is no field, and a pickle leaves it out."""
        vars(self)["_export"] = export
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_summary, (asdict(self),)


@dataclass(slots=True)
class Prediction(_Answered):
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


# msgspec fills a struct several times as quickly as a dataclass, or as orjson does a dict.
_Sent = msgspec.defstruct(
    "_Sent",
    [(name, Any, [] if name == "notes" else None) for name in Prediction.__match_args__],
)
_Reply = msgspec.defstruct("_Reply", [("predictions", list[_Sent])])  # type: ignore[valid-type]


def predictions_in(reply: bytes, model_id: str | None = None) -> list[Prediction]:
    """Fields that a newer server adds are passed over."""
    # None of them is garbage, and looking for some among a million would take most of the time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        (sent,) = astuple(msgspec.json.decode(reply, type=_Reply))
        predictions = list(starmap(Prediction, map(astuple, sent)))
        del sent
    finally:
        if was_collecting:
            gc.enable()
    for prediction in predictions:
        prediction.model_id = model_id
    return predictions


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
    """Only one that has just been moved has `previous_model_id` and `notes`."""

    name: str
    model_id: str
    updated_at: str
    previous_model_id: str | None = field(default=None, compare=False)
    notes: list[str] = field(default_factory=list, compare=False)


@dataclass(slots=True)
class AliasMove(_Result):
    model_id: str
    at: str
    key: str | None
