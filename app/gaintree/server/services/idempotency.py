"""Storing a model or a job once, however often its request is sent.

The reply is kept in the same transaction as the model or job, and a key can have only one reply.
That alone prevents a second model. The first request also takes a lease on the key, and a duplicate
request waits for it, which only saves work. A lease runs out when its process dies.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import orjson

from gaintree.errors import InvalidInputError, UnavailableError
from gaintree.library.uploads import Upload
from gaintree.server.db import idempotency
from gaintree.server.db.database import Connection, Database

KEPT_HOURS = 24


class Created(NamedTuple):
    id: str
    reply: str  # JSON


# Told of what is being stored, in the same transaction.
Record = Callable[[Connection, Created], None]


def record_nothing(_connection: Connection, _created: Created) -> None:
    """For a request with no key."""


class OvertakenError(Exception):
    """Another request with the same key has stored its result first."""


class Attempt(NamedTuple):
    """One sending of a request that has a key."""

    database: Database
    lease_seconds: float
    key_id: str  # a digest of the caller and the key
    fingerprint: str  # a digest of the request

    def lease(self) -> bool:
        with self.database.transaction() as connection:
            return idempotency.lease(connection, self.key_id, self.fingerprint, self.lease_seconds)

    def renew(self) -> None:
        with suppress(UnavailableError), self.database.transaction() as connection:
            idempotency.renew(connection, self.key_id, self.fingerprint, self.lease_seconds)

    def release(self) -> None:
        """A key that has its reply keeps it."""
        with suppress(UnavailableError), self.database.transaction() as connection:
            idempotency.release(connection, self.key_id)

    def record(self, connection: Connection, created: Created) -> None:
        seconds = KEPT_HOURS * 3600
        is_first = idempotency.answer(
            connection, self.key_id, self.fingerprint, seconds, created.id, created.reply
        )
        if not is_first:
            raise OvertakenError

    def first_result(self) -> Created | None:
        with self.database.transaction() as connection:
            row = idempotency.answered(connection, self.key_id)
        if row and row.fingerprint != self.fingerprint:
            raise InvalidInputError(
                "This Idempotency-Key was used for a request with another table, other options or "
                "another endpoint. Send a new key with each new request."
            )
        return Created(row.created_id, row.reply) if row else None


class Idempotency:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self.database = database
        self.lease_seconds = lease_seconds

    def attempt(self, caller_id: str, key: str, action: str, upload: Upload) -> Attempt:
        """A request is its table and its options, whatever their order or a form's boundary."""
        options = sorted(
            {
                ascii((name, value))
                for source in upload.given
                for name, value in source.items()
                if value is not None
            }
        )
        fingerprint = _digest(action, upload.sha256(), options)
        return Attempt(self.database, self.lease_seconds, _digest(caller_id, key), fingerprint)


def _digest(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()
