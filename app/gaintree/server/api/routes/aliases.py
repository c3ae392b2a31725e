"""Names that stand for a model, and can be moved to another."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from pydantic import ValidationError

from gaintree.errors import InvalidInputError
from gaintree.server.api import schemas
from gaintree.server.api.replies import json_reply
from gaintree.server.api.requests import ClaimDep, ServiceDep, in_background, read_body

router = APIRouter(tags=["Aliases"])

AliasName = Annotated[str, Path(openapi_examples=schemas.example("demo"))]
_TARGET = {"application/json": {"schema": schemas.AliasTarget.model_json_schema()}}


@router.put(
    "/aliases/{name}",
    response_model=schemas.Alias,
    openapi_extra={"requestBody": {"required": True, "content": _TARGET}},
)
async def put_alias(
    name: AliasName, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """Create an alias or move it: promoting and rolling back are both this."""
    try:  # read here, since `curl -d` labels JSON as a form
        target = schemas.AliasTarget.model_validate_json(await read_body(request, service, claim))
    except ValidationError:
        raise InvalidInputError('Send the JSON {"model_id": "…"}, and nothing else.') from None
    return json_reply(await in_background(service.catalog.put_alias, name, target.model_id))


@router.get("/aliases", response_model=schemas.Aliases)
def list_aliases(service: ServiceDep) -> Response:
    return json_reply({"items": service.catalog.aliases()})


@router.get("/aliases/{name}", response_model=schemas.Alias)
def get_alias(name: AliasName, service: ServiceDep) -> Response:
    return json_reply(service.catalog.alias(name))


@router.delete("/aliases/{name}", status_code=204)
def delete_alias(name: AliasName, service: ServiceDep) -> None:
    service.catalog.delete_alias(name)
