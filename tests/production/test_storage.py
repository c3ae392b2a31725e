"""The schema, the cache, and what earlier versions stored."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from gaintree.errors import InvalidInputError
from gaintree.server.db import schema
from gaintree.server.db.database import MIGRATIONS, SCHEMA_VERSION, Database
from gaintree.server.services.catalog import Catalog
from gaintree.server.services.registry import Registry
from tests.production.test_jobs import once
from tests.support.models import SUNNY_DAY, TENNIS, fit

# One folder for each released format. They are never rewritten.
RELEASES = sorted((Path(__file__).parent / "released").iterdir())


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    database.migrate()
    yield database
    database.engine.dispose()


def test_the_migrations_make_the_tables_that_the_queries_expect(database):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == SCHEMA_VERSION
    with database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        if database.is_sqlite:
            assert connection.scalar(sa.text("PRAGMA journal_mode")) == "wal"


def test_a_database_from_a_newer_release_is_left_alone(database):
    with database.transaction() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InvalidInputError, match="newer"):
        database.migrate()


def test_the_cache_is_bounded_by_memory_and_a_hit_needs_no_query(database):
    registry = Registry(database, cache_bytes=100_000)
    ids = [Catalog(database, registry).add(fit(TENNIS)).id for _ in range(8)]
    sizes = [registry.load(model_id).nbytes for model_id in ids]
    queries = []
    sa.event.listen(database.engine, "before_cursor_execute", lambda *_: queries.append(1))
    held = [model_id for model_id in ids if registry.cached(model_id)]
    assert held == ids[-(100_000 // sizes[0]) :] != ids
    assert queries == []


def test_a_model_is_still_there_after_a_restart(start_server, database_url):
    server = start_server(database_url=database_url)
    model = server.http.post("/models", content=TENNIS).headers["location"]
    before = server.http.post(f"{model}/predict", json=SUNNY_DAY).json()
    server.stop()
    server.start()
    assert server.wait().http.post(f"{model}/predict", json=SUNNY_DAY).json() == before


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_what_a_release_stored_still_opens(release, start_server, tmp_path):
    with closing(sqlite3.connect(tmp_path / "gaintree.db")) as connection:
        connection.executescript((release / "database.sql").read_text())
    expected = json.loads((release / "expected.json").read_text())
    http = start_server().http
    http.headers["authorization"] = f"Bearer {expected['key']}"
    imported = http.post("/models/import", content=(release / "document.json").read_bytes()).json()
    for name, predictions in [
        *expected["by_alias"].items(),
        (imported["id"], expected["by_alias"]["auto"]),
    ]:
        reply = http.post(f"/models/{name}/predict", json={"rows": expected["rows"]}).json()
        answers = [[p["value"], p.get("probabilities")] for p in reply["predictions"]]
        assert answers == predictions
        assert http.get(f"/models/{name}/tree").json()["nodes"][0]["candidates"]
    once(http, f"/jobs/{expected['queued_job']}", "succeeded")
