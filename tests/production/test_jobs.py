import functools
import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import sqlalchemy as sa

from gaintree.server.db import jobs, schema
from gaintree.server.db.database import Database
from tests.support.models import SUNNY_DAY, TENNIS
from tests.support.processes import GAINTREE, Process, until

ASYNC = {"prefer": "respond-async"}
SLOW = {"algorithm": "cart", "task": "classification"}


@functools.cache
def slow_table():
    """Noise with many classes, which takes some seconds."""
    random = np.random.default_rng(0)
    columns = {f"x{n}": random.normal(size=40_000).round(3) for n in range(8)}
    return pl.DataFrame(columns | {"y": random.integers(0, 30, 40_000)}).write_csv().encode()


def submitted(http, table=TENNIS, **options):
    reply = http.post("/models", content=table, params=options, headers=ASYNC)
    assert (reply.status_code, reply.json()["status"]) == (202, "queued"), reply.text
    return reply.headers["location"]


def once(http, job, *statuses):
    return until(lambda: (state := http.get(job).json())["status"] in statuses and state, 90)


def count(database_url, table):
    database = Database(database_url)
    with database.transaction() as connection:
        found = connection.scalar(sa.text(f"SELECT COUNT(*) FROM {table}"))
    database.engine.dispose()
    return found


def test_a_job_ends_in_a_model_a_failure_or_a_cancellation_and_its_upload_goes(
    start_server, database_url
):
    http = start_server(database_url=database_url).http
    done = once(http, submitted(http, name="later"), "succeeded", "failed")
    assert (done["status"], done["progress"], done["error"]) == ("succeeded", 1, None)
    assert http.get(f"/models/{done['model_id']}").json()["name"] == "later"
    assert http.post(f"/models/{done['model_id']}/predict", json=SUNNY_DAY).is_success
    assert http.delete(f"/jobs/{done['id']}").json() == done

    assert "'play'" in once(http, submitted(http, target="ply"), "failed")["error"]
    assert http.post("/models?depth=2", content=TENNIS, headers=ASYNC).status_code == 422

    slow = submitted(http, slow_table(), **SLOW)
    until(lambda: 0.1 < http.get(slow).json()["progress"] < 1)
    assert http.delete(slow).json()["status"] == "cancelled"
    once(http, submitted(http), "succeeded")
    statuses = [job["status"] for job in http.get("/jobs").json()["items"]]
    assert statuses == ["succeeded", "cancelled", "failed", "succeeded"]
    assert (count(database_url, "uploads"), count(database_url, "models")) == (0, 2)


def test_a_dead_workers_job_is_finished_by_another_and_gives_one_model(
    start_server, postgres, tmp_path
):
    url = postgres.new_database()
    server = start_server(database_url=url, job_slots=0, worker_timeout=2)
    job = submitted(server.http, slow_table(), **SLOW, evaluate=False)
    env = server.env | {"GAINTREE_JOB_SLOTS": "1"}
    workers = [Process([*GAINTREE, "worker"], tmp_path, env)]
    try:
        once(server.http, job, "running")
        workers[0].kill()
        workers.append(Process([*GAINTREE, "worker"], tmp_path, env))
        assert once(server.http, job, "succeeded", "failed")["status"] == "succeeded"
        assert count(url, "models") == 1
        assert workers[1].stop() == 0
    finally:
        for worker in workers:
            worker.kill()


def test_a_job_survives_a_restart(start_server, database_url):
    server = start_server(database_url=database_url, worker_timeout=1000)  # so it is handed back
    job = submitted(server.http, slow_table(), **SLOW, evaluate=False)
    once(server.http, job, "running")
    server.stop()
    assert count(database_url, "jobs WHERE status = 'queued'") == 1
    server.start()
    assert once(server.wait().http, job, "succeeded", "failed")["status"] == "succeeded"


def test_the_queue_keeps_no_run_of_a_job_that_has_ended(server):
    def runs():
        with closing(sqlite3.connect(server.folder / "gaintree.db.queue")) as connection:
            return [
                run for (run,) in connection.execute("SELECT workflow_uuid FROM workflow_status")
            ]

    first = once(server.http, submitted(server.http), "succeeded")["id"]
    assert first in runs()
    until(lambda: once(server.http, submitted(server.http), "succeeded") and first not in runs())


def test_jobs_that_ended_long_ago_are_swept_though_none_is_open(start_server, database_url):
    database = Database(database_url)
    database.migrate()
    with database.transaction() as connection:
        for job_id, days in (("a" * 24, 31), ("b" * 24, 29)):
            jobs.insert(connection, job_id, False, "{}", TENNIS)
            jobs.end(
                connection, job_id, "cancelled", created_at=schema.now() - days * 86_400 * 10**6
            )
    database.engine.dispose()
    http = start_server(database_url=database_url).http
    until(lambda: [job["id"] for job in http.get("/jobs").json()["items"]] == ["b" * 24])


def test_a_full_queue_is_a_429(start_server):
    http = start_server(job_slots=0, max_queued_jobs=1).http
    submitted(http)
    refused = http.post("/jobs", content=TENNIS)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "2")
