"""Queries on models."""

from collections.abc import Collection

import sqlalchemy as sa

from gaintree.server.db.database import Connection, Row, newest_example, newest_first
from gaintree.server.db.schema import changes, documents, models


def revision(connection: Connection) -> int:
    return int(connection.execute(sa.select(changes.c.revision)).scalar_one())


def announce_change(connection: Connection) -> None:
    """Have every process read aliases, keys and its cached models again.

    It also makes such changes take turns, since each holds the one row until it commits.
    """
    connection.execute(changes.update().values(revision=changes.c.revision + 1))


def insert(
    connection: Connection,
    model_id: str,
    created_at: int,
    is_example: bool,
    search_text: str,
    summary: str,
    document: str,
) -> None:
    row = {"id": model_id, "created_at": created_at, "is_example": is_example, "summary": summary}
    connection.execute(models.insert(), row | {"search_text": search_text})
    connection.execute(documents.insert(), {"model_id": model_id, "document": document})


def update(connection: Connection, model_id: str, **values: object) -> None:
    connection.execute(models.update().where(models.c.id == model_id).values(**values))


def summary(connection: Connection, model_id: str) -> str | None:
    found: str | None = connection.scalar(
        sa.select(models.c.summary).where(models.c.id == model_id)
    )
    return found


def document(connection: Connection, model_id: str) -> str | None:
    query = sa.select(documents.c.document).where(documents.c.model_id == model_id)
    found: str | None = connection.scalar(query)
    return found


def page(
    connection: Connection, search: str, limit: int, before: tuple[int, str] | None
) -> list[Row]:
    is_found = models.c.search_text.contains(search, autoescape=True)
    return newest_first(connection, models, limit, before, is_found)


def example(connection: Connection) -> str | None:
    return newest_example(connection, models)


def existing(connection: Connection, model_ids: Collection[str]) -> set[str]:
    return set(connection.scalars(sa.select(models.c.id).where(models.c.id.in_(model_ids))))


def all_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(sa.select(models.c.id)))


def delete(connection: Connection, model_id: str) -> bool:
    return connection.execute(models.delete().where(models.c.id == model_id)).rowcount > 0
