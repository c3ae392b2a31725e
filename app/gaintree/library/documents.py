"""Loading a model from its JSON document."""

from typing import Annotated, Any, Literal

import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from gaintree.domain.learners import LEARNERS
from gaintree.domain.messages import quote
from gaintree.domain.models.document import check_tree, tree_from_lists
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import Feature, FeatureType
from gaintree.domain.schema.text import UNKNOWN, category_key, tidy
from gaintree.domain.types import Json, Task
from gaintree.errors import InvalidInputError
from gaintree.exports.document import FORMAT, VERSION
from gaintree.library.options import Algorithm
from gaintree.library.shapes import Evaluation, Ignored, Reading
from gaintree.tables.options import Limits

Indexes = Annotated[list[Annotated[int, Field(ge=-1, lt=2**31)]], Field(fail_fast=True)]
Numbers = Annotated[list[float], Field(fail_fast=True)]
_Plain = str | bool | int | float


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class TreeLists(_Strict):
    """Arrays by node, in level order."""

    kind: Indexes
    column: Indexes
    first_child: Indexes
    children: Indexes
    category_starts: Indexes
    categories: Indexes
    class_starts: Indexes
    classes: Indexes
    threshold: Numbers
    unknown: Numbers
    rows: Numbers
    impurity: Numbers
    value: Numbers
    trust: Numbers
    class_rows: Numbers
    class_weights: Numbers
    working: Annotated[list[float | None], Field(fail_fast=True)]


class FeatureEntry(_Strict):
    name: str = Field(min_length=1)
    type: FeatureType
    missing: int = Field(ge=0)
    categories: list[str]
    case_sensitive: bool
    blanks: list[str]
    decimal: Literal[".", ","] | None
    unit: str
    date_order: Literal["dmy", "mdy", "ymd"] | None
    has_time: bool
    is_scaled: bool = False


class Document(_Strict):
    """The `json` export of a model."""

    format: Literal["gaintree"]
    version: Literal[1]
    name: str | None = Field(max_length=200)
    algorithm: Algorithm
    target: FeatureEntry
    features: list[FeatureEntry]
    columns: list[str]
    options: dict[str, _Plain | list[str] | dict[str, float]]
    ignored: list[Ignored]
    notes: list[str]
    reading: Reading
    evaluation: Evaluation | None
    tree: TreeLists


def load(stored: str | bytes) -> Model:
    """A document that was checked before it was stored."""
    return _model(orjson.loads(stored))


def load_foreign(document: Any, limits: Limits) -> Model:
    """A document from anywhere, checked in full before any kernel sees it."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InvalidInputError("This is no Gaintree model. Send a model's json export.")
    if document.get("version") != VERSION:
        raise InvalidInputError(
            f"The document has version {quote(document.get('version'))}, and this server reads "
            f"version {VERSION}. Import it on a server at least as new as the one that wrote it."
        )
    try:
        TypeAdapter(Document).validate_python(document, strict=True, extra="forbid")
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = quote(".".join(map(str, fault["loc"])))
        raise InvalidInputError(f"The document is not valid at {where}: {fault['msg']}.") from None
    model = _model(document)
    limits.check_shape(0, len(model.columns))
    limits.check_classes(len(model.classes), quote(model.target.name))
    _check_features(model)
    check_tree(model.tree, model.features, len(model.classes))
    return model


def _model(document: Json) -> Model:
    def feature(entry: Json) -> Feature:
        lists: Json = {key: tuple(entry[key]) for key in ("categories", "blanks")}
        return Feature(**entry | lists)

    task: Task = "classification" if document["target"]["categories"] else "regression"
    return Model(
        (tree_from_lists(document["tree"], len(document["features"])),),
        tuple(map(feature, document["features"])),
        feature(document["target"]),
        tuple(document["columns"]),
        document["algorithm"],
        task,
        LEARNERS[document["algorithm"]].criteria.get(task, "squared_error"),
        document["name"],
        document["options"],
        tuple(document["ignored"]),
        tuple(document["notes"]),
        document["reading"],
        document["evaluation"],
    )


def _check_features(model: Model) -> None:
    names, columns = {feature.name for feature in model.features}, set(model.columns)
    is_whole = len(names) == len(model.features) and len(columns) == len(model.columns)
    if (
        not is_whole
        or names - columns
        or model.target.name in columns
        or model.target.type in ("date", "time")
    ):
        raise InvalidInputError("The document's target, features and columns do not agree.")
    for feature in (*model.features, model.target):
        labels = feature.categories
        keys = {category_key(label, feature.case_sensitive) for label in labels}
        is_tidy = all(
            x == tidy(x) and x not in UNKNOWN and x.lower() not in feature.blanks for x in labels
        )
        if bool(labels) == feature.is_ordered or len(keys) < len(labels) or not is_tidy:
            raise InvalidInputError(
                f"The categories of {quote(feature.name)} do not fit its type, or are not distinct."
            )
