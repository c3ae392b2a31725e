"""Queries on models."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from gaintree.server.db.database import Connection, Row, newest_example, newest_first
from gaintree.server.db.schema import changes, document_parts, documents, models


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
    document: Sequence[str],
) -> None:
    """The document comes in parts."""
    row = {"id": model_id, "created_at": created_at, "is_example": is_example, "summary": summary}
    connection.execute(models.insert(), row | {"search_text": search_text})
    connection.execute(documents.insert(), {"model_id": model_id, "document": document[0]})
    for part, text in enumerate(document[1:], 1):
        connection.execute(
            document_parts.insert(), {"model_id": model_id, "part": part, "text": text}
        )


def update(connection: Connection, model_id: str, **values: object) -> None:
    connection.execute(models.update().where(models.c.id == model_id).values(**values))


def summary(connection: Connection, model_id: str) -> str | None:
    found: str | None = connection.scalar(
        sa.select(models.c.summary).where(models.c.id == model_id)
    )
    return found


def document(connection: Connection, model_id: str) -> bytes | None:
    first = sa.select(documents.c.document).where(documents.c.model_id == model_id)
    later = sa.select(document_parts.c.text).where(document_parts.c.model_id == model_id)
    parts: list[bytes] = []
    text = connection.scalar(first)
    while text is not None:
        parts.append(text.encode())
        text = connection.scalar(later.where(document_parts.c.part == len(parts)))
    # A model that is deleted meanwhile takes its remaining parts with it.
    return b"".join(parts) if existing(connection, [model_id]) else None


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
