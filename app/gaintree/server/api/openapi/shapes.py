"""What the schemas of `gaintree.types` lack, since that package knows nothing of OpenAPI."""

import ast
from importlib.resources import files
from itertools import pairwise

from gaintree.domain.learners import LEARNERS
from gaintree.tables.formats import FORMATS
from gaintree.types import Drift, Json, Prediction


def complete(schemas: Json) -> None:
    """Fill in the document's `components.schemas`, in place."""
    classes = _classes_in_source()
    for name in schemas.keys() & classes.keys():
        for field, description in _field_docstrings(name, classes).items():
            schemas[name]["properties"][field]["description"] = description
    # The client takes this field from a header.
    for result in (Drift, Prediction):
        del schemas[result.__name__]["properties"]["model_id"]
    # These follow from the engine's lists, which the types do not import.
    for name in ("ModelSummary", "Document"):
        schemas[name]["properties"]["algorithm"]["enum"] = list(LEARNERS)
    schemas["Reading"]["properties"]["format"]["enum"] = list(FORMATS)


def _classes_in_source() -> dict[str, ast.ClassDef]:
    """Python keeps no docstring of a field, so they are read from the source.

    Pydantic can do that too, but it would at every start, and misses the fields that a `TypedDict`
    inherits.
    """
    classes: dict[str, ast.ClassDef] = {}
    for file in files("gaintree.types").iterdir():
        if file.name.endswith(".py"):
            module = ast.parse(file.read_bytes())
            classes |= {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}
    return classes


def _field_docstrings(name: str, classes: dict[str, ast.ClassDef]) -> dict[str, str]:
    docstrings: dict[str, str] = {}
    for base in map(ast.unparse, classes[name].bases):
        if base in classes:
            docstrings |= _field_docstrings(base, classes)
    for statements in pairwise(classes[name].body):
        match statements:
            case ast.AnnAssign(target=ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                docstrings[field] = " ".join(text.split())
    return docstrings
