"""Queries on idempotency keys."""

import sqlalchemy as sa

from gaintree.server.db.database import Connection, Row, upsert
from gaintree.server.db.schema import idempotency_keys as keys
from gaintree.server.db.schema import now

_IS_LEASE = keys.c.reply.is_(None)


def lease(connection: Connection, key_id: str, fingerprint: str, seconds: float) -> bool:
    """Take a key that is new or has expired."""
    row = _row(key_id, fingerprint, seconds) | {"created_id": None, "reply": None}
    return upsert(connection, keys, row, keys.c.expires_at < now())


def renew(connection: Connection, key_id: str, fingerprint: str, seconds: float) -> None:
    row = _row(key_id, fingerprint, seconds)
    connection.execute(keys.update().where(keys.c.id == key_id, _IS_LEASE).values(row))


def release(connection: Connection, key_id: str) -> None:
    connection.execute(keys.delete().where(keys.c.id == key_id, _IS_LEASE))


def answer(
    connection: Connection,
    key_id: str,
    fingerprint: str,
    seconds: float,
    created_id: str,
    reply: str,
) -> bool:
    """Keep a reply, unless the key has one."""
    row = _row(key_id, fingerprint, seconds) | {"created_id": created_id, "reply": reply}
    return upsert(connection, keys, row, _IS_LEASE)


def answered(connection: Connection, key_id: str) -> Row | None:
    return connection.execute(sa.select(keys).where(keys.c.id == key_id, ~_IS_LEASE)).first()


def delete_expired(connection: Connection) -> None:
    connection.execute(keys.delete().where(keys.c.expires_at < now()))


def _row(key_id: str, fingerprint: str, seconds: float) -> dict[str, object]:
    return {"id": key_id, "fingerprint": fingerprint, "expires_at": now() + int(seconds * 10**6)}
