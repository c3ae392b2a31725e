"""The Open Inference Protocol over REST, on the same prediction path as /predict."""

from importlib.metadata import version as installed_version
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.errors import NotFoundError
from gaintree.server.api import schemas
from gaintree.server.api.background import while_connected
from gaintree.server.api.bodies import A_DAY, header
from gaintree.server.api.dependencies import ClaimDep, ServiceDep, model_id_for, predictor_for
from gaintree.server.api.inference import answering
from gaintree.server.api.inference.answering import BINARY, JSON_LENGTH, outputs_of
from gaintree.server.api.replies import json_reply
from gaintree.server.api.requests import read_body
from gaintree.server.services.names import EXAMPLE
from gaintree.types.inference import (
    Datatype,
    InferenceReply,
    Live,
    ModelMetadata,
    ModelReady,
    Ready,
    ServerMetadata,
    TensorMetadata,
)

router = APIRouter(prefix="/v2", tags=["Open Inference Protocol"])

Name = Annotated[
    str, Path(description="A model's id or an alias.", openapi_examples=schemas.example(EXAMPLE))
]
Version = Annotated[
    str, Path(description="Always 1: a model never changes.", openapi_examples=schemas.example("1"))
]

_INPUTS = [
    {"name": name, "shape": [1], "datatype": "BYTES", "data": [value]}
    for name, value in A_DAY.items()
]
_REQUEST = {
    "schema": schemas.reference("InferenceRequest"),
    "example": {"inputs": _INPUTS},
}
_ABOUT_JSON_LENGTH = "If binary tensors follow the JSON: the JSON's length in bytes."
_BODY = {
    "parameters": [header(JSON_LENGTH, _ABOUT_JSON_LENGTH)],
    "requestBody": {"required": True, "content": {"application/json": _REQUEST}},
}
_REPLIES = schemas.by_a_model(BINARY, headers={JSON_LENGTH: _ABOUT_JSON_LENGTH})


@router.get("")
async def server_metadata() -> ServerMetadata:
    """The server's name, version and extensions."""
    return ServerMetadata(
        name="gaintree", version=installed_version("gaintree"), extensions=["binary_tensor_data"]
    )


@router.get("/health/live")
async def server_live() -> Live:
    """The same probe as `/health/live`."""
    return Live(live=True)


@router.get("/health/ready")
def server_ready(service: ServiceDep) -> Ready:
    """The same probe as `/health/ready`."""
    service.registry.refresh()
    return Ready(ready=True)


@router.get("/models/{name}", response_model=ModelMetadata, responses=schemas.by_a_model())
async def model_metadata(name: Name, request: Request, claim: ClaimDep) -> Response:
    """An input for each feature. Only those that the tree tests must be sent."""
    return await version_metadata(name, "1", request, claim)


@router.get("/models/{name}/ready", responses=schemas.by_a_model())
async def model_ready(name: Name, request: Request, claim: ClaimDep) -> ModelReady:
    """Load a model, so that its first prediction does not wait."""
    return await version_ready(name, "1", request, claim)


@router.post(
    "/models/{name}/infer", response_model=InferenceReply, responses=_REPLIES, openapi_extra=_BODY
)
async def infer(name: Name, request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """One tensor for each column, as JSON or binary; or one of [rows, inputs] in their order."""
    return await version_infer(name, "1", request, service, claim)


@router.get(
    "/models/{name}/versions/{version}",
    response_model=ModelMetadata,
    responses=schemas.by_a_model(),
)
async def version_metadata(
    name: Name, version: Version, request: Request, claim: ClaimDep
) -> Response:
    """The same as without a version."""
    _check_version(version)
    predictor = await predictor_for(request, claim, name)
    model = predictor.model
    inputs = [
        TensorMetadata(name=feature.name, datatype=_datatype(feature), shape=[-1, 1])
        for feature in model.features
    ]
    metadata = ModelMetadata(
        name=name,
        versions=["1"],
        platform="gaintree",
        inputs=inputs,
        outputs=list(outputs_of(model, rows=-1).values()),
        parameters={"model_id": predictor.id, "classes": model.classes},
    )
    return json_reply(metadata)


@router.get("/models/{name}/versions/{version}/ready", responses=schemas.by_a_model())
async def version_ready(
    name: Name, version: Version, request: Request, claim: ClaimDep
) -> ModelReady:
    """The same as without a version."""
    _check_version(version)
    await predictor_for(request, claim, name)
    return ModelReady(ready=True, name=name)


@router.post(
    "/models/{name}/versions/{version}/infer",
    response_model=InferenceReply,
    responses=_REPLIES,
    openapi_extra=_BODY,
)
async def version_infer(
    name: Name, version: Version, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """The same as without a version."""
    _check_version(version)
    model_id = await model_id_for(request, name)
    body = await read_body(request, service, claim)
    predictor = await predictor_for(request, claim, model_id)
    json_length = request.headers.get(JSON_LENGTH)
    reply = await while_connected(
        request, claim, answering.infer, predictor, body, service.limits, name, json_length
    )
    if reply.json_length is None:
        return Response(reply.body, media_type="application/json")
    return Response(reply.body, 200, {JSON_LENGTH: str(reply.json_length)}, BINARY)


def _check_version(version: str) -> None:
    if version != "1":
        raise NotFoundError(
            f"There is no version {quote(version)}: every model has only version 1."
        )


def _datatype(feature: Feature) -> Datatype:
    if feature.is_boolean:
        return "BOOL"
    return "FP64" if feature.type == "numeric" else "BYTES"
