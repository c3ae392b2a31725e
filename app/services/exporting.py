"""Choosing an export format."""

from typing import Literal, NamedTuple

from app.domain.errors import InvalidInputError
from app.domain.model import Model
from app.exports.dot import as_dot
from app.exports.pmml import as_pmml
from app.exports.sql import Dialect, as_sql
from app.exports.svg import as_svg
from app.exports.text import as_rules, as_text
from app.services import documents

Format = Literal["text", "rules", "dot", "svg", "sql", "pmml", "json"]

MEDIA_TYPES: dict[Format, str] = {
    "text": "text/plain",
    "rules": "text/plain",
    "dot": "text/vnd.graphviz",
    "svg": "image/svg+xml",
    "sql": "application/sql",
    "pmml": "application/xml",
    "json": "application/json",
}


class Export(NamedTuple):
    format: Format
    dialect: Dialect | None = None
    table: str | None = None
    depth: int | None = None


def export(model: Model, wanted: Export) -> str | bytes:
    for option, formats in {"dialect": ["sql"], "table": ["sql"], "depth": ["dot", "svg"]}.items():
        if getattr(wanted, option) is not None and wanted.format not in formats:
            raise InvalidInputError(f"{option} applies only to format={' or '.join(formats)}.")
    match wanted.format:
        case "text":
            return as_text(model)
        case "rules":
            return as_rules(model)
        case "dot":
            return as_dot(model, wanted.depth)
        case "svg":
            return as_svg(model, wanted.depth)
        case "sql":
            return as_sql(model, wanted.dialect or "sqlite", wanted.table or "data")
        case "pmml":
            return as_pmml(model)
        case "json":
            return documents.dump(model)
