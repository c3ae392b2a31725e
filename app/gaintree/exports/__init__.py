"""One file for each export format, each a function of a model."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gaintree.domain.models.model import Model
from gaintree.errors import InvalidInputError
from gaintree.exports.document import as_json
from gaintree.exports.dot import as_dot
from gaintree.exports.pmml import as_pmml
from gaintree.exports.sql import as_sql
from gaintree.exports.svg import as_svg
from gaintree.exports.text import as_rules, as_text


class Format(NamedTuple):
    write: Callable[..., str]  # takes a model, and its options as keywords
    media_type: str
    options: tuple[str, ...] = ()


FORMATS = {
    "text": Format(as_text, "text/plain"),
    "rules": Format(as_rules, "text/plain"),
    "dot": Format(as_dot, "text/vnd.graphviz", ("depth",)),
    "svg": Format(as_svg, "image/svg+xml", ("depth",)),
    "sql": Format(as_sql, "application/sql", ("dialect", "table")),
    "pmml": Format(as_pmml, "application/xml"),
    "json": Format(as_json, "application/json"),
}


def export(model: Model, format: str, threshold: float | None = None, **options: Any) -> str:
    given = {name: value for name, value in options.items() if value is not None}
    for option in sorted(given.keys() - FORMATS[format].options):
        takers = [name for name, other in FORMATS.items() if option in other.options]
        raise InvalidInputError(f"{option} applies only to format={' or '.join(takers)}.")
    return FORMATS[format].write(model.deciding_at(threshold), **given)
