"""OpenAPI for the routes that read their own body, since a table may come in many forms."""

import csv
from pathlib import Path

from pydantic import BaseModel

from gaintree.domain.types import Json
from gaintree.library.options import FileOptions
from gaintree.server.api.schemas import FILE, TEXT
from gaintree.server.services.names import EXAMPLE

# A wheel carries the examples beside this file; a checkout has them at its top.
_PACKAGED = Path(__file__).parent / "examples"
EXAMPLES = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[4] / "examples"
TENNIS_CSV = (EXAMPLES / "tennis.csv").read_text()
TENNIS_COLUMNS, *TENNIS_ROWS = csv.reader(TENNIS_CSV.splitlines())
TENNIS = {"columns": TENNIS_COLUMNS, "rows": TENNIS_ROWS}
# The name is in the body, so that a file which is sent in its place does not take it.
NAMED_TENNIS = {"name": EXAMPLE} | TENNIS
A_DAY = {"outlook": "sunny", "humidity": "high", "wind": "weak"}

_CELL = {"type": ["string", "number", "boolean", "null"]}
_ROW = {
    "anyOf": [{"type": "object", "additionalProperties": _CELL}, {"type": "array", "items": _CELL}]
}
_ROWS = {
    "type": "array",
    "items": _ROW,
    "description": "Each an object by column, or an array of cells. Null is an unknown value.",
}
_COLUMNS = {"type": "array", "items": TEXT, "description": "The names of the cells in arrays."}
_FORMATS = (
    "Rows as JSON, or a file: CSV, a workbook, Parquet, ARFF, JSON or JSON Lines, packed or not. "
    "Options may also be JSON keys or form fields."
)
# The docs page shows an operation's first few parameters, and folds the rest.
_FIRST = ("target", "algorithm", "max_leaves")


def table_request(options: type[FileOptions], example: Json, *headers: Json) -> Json:
    """Options as query parameters, and a body that is JSON rows, an uploaded file or a raw one."""
    fields = options.model_json_schema()["properties"]
    names = sorted(fields, key=_place_in_docs)
    json_body = {
        "type": "object",
        "required": ["rows"],
        "additionalProperties": False,
        "properties": {"rows": _ROWS, "columns": _COLUMNS, **fields},
    }
    return {
        "parameters": [*(_query_parameter(name, fields[name]) for name in names), *headers],
        "requestBody": {
            "required": True,
            "description": _FORMATS,
            "content": {
                "application/json": {"schema": json_body, "example": example},
                **file_form("The table."),
                "text/csv": {"schema": TEXT, "example": TENNIS_CSV},
                "application/octet-stream": {"schema": FILE},
            },
        },
    }


def file_form(description: str) -> Json:
    fields = {"file": FILE | {"description": description}}
    schema = {"type": "object", "required": ["file"], "properties": fields}
    return {"multipart/form-data": {"schema": schema}}


def json_request(shape: type[BaseModel], *headers: Json) -> Json:
    content = {"application/json": {"schema": shape.model_json_schema()}}
    return {"parameters": list(headers), "requestBody": {"required": True, "content": content}}


def header(name: str, description: str) -> Json:
    return {"name": name, "in": "header", "description": description, "schema": TEXT}


def _place_in_docs(option: str) -> int:
    """The main options come first, and those for an ambiguous file last."""
    if option in _FIRST:
        return 0
    return 2 if option in FileOptions.model_fields else 1


def _query_parameter(name: str, field: Json) -> Json:
    schema: Json
    if name == "class_weight":  # in JSON it may be an object
        schema = TEXT
    elif name in ("missing", "ordered"):  # so may these
        schema = {"type": "array", "items": TEXT}
    else:
        without_null = field["anyOf"][0] if "anyOf" in field else field
        left_out = ("title", "description", "default")
        schema = {key: value for key, value in without_null.items() if key not in left_out}
    return {"name": name, "in": "query", "description": field["description"], "schema": schema}
