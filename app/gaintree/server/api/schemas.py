"""The shapes of requests and replies, for the OpenAPI document."""

from typing import Annotated, Any, Literal

from fastapi import Path
from pydantic import ConfigDict, Field

from gaintree.domain.schema.features import FeatureType
from gaintree.domain.trees.ensemble import Scale
from gaintree.domain.types import Criterion, Task
from gaintree.library.shapes import ModelSummary, Reading, Shape
from gaintree.server.services.names import EXAMPLE

Cell = str | float | bool | None
Rows = list[dict[str, Cell]] | list[list[Cell]]


def example(value: Any) -> Any:
    return {"example": {"value": value}}


def with_header(name: str, description: str) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    return {200: {"headers": {name: {"description": description, "schema": {"type": "string"}}}}}


def by_a_model(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that a model answers, in these forms besides JSON."""
    named = with_header("Gaintree-Model", "The id of the model that answered.")
    return {200: named[200] | {"content": {media_type: {} for media_type in media_types}}}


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
    limit: int = Field(50, ge=1, le=1000)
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
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str = Field(description="What is wrong, where, and what to send instead.")
    sheets: list[str] | None = Field(None, description="A workbook's, if one must be chosen.")


class ModelPage(Shape):
    items: list[ModelSummary]
    next: str | None


class Condition(Shape):
    feature: str
    op: Literal["=", "in", "not in", "<=", ">", "is known", "is unknown"]
    value: str | float | list[str] | None
    unknown: float = Field(description="The share of an unknown value that takes this branch.")
    text: str = Field(description="As a person would say it, of the values that training saw.")


class Candidate(Shape):
    feature: str
    gain: float
    gain_ratio: float | None
    threshold: float | str | None


class Node(Shape):
    id: int
    parent: int | None
    condition: Condition | None = Field(description="The branch that leads here.")
    feature: str | None = Field(description="The column that this node tests.")
    children: int
    value: str | float
    rows: float
    distribution: dict[str, float] | None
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
    criterion: Criterion
    nodes: list[Node]


class Step(Shape):
    condition: Condition
    value: str | float | None = Field(description="The row's value.")
    node: int
    rows: float
    distribution: dict[str, float] | None


class Branch(Shape):
    weight: float
    node: int
    value: str | float
    path: list[Step]


class Contribution(Shape):
    feature: str = Field(description="The column.")
    value: str | float | None = Field(description="The row's value.")
    contribution: float = Field(description="Its exact Shapley value, on the prediction's scale.")


class Prediction(Shape):
    value: str | float
    probabilities: dict[str, float] | None = None
    notes: list[str] | None = Field(None, description="Unknown or new values that steered it.")
    path: list[Step] | None = None
    reason: str | None = None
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
    model_id: str
    predictions: list[Prediction]


class PreviewColumn(Shape):
    name: str
    type: FeatureType | None
    ignored: str | None = Field(description="Why it would be left out.")


class Preview(Shape):
    rows: int
    columns: list[PreviewColumn]
    first_rows: list[list[Cell]]
    target: str | None
    task: Task | None
    reading: Reading
    sheets: list[str] = Field(description="All of a workbook's; none for another format.")
    notes: list[str]
    problem: str | None = Field(description="Why training with these options would be refused.")


class Job(Shape):
    id: str
    created_at: str
    name: str | None = Field(description="The name that its model is to have.")
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float = Field(description="From 0 to 1.")
    model_id: str | None
    error: str | None


class JobPage(Shape):
    items: list[Job]
    next: str | None


class AliasTarget(Query):
    model_id: str = Field(examples=[EXAMPLE])


class Alias(Shape):
    name: str
    model_id: str
    updated_at: str


class MovedAlias(Alias):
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
    items: list[AliasMove] = Field(description="Newest first.")


class Aliases(Shape):
    items: list[Alias]


class Key(Shape):
    name: str | None = Field(description="The name that it was made with, if any.")
    scope: str = Field(description="`admin` or `predict`.")


class Health(Shape):
    status: Literal["ok"]
