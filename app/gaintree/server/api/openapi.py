"""The OpenAPI document, made when it is first asked for."""

import orjson
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from gaintree.domain.types import Json
from gaintree.exports.document import as_json
from gaintree.library import documents, training
from gaintree.library.uploads import Upload
from gaintree.server.api.bodies import TENNIS_CSV
from gaintree.server.api.gateway import access
from gaintree.server.api.inference.tensors import InferenceRequest
from gaintree.server.api.routes.open_inference import ProtocolError
from gaintree.server.api.schemas import Problem
from gaintree.server.services.names import EXAMPLE
from gaintree.server.services.service import Service

DESCRIPTION = """POST a table, get a decision tree that a person can read, and serve it.

Every example runs as it stands. Start with `POST /models`: it makes a model named `example`, which
the other examples use. To upload a file, pick `multipart/form-data` as the request body.
"""
_REFERENCE = "#/components/schemas/{model}"
# Declaring a 4XX reply also keeps FastAPI from adding a 422 of a shape that is never sent.
REFUSALS: dict[int | str, Json] = {
    "4XX": {"description": "Refused."},
    "5XX": {"description": "Unavailable."},
}


def describe(app: FastAPI, service: Service) -> Json:
    document = get_openapi(
        title=app.title, version=app.version, description=DESCRIPTION, routes=app.routes
    )
    shapes = (Problem, ProtocolError, InferenceRequest, documents.Document)
    _, named = TypeAdapter.json_schemas(
        [(shape, "validation", TypeAdapter(shape)) for shape in shapes], ref_template=_REFERENCE
    )
    components = document["components"]
    components["schemas"] = named["$defs"] | components["schemas"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        kind, shape = (
            ("json", "ProtocolError") if path.startswith("/v2") else ("problem+json", "Problem")
        )
        refusal = {f"application/{kind}": {"schema": {"$ref": _REFERENCE.format(model=shape)}}}
        for method, operation in operations.items():
            for status in REFUSALS:
                operation["responses"][status]["content"] = refusal
            if not access.is_open(method.upper(), path):
                operation["security"] = [{"key": []}, {}]
    body = document["paths"]["/models/import"]["post"]["requestBody"]
    body["content"]["application/json"]["example"] = _example_document(service)
    return document


def _example_document(service: Service) -> object:
    upload = Upload(TENNIS_CSV.encode(), [{"name": EXAMPLE}])
    return orjson.loads(as_json(training.train(upload, service.limits)))
