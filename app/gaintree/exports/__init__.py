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


class Format(NamedTuple):
    write: Callable[..., str | bytes]  # takes a model, and its options as keywords
    media_type: str
    options: tuple[str, ...] = ()  # with `tree`, it is given the tree of that number
    takes_ensembles: bool = False  # whole


FORMATS = {
    "text": Format(as_text, "text/plain", ("tree",)),
    "rules": Format(as_rules, "text/plain", ("tree",)),
    "dot": Format(as_dot, "text/vnd.graphviz", ("depth", "tree")),
    "svg": Format(as_svg, "image/svg+xml", ("depth", "tree")),
    "sql": Format(as_sql, "application/sql", ("dialect", "table", "probabilities"), True),
    "python": Format(as_python, "text/x-python", takes_ensembles=True),
    "javascript": Format(as_javascript, "text/javascript", takes_ensembles=True),
    "onnx": Format(as_onnx, "application/octet-stream", takes_ensembles=True),
    "pmml": Format(as_pmml, "application/xml"),
    "json": Format(as_json, "application/json", takes_ensembles=True),
}


def export(
    model: Model, format: str, threshold: float | None = None, **options: Any
) -> str | bytes:
    given = {name: value for name, value in options.items() if value is not None}
    for option in sorted(given.keys() - FORMATS[format].options):
        takers = [name for name, other in FORMATS.items() if option in other.options]
        raise InvalidInputError(f"{option} applies only to format={' or '.join(takers)}.")
    chosen, model = FORMATS[format], model.deciding_at(threshold)
    # A drawing names its tree in its title. A text could be taken for the whole model.
    if "tree" in given or "depth" in chosen.options:
        model = one_tree(model, given.pop("tree", None))
    elif model.ensemble and not chosen.takes_ensembles:
        whole = [name for name, other in FORMATS.items() if other.takes_ensembles]
        single = [name for name, other in FORMATS.items() if "tree" in other.options]
        raise InvalidInputError(
            f"format={format} holds one tree, and this model has {model.n_trees:,}. For the "
            f"whole model use {', '.join(whole)}; for one tree, {', '.join(single)} with tree=0 "
            "or another number."
        )
    return chosen.write(model, **given)
