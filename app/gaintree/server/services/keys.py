"""API keys. Only a key's digest is stored."""

import hashlib
import secrets
from typing import NamedTuple, TypedDict

from gaintree.domain.messages import quote
from gaintree.errors import NotFoundError
from gaintree.server.db import keys, models
from gaintree.server.db.database import Connection, Database
from gaintree.server.services.names import new_id, time_text

ADMIN = "admin"  # the other scope is predict


class Caller(NamedTuple):
    """Whose key a request came with."""

    id: str
    name: str | None
    scope: str


KEYLESS = Caller(id="", name=None, scope=ADMIN)


class NewKey(TypedDict):
    id: str
    name: str | None
    scope: str
    key: str  # the secret, which is shown only this once


class StoredKey(TypedDict):
    id: str
    name: str | None
    scope: str
    created_at: str


def digest(key: bytes) -> str:
    # A key is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key).hexdigest()


class Keys:
    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    def at(cls, address: str) -> "Keys":
        database = Database(address)
        database.migrate()
        return cls(database)

    def create(self, scope: str, name: str | None) -> NewKey:
        with self.database.transaction() as connection:
            return _create(connection, scope, name)

    def create_first(self) -> NewKey | None:
        """An admin key, unless there is a key already."""
        with self.database.alone() as connection:
            return None if keys.every(connection) else _create(connection, ADMIN, "first key")

    def every(self) -> list[StoredKey]:
        with self.database.transaction() as connection:
            return [
                StoredKey(
                    id=row.id, name=row.name, scope=row.scope, created_at=time_text(row.created_at)
                )
                for row in keys.every(connection)
            ]

    def revoke(self, key_id: str) -> None:
        with self.database.transaction() as connection:
            models.announce_change(connection)
            if not keys.delete(connection, key_id):
                raise NotFoundError(f"No key has the id {quote(key_id)}. See: gaintree keys list")


def _create(connection: Connection, scope: str, name: str | None) -> NewKey:
    key_id = new_id()[:8]  # short, since people type it
    key = f"gt_{secrets.token_urlsafe(32)}"
    models.announce_change(connection)
    keys.insert(connection, key_id, name, scope, digest(key.encode()))
    return NewKey(id=key_id, name=name, scope=scope, key=key)
