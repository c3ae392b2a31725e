"""Names that stand for a model, and can be moved to another."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from gaintree.server.api import schemas
from gaintree.server.api.background import in_background
from gaintree.server.api.bodies import header, json_request
from gaintree.server.api.dependencies import ClaimDep, ServiceDep, caller_of
from gaintree.server.api.headers import entity_tags, weak_entity_tags
from gaintree.server.api.replies import json_reply
from gaintree.server.api.requests import read_json
from gaintree.types.aliases import Alias, Aliases, AliasHistory, MovedAlias

router = APIRouter(tags=["Aliases"])

AliasName = Annotated[str, Path(description="The alias.", openapi_examples=schemas.example("demo"))]
_IF_MATCH = header(
    "If-Match",
    "The id of the model that the alias must name now, quoted as its ETag is or bare; or `*` for "
    "any. Otherwise nothing changes, and the reply is a 412.",
)
_IF_NONE_MATCH = header(
    "If-None-Match",
    "`*` if the alias must not exist yet, or the ids of models that it must not name now. "
    "Otherwise nothing changes, and the reply is a 412.",
)
_WITH_ETAG: schemas.Responses = {
    200: {"headers": schemas.reply_headers({"ETag": "The model's id in quotes, for `If-Match`."})}
}


@router.put(
    "/aliases/{name}",
    response_model=MovedAlias,
    responses=_WITH_ETAG,
    openapi_extra=json_request(schemas.AliasTarget, _IF_MATCH, _IF_NONE_MATCH),
)
async def put_alias(
    name: AliasName, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """Create an alias or move it: promoting and rolling back are both this."""
    target = await read_json(schemas.AliasTarget, request, service, claim, '{"model_id": "…"}')
    moved = await in_background(
        service.aliases.put,
        name,
        target.model_id,
        caller_of(request).name,
        _if_match(request),
        _if_none_match(request),
    )
    return _with_etag(moved)


@router.get("/aliases", response_model=Aliases)
def list_aliases(service: ServiceDep) -> Response:
    """Every alias, with the model that it names."""
    return json_reply(Aliases(items=service.aliases.every()))


@router.get("/aliases/{name}", response_model=Alias, responses=_WITH_ETAG)
def get_alias(name: AliasName, service: ServiceDep) -> Response:
    """The model that an alias names now."""
    return _with_etag(service.aliases.get(name))


@router.get("/aliases/{name}/history", response_model=AliasHistory)
def get_alias_history(name: AliasName, service: ServiceDep) -> Response:
    """Every model that the alias has named. To roll back, PUT the second, If-Match the first."""
    return json_reply(AliasHistory(items=service.aliases.history(name)))


@router.delete(
    "/aliases/{name}",
    status_code=204,
    response_description="It is deleted.",
    openapi_extra={"parameters": [_IF_MATCH, _IF_NONE_MATCH]},
)
def delete_alias(name: AliasName, request: Request, service: ServiceDep) -> None:
    """Delete an alias. Its model and its history are kept."""
    service.aliases.delete(name, _if_match(request), _if_none_match(request))


def _if_match(request: Request) -> set[str] | None:
    return entity_tags(request.headers.getlist("if-match"))


def _if_none_match(request: Request) -> set[str]:
    return weak_entity_tags(request.headers.getlist("if-none-match"))


def _with_etag(alias: Alias) -> Response:
    return json_reply(alias, headers={"ETag": f'"{alias.model_id}"'})
