"""scikit-learn estimators, on `gaintree.fit` and the library's own prediction path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "gaintree.sklearn needs scikit-learn: pip install 'gaintree[sklearn]'"
    ) from error

from gaintree.domain.models.model import PredictionArrays
from gaintree.domain.schema.dates import read_date
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.numbers import read_number
from gaintree.domain.schema.text import cell_text, tidy
from gaintree.domain.types import Floats, Json
from gaintree.errors import InvalidInputError
from gaintree.python.arguments import as_list, is_pandas, is_polars_frame
from gaintree.python.arrays import answers_to
from gaintree.python.categories import training_options
from gaintree.python.frames import matrix_names
from gaintree.python.local import LocalModel, fit_source
from gaintree.python.sources import EveryColumnSource

__all__ = ["GaintreeClassifier", "GaintreeRegressor"]

_NO_COLUMN = "none"  # as `group` or `time`, it turns off the search for one


class _InvalidValueError(InvalidInputError, ValueError):
    """scikit-learn's callers expect a ValueError."""


@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Pickles hold `model_`, `_columns` and `_places`, so those names must stay."""

    algorithm: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: int | None = None
    prune: bool | None = None
    trees: int | None = None
    learning_rate: float | None = None
    ignore: list[str] | None = None
    categorical: list[str] | None = None
    ordered: Mapping[str, Sequence[Any]] | list[str] | None = None
    numeric: list[str] | None = None
    increasing: list[str] | None = None
    decreasing: list[str] | None = None
    group: str | None = None
    time: str | None = None
    missing: Mapping[str, Sequence[Any]] | list[str] | None = None
    decimal: str | None = None
    date_order: str | None = None
    case_sensitive: bool | None = None
    evaluate: bool = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @property
    def feature_importances_(self) -> Floats:
        """One for each column of X. A column that training left out has 0."""
        check_is_fitted(self)
        shares = {feature.name: feature.importance for feature in self.model_.features}
        return np.array([shares.get(name, 0.0) for name in self._columns])

    def _fit(self, X: Any, y: Any, target: Any, weights: Floats | None, options: Json) -> None:
        """`target` is `y` as the library is to read it."""
        check_consistent_length(X, target)
        names = [str(name) for name in X.columns] if _is_frame(X) else matrix_names(X)
        options = self.get_params() | options
        options["target"] = _unused_name(getattr(y, "name", None), "target", names)
        added = {options["target"]: target}
        if weights is not None:
            options["weight"] = _unused_name(None, "sample_weight", [*names, *added])
            added[options["weight"]] = weights
        options = training_options(X, options)
        if _NO_COLUMN not in names:
            options = {"group": _NO_COLUMN, "time": _NO_COLUMN} | options
        try:
            self.model_: LocalModel = fit_source(EveryColumnSource(X, options, added))
        except InvalidInputError as error:
            raise _InvalidValueError(error.detail) from None
        # The model has the names tidied, unless it dropped a column with no name and no values.
        tidied = self.model_._model.columns
        self._columns = list(tidied[: len(names)]) if len(tidied) >= len(names) else names

    def _checked(self, X: Any, y: Any = "no_validation", reset: bool = False) -> Any:
        """X as a frame or an array, checked against the fit's unless this is a new one."""
        if not _is_frame(X):
            if isinstance(X, list) and _has_texts(X):
                X = np.array(X, object)  # or its numbers would become texts too
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        # scikit-learn's check of a frame's names takes longer than predicting a row.
        if reset or not self._has_fitted_names(X):
            validate_data(self, X, y, reset=reset, skip_check_array=True)
        return X

    def _has_fitted_names(self, X: Any) -> bool:
        names = getattr(self, "feature_names_in_", None)
        return names is not None and _is_frame(X) and list(X.columns) == names.tolist()

    def _answers(self, X: Any) -> PredictionArrays:
        check_is_fitted(self, "model_")
        try:
            return answers_to(self.model_._predictor, self._checked(X), self._columns)
        except InvalidInputError as error:
            raise _InvalidValueError(error.detail) from None


