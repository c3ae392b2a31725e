"""Connecting to SQLite or PostgreSQL, and bringing the schema up to date."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from cachetools import TTLCache, cached
from filelock import FileLock
from sqlalchemy.dialects import postgresql, sqlite

from gaintree.errors import DiskFullError, InvalidInputError, UnavailableError

Connection = sa.Connection
Row = sa.Row[*tuple[Any, ...]]

SCHEMA_VERSION = "0004"
_ADVISORY_LOCK = 0x6761696E  # any number of our own: "gain" in ASCII
# So that an outage is noticed soon. The second is in milliseconds, and the others in seconds.
_POSTGRESQL_TIMEOUTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5}
_OUTAGES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
# SQLite gives the second when its shared-memory file cannot grow. The third is PostgreSQL's.
_DISK_FULL = frozenset({"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"})
# A wheel carries the migrations beside this file; a checkout has them at its top.
_PACKAGED = Path(__file__).parent / "alembic"
MIGRATIONS = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[4] / "alembic"

log = logging.getLogger(__name__)


class Database:
    def __init__(self, address: str) -> None:
        self.url = _parsed(address)
        self.is_sqlite = self.url.drivername == "sqlite"
        if self.is_sqlite:
            connect_args: dict[str, Any] = {"timeout": 60}  # seconds to wait for another writer
        else:
            connect_args = {**_POSTGRESQL_TIMEOUTS, **self.url.query}  # the address has the say
        self.engine = sa.create_engine(
            self.url,
            connect_args=connect_args,
            pool_pre_ping=not self.is_sqlite,
            max_overflow=20,
            hide_parameters=True,
        )
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _set_up_sqlite)

    def __str__(self) -> str:
        """Where it is, with no password."""
        url = self.url
        if self.is_sqlite:
            return str(url.database)
        return str(sa.URL.create("postgresql", host=url.host, port=url.port, database=url.database))

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """One that writes must begin with a write: SQLite does not wait to upgrade a read."""
        try:
            with self.engine.begin() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            code, cause = _code_and_cause(getattr(error, "orig", error))
            if code in _DISK_FULL:
                _log_fault(f"The disk of the database {self} is full: {cause}")
                raise DiskFullError(
                    "The database's disk is full, so nothing was stored. Free some room on it."
                ) from error
            _log_fault(f"The database {self} failed: {cause}")
            if not isinstance(error, _OUTAGES):
                raise
            raise UnavailableError("The database cannot be reached. Try again shortly.") from error

    @contextmanager
    def alone(self) -> Iterator[Connection]:
        """A transaction that no other process's `alone` runs beside."""
        if self.is_sqlite:
            with FileLock(f"{self.url.database}.lock"), self.transaction() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # or each DDL would commit itself
                yield connection
        else:
            with self.transaction() as connection:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
                yield connection

    def migrate(self) -> None:
        with self.alone() as connection:
            if sa.inspect(connection).has_table("alembic_version"):
                version = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
                if version == SCHEMA_VERSION:
                    return  # without loading Alembic, which is a tenth of a start
                if version and version > SCHEMA_VERSION:
                    raise InvalidInputError(f"{self} was written by a newer Gaintree. Upgrade.")
            from alembic import command, config

            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")


def upsert(
    connection: Connection,
    table: sa.Table,
    row: dict[str, Any],
    only_if: sa.ColumnElement[bool] | None = None,
) -> bool:
    """Insert a row, or overwrite the one with its key. Returns whether either was done."""
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    insert = dialect.insert(table).values(row).returning(*table.primary_key)
    query = insert.on_conflict_do_update(index_elements=table.primary_key, set_=row, where=only_if)
    return connection.execute(query).first() is not None


def newest_first(
    connection: Connection,
    table: sa.Table,
    limit: int,
    before: tuple[int, str] | None,
    *conditions: sa.ColumnElement[bool],
) -> list[Row]:
    """A page of rows. `before` is the `created_at` and the id of the last on the page before."""
    query = sa.select(table).where(*conditions)
    query = query.order_by(table.c.created_at.desc(), table.c.id.desc()).limit(limit)
    if before:
        created_at, row_id = before
        position = sa.tuple_(sa.literal(created_at, sa.BigInteger), sa.literal(row_id))
        query = query.where(sa.tuple_(table.c.created_at, table.c.id) < position)
    return list(connection.execute(query))


def newest_example(connection: Connection, table: sa.Table) -> str | None:
    query = sa.select(table.c.id).where(table.c.is_example).order_by(table.c.created_at.desc())
    found: str | None = connection.scalar(query.limit(1))
    return found


def _code_and_cause(error: Exception) -> tuple[str | None, str]:
    """PostgreSQL's own messages may quote a value, so of those only the kind is told."""
    if state := getattr(error, "sqlstate", None):
        return state, f"{type(error).__name__} (SQLSTATE {state})"
    return getattr(error, "sqlite_errorname", None), str(error).partition("\n")[0]


@cached(TTLCache(64, ttl=60), lock=threading.Lock())
def _log_fault(message: str) -> None:
    """Once a minute, since an outage fails every request and every poll."""
    log.error("%s", message)


def _parsed(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres") and not _has_stray_at_sign(url):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite", database=str(Path(url.database or "").resolve()))
    raise InvalidInputError(
        "GAINTREE_DATABASE_URL must look like sqlite:///gaintree.db or "
        "postgresql://user:password@host/database. In a password, write @ as %40 and % as %25, or "
        "leave it out of the address and set PGPASSWORD."
    )


def _has_stray_at_sign(url: sa.URL) -> bool:
    """What follows an @ in a password is taken for the host, and would be logged as that."""
    host, database = url.host or "", url.database or ""
    return "@" in host or ("@" in database and "/" in database)


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")  # a 201 survives a power cut too
    connection.execute("PRAGMA journal_size_limit = 67108864")  # 64 MiB
