"""Training, listing, showing, exporting, importing and deleting models."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from gaintree.domain.models.members import one_tree
from gaintree.domain.models.model import Model
from gaintree.domain.models.nodes import describe_nodes, under
from gaintree.exports import FORMATS, export
from gaintree.library import documents, training
from gaintree.library.options import ExportOptions, TrainOptions
from gaintree.library.shapes import ModelSummary
from gaintree.server.api import schemas
from gaintree.server.api.bodies import TENNIS, table_request
from gaintree.server.api.headers import preferences
from gaintree.server.api.replies import json_reply, streamed
from gaintree.server.api.requests import (
    ClaimDep,
    ServiceDep,
    in_background,
    predictor_for,
    read_body,
    read_upload,
    while_connected,
)
from gaintree.server.api.routes.jobs import submit_job
from gaintree.server.api.schemas import ModelName
from gaintree.server.services.catalog import Entry
from gaintree.tables.formats.json_text import parse_json

router = APIRouter(tags=["Models"])

_TRAINING = table_request(TrainOptions, TENNIS)
_PREFER = {
    "name": "Prefer",
    "in": "header",
    "description": "`respond-async` queues a job and answers 202 at once.",
    "schema": {"type": "string"},
}
_DOCUMENT = {"schema": {"$ref": "#/components/schemas/Document"}}
# An export opened in a browser is a picture or a text, never a page that runs.
_INERT = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox"}


class TreeQuery(schemas.Query):
    tree: int = Field(0, ge=0, description="Of an ensemble, the tree with this number.")
    node: int = Field(0, ge=0, description="Start at this node.")
    depth: int | None = Field(None, ge=0, le=10**9, description="Levels below it. Default: all.")


@router.post(
    "/models",
    status_code=201,
    response_model=ModelSummary,
    responses={202: {"model": schemas.Job, "description": "The job was queued."}},
    openapi_extra=_TRAINING | {"parameters": [*_TRAINING["parameters"], _PREFER]},
)
async def train(request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Grow a tree on a table, store it, and return its summary."""
    if "respond-async" in preferences(request.headers.getlist("prefer")):
        return await submit_job(request, service, claim)
    upload = await read_upload(request, service, claim)
    claim.for_fit()
    model = await while_connected(
        request, claim, training.train, upload, service.limits, claim.for_table, claim.progress
    )
    return _created(await in_background(service.catalog.add, model))


@router.post(
    "/models/import",
    status_code=201,
    response_model=ModelSummary,
    openapi_extra={"requestBody": {"required": True, "content": {"application/json": _DOCUMENT}}},
)
async def import_model(request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Store a model from its `json` export, under a new id."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        data = (await read_upload(request, service, claim)).data
    else:
        data = await read_body(request, service, claim)
    model = await while_connected(
        request, claim, lambda: documents.load_foreign(parse_json(data), service.limits)
    )
    return _created(await in_background(service.catalog.add, model))


@router.post("/preview", response_model=schemas.Preview, openapi_extra=_TRAINING)
async def preview(request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Show how a table would be read for training. Nothing is stored."""
    upload = await read_upload(request, service, claim)
    return json_reply(
        await while_connected(
            request, claim, training.preview, upload, service.limits, claim.for_table
        )
    )


@router.get("/models", response_model=schemas.ModelPage)
def list_models(service: ServiceDep, page: Annotated[schemas.PageQuery, Query()]) -> Response:
    """Newest first."""
    summaries, following = service.catalog.summaries(page.limit, page.cursor)
    return json_reply({"items": list(map(orjson.Fragment, summaries)), "next": following})


@router.get("/models/{id}", response_model=ModelSummary)
def get_model(id: ModelName, service: ServiceDep) -> Response:
    return json_reply(orjson.Fragment(service.catalog.summary(id)))


@router.get("/models/{id}/tree", response_model=schemas.Nodes)
async def get_tree(
    id: ModelName, service: ServiceDep, part: Annotated[TreeQuery, Query()]
) -> Response:
    """The nodes, flat and in level order, with the working of the first splits."""
    model = one_tree((await predictor_for(service, id)).model, part.tree)
    return await streamed(
        _nodes_json(model, under(model, part.node, part.depth)), "application/json"
    )


@router.get(
    "/models/{id}/export",
    response_class=Response,
    responses={200: {"content": {form.media_type: {} for form in FORMATS.values()}}},
)
async def export_model(
    id: ModelName, service: ServiceDep, wanted: Annotated[ExportOptions, Query()]
) -> Response:
    """The tree as text, rules, a drawing, SQL, PMML, or JSON that another server can import."""
    model = (await predictor_for(service, id)).model
    body = await in_background(lambda: export(model, **wanted.model_dump()))
    media_type = f"{FORMATS[wanted.format].media_type}; charset=utf-8"
    return Response(body, headers=_INERT, media_type=media_type)


@router.delete("/models/{id}", status_code=204)
def delete_model(id: ModelName, service: ServiceDep) -> None:
    """A model that an alias names cannot be deleted: 409."""
    service.catalog.delete(id)


def _created(entry: Entry) -> Response:
    return json_reply(orjson.Fragment(entry.summary), 201, {"Location": f"/models/{entry.id}"})


def _nodes_json(model: Model, chosen: list[int]) -> Iterator[bytes]:
    nodes: Iterator[Any] = describe_nodes(model, chosen)
    opening = b'{"criterion":"%s","nodes":[' % model.criterion.encode()
    while batch := list(islice(nodes, 2000)):
        yield opening + orjson.dumps(batch)[1:-1]
        opening = b","
    yield b"]}"
