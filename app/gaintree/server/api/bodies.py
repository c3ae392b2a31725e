"""OpenAPI for the routes that read their own body, since a table may come in many forms."""

import csv
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gaintree.domain.types import Json
from gaintree.library.options import FileOptions
from gaintree.server.services.names import EXAMPLE

_PACKAGED = Path(__file__).parent / "examples"
EXAMPLES = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[4] / "examples"
TENNIS_CSV = (EXAMPLES / "tennis.csv").read_text()
TENNIS_COLUMNS, *TENNIS_ROWS = csv.reader(TENNIS_CSV.splitlines())
TENNIS = {"columns": TENNIS_COLUMNS, "rows": TENNIS_ROWS}
A_DAY = {"outlook": "sunny", "humidity": "high", "wind": "weak"}

_CELL = {"type": ["string", "number", "boolean", "null"]}
_ROW = {
    "anyOf": [{"type": "object", "additionalProperties": _CELL}, {"type": "array", "items": _CELL}]
}
_FILE = {"type": "string", "format": "binary"}
_FORMATS = (
    "Rows as JSON, or a file: CSV, a workbook, Parquet, ARFF, JSON or JSON Lines, packed or not. "
    "Options may also be JSON keys or form fields."
)


def table_request(options: type[FileOptions], example: Json, *headers: Json) -> Json:
    """Options as query parameters, and a body that is JSON rows, an uploaded file or a raw one."""
    fields = options.model_json_schema()["properties"]
    own_first = sorted(fields, key=lambda name: name in FileOptions.model_fields)
    rows = {"rows": {"type": "array", "items": _ROW}}
    columns = {"columns": {"type": "array", "items": {"type": "string"}}}
    in_json = {"type": "object", "required": ["rows"], "additionalProperties": False}
    in_form = {"type": "object", "required": ["file"]}
    return {
        "parameters": [*(_parameter(name, fields[name]) for name in own_first), *headers],
        "requestBody": {
            "required": True,
            "description": _FORMATS,
            "content": {
                "application/json": {
                    "schema": in_json | {"properties": rows | columns | fields},
                    "example": example,
                },
                "multipart/form-data": {"schema": in_form | {"properties": {"file": _FILE}}},
                "text/csv": {"schema": {"type": "string"}, "example": TENNIS_CSV},
                "application/octet-stream": {"schema": _FILE},
            },
        },
    }


def json_request(shape: type[BaseModel], *headers: Json) -> Json:
    content = {"application/json": {"schema": shape.model_json_schema()}}
    return {"parameters": list(headers), "requestBody": {"required": True, "content": content}}


def header(name: str, description: str) -> Json:
    return {"name": name, "in": "header", "description": description, "schema": {"type": "string"}}


def _parameter(name: str, field: Json) -> Json:
    schema: dict[str, Any] = field["anyOf"][0] if "anyOf" in field else field
    schema = {
        key: value
        for key, value in schema.items()
        if key not in ("title", "description", "default")
    }
    if name == "class_weight":
        schema = {"type": "string"}
    shown = {"name": name, "in": "query", "description": field["description"], "schema": schema}
    return shown | ({"example": EXAMPLE} if name == "name" else {})
