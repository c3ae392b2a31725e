"""The model as one Python or JavaScript file: its columns and trees as data, then a fixed loop.

No tree is nested code, so depth is no limit, and a user's text is only ever inside a string. The
data holds only numbers, strings, lists and objects, which both languages write alike.
"""

import json
import math
from collections.abc import Iterable
from importlib.resources import files
from string import Template

from gaintree.domain.models.model import Model
from gaintree.domain.schema.dates import YEAR_FIRST
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import PADDING
from gaintree.domain.types import Json
from gaintree.exports.matching import blank_spellings
from gaintree.exports.runnable import (
    ROUNDING_FACTOR,
    RunnableTree,
    base_of,
    check_size,
    runnable_trees,
    scale_of,
)

MOST_VALUES = 500_000


class _Template(Template):
    delimiter = "@"  # both `$` and braces are common in the templates' own code


def as_python(model: Model) -> str:
    return _script(model, "python", comment_mark="#")


def as_javascript(model: Model) -> str:
    return _script(model, "javascript", comment_mark="//")


def _script(model: Model, language: str, comment_mark: str) -> str:
    check_size(model, language, MOST_VALUES)
    template = files(__name__).joinpath(f"{language}.template").read_text("utf-8")
    return _Template(template).substitute(
        model=_literal(_model(model)),
        columns=_list_in_lines(_literal(_column(feature)) for feature in model.required_features),
        trees=_list_in_lines(_tree_literal(tree, comment_mark) for tree in runnable_trees(model)),
        padding=_literal(PADDING),
        rounding_factor=f"{ROUNDING_FACTOR:.0e}",
    )


def _model(model: Model) -> Json:
    entry: Json = {
        "target": model.target.name,
        "classes": model.classes,
        "scale": scale_of(model),
        "base": base_of(model).tolist(),
    }
    if model.decision.threshold is not None:
        entry["positive"] = model.decision.positive
        entry["threshold"] = model.decision.threshold
    return entry


def _column(feature: Feature) -> Json:
    column: Json = {"name": feature.name, "type": feature.type, "blanks": blank_spellings(feature)}
    if feature.type == "numeric" or feature.has_number_labels:
        column["blank_numbers"] = feature.blank_numbers
    if feature.type == "date":
        column["starts_with"] = "year" if feature.date_order == YEAR_FIRST else "any"
        column["resolution"] = "second" if feature.has_time else "day"
    elif feature.has_labels:
        column["case"] = "kept" if feature.case_sensitive else "ignored"
        column["labels"] = "numbers" if feature.has_number_labels else "words"
        # Pairs, since JavaScript gives the key __proto__ a meaning.
        column["keys"] = [(key, feature.show(code)) for key, code in feature.codes.items()]
    if feature.decimal:
        column["decimal"] = feature.decimal
    return column


def _tree_literal(tree: RunnableTree, comment_mark: str) -> str:
    """A node to a line, with its number in a comment."""
    nodes = "".join(
        f"        {_literal(_node(tree, node))},  {comment_mark} {node}\n"
        for node in range(len(tree.splits))
    )
    return f'{{"outputs": {tree.outputs}, "nodes": [\n{nodes}    ]}}'


def _node(tree: RunnableTree, node: int) -> Json:
    if not tree.splits.is_split[node]:
        return {"values": tree.values[node].tolist()}
    split = tree.uniform_split(node)
    entry: Json = {"column": split.feature.name}
    if math.isfinite(split.threshold):
        entry["threshold"] = split.threshold
        entry["above"] = split.above
    elif split.listed:
        entry["listed"] = list(split.listed.items())
    if split.otherwise == node:  # a row can stop here
        entry["values"] = tree.values[node].tolist()
    else:
        entry["otherwise"] = split.otherwise
    entry["unknown"] = list(split.unknown_shares.items())
    return entry


def _list_in_lines(items: Iterable[str]) -> str:
    return "[\n" + "".join(f"    {item},\n" for item in items) + "]"


def _literal(value: object) -> str:
    """JSON, with invisible characters escaped."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return text if text.isprintable() else "".join(map(_visible, text))


def _visible(character: str) -> str:
    # Beyond U+FFFF the two languages' escapes differ, so such a character stays as it is.
    if character.isprintable() or character > "\uffff":
        return character
    return f"\\u{ord(character):04x}"
