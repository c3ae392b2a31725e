"""The shapes of small requests, and pieces of the OpenAPI document that routes share."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from gaintree.domain.types import Json
from gaintree.server.services.names import EXAMPLE

Responses = dict[int | str, Json]

REFERENCE = "#/components/schemas/{model}"
TEXT = {"type": "string"}
FILE = {"type": "string", "format": "binary"}
_BINARY = ("application/octet-stream", "application/vnd.apache.parquet")


def example(value: Any) -> Any:
    """For a parameter's `openapi_examples`."""
    return {"example": {"value": value}}


def reference(shape: str) -> Json:
    return {"$ref": REFERENCE.format(model=shape)}


def reply_headers(descriptions: Mapping[str, str]) -> Json:
    return {name: {"description": text, "schema": TEXT} for name, text in descriptions.items()}


def content(*media_types: str) -> Json:
    """The `content` of a reply that is not JSON."""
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


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")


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


class AliasTarget(Query):
    model_id: str = Field(
        examples=[EXAMPLE], description="The model that it is to name: an id, or another alias."
    )
