"""The Open Inference Protocol over REST, on the same prediction path as /predict."""

from importlib.metadata import version as installed_version
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Path, Request, Response

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.schema.schema import Names
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError, NotFoundError
from gaintree.library.predictor import Predictor
from gaintree.library.shapes import Shape
from gaintree.server.api import schemas
from gaintree.server.api.bodies import A_DAY
from gaintree.server.api.replies import json_reply
from gaintree.server.api.requests import (
    ClaimDep,
    ServiceDep,
    in_background,
    predictor_for,
    read_body,
)
from gaintree.server.api.routes.tensors import (
    Datatype,
    InferenceRequest,
    Tensor,
    WantedOutput,
    as_binary,
    parse_request,
)
from gaintree.server.services.names import EXAMPLE
from gaintree.server.services.service import Service

router = APIRouter(prefix="/v2", tags=["Open Inference Protocol"])

Name = Annotated[
    str, Path(description="A model's id or an alias.", openapi_examples=schemas.example(EXAMPLE))
]
Version = Annotated[
    str, Path(description="Always 1: a model never changes.", openapi_examples=schemas.example("1"))
]

_DATATYPES: dict[str, Datatype] = {"numeric": "FP64", "boolean": "BOOL"}
_INLINE_BYTES = 2**14
_BINARY = "application/octet-stream"
_JSON_LENGTH = "Inference-Header-Content-Length"
_INPUTS = [{"name": n, "shape": [1], "datatype": "BYTES", "data": [v]} for n, v in A_DAY.items()]
_REQUEST = {
    "schema": {"$ref": "#/components/schemas/InferenceRequest"},
    "example": {"inputs": _INPUTS},
}
_BODY = {"requestBody": {"required": True, "content": {"application/json": _REQUEST}}}
_REPLIES = schemas.by_a_model(_BINARY)


class ProtocolError(Shape):
    error: str


class ServerMetadata(Shape):
    name: str
    version: str
    extensions: list[str]


class TensorMetadata(Shape):
    name: str
    datatype: Datatype
    shape: list[int]


class ModelMetadata(Shape):
    name: str
    versions: list[str]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]
    parameters: dict[str, Any]


class InferenceReply(Shape):
    model_name: str
    model_version: str
    id: str | None = None
    parameters: dict[str, Any]
    outputs: list[Tensor]


@router.get("")
async def server_metadata() -> ServerMetadata:
    return ServerMetadata(
        name="gaintree", version=installed_version("gaintree"), extensions=["binary_tensor_data"]
    )


@router.get("/health/live")
async def server_live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready")
def server_ready(service: ServiceDep) -> dict[str, bool]:
    service.registry.refresh()
    return {"ready": True}


@router.get("/models/{name}", response_model=ModelMetadata, responses=schemas.by_a_model())
async def model_metadata(name: Name, request: Request) -> Response:
    """An input for each feature. Only those that the tree tests must be sent."""
    return await version_metadata(name, "1", request)


@router.get("/models/{name}/ready")
async def model_ready(name: Name, request: Request) -> dict[str, str | bool]:
    return await version_ready(name, "1", request)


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
async def version_metadata(name: Name, version: Version, request: Request) -> Response:
    predictor = await _predictor(request, name, version)
    model = predictor.model
    inputs = [
        {"name": feature.name, "datatype": _DATATYPES.get(feature.type, "BYTES"), "shape": [-1, 1]}
        for feature in model.features
    ]
    return json_reply(
        {
            "name": name,
            "versions": ["1"],
            "platform": "gaintree",
            "inputs": inputs,
            "outputs": _outputs(model, -1),
            "parameters": {"model_id": predictor.id, "classes": model.classes},
        }
    )


@router.get("/models/{name}/versions/{version}/ready")
async def version_ready(name: Name, version: Version, request: Request) -> dict[str, str | bool]:
    await _predictor(request, name, version)
    return {"name": name, "ready": True}


