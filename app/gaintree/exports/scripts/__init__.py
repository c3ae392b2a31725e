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
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import PADDING
from gaintree.domain.types import Json
from gaintree.exports.matching import blank_spellings
from gaintree.exports.parts import (
    STEPS,
    Part,
    base_of,
    check_size,
    parts_of,
    scale_of,
    tested_features,
)

MOST_VALUES = 500_000


class _Template(Template):
    delimiter = "@"


def as_python(model: Model) -> str:
    return _script(model, "python", "#")


def as_javascript(model: Model) -> str:
    return _script(model, "javascript", "//")


def _script(model: Model, language: str, comment: str) -> str:
    check_size(model, language, MOST_VALUES)
    about: Json = {"target": model.target.name, "classes": model.classes}
    about |= {"scale": scale_of(model), "base": base_of(model).tolist()}
    if model.decision.threshold is not None:
        about |= {"positive": model.decision.positive, "threshold": model.decision.threshold}
    template = files(__name__).joinpath(f"{language}.template").read_text("utf-8")
    return _Template(template).substitute(
        model=_literal(about),
        columns=_lines(_literal(_column(feature)) for feature in tested_features(model)),
        trees=_lines(_tree(part, comment) for part in parts_of(model)),
        padding=_literal(PADDING),
        steps=f"{STEPS:.0e}",
    )


def _column(feature: Feature) -> Json:
    column: Json = {"name": feature.name, "type": feature.type, "blanks": blank_spellings(feature)}
    if feature.type == "numeric":
        column["blank_numbers"] = feature.blank_numbers
    elif feature.type == "date":
        column["resolution"] = "second" if feature.has_time else "day"
    elif not feature.is_ordered:
        column["case"] = "kept" if feature.case_sensitive else "ignored"
        column["labels"] = "numbers" if feature.has_number_labels else "words"
        # Pairs, since JavaScript gives the key __proto__ a meaning.
        column["keys"] = [(key, feature.categories[int(n)]) for key, n in feature.codes.items()]
    if feature.decimal:
        column["decimal"] = feature.decimal
    return column


def _tree(part: Part, comment: str) -> str:
    nodes = (
        f"        {_literal(_node(part, n))},  {comment} {n}\n" for n in range(len(part.splits))
    )
    return f'{{"outputs": {part.outputs}, "nodes": [\n{"".join(nodes)}    ]}}'


def _node(part: Part, node: int) -> Json:
    values = {"values": part.values[node].tolist()}
    if not part.splits.is_split[node]:
        return values
    split = part.split(node)
    found: Json = {"column": split.feature.name}
    if math.isfinite(split.threshold):
        found |= {"threshold": split.threshold, "above": split.above}
    elif split.listed:
        found["listed"] = list(split.listed.items())
    found |= values if split.otherwise == node else {"otherwise": split.otherwise}
    return found | {"unknown": list(split.unknown.items())}


def _lines(items: Iterable[str]) -> str:
    return "[\n" + "".join(f"    {item},\n" for item in items) + "]"


def _literal(value: object) -> str:
    """With invisible characters escaped. Beyond U+FFFF the two languages' escapes differ."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)
