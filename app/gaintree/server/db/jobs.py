"""Queries on jobs, their uploads, and the heartbeats of the processes that run them."""

import io

import sqlalchemy as sa

from gaintree.server.db.database import Connection, Row, newest_example, newest_first
from gaintree.server.db.schema import jobs, now, uploads, workers

PART_BYTES = 8 * 2**20
_OPEN = ("queued", "running")
_IS_OPEN = jobs.c.status.in_(_OPEN)


def is_open(job: Row) -> bool:
    return job.status in _OPEN


def insert(
    connection: Connection, job_id: str, is_example: bool, options: str, data: bytes
) -> None:
    row = {"id": job_id, "created_at": now(), "is_example": is_example, "options": options}
    connection.execute(jobs.insert(), row | {"status": "queued", "progress": 0.0})
    for part, start in enumerate(range(0, len(data), PART_BYTES)):
        piece = data[start : start + PART_BYTES]
        connection.execute(uploads.insert(), {"job_id": job_id, "part": part, "data": piece})


def find(connection: Connection, job_id: str) -> Row | None:
    return connection.execute(sa.select(jobs).where(jobs.c.id == job_id)).first()


def example(connection: Connection) -> str | None:
    return newest_example(connection, jobs)


def page(connection: Connection, limit: int, before: tuple[int, str] | None) -> list[Row]:
    return newest_first(connection, jobs, limit, before)


def still_open(connection: Connection) -> list[str]:
    """The ids of the jobs that have not ended, oldest first."""
    query = sa.select(jobs.c.id).where(_IS_OPEN).order_by(jobs.c.created_at)
    return list(connection.scalars(query))


def upload(connection: Connection, job_id: str) -> bytes:
    """It is fetched a part at a time, so that it is never held twice."""
    data = io.BytesIO()
    part = 0
    query = sa.select(uploads.c.data).where(uploads.c.job_id == job_id)
    while (piece := connection.scalar(query.where(uploads.c.part == part))) is not None:
        data.write(piece)
        part += 1
    return data.getvalue()


def update_open(connection: Connection, job_id: str, **values: object) -> bool:
    """Change a job, unless it has ended. An ended job never changes, so it ends only once."""
    query = jobs.update().where(jobs.c.id == job_id, _IS_OPEN).values(**values)
    return connection.execute(query).rowcount > 0


def end(connection: Connection, job_id: str, status: str, **values: object) -> bool:
    if not update_open(connection, job_id, status=status, **values):
        return False
    connection.execute(uploads.delete().where(uploads.c.job_id == job_id))
    return True


def delete_ended(connection: Connection, created_before: int) -> None:
    connection.execute(jobs.delete().where(~_IS_OPEN, jobs.c.created_at < created_before))


def beat(connection: Connection, worker_id: str) -> dict[str, int]:
    """Show that this process lives, and return every process's count of beats."""
    counted = workers.update().where(workers.c.id == worker_id).values(beat=workers.c.beat + 1)
    if not connection.execute(counted).rowcount:
        connection.execute(workers.insert(), {"id": worker_id, "beat": 0})
    return {row.id: row.beat for row in connection.execute(sa.select(workers))}


def forget_worker(connection: Connection, worker_id: str) -> None:
    connection.execute(workers.delete().where(workers.c.id == worker_id))
