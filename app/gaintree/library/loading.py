"""Loading a model from its JSON document."""

from typing import Annotated, Any, Literal

import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from gaintree.domain.learners import LEARNERS
from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.models.serialization import FORMAT, VERSION
from gaintree.domain.models.serialization.importing import check_model
from gaintree.domain.models.serialization.reading import model_of
from gaintree.domain.models.serialization.upgrading import upgraded
from gaintree.domain.schema.features import FeatureType
from gaintree.domain.trees.ensemble import Scale
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError
from gaintree.library.options import Algorithm, Threshold
from gaintree.tables.formats import FORMATS
from gaintree.tables.options import Limits
from gaintree.types.scores import Scores
from gaintree.types.tables import Ignored, Reading

Indexes = Annotated[list[Annotated[int, Field(ge=-1, lt=2**31)]], Field(fail_fast=True)]
Numbers = Annotated[list[float], Field(fail_fast=True)]
_Plain = str | bool | int | float


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class TreeLists(_Strict):
    """Arrays by node, in level order."""

    kind: Indexes = Field(
        description="0 leaf, 1 threshold, 2 a branch per category, 3 set of categories, 4 is known."
    )
    column: Indexes = Field(description="The tested feature's place; -1 at a leaf.")
    first_child: Indexes = Field(description="A node's children lie together from here.")
    children: Indexes = Field(description="How many it has.")
    unknown_child: Indexes = Field(
        [], description="The child that takes an unknown value; -1 if all do. From version 3 on."
    )
    category_starts: Indexes = Field(description="Where each node's part of `categories` starts.")
    categories: Indexes = Field(description="The categories that the tests list, by their places.")
    class_starts: Indexes = Field(
        description="Where each node's part of `classes` and `class_rows` starts."
    )
    classes: Indexes = Field(description="The classes that each node has rows of, by their places.")
    threshold: Numbers = Field(description="Values up to this go to the first child.")
    unknown: Numbers = Field(
        description="The share of an unknown value that comes here from the parent."
    )
    rows: Numbers = Field(description="Training rows.")
    impurity: Numbers = Field(description="By the algorithm's criterion.")
    value: Numbers = Field(
        description="The likeliest class's place, or the number that it answers."
    )
    trust: Numbers = Field(
        description="The factor on the step from its parent's probabilities to its own."
    )
    class_rows: Numbers = Field(description="The rows of each entry in `classes`.")
    class_weights: Numbers = Field(description="One for each class; none for regression.")
    probabilities: Numbers = Field(
        [], description="By node and class, if they do not follow from the rows."
    )
    mean: Numbers = Field([], description="Of its own rows, if that is not its answer.")
    working: Annotated[list[float | None], Field(fail_fast=True)] = Field(
        description="By split and feature: gain, gain ratio and threshold."
    )


class EnsembleLists(_Strict):
    """Arrays by node, tree after tree. The answer is `base` plus one leaf of each, on `scale`."""

    scale: Scale = Field(description="On which `base` and the leaves add up.")
    base: Numbers = Field(
        description="One for each output: a class each if there are over two, else just one."
    )
    tree_starts: Indexes = Field(description="Where each tree's nodes start.")
    kind: Indexes = Field(description="0 leaf, 1 threshold, 3 set of categories, 4 is known.")
    column: Indexes = Field(description="The tested feature's place; -1 at a leaf.")
    first_child: Indexes = Field(description="The second child is the next node.")
    unknown_child: Indexes = Field(description="The child that takes an unknown value.")
    category_starts: Indexes = Field(description="Where each node's part of `categories` starts.")
    categories: Indexes = Field(description="Those that go to the first child, by their places.")
    threshold: Numbers = Field(description="Values up to this go to the first child.")
    rows: Numbers = Field(description="Of those that its tree was grown on.")
    gain: Numbers = Field(description="The loss that the split removed.")
    output_starts: Indexes = Field(
        description="Where each node's part of `outputs` and `values` starts."
    )
    outputs: Indexes = Field(description="The outputs to which each leaf adds.")
    values: Numbers = Field(description="What it adds to each.")


class TreeMethod(_Strict):
    """How a single tree was made."""

    splits: Literal["greedy", "searched"] = Field(
        description="Whether each split was the best at its node, or a search chose them all."
    )
    prior: Literal["none", "parent", "teacher"] = Field(
        description="What a node's answer is pulled toward, from that of its own rows."
    )
    is_pooled: bool = Field(
        description="Whether leaves that broke a monotone constraint share their answers."
    )


