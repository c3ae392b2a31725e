"""Loading a model from its JSON document."""

from functools import cache, partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gaintree.domain.learners import LEARNERS
from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.models.serialization import FORMAT, VERSION
from gaintree.domain.models.serialization.evaluation import without_unearned_scores
from gaintree.domain.models.serialization.importing import check_model
from gaintree.domain.models.serialization.reading import model_of
from gaintree.domain.models.serialization.upgrading import upgraded
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError
from gaintree.exports.long_json import parse_document, up_to_array, with_extremes
from gaintree.library.options import Algorithm
from gaintree.tables.formats import FORMATS
from gaintree.tables.formats.json_text import parse_json
from gaintree.tables.options import Limits
from gaintree.types.documents import Document

_adapter = cache(TypeAdapter)  # building one takes longer than validating a small document


def load(stored: str | bytes) -> Model:
    """A document that was checked before it was stored."""
    data = stored.encode() if isinstance(stored, str) else stored
    return _model(upgraded(parse_document(data)))


def load_foreign_json(data: bytes, limits: Limits) -> Model:
    """As `load_foreign`, from the document's text."""
    return load_foreign(parse_document(data, partial(parse_json, limits=limits)), limits)


def load_foreign(document: Any, limits: Limits) -> Model:
    """A document from anywhere, checked in full before any kernel sees it."""
    _check_version(document)
    _check_shape(document)
    document = upgraded(document)
    model = _model(document)
    check_model(model, document)
    limits.check_shape(0, len(model.columns))
    limits.check_classes(len(model.classes), quote(model.target.name))
    return without_unearned_scores(model, document)


def _model(document: Json) -> Model:
    learner = LEARNERS[document["algorithm"]]
    return model_of(document, learner.criteria, learner.is_textbook)


def _check_version(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InvalidInputError("This is no Gaintree model. Send a model's json export.")
    if document.get("version") not in range(1, VERSION + 1):
        raise InvalidInputError(
            f"The document has version {quote(document.get('version'))}, and this server reads "
            f"up to {VERSION}. Import it on a server at least as new as the one that wrote it."
        )


def _check_shape(document: Json) -> None:
    _validate(Document, document)
    # The shape takes any text for these two, since it does not know the engine's lists.
    _validate(Algorithm, document["algorithm"], "algorithm")
    if document["reading"]["format"] not in FORMATS:
        raise _invalid_at("reading.format", f"it must be one of {', '.join(FORMATS)}")
    tree = document.get("tree")
    if bool(tree) == bool(document.get("ensemble")):
        raise InvalidInputError("The document must have either a tree or an ensemble.")
    if not tree or document["version"] < 3:  # an earlier tree gets these two when it is upgraded
        return
    if not document.get("method") or "unknown_child" not in tree:
        raise InvalidInputError("The document's tree must have its unknown_child and its method.")


def _validate(shape: Any, value: object, *path: str) -> None:
    """`path` leads to the value in the document."""
    try:
        _adapter(shape).validate_python(with_extremes(value), strict=True, extra="forbid")
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = ".".join(map(str, (*path, *up_to_array(value, fault["loc"]))))
        raise _invalid_at(where, fault["msg"]) from None


def _invalid_at(where: str, problem: str) -> InvalidInputError:
    return InvalidInputError(f"The document is not valid at {quote(where)}: {problem}.")
