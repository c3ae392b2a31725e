"""The shapes of requests and replies, for the OpenAPI document."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import Path
from pydantic import ConfigDict, Field

from gaintree.domain.schema.features import FeatureType
from gaintree.domain.trees.ensemble import Scale
from gaintree.domain.types import Criterion, Json, Task
from gaintree.library.shapes import ModelSummary, Reading, Shape
from gaintree.server.services.names import EXAMPLE

Cell = str | float | bool | None
Rows = list[dict[str, Cell]] | list[list[Cell]]
Responses = dict[int | str, Json]

REFERENCE = "#/components/schemas/{model}"
TEXT = {"type": "string"}
FILE = {"type": "string", "format": "binary"}
_BINARY = ("application/octet-stream", "application/vnd.apache.parquet")


def example(value: Any) -> Any:
    return {"example": {"value": value}}


def reference(shape: str) -> Json:
    return {"$ref": REFERENCE.format(model=shape)}


def reply_headers(descriptions: Mapping[str, str]) -> Json:
    return {name: {"description": text, "schema": TEXT} for name, text in descriptions.items()}


def content(*media_types: str) -> Json:
    """Of a reply that is no JSON."""
    return {kind: {"schema": FILE if kind in _BINARY else TEXT} for kind in media_types}


def by_a_model(*media_types: str, headers: Mapping[str, str] | None = None) -> Responses:
    """The `responses` of a route that a model answers, in these forms besides JSON."""
    named = {"Gaintree-Model": "The id of the model that answered.", **(headers or {})}
    return {200: {"headers": reply_headers(named), "content": content(*media_types)}}


ModelName = Annotated[
    str,
    Path(
        description="A model's id, an alias, or `example` for the newest model of that name.",
        openapi_examples=example(EXAMPLE),
    ),
]


class Query(Shape):
    model_config = ConfigDict(extra="forbid", defer_build=False)


class PageQuery(Query):
    limit: int = Field(50, ge=1, le=1000, description="The most items to give.")
    cursor: str | None = Field(None, description="The `next` of the page before.")


class ModelQuery(PageQuery):
    search: str = Field(
        "",
        max_length=200,
        description="Only models with this in their name or target, in any case.",
    )


class Renaming(Query):
    name: str | None = Field(
        max_length=200, examples=[EXAMPLE], description="The new label, or null for none."
    )


class Problem(Shape):
    """A refusal, as RFC 9457 has it."""

    type: str = Field(description="Always `about:blank`: the status is the kind of problem.")
    title: str = Field(description="The name of the status.")
    status: int = Field(description="The HTTP status.")
    detail: str = Field(description="What is wrong, where, and what to send instead.")
    sheets: list[str] | None = Field(None, description="A workbook's, if one must be chosen.")


class ModelPage(Shape):
    """A page of models."""

    items: list[ModelSummary] = Field(description="Newest first.")
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


class Condition(Shape):
    feature: str = Field(description="The column that is tested.")
    op: Literal["=", "in", "not in", "<=", ">", "is known", "is unknown"] = Field(
        description="How its value is compared."
    )
    value: str | float | list[str] | None = Field(
        description="What it is compared with; null for `is known` and `is unknown`."
    )
    unknown: float = Field(description="The share of an unknown value that takes this branch.")
    text: str = Field(description="As a person would say it, of the values that training saw.")


class Candidate(Shape):
    feature: str = Field(description="A column that could split the node.")
    gain: float = Field(description="The impurity that its best split removes.")
    gain_ratio: float | None = Field(
        description="The gain over the split information, if the algorithm has one."
    )
    threshold: float | str | None = Field(description="Where it would be cut; null for categories.")


class Node(Shape):
    id: int = Field(description="Its place in level order. The root is 0.")
    parent: int | None = Field(description="Its parent's id; null at the root.")
    condition: Condition | None = Field(description="The branch that leads here.")
    feature: str | None = Field(description="The column that this node tests.")
    children: int = Field(description="How many branches it has; 0 at a leaf.")
    value: str | float = Field(
        description="What it answers. In a tree of an ensemble, what it adds to the answer."
    )
    rows: float = Field(
        description="Its training rows. Unknown values and weights can make fractions."
    )
    distribution: dict[str, float] | None = Field(
        description="Those rows by class; null for regression."
    )
    probabilities: dict[str, float] | None = Field(description="As a prediction gives them.")
    mean: float | None = Field(
        description="For regression: of its own rows. `value` is its answer."
    )
    scores: dict[str, float] | None = Field(
        description="In an ensemble of over two classes: what it adds to each."
    )
    impurity: float | None = Field(description="By `criterion`; null in a tree of an ensemble.")
    candidates: list[Candidate] = Field(description="The working, for the first 200 splits.")


class Nodes(Shape):
    """A tree, or a part of one."""

    criterion: Criterion = Field(description="What `impurity` and `gain` measure.")
    nodes: list[Node] = Field(description="Flat, in level order.")


class Step(Shape):
    condition: Condition = Field(description="The branch that the row took.")
    value: str | float | None = Field(description="The row's value.")
    node: int = Field(description="The id of the node that it leads to.")
    rows: float = Field(description="That node's training rows.")
    distribution: dict[str, float] | None = Field(
        description="Those rows by class; null for regression."
    )


class Branch(Shape):
    weight: float = Field(description="The share of the row that took it.")
    node: int = Field(description="The id of the node where it ends.")
    value: str | float = Field(description="That node's answer.")
    path: list[Step] = Field(description="Its steps, from the fork.")


class Contribution(Shape):
    feature: str = Field(description="The column.")
    value: str | float | None = Field(description="The row's value.")
    contribution: float = Field(description="Its exact Shapley value, on the prediction's scale.")


class Prediction(Shape):
    value: str | float = Field(description="The answer: a class as text, or a number.")
    probabilities: dict[str, float] | None = Field(
        None, description="By class; absent for regression."
    )
    notes: list[str] | None = Field(None, description="Unknown or new values that steered it.")
    path: list[Step] | None = Field(
        None, description="With `explain`, of a tree: the steps from the root."
    )
    reason: str | None = Field(None, description="With `explain`: why, in one sentence.")
    leaf: int | None = Field(
        None, description="Of a tree: the node in `/tree` where the path ends."
    )
    base: float | None = Field(None, description="Of an ensemble: the answer before any column.")
    scale: Scale | None = Field(None, description="On which `base` and the contributions add up.")
    contributions: list[Contribution] | None = Field(
        None,
        description="The largest first: to `positive`, or else to the predicted class or value.",
    )
    branches: list[Branch] | None = Field(None, description="The heaviest, if it was blended.")
    row: dict[str, Cell] | None = Field(None, description="The row as given, if a file was sent.")


class Predictions(Shape):
    """The answers."""

    model_id: str = Field(description="The model that answered.")
    predictions: list[Prediction] = Field(description="In the order of the rows.")


class PreviewColumn(Shape):
    name: str = Field(description="As the table's header has it.")
    type: FeatureType | None = Field(description="How its cells would be read, if that is settled.")
    ignored: str | None = Field(description="Why it would be left out.")


class Preview(Shape):
    """The table as training would read it."""

    rows: int = Field(description="How many the table has.")
    columns: list[PreviewColumn] = Field(description="All of them, in the table's order.")
    first_rows: list[list[Cell]] = Field(
        description="The top of the table, in the order of `columns`."
    )
    target: str | None = Field(description="The column that would be predicted.")
    task: Task | None = Field(description="Whether the model would answer a class or a number.")
    reading: Reading = Field(description="How the file was read.")
    sheets: list[str] = Field(description="All of a workbook's; none for another format.")
    notes: list[str] = Field(description="What to know of the table, in plain words.")
    problem: str | None = Field(description="Why training with these options would be refused.")


class Job(Shape):
    """A training that runs in the background."""

    id: str = Field(description="For `GET /jobs/{id}`.")
    created_at: str = Field(description="When it was queued, in UTC.")
    name: str | None = Field(description="The name that its model is to have.")
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"] = Field(
        description="`queued`, then `running`, then one of the other three for good."
    )
    progress: float = Field(description="From 0 to 1.")
    model_id: str | None = Field(description="The model that it made, once it has succeeded.")
    error: str | None = Field(description="Why it failed, if it did.")


class JobPage(Shape):
    """A page of jobs."""

    items: list[Job] = Field(description="Newest first.")
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


class AliasTarget(Query):
    model_id: str = Field(
        examples=[EXAMPLE], description="The model that it is to name: an id, or another alias."
    )


class Alias(Shape):
    """A name that stands for a model."""

    name: str = Field(description="It stands wherever a model's id does.")
    model_id: str = Field(description="The model that it names.")
    updated_at: str = Field(description="When it last moved, in UTC.")


class MovedAlias(Alias):
    """The alias as it now is, and what the move changed."""

    previous_model_id: str | None = Field(description="What it named before; null if it is new.")
    notes: list[str] = Field(
        description="What may break for its callers: another target, other classes, or columns "
        "that the old model's table lacked."
    )


class AliasMove(Shape):
    model_id: str = Field(description="The model that it named from then on. It may be deleted.")
    at: str = Field(description="When, in UTC.")
    key: str | None = Field(description="The name of the API key that moved it, if it had one.")


class AliasHistory(Shape):
    """Every model that an alias has named."""

    items: list[AliasMove] = Field(description="Newest first.")


class Aliases(Shape):
    """All the aliases."""

    items: list[Alias] = Field(description="Each with the model that it names.")


class Key(Shape):
    """The key that was sent."""

    name: str | None = Field(description="The name that it was made with, if any.")
    scope: str = Field(description="`admin` or `predict`.")


class Health(Shape):
    """The probe passed."""

    status: Literal["ok"] = Field(description="Always `ok`.")
