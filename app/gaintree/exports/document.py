"""A model's document as JSON."""

from collections.abc import Iterator

from gaintree.domain.models.model import Model
from gaintree.domain.models.serialization.writing import document_of
from gaintree.exports.long_json import json_pieces


def as_json(model: Model) -> str:
    return b"".join(as_json_pieces(model)).decode()


def as_json_pieces(model: Model) -> Iterator[bytes]:
    """Each is whole UTF-8, and quick to make."""
    return json_pieces(document_of(model))
