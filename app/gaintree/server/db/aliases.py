"""Queries on aliases and their history."""

import sqlalchemy as sa

from gaintree.server.db.database import Connection, Row, upsert
from gaintree.server.db.schema import alias_moves, aliases, now


def every(connection: Connection) -> list[Row]:
    return list(connection.execute(sa.select(aliases).order_by(aliases.c.name)))


def find(connection: Connection, name: str) -> Row | None:
    return connection.execute(sa.select(aliases).where(aliases.c.name == name)).first()


def by_model(connection: Connection, model_ids: list[str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {model_id: [] for model_id in model_ids}
    query = sa.select(aliases).where(aliases.c.model_id.in_(model_ids)).order_by(aliases.c.name)
    for row in connection.execute(query):
        names[row.model_id].append(row.name)
    return names


def move(connection: Connection, name: str, model_id: str, key_name: str | None) -> None:
    moment = now()
    upsert(connection, aliases, {"name": name, "model_id": model_id, "updated_at": moment})
    entry = {"alias": name, "model_id": model_id, "moved_at": moment, "key_name": key_name}
    connection.execute(alias_moves.insert(), entry)


def history(connection: Connection, name: str) -> list[Row]:
    """Newest first, in the order of the commits, whatever the servers' clocks said."""
    query = sa.select(alias_moves).where(alias_moves.c.alias == name)
    return list(connection.execute(query.order_by(alias_moves.c.id.desc())))


def delete(connection: Connection, name: str) -> None:
    connection.execute(aliases.delete().where(aliases.c.name == name))
