"""Queries on API keys."""

import sqlalchemy as sa

from gaintree.server.db.database import Connection, Row
from gaintree.server.db.schema import api_keys, now


def insert(connection: Connection, key_id: str, name: str | None, scope: str, digest: str) -> None:
    row = {"id": key_id, "name": name, "scope": scope, "digest": digest, "created_at": now()}
    connection.execute(api_keys.insert(), row)


def every(connection: Connection) -> list[Row]:
    return list(connection.execute(sa.select(api_keys).order_by(api_keys.c.created_at)))


def delete(connection: Connection, key_id: str) -> bool:
    return connection.execute(api_keys.delete().where(api_keys.c.id == key_id)).rowcount > 0