@dataclass(kw_only=True, eq=False, repr=False)
class GaintreeClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """The parameters are Gaintree's training options, and None leaves one to its default.

    X is a pandas or Polars frame as it is, or a matrix, whose columns are named x0, x1, …
    After `fit`, `model_` is the `LocalModel`, which explains, draws and exports.
    """

    class_weight: str | Mapping[Any, float] | None = None
    positive: Any = None
    threshold: float | None = None
    cut_penalty: bool | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X = self._checked(X, y, reset=True)
        # scikit-learn would make floats of pandas' Int64 and boolean.
        given = y.to_numpy() if hasattr(y, "to_numpy") else y
        labels = check_array(given, dtype=None, ensure_2d=False, input_name="y")
        labels = column_or_1d(labels, warn=True)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        texts = _class_texts(self.classes_.tolist(), self.missing)
        text_of = dict(zip(self.classes_.tolist(), texts, strict=True))
        options: Json = {"task": "classification"}
        weights = _checked_weights(sample_weight, X)
        check_consistent_length(X, codes)
        learned = np.flatnonzero(np.bincount(codes, weights))  # less any whose rows all weigh 0
        if self.positive is not None:
            options["positive"] = text_of.get(self.positive, self.positive)
        elif len(learned) == 2:  # scikit-learn's positive class is the second
            options["positive"] = texts[learned[1]]
        if isinstance(self.class_weight, Mapping):
            options["class_weight"] = {
                text_of.get(label, label): float(weight)
                for label, weight in self.class_weight.items()
            }
        try:
            self._fit(X, y, np.array(texts, object)[codes], weights, options)
        except _InvalidValueError as error:
            if len(learned) > 1:
                raise
            raise _InvalidValueError(f"y has only one class. {error.detail}") from None
        # The place in `classes_` of each of the model's classes. The model orders them in its own
        # way, and lacks one whose rows all weigh 0.
        target = self.model_._model.target
        place_of = {target.encode(text): place for place, text in enumerate(texts)}
        self._places = np.array([place_of[code] for code in range(len(target.categories))])
        return self

    def predict(self, X: Any) -> Any:
        codes = self._answers(X).values.astype(np.int64)
        return self.classes_[self._places[codes]]

    def predict_proba(self, X: Any) -> Floats:
        probabilities = self._answers(X).probabilities
        if self._places.tolist() == list(range(len(self.classes_))):
            return probabilities
        reordered = np.zeros((len(probabilities), len(self.classes_)))
        reordered[:, self._places] = probabilities
        return reordered


class GaintreeRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """As `GaintreeClassifier`, for a target that is a number."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X = self._checked(X, y, reset=True)
        numbers = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        weights = _checked_weights(sample_weight, X)
        self._fit(X, y, column_or_1d(numbers, warn=True), weights, {"task": "regression"})
        return self

    def predict(self, X: Any) -> Floats:
        return self._answers(X).values


def _is_frame(X: Any) -> bool:
    return (is_pandas(X) or is_polars_frame(X)) and len(X.shape) == 2


def _has_texts(rows: list[Any]) -> bool:
    return np.asarray(rows).dtype.kind == "U"


def _unused_name(wanted: object, default: str, names: list[str]) -> str:
    name = tidy(str(wanted or "")) or default
    taken = {tidy(other).lower() for other in names}
    while name.lower() in taken:
        name += "_"
    return name


def _checked_weights(sample_weight: Any, X: Any) -> Floats | None:
    if sample_weight is None:
        return None
    given = np.full(X.shape[0], sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights: Floats = check_array(given, dtype=np.float64, ensure_2d=False)
    if weights.shape != X.shape[:1]:
        raise ValueError(f"sample_weight has the shape {weights.shape}, for {X.shape[0]} rows.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, so there are no rows to learn from.")
    return weights


def _class_texts(labels: list[Any], missing: Any) -> list[str]:
    """The labels as the model's classes. Those that it would merge or drop get numbered.

    To the library `a` and `A` are one class, as are `1,000` and `1000`, and `?` is a blank.
    """
    texts = [tidy(cell_text(label)) for label in labels]
    blanks = tuple(str(text).lower() for text in as_list(missing) if not isinstance(text, Mapping))
    feature = Feature("", "categorical", categories=tuple(texts), blanks=blanks)
    is_plain = feature.has_number_labels or not any(read_number(t) or read_date(t) for t in texts)
    stay_apart = is_plain and [feature.encode(text) for text in texts] == list(range(len(texts)))
    if stay_apart:
        return texts
    return [f"class {place} ({text})" for place, text in enumerate(texts)]
