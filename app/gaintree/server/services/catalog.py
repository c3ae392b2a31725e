"""Storing, finding and deleting models, and pointing aliases at them."""

from functools import partial
from typing import NamedTuple

import orjson

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.model import Model
from gaintree.domain.types import Json
from gaintree.errors import ConflictError, InvalidInputError, NotFoundError
from gaintree.exports.document import as_json
from gaintree.server.db import models
from gaintree.server.db.database import Connection, Database, Row
from gaintree.server.db.schema import now
from gaintree.server.services.names import ALIAS, EXAMPLE, ID, new_id, paged, time_text
from gaintree.server.services.registry import Registry, no_model


class Entry(NamedTuple):
    """A model written out, so that the transaction which stores it is short."""

    id: str
    created_at: int
    is_example: bool
    summary: str
    document: str

    @classmethod
    def of(cls, model: Model) -> "Entry":
        model_id, created_at = new_id(), now()
        summary = {"id": model_id, "created_at": time_text(created_at)} | model.summary()
        texts = (orjson.dumps(summary).decode(), as_json(model))
        return cls(model_id, created_at, model.name == EXAMPLE, *texts)

    def insert(self, connection: Connection) -> None:
        models.insert(connection, *self)


class Catalog:
    """Summaries are stored as the JSON that callers get."""

    def __init__(self, database: Database, registry: Registry) -> None:
        self.database, self.registry = database, registry

    def add(self, model: Model) -> Entry:
        entry = Entry.of(model)
        with self.database.transaction() as connection:
            entry.insert(connection)
        return entry

    def summary(self, name: str) -> str:
        model_id = self.registry.resolve(name)
        with self.database.transaction() as connection:
            summary = models.summary(connection, model_id)
        if summary is None:
            raise no_model(name)
        return summary

    def summaries(self, limit: int, cursor: str | None) -> tuple[list[str], str | None]:
        with self.database.transaction() as connection:
            rows, following = paged(partial(models.page, connection), limit, cursor)
        return [row.summary for row in rows], following

    def ids(self) -> set[str]:
        with self.database.transaction() as connection:
            return models.all_ids(connection)

    def delete(self, name: str) -> None:
        model_id = self.registry.resolve(name)
        with self.database.transaction() as connection:
            models.announce_change(connection)
            named = [row.name for row in models.all_aliases(connection) if row.model_id == model_id]
            if named:
                raise ConflictError(
                    f"The model is in use by the alias {quote_all(named)}. "
                    "Point the alias at another model, or delete it, first."
                )
            if not models.delete(connection, model_id):
                raise no_model(name)
        self.registry.refresh()

    def aliases(self) -> list[Json]:
        with self.database.transaction() as connection:
            return [_alias(row) for row in models.all_aliases(connection)]

    def alias(self, name: str) -> Json:
        for alias in self.aliases():
            if alias["name"] == name:
                return alias
        raise _no_alias(name)

    def put_alias(self, name: str, model: str) -> Json:
        if not ALIAS.fullmatch(name) or ID.fullmatch(name) or name == "import":
            raise InvalidInputError(
                f"{quote(name)} cannot be an alias. Use up to 64 letters, digits, dots, dashes "
                "and underscores, and neither an id nor the word import."
            )
        model_id = self.registry.resolve(model)
        with self.database.transaction() as connection:
            models.announce_change(connection)
            if not models.existing(connection, [model_id]):
                raise no_model(model)
            row = models.put_alias(connection, name, model_id)
        self.registry.refresh()
        return _alias(row)

    def delete_alias(self, name: str) -> None:
        with self.database.transaction() as connection:
            models.announce_change(connection)
            if not (ALIAS.fullmatch(name) and models.delete_alias(connection, name)):
                raise _no_alias(name)
        self.registry.refresh()


def _alias(row: Row) -> Json:
    return {"name": row.name, "model_id": row.model_id, "updated_at": time_text(row.updated_at)}


def _no_alias(name: str) -> NotFoundError:
    return NotFoundError(f"There is no alias {quote(name)}. GET /aliases lists them.")
