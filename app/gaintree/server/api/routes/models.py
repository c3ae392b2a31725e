"""Training, listing, showing, renaming, exporting, importing and deleting models."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from gaintree.domain.models.members import one_tree
from gaintree.domain.models.model import Model
from gaintree.domain.models.nodes import describe_nodes, under
from gaintree.exports import FORMATS, export
from gaintree.exports.document import as_json_pieces
from gaintree.exports.long_json import in_parts
from gaintree.library import loading, training
from gaintree.library.options import ExportOptions, TrainOptions
from gaintree.library.uploads import Upload
from gaintree.server.api import schemas
from gaintree.server.api.background import in_background, while_connected
from gaintree.server.api.bodies import (
    NAMED_TENNIS,
    TENNIS,
    file_form,
    header,
    json_request,
    table_request,
)
from gaintree.server.api.dependencies import ClaimDep, ServiceDep, predictor_for
from gaintree.server.api.headers import preferences
from gaintree.server.api.replies import encoded, json_reply, json_reply_of, streamed
from gaintree.server.api.requests import read_body, read_json, read_upload
from gaintree.server.api.routes.jobs import QUEUED, submit_job
from gaintree.server.api.schemas import ModelName
from gaintree.server.api.storing import IDEMPOTENCY_KEY, STORED_HEADERS, store_once
from gaintree.server.services.idempotency import Created, Record
from gaintree.types import Job
from gaintree.types.models import ModelPage, ModelSummary
from gaintree.types.tables import Preview
from gaintree.types.trees import Nodes

router = APIRouter(tags=["Models"])

_NODES_AT_ONCE = 2000
_PREFER = header("Prefer", "`respond-async` queues a job and answers 202 at once.")
_STORED = {"headers": schemas.reply_headers(STORED_HEADERS)}
_DOCUMENT = {"application/json": {"schema": schemas.reference("Document")}}
_EXPORTED = schemas.by_a_model(*(form.media_type for form in FORMATS.values()))
_EXPORTED[200]["content"] |= _DOCUMENT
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
    responses={201: _STORED, 202: QUEUED | {"model": Job}},
    openapi_extra=table_request(TrainOptions, NAMED_TENNIS, _PREFER, IDEMPOTENCY_KEY),
)
async def train(request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Train a model on a table, store it, and return its summary."""
    if "respond-async" in preferences(request.headers.getlist("prefer")):
        return await submit_job(request, service, claim)
    upload = await read_upload(request, service, claim)

    async def store(record: Record) -> Created:
        claim.for_fit()
        model = await while_connected(
            request,
            claim,
            training.train,
            upload,
            service.limits,
            claim.for_table,
            claim.progress,
            claim.for_bytes,
        )
        return await in_background(service.catalog.add, model, record)

    return await store_once(request, service, "train", upload, store)


@router.post(
    "/models/import",
    status_code=201,
    response_model=ModelSummary,
    responses={201: _STORED},
    openapi_extra={
        "parameters": [IDEMPOTENCY_KEY],
        "requestBody": {"required": True, "content": _DOCUMENT | file_form("A `json` export.")},
    },
)
async def import_model(request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Store a model from its `json` export, under a new id."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        data = (await read_upload(request, service, claim)).data
    else:
        data = await read_body(request, service, claim)

    async def store(record: Record) -> Created:
        model = await while_connected(
            request, claim, loading.load_foreign_json, data, service.limits
        )
        return await in_background(service.catalog.add, model, record)

    return await store_once(request, service, "import", Upload(data), store)


@router.post("/preview", response_model=Preview, openapi_extra=table_request(TrainOptions, TENNIS))
async def preview(request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Show how a table would be read for training. Nothing is stored."""
    upload = await read_upload(request, service, claim)
    work = partial(training.preview, upload, service.limits, claim.for_table)
    return await json_reply_of(request, claim, work)


@router.get("/models", response_model=ModelPage)
def list_models(service: ServiceDep, page: Annotated[schemas.ModelQuery, Query()]) -> Response:
    """The summaries of the stored models, newest first."""
    summaries, next_cursor = service.catalog.summaries(page.search, page.limit, page.cursor)
    items: list[Any] = [orjson.Fragment(summary) for summary in summaries]  # JSON already
    return json_reply(ModelPage(items=items, next=next_cursor))


@router.get("/models/{id}", response_model=ModelSummary)
def get_model(id: ModelName, service: ServiceDep) -> Response:
    """The summary that training gave, with its name and aliases as they are now."""
    return json_reply(orjson.Fragment(service.catalog.summary(id)))


@router.patch(
    "/models/{id}", response_model=ModelSummary, openapi_extra=json_request(schemas.Renaming)
)
async def rename_model(
    id: ModelName, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """Give a model another name. Nothing else about it ever changes."""
    hint = '{"name": "…"}, with at most 200 characters'
    renaming = await read_json(schemas.Renaming, request, service, claim, hint)
    summary = await in_background(service.catalog.rename, id, renaming.name)
    return json_reply(orjson.Fragment(summary))


@router.get("/models/{id}/tree", response_model=Nodes, responses=schemas.by_a_model())
async def get_tree(
    id: ModelName, request: Request, claim: ClaimDep, part: Annotated[TreeQuery, Query()]
) -> Response:
    """The nodes, flat and in level order, with the working of the first splits."""
    model = (await predictor_for(request, claim, id)).model
    return await streamed(request, claim, _nodes_json(model, part), "application/json")


@router.get(
    "/models/{id}/export",
    response_class=Response,
    response_description="The export. `format` decides its type; `Accept` plays no part.",
    responses=_EXPORTED,
)
async def export_model(
    id: ModelName,
    request: Request,
    service: ServiceDep,
    claim: ClaimDep,
    options: Annotated[ExportOptions, Query()],
) -> Response:
    """The model as text, rules, a drawing, code that runs, or JSON that a server can import."""
    predictor = await predictor_for(request, claim, id)
    name = await in_background(service.catalog.name_of, predictor.id)
    model = replace(predictor.model, name=name)
    given = options.model_dump(exclude_none=True)
    if given == {"format": "json"}:  # making one string of it would hold the GIL too long
        parts = in_parts(await in_background(as_json_pieces, model))
        return await streamed(request, claim, parts, "application/json; charset=utf-8", _INERT)

    def reply() -> Response:
        body = export(model, **given)
        charset = "; charset=utf-8" if isinstance(body, str) else ""
        media_type = FORMATS[options.format].media_type + charset
        return Response(encoded(body), headers=_INERT, media_type=media_type)

    return await while_connected(request, claim, reply)


@router.delete("/models/{id}", status_code=204, response_description="It is deleted.")
def delete_model(id: ModelName, service: ServiceDep) -> None:
    """Delete a model for good, unless an alias names it.

    The other examples need a model named `example`. `POST /models` makes one again.
    """
    service.catalog.delete(id)


def _nodes_json(whole: Model, part: TreeQuery) -> Iterator[bytes]:
    """`Nodes` as JSON, in pieces, since a tree may have a million."""
    model = one_tree(whole, part.tree)
    nodes = describe_nodes(model, under(model, part.node, part.depth))
    opening = b'{"criterion":"%s","nodes":[' % model.criterion.encode()
    while batch := list(islice(nodes, _NODES_AT_ONCE)):
        yield opening + orjson.dumps(batch)[1:-1]  # without its brackets
        opening = b","
    yield b"]}"
