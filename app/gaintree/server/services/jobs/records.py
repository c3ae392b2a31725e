"""Jobs as callers see them. The `jobs` table holds each one's state; DBOS gets it run."""

from collections.abc import Callable
from functools import partial

import orjson

from gaintree.domain.messages import quote
from gaintree.errors import BusyError, NotFoundError
from gaintree.library.options import TrainOptions
from gaintree.library.uploads import Upload
from gaintree.server.db import jobs
from gaintree.server.db.database import Connection, Database, Row
from gaintree.server.services.idempotency import Created, Record
from gaintree.server.services.names import EXAMPLE, ID, new_id, paged, time_text
from gaintree.tables.options import Limits
from gaintree.types.jobs import Job, JobPage


class Jobs:
    def __init__(self, database: Database, most_queued: int, wake: Callable[[], None]) -> None:
        self.database = database
        self.most_queued = most_queued
        self.wake = wake

    def submit(self, upload: Upload, limits: Limits, record: Record) -> Created:
        """Once this returns, the job and its table are committed, and some process will run it."""
        job_id = new_id()
        data = upload.data  # taken first, since opening the upload lets go of it
        _, options = upload.open(TrainOptions, limits)
        with self.database.transaction() as connection:
            if len(jobs.still_open(connection)) >= self.most_queued:
                raise BusyError(
                    f"{self.most_queued} jobs are waiting, which is the limit "
                    "(GAINTREE_MAX_QUEUED_JOBS). Try again shortly."
                )
        with self.database.transaction() as connection:
            given = options.model_dump_json(exclude_unset=True)
            jobs.insert(connection, job_id, options.name == EXAMPLE, given, data)
            job = _described(_find(connection, job_id))
            created = Created(job_id, orjson.dumps(job).decode())
            record(connection, created)
        self.wake()
        return created

    def get(self, name: str) -> Job:
        with self.database.transaction() as connection:
            return _described(_find(connection, name))

    def page(self, limit: int, cursor: str | None) -> JobPage:
        with self.database.transaction() as connection:
            rows, next_cursor = paged(partial(jobs.page, connection), limit, cursor)
        return JobPage(items=[_described(row) for row in rows], next=next_cursor)

    def cancel(self, name: str) -> Job:
        """A job that has ended stays as it is."""
        job_id = self.get(name).id
        with self.database.transaction() as connection:
            jobs.end(connection, job_id, "cancelled")
            return _described(_find(connection, job_id))


def _find(connection: Connection, name: str) -> Row:
    job_id = jobs.example(connection) if name == EXAMPLE else name
    job = jobs.find(connection, job_id) if job_id and ID.fullmatch(job_id) else None
    if job is None:
        raise NotFoundError(f"There is no job {quote(name)}. GET /jobs lists them.")
    return job


def _described(job: Row) -> Job:
    return Job(
        id=job.id,
        created_at=time_text(job.created_at),
        name=orjson.loads(job.options).get("name"),
        status=job.status,
        progress=job.progress,
        model_id=job.model_id,
        error=job.error,
    )