class FeatureEntry(_Strict):
    name: str = Field(min_length=1, description="The column.")
    type: FeatureType = Field(description="How its cells are read.")
    missing: int = Field(ge=0, description="Unknown cells in training.")
    categories: list[str] = Field(description="Its values. A tree names each by its place here.")
    case_sensitive: bool = Field(description="Whether `a` and `A` are two values.")
    blanks: list[str] = Field(description="More texts that mean unknown, in lower case.")
    decimal: Literal[".", ","] | None = Field(description="The decimal mark.")
    unit: str = Field(description="The sign or word that its numbers carried.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        description="How to read a date such as 01/02/2024."
    )
    has_time: bool = Field(description="Whether its dates have a time of day.")
    is_scaled: bool = Field(False, description="Whether 130K is 130,000.")
    flag: Numbers = Field([], description="The two values of a number such as 0 or 1.")


class ProfileEntry(_Strict):
    is_ordered: bool = Field(description="Whether the bins are ranges, and not categories.")
    edges: Numbers = Field(
        description="The greatest number, or the category, of each bin but the last."
    )
    counts: list[Annotated[int, Field(ge=0, lt=2**31)]] = Field(
        description="Training rows by bin, and then the unknown."
    )
    low: float = Field(description="The least number in training.")
    high: float = Field(description="The greatest.")


class Document(_Strict):
    """The `json` export of a model."""

    format: Literal["gaintree"] = Field(description="Marks it as a Gaintree model.")
    version: Literal[1, 2, 3] = Field(
        description="Of this layout. A server reads its own and all earlier ones."
    )
    name: str | None = Field(max_length=200, description="A free label.")
    algorithm: Algorithm = Field(description="The one that grew it.")
    target: FeatureEntry = Field(description="The column that it predicts.")
    features: list[FeatureEntry] = Field(description="The columns that it could learn from.")
    columns: list[str] = Field(description="All of the training table's but the target, in order.")
    options: dict[str, _Plain | list[str] | dict[str, float]] = Field(
        description="The training options in effect."
    )
    ignored: list[Ignored] = Field(description="The columns that were left out.")
    notes: list[str] = Field(description="What to know of the table and the scores.")
    reading: Reading = Field(description="How the file was read.")
    evaluation: Scores | None = Field(description="Its scores on rows that it did not learn from.")
    tree: TreeLists | None = Field(None, description="The tree, unless it is an ensemble.")
    # From version 2 on.
    ensemble: EnsembleLists | None = Field(None, description="In place of `tree`.")
    rows: int | None = Field(None, ge=1, lt=2**53, description="How many it was trained on.")
    positive: str | None = Field(None, description="Of two classes, the one that is looked for.")
    threshold: Threshold | None = Field(
        None, description="The probability from which that is the answer."
    )
    profiles: list[ProfileEntry] = Field(
        [], description="For drift: one for each feature, then one for the answers."
    )
    method: TreeMethod | None = Field(None, description="Of a `tree`, from version 3 on.")
    data_sha256: str | None = Field(
        None, pattern="^[0-9a-f]{64}$", description="Of the training table, as it was sent."
    )


def load(stored: str | bytes) -> Model:
    """A document that was checked before it was stored."""
    return _model(upgraded(orjson.loads(stored)))


def load_foreign(document: Any, limits: Limits) -> Model:
    """A document from anywhere, checked in full before any kernel sees it."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InvalidInputError("This is no Gaintree model. Send a model's json export.")
    if document.get("version") not in range(1, VERSION + 1):
        raise InvalidInputError(
            f"The document has version {quote(document.get('version'))}, and this server reads "
            f"up to {VERSION}. Import it on a server at least as new as the one that wrote it."
        )
    try:
        TypeAdapter(Document).validate_python(document, strict=True, extra="forbid")
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = quote(".".join(map(str, fault["loc"])))
        raise InvalidInputError(f"The document is not valid at {where}: {fault['msg']}.") from None
    if document["reading"]["format"] not in FORMATS:
        known = ", ".join(FORMATS)
        raise InvalidInputError(
            f"The document is not valid at 'reading.format': it must be one of {known}."
        )
    if bool(document.get("tree")) == bool(document.get("ensemble")):
        raise InvalidInputError("The document must have either a tree or an ensemble.")
    document = upgraded(document)
    if document.get("tree") and not (
        document.get("method") and "unknown_child" in document["tree"]
    ):
        raise InvalidInputError("The document's tree must have its unknown_child and its method.")
    model = _model(document)
    check_model(model, document)
    limits.check_shape(0, len(model.columns))
    limits.check_classes(len(model.classes), quote(model.target.name))
    return model


def _model(document: Json) -> Model:
    learner = LEARNERS[document["algorithm"]]
    return model_of(document, learner.criteria, learner.is_textbook)