@router.post(
    "/models/{name}/versions/{version}/infer",
    response_model=InferenceReply,
    responses=_REPLIES,
    openapi_extra=_BODY,
)
async def version_infer(
    name: Name, version: Version, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    predictor = await _predictor(request, name, version)
    body = await read_body(request, service, claim)
    given = (service, predictor, name, body, request.headers.get(_JSON_LENGTH))
    if len(body) <= _INLINE_BYTES and predictor.is_quick:
        return _infer(*given)
    return await in_background(_infer, *given)


async def _predictor(request: Request, name: str, version: str) -> Predictor:
    if version != "1":
        raise NotFoundError(
            f"There is no version {quote(version)}: every model has only version 1."
        )
    return await predictor_for(request, name)


def _outputs(model: Model, rows: int) -> list[Json]:
    if not model.classes:
        return [{"name": "prediction", "datatype": "FP64", "shape": [rows, 1]}]
    return [
        {"name": "prediction", "datatype": "BYTES", "shape": [rows, 1]},
        {"name": "probabilities", "datatype": "FP64", "shape": [rows, len(model.classes)]},
    ]


def _infer(
    service: Service, predictor: Predictor, name: str, body: bytes, json_length: str | None
) -> Response:
    model = predictor.model
    request, columns = parse_request(body, json_length, service.limits)
    rows, names = _rows(model, request, columns)
    service.limits.check_shape(len(rows), predictor.width)
    outputs = {output["name"]: output for output in _outputs(model, len(rows))}
    asked = request.outputs or [WantedOutput(name=output) for output in outputs]
    is_binary = {output.name: request.wants_binary(output) for output in asked}
    if unknown := is_binary.keys() - outputs.keys():
        raise InvalidInputError(
            f"There is no output {quote(min(unknown))}, only {', '.join(outputs)}."
        )
    answers = predictor.answers(predictor.accept(predictor.encoder.encode(rows, names)))
    labels = (
        [model.classes[int(code)] for code in answers.values.tolist()] if model.classes else None
    )
    data = {
        "prediction": answers.values if labels is None else labels,
        "probabilities": answers.probabilities.ravel(),
    }
    binary = {output: as_binary(data[output]) for output in is_binary if is_binary[output]}
    for output in is_binary:
        if output in binary:
            outputs[output]["parameters"] = {"binary_data_size": len(binary[output])}
        else:
            outputs[output]["data"] = data[output]
    reply = {
        "model_name": name,
        "model_version": "1",
        "parameters": {"model_id": predictor.id},
        "outputs": [outputs[output] for output in is_binary],
    }
    return _reply(reply if request.id is None else reply | {"id": request.id}, [*binary.values()])


def _reply(reply: Json, tensors: list[bytes]) -> Response:
    """Binary tensors follow the JSON, in order."""
    if not tensors:
        return json_reply(reply)
    text = orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(b"".join([text, *tensors]), 200, {_JSON_LENGTH: str(len(text))}, _BINARY)


def _rows(
    model: Model, request: InferenceRequest, columns: list[list[Any]]
) -> tuple[list[Any], list[str]]:
    first, features = request.inputs[0], [feature.name for feature in model.features]
    is_a_column = first.shape[1:] == [1] and Names([*model.columns]).find(first.name) is not None
    if len(columns) == 1 and not is_a_column:
        # A matrix holds the metadata's inputs, or those and the columns that training left out.
        for names in (features, [*model.columns]):
            if names and first.shape[1:] == [width := len(names)]:
                cells = columns[0]
                return [cells[at : at + width] for at in range(0, len(cells), width)], names
    for tensor, cells in zip(request.inputs, columns, strict=True):
        if len(cells) != len(columns[0]) or tensor.shape[1:] not in ([], [1]):
            raise InvalidInputError(
                f"The input {quote(tensor.name)} must have one value for each row, in the shape "
                f"[rows] or [rows, 1]. Or send one input of [rows, {len(features)}]."
            )
    return list(zip(*columns, strict=True)), [tensor.name for tensor in request.inputs]
