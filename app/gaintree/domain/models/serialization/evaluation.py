"""Whether the scores in a document from elsewhere are those of its model."""

from dataclasses import replace

from gaintree.domain.models.model import Model
from gaintree.domain.models.serialization.checksum import checksum_of
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError
from gaintree.types.scores import ClassificationScores, Interval

_EDITED = (
    "The document was edited after it was exported, so its scores and notes are dropped. Its "
    "counts of rows, and the predictions that drift compares with, are still those of the model "
    "as it was trained. Evaluate it on a table with true answers."
)
_SHARES = ("accuracy", "balanced_accuracy", "auc", "average_precision", "ks", "brier", "threshold")


def check_evaluation(model: Model) -> None:
    """Whatever shows the scores relies on their fitting the target, and each other."""
    scores = model.evaluation
    if scores is None:
        return
    _require(("accuracy" in scores) == bool(model.classes), "it is of another task")
    _require(scores["rows"] > 0, "rows is out of range")
    if "accuracy" in scores:
        _check_interval("accuracy", scores["accuracy"], scores["accuracy_interval"])
        _check_interval("auc", scores["auc"], scores.get("auc_interval"))
        _check_class_scores(scores, model.classes)
    else:
        _check_interval("r2", scores["r2"], scores.get("r2_interval"))


def without_unearned_scores(model: Model, document: Json) -> Model:
    return replace(model, evaluation=None, notes=(_EDITED,)) if _is_edited(document) else model


def _is_edited(document: Json) -> bool:
    if document["version"] >= 3:
        return bool(document.get("checksum") != checksum_of(document))
    # Earlier versions have no checksum, so only this shows.
    scored_positive = (document["evaluation"] or {}).get("positive")
    return scored_positive not in (None, document.get("positive"))


def _check_interval(name: str, figure: float | None, interval: Interval | None) -> None:
    if interval:
        is_whole = figure is not None and interval[0] <= interval[1]
        _require(is_whole, f"{name}_interval does not fit {name}")


def _check_class_scores(scores: ClassificationScores, classes: tuple[str, ...]) -> None:
    if scores.get("positive") is not None or scores.get("auc_interval") or scores.get("cutoffs"):
        is_class = len(classes) == 2 and scores.get("positive") in classes
        _require(is_class, "positive is not one of two classes")
    _require(scores["per_class"].keys() == set(classes), "per_class does not list the classes")
    matrix = scores["confusion_matrix"]
    sizes = {len(matrix["counts"]), *map(len, matrix["counts"])}
    fits = tuple(matrix["labels"]) == classes and sizes == {len(classes)}
    _require(fits, "confusion_matrix does not fit the classes")
    for name in (*_SHARES, "baseline"):
        _require(_is_share(scores.get(name) or 0), f"{name} is out of range")
    cutoff_lists = {"cutoffs": scores.get("cutoffs"), "leaf_cutoffs": scores.get("leaf_cutoffs")}
    for name, cutoffs in cutoff_lists.items():
        for cutoff in cutoffs or ():
            shares = (figure for key, figure in cutoff.items() if key != "lift")
            _require(all(map(_is_share, shares)), f"a share in {name} is out of range")


def _is_share(figure: object) -> bool:
    return isinstance(figure, int | float) and 0 <= round(figure, 6) <= 1


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise InvalidInputError(
            f"The document's evaluation is not valid: {fault}. To import the model without "
            "scores, set evaluation to null."
        )
