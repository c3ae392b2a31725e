"""Storing, finding, renaming and deleting models."""

import re
import unicodedata
from functools import partial
from typing import NamedTuple

import orjson

from gaintree.domain.messages import quote_all
from gaintree.domain.models.model import Model
from gaintree.errors import ConflictError
from gaintree.exports.document import as_json_pieces
from gaintree.exports.long_json import in_parts
from gaintree.server.db import aliases, models
from gaintree.server.db.database import Connection, Database
from gaintree.server.db.schema import now
from gaintree.server.services.idempotency import Created, Record, record_nothing
from gaintree.server.services.names import EXAMPLE, new_id, paged, time_text
from gaintree.server.services.registry import Registry, no_model


class Entry(NamedTuple):
    """A model written out, so that the transaction which stores it is short."""

    id: str
    created_at: int
    is_example: bool
    search_text: str
    summary: str
    document: list[str]  # in parts

    @classmethod
    def of(cls, model: Model) -> "Entry":
        model_id = new_id()
        created_at = now()
        return cls(
            id=model_id,
            created_at=created_at,
            is_example=model.name == EXAMPLE,
            search_text=_search_text(model.name, model.target.name),
            summary=_summary_json(model, model_id, created_at),
            document=[part.decode() for part in in_parts(as_json_pieces(model))],
        )

    def insert(self, connection: Connection) -> None:
        models.insert(
            connection,
            model_id=self.id,
            created_at=self.created_at,
            is_example=self.is_example,
            search_text=self.search_text,
            summary=self.summary,
            document=self.document,
        )


class Catalog:
    """Summaries are stored as the JSON that callers get, less their aliases."""

    def __init__(self, database: Database, registry: Registry) -> None:
        self.database = database
        self.registry = registry

    def add(self, model: Model, record: Record = record_nothing) -> Created:
        entry = Entry.of(model)
        created = Created(entry.id, _with_aliases(entry.summary, []))
        with self.database.transaction() as connection:
            record(connection, created)
            entry.insert(connection)
        return created

    def summary(self, name: str) -> str:
        model_id = self.registry.resolve(name)
        with self.database.transaction() as connection:
            names = aliases.by_model(connection, [model_id])[model_id]
            return _with_aliases(_stored_summary(connection, model_id), names)

    def summaries(
        self, search: str, limit: int, cursor: str | None
    ) -> tuple[list[str], str | None]:
        """A page of them, and the cursor of the next page."""
        with self.database.transaction() as connection:
            fetch = partial(models.page, connection, _search_text(search))
            rows, next_cursor = paged(fetch, limit, cursor)
            names = aliases.by_model(connection, [row.id for row in rows])
        return [_with_aliases(row.summary, names[row.id]) for row in rows], next_cursor

    def ids(self) -> set[str]:
        with self.database.transaction() as connection:
            return models.all_ids(connection)

    def name_of(self, model_id: str) -> str | None:
        """The summary has the name. The document, and so a loaded model, keeps its first one."""
        with self.database.transaction() as connection:
            name: str | None = orjson.loads(_stored_summary(connection, model_id))["name"]
        return name

    def rename(self, model: str, name: str | None) -> str:
        """Returns the new summary."""
        model_id = self.registry.resolve(model)
        with self.database.transaction() as connection:
            summary = orjson.loads(_stored_summary(connection, model_id)) | {"name": name}
        # A second transaction, since one that writes must begin with the write.
        with self.database.transaction() as connection:
            models.update(
                connection,
                model_id,
                is_example=name == EXAMPLE,
                search_text=_search_text(name, summary["target"]),
                summary=orjson.dumps(summary).decode(),
            )
        return self.summary(model_id)

    def delete(self, name: str) -> None:
        model_id = self.registry.resolve(name)
        with self.database.transaction() as connection:
            models.announce_change(connection)
            if named := aliases.by_model(connection, [model_id])[model_id]:
                raise ConflictError(
                    f"The model is in use by the alias {quote_all(named)}. "
                    "Point the alias at another model, or delete it, first."
                )
            if not models.delete(connection, model_id):
                raise no_model(name)
        self.registry.refresh()


def _summary_json(model: Model, model_id: str, created_at: int) -> str:
    """A `ModelSummary`, less its aliases."""
    summary = model.as_summary()
    fields = {"id": model_id, "created_at": time_text(created_at), **vars(summary)}
    fields["evaluation"] = model.evaluation  # only the scores of its own task
    return orjson.dumps(fields).decode()


def _stored_summary(connection: Connection, model_id: str) -> str:
    summary = models.summary(connection, model_id)
    if summary is None:
        raise no_model(model_id)
    return summary


def _with_aliases(summary: str, names: list[str]) -> str:
    """Joined as text, since a summary may be too large to parse for every listing."""
    unclosed = summary.removesuffix("}")
    return f'{unclosed},"aliases":{orjson.dumps(names).decode()}}}'


def _search_text(*parts: str | None) -> str:
    """A line for each, folded here: SQLite, and PostgreSQL in the C locale, fold only ASCII."""
    folded = (unicodedata.normalize("NFKC", part or "").casefold() for part in parts)
    return "\n".join(re.sub("[\0\n]", " ", text) for text in folded)
