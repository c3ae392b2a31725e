"""A module for each export format, each a function of a model."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gaintree.domain.models.members import one_tree
from gaintree.domain.models.model import Model
from gaintree.errors import InvalidInputError
from gaintree.exports.document import as_json
from gaintree.exports.dot import as_dot
from gaintree.exports.onnx import as_onnx
from gaintree.exports.pmml import as_pmml
from gaintree.exports.scripts import as_javascript, as_python
from gaintree.exports.sql import as_sql
from gaintree.exports.svg import as_svg
from gaintree.exports.text import as_rules, as_text


class Exporter(NamedTuple):
    write: Callable[..., str | bytes]  # takes a model, and its options as keywords
    media_type: str
    options: tuple[str, ...] = ()  # `tree` is not passed on: `write` is given that tree as a model
    takes_ensembles: bool = False  # with all their trees
    # Given an ensemble and no `tree`. A drawing may, since its title says which tree it shows; a
    # text could be taken for the whole model.
    defaults_to_first_tree: bool = False


FORMATS = {
    "text": Exporter(as_text, "text/plain", ("tree",)),
    "rules": Exporter(as_rules, "text/plain", ("tree",)),
    "dot": Exporter(as_dot, "text/vnd.graphviz", ("depth", "tree"), defaults_to_first_tree=True),
    "svg": Exporter(as_svg, "image/svg+xml", ("depth", "tree"), defaults_to_first_tree=True),
    "sql": Exporter(
        as_sql, "application/sql", ("dialect", "table", "probabilities"), takes_ensembles=True
    ),
    "python": Exporter(as_python, "text/x-python", takes_ensembles=True),
    "javascript": Exporter(as_javascript, "text/javascript", takes_ensembles=True),
    "onnx": Exporter(as_onnx, "application/octet-stream", takes_ensembles=True),
    "pmml": Exporter(as_pmml, "application/xml"),
    "json": Exporter(as_json, "application/json", takes_ensembles=True),
}


def export(
    model: Model, format: str, threshold: float | None = None, **options: Any
) -> str | bytes:
    """An option that is None counts as not given."""
    exporter = FORMATS[format]
    given = {name: value for name, value in options.items() if value is not None}
    if misplaced := sorted(given.keys() - exporter.options):
        formats = " or ".join(_formats_with(misplaced[0]))
        raise InvalidInputError(f"{misplaced[0]} applies only to format={formats}.")
    model = model.deciding_at(threshold)
    if "tree" in given or exporter.defaults_to_first_tree:
        model = one_tree(model, given.pop("tree", None))
    elif model.ensemble and not exporter.takes_ensembles:
        for_ensembles = ", ".join(name for name, each in FORMATS.items() if each.takes_ensembles)
        for_one_tree = ", ".join(_formats_with("tree"))
        raise InvalidInputError(
            f"format={format} holds one tree, and this model has {model.n_trees:,}. For the "
            f"whole model use {for_ensembles}; for one tree, {for_one_tree} with tree=0 "
            "or another number."
        )
    return exporter.write(model, **given)


def _formats_with(option: str) -> list[str]:
    return [name for name, exporter in FORMATS.items() if option in exporter.options]
