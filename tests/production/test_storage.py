"""The schema, the cache, and what earlier versions stored."""

import json
import sqlite3
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from pydantic import TypeAdapter

from gaintree import AliasMove, Client
from gaintree.errors import InvalidInputError
from gaintree.server.db import schema
from gaintree.server.db.database import MIGRATIONS, SCHEMA_VERSION, Database
from gaintree.server.services.catalog import Catalog
from gaintree.server.services.registry import Registry
from gaintree.types import ModelSummary
from tests.production.test_jobs import once
from tests.support.models import SUNNY_DAY, TENNIS, fit

# One folder for each released format. They are never rewritten.
RELEASES = sorted((Path(__file__).parent / "released").iterdir())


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


def test_what_a_process_remembers_is_stale_within_a_second(database, monkeypatch):
    """The gateway refreshes a stale registry first, so a change holds everywhere by then."""
    clock = SimpleNamespace(monotonic=lambda: 100.0)
    monkeypatch.setattr("gaintree.server.services.registry.time", clock)
    here, elsewhere = Registry(database, 10**6), Registry(database, 10**6)
    model_id = Catalog(database, elsewhere).add(fit(TENNIS)).id
    here.refresh()
    here.load(model_id)
    Catalog(database, elsewhere).delete(model_id)
    assert here.is_fresh and here.cached(model_id)
    clock.monotonic = lambda: 101.0
    assert not here.is_fresh
    here.refresh()
    assert here.cached(model_id) is None


def test_a_model_is_still_there_after_a_restart(start_server, database_url):
    server = start_server(database_url=database_url)
    key = {"idempotency-key": "first"}
    model = server.http.post("/models", content=TENNIS, headers=key).headers["location"]
    before = server.http.post(f"{model}/predict", json=SUNNY_DAY).json()
    server.stop()
    server.start()
    assert server.wait().http.post(f"{model}/predict", json=SUNNY_DAY).json() == before
    assert server.http.post("/models", content=TENNIS, headers=key).headers["location"] == model


def restore(release, database_url, folder):
    """Its dump is SQLite's. PostgreSQL gets the same rows, in the tables of the same migration."""
    with closing(sqlite3.connect(folder / "test.db")) as connection:
        connection.executescript((release / "database.sql").read_text())
    if database_url.startswith("sqlite"):
        return
    source, target = Database(f"sqlite:///{folder}/test.db"), Database(database_url)
    with source.transaction() as old, target.transaction() as new:
        settings = config.Config(attributes={"connection": new})
        settings.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(settings, MigrationContext.configure(old).get_current_revision())
        tables = sa.MetaData()
        tables.reflect(old)
        for table in tables.sorted_tables:
            new.execute(table.delete())
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), rows)
        if "alias_moves" in tables.tables:  # as pg_dump would
            new.execute(sa.text("SELECT setval('alias_moves_id_seq', max(id)) FROM alias_moves"))
    source.engine.dispose()
    target.engine.dispose()


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_what_a_release_stored_still_opens(release, start_server, database_url, tmp_path):
    restore(release, database_url, tmp_path)
    expected = json.loads((release / "expected.json").read_text())
    http = start_server(database_url=database_url).http
    http.headers["authorization"] = f"Bearer {expected['key']}"
    imported = http.post("/models/import", content=(release / "document.json").read_bytes()).json()
    by_name = expected["by_alias"] | {imported["id"]: expected["by_alias"]["auto"]}
    for document in release.glob("ensemble.json"):
        ensemble = http.post("/models/import", content=document.read_bytes()).json()
        by_name[ensemble["id"]] = expected["by_alias"]["boosting"]
    for name, predictions in by_name.items():
        reply = http.post(f"/models/{name}/predict", json={"rows": expected["rows"]}).json()
        answers = [[p["value"], p.get("probabilities")] for p in reply["predictions"]]
        assert answers == predictions
        root = http.get(f"/models/{name}/tree").json()["nodes"][0]
        assert root["children"] and (root["candidates"] or root["impurity"] is None)
    once(http, f"/jobs/{expected['queued_job']}", "succeeded")
    with Client(str(http.base_url), expected["key"]) as client:
        for name in expected["by_alias"]:
            summary, alias = http.get(f"/models/{name}").json(), client.alias(name)
            TypeAdapter(ModelSummary).validate_python(summary)
            assert summary.keys() >= {field.name for field in fields(ModelSummary)}
            model = client.model(name)
            assert model.aliases == [name]
            assert model in client.models(model.name.upper())
            mover = None if release.name == "0.1.0" else "fixture"
            assert client.alias_history(name) == [AliasMove(model.id, alias.updated_at, mover)]
            client.set_alias(name, imported["id"])
            assert client.rollback(name).model_id == model.id
