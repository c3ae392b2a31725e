"""API keys. Only a key's digest is stored."""

import hashlib
import secrets
from typing import Any, NamedTuple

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


KEYLESS = Caller("", None, ADMIN)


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

    def create(self, scope: str, name: str | None) -> dict[str, Any]:
        with self.database.transaction() as connection:
            return _create(connection, scope, name)

    def create_first(self) -> dict[str, Any] | None:
        """An admin key, unless there is a key already."""
        with self.database.alone() as connection:
            return None if keys.every(connection) else _create(connection, ADMIN, "first key")

    def every(self) -> list[dict[str, Any]]:
        with self.database.transaction() as connection:
            return [
                {
                    "id": r.id,
                    "name": r.name,
                    "scope": r.scope,
                    "created_at": time_text(r.created_at),
                }
                for r in keys.every(connection)
            ]

    def revoke(self, key_id: str) -> None:
        with self.database.transaction() as connection:
            models.announce_change(connection)
            if not keys.delete(connection, key_id):
                raise NotFoundError(f"No key has the id {quote(key_id)}. See: gaintree keys list")


def _create(connection: Connection, scope: str, name: str | None) -> dict[str, Any]:
    key_id, key = new_id()[:8], f"gt_{secrets.token_urlsafe(32)}"
    models.announce_change(connection)
    keys.insert(connection, key_id, name, scope, digest(key.encode()))
    return {"id": key_id, "name": name, "scope": scope, "key": key}
