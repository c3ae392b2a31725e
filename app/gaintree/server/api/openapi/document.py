"""The OpenAPI document, made when it is first asked for."""

from pathlib import Path

import msgspec
import orjson
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from gaintree.domain.types import Json
from gaintree.exports.document import as_json
from gaintree.library import training
from gaintree.library.uploads import Upload
from gaintree.server.api.bodies import TENNIS_CSV
from gaintree.server.api.gateway import access
from gaintree.server.api.inference.tensors import InferenceRequest
from gaintree.server.api.openapi import shapes
from gaintree.server.api.openapi.refusals import refusals
from gaintree.server.api.schemas import REFERENCE, reply_headers
from gaintree.server.services.names import EXAMPLE
from gaintree.server.services.service import Service
from gaintree.types.documents import Document
from gaintree.types.inference import ProtocolError
from gaintree.types.operations import Problem

# What a live server answered to the examples. A test compares them, and can record them afresh.
RECORDED = Path(__file__).with_name("recorded.json")

DESCRIPTION = """POST a table, get a decision tree that a person can read, and serve it.

Every example runs as it stands. Start with `POST /models`: it makes a model named `example`, which
the other examples use. To upload a file, pick `multipart/form-data` as the request body.

The `algorithm` is `auto` (the best small tree), the textbooks' `id3`, `c45` or `cart`, or an
ensemble: `forest` or `boosting`.

A server with no keys answers only its own machine. Otherwise give a key under **Authorize**.
"""
_TAGS = {
    "Models": "Train a model, look into it, and take it elsewhere.",
    "Predictions": "Use a model on new rows, and check that it still fits them.",
    "Aliases": "Names such as `production`, which can be moved from model to model.",
    "Jobs": "Training in the background, for tables that take long.",
    "Open Inference Protocol": "The same predictions, for KServe's and Triton's clients.",
    "Operations": "For whoever runs the server.",
}
_KEY = {
    "type": "http",
    "scheme": "bearer",
    "description": "`GAINTREE_API_KEY`, or one from `gaintree keys create`. An admin key may do "
    "all; a predict key may use models, but not change or export them.",
}
_REQUEST_ID = {"X-Request-ID": "The request's id in the log: yours, if you sent this header."}
_DEFAULT_DESCRIPTION = "Successful Response"  # FastAPI's


def describe(app: FastAPI, service: Service) -> Json:
    document = get_openapi(
        title=app.title,
        version=app.version,
        description=DESCRIPTION,
        routes=app.routes,
        tags=[{"name": name, "description": text} for name, text in _TAGS.items()],
    )
    schemas = _shapes_outside_routes() | document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]  # FastAPI's 422 is never sent
    shapes.complete(schemas)
    document["components"] = {"schemas": schemas, "securitySchemes": {"key": _KEY}}
    recorded = orjson.loads(RECORDED.read_bytes())
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _complete_operation(method.upper(), path, operation, schemas)
            for status, reply in operation["responses"].items():
                _add_examples(reply, recorded, operation["operationId"], status)
    body = document["paths"]["/models/import"]["post"]["requestBody"]
    body["content"]["application/json"]["example"] = _example_document(service)
    return document


def _shapes_outside_routes() -> Json:
    """The schemas that no route declares to FastAPI."""
    undeclared = (Problem, ProtocolError, Document)
    _, named = TypeAdapter.json_schemas(
        [(shape, "validation", TypeAdapter(shape)) for shape in undeclared],
        ref_template=REFERENCE,
    )
    _, of_inference = msgspec.json.schema_components(
        [InferenceRequest], ref_template=REFERENCE.format(model="{name}")
    )
    return {**named["$defs"], **of_inference}


def _complete_operation(method: str, path: str, operation: Json, schemas: Json) -> None:
    """Adds what holds for all operations: who may call, how they refuse, and the request's id."""
    _say_who_may(method, path, operation)
    replies = operation["responses"]
    replies.pop("422", None)  # FastAPI's
    for reply in replies.values():
        _describe_by_shape(reply, schemas)
    replies.update(refusals(method, path, operation))
    for reply in replies.values():
        reply["headers"] = reply.get("headers", {}) | reply_headers(_REQUEST_ID)


def _say_who_may(method: str, path: str, operation: Json) -> None:
    if access.is_open(method, path):
        needed = "Needs no key."
    else:
        operation["security"] = [{"key": []}, {}]
        if access.needs_admin(method, path):
            needed = "Needs an admin key."
            operation["summary"] += " (admin)"
        else:
            needed = "Any key will do."
    operation["description"] = f"{operation.get('description', '')}\n\n{needed}".lstrip()


def _describe_by_shape(reply: Json, schemas: Json) -> None:
    """A reply that its route does not describe takes the docstring of its shape."""
    schema = reply.get("content", {}).get("application/json", {}).get("schema", {})
    shape = schemas.get(schema.get("$ref", "").rpartition("/")[2], {})
    if reply["description"] == _DEFAULT_DESCRIPTION and "description" in shape:
        reply["description"] = shape["description"]


def _add_examples(reply: Json, recorded: Json, operation_id: str, status: str) -> None:
    """A refusal that is the same for many operations is recorded under its status alone."""
    sent = recorded.get(status, {}) | recorded.get(f"{operation_id} {status}", {})
    for part in ("headers", "content"):
        reply[part] = {
            name: {**entry, "example": sent[name]} if name in sent else entry
            for name, entry in reply.get(part, {}).items()
        }
    if not reply["content"]:
        del reply["content"]


def _example_document(service: Service) -> object:
    upload = Upload(TENNIS_CSV.encode(), [{"name": EXAMPLE}])
    return orjson.loads(as_json(training.train(upload, service.limits)))
