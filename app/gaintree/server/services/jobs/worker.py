"""This process's part in running jobs, on DBOS.

DBOS queues the jobs and gives each to one process. It does not notice by itself that a process has
died, so every process beats a counter in the database, and asks DBOS to recover the work of any
whose counter stands still. Only counts are compared, so the machines' clocks need not agree.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from gaintree.errors import UnavailableError
from gaintree.server.db import idempotency, jobs
from gaintree.server.db.database import Database
from gaintree.server.db.schema import now
from gaintree.server.services.jobs.runner import JobRunner
from gaintree.server.services.names import new_id
from gaintree.server.settings import Settings

BEAT_SECONDS = 1.0
SWEEP_SECONDS = 3600
KEPT_SECONDS = 30 * 86_400
_DELETED_AT_ONCE = 1000
_QUEUE = "training"
# DBOS runs only work of its own version. The workflow is one step that takes a job's id, and
# stays so, which lets a new release finish the jobs of an old one.
_WORKFLOW_VERSION = "1"
_UNDER_WAY = ("ENQUEUED", "PENDING", "DELAYED")

log = logging.getLogger(__name__)


class _Heartbeat(NamedTuple):
    count_of_beats: int | None  # None for a process that has no row
    first_seen: float  # by this process's own clock


class Worker:
    def __init__(self, database: Database, runner: JobRunner, settings: Settings) -> None:
        self.database = database
        self.runner = runner
        self.settings = settings
        self.id = new_id()
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._work, name="worker", daemon=True)
        self._workflow: Callable[[str], None] | None = None
        self._heartbeats: dict[str, _Heartbeat] = {}  # by worker
        self._sweep_at = 0.0

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Hand running jobs back to the queue, and leave."""
        self.runner.stopping.set()
        self.wake()
        self._thread.join()

    def _work(self) -> None:
        while not self.runner.stopping.is_set():
            self._woken.clear()
            try:
                self._supervise_jobs()
                self._sweep()
            except Exception as error:  # whatever went wrong, the next beat tries again
                self._heartbeats.clear()  # nobody could beat meanwhile
                if not isinstance(error, UnavailableError):
                    log.exception("Jobs could not be tended.")
            self._woken.wait(BEAT_SECONDS)
        if self._workflow:
            from dbos import DBOS

            DBOS.destroy(workflow_completion_timeout_sec=20)

    def _supervise_jobs(self) -> None:
        with self.database.transaction() as connection:
            open_jobs = jobs.still_open(connection)
        # DBOS loads with the first job: a server that runs none starts sooner and is smaller.
        if not open_jobs:
            self._heartbeats.clear()
            return
        with self.database.transaction() as connection:
            beats = jobs.beat(connection, self.id)
        if self._workflow is None:
            self._workflow = self._launch()
        from dbos import DBOS

        runs = DBOS.list_workflows(load_input=False, load_output=False)
        self._match_runs(self._workflow, open_jobs, {run.workflow_id: run.status for run in runs})
        busy = {run.executor_id for run in runs if run.status == "PENDING" and run.executor_id}
        for worker_id in busy | beats.keys():
            if self._is_dead(worker_id, beats.get(worker_id)):
                self._recover_work_of(worker_id)

    def _recover_work_of(self, worker_id: str) -> None:
        from dbos import DBOS

        DBOS.recover_workflows([worker_id])
        with self.database.transaction() as connection:
            jobs.forget_worker(connection, worker_id)
        del self._heartbeats[worker_id]

    def _match_runs(
        self, workflow: Callable[[str], None], open_jobs: list[str], statuses: dict[str, str]
    ) -> None:
        """Keep one workflow under way for each open job, under the job's id, and none besides."""
        from dbos import DBOS, SetWorkflowID, error

        for job_id in open_jobs:
            status = statuses.pop(job_id, None)
            if status is None:
                with SetWorkflowID(job_id):  # the same id twice is one workflow
                    DBOS.enqueue_workflow(_QUEUE, workflow, job_id)
            elif status == "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
                why = "Every worker that took this job died, perhaps for lack of memory."
                self.runner.fail(job_id, why)
            elif status not in _UNDER_WAY:  # it was handed back, or its end could not be written
                with suppress(error.DBOSException):  # another process was first
                    DBOS.rewind_workflow(job_id)
        if ended := [run_id for run_id, status in statuses.items() if status not in _UNDER_WAY]:
            DBOS.delete_workflows(ended[:_DELETED_AT_ONCE])

    def _is_dead(self, worker_id: str, count: int | None) -> bool:
        """Whether its count of beats has stood still for too long."""
        moment = time.monotonic()
        last = self._heartbeats.get(worker_id)
        if last is None or last.count_of_beats != count:
            self._heartbeats[worker_id] = _Heartbeat(count, moment)
            return False
        return moment - last.first_seen > self.settings.worker_timeout

    def _sweep(self) -> None:
        """Forget jobs that ended long ago, and idempotency keys that have expired."""
        if time.monotonic() >= self._sweep_at:
            with self.database.transaction() as connection:
                jobs.delete_ended(connection, now() - KEPT_SECONDS * 10**6)
                idempotency.delete_expired(connection)
            self._sweep_at = time.monotonic() + SWEEP_SECONDS

    def _launch(self) -> Callable[[str], None]:
        """Start DBOS, and return the workflow that runs a job."""
        from dbos import DBOS, DBOSPortableJSONSerializer

        url = self.database.url
        if self.database.is_sqlite:
            url = url.set(database=f"{url.database}.queue")
        config: Any = {
            "name": "gaintree",
            "system_database_url": url.render_as_string(hide_password=False),
            "application_version": _WORKFLOW_VERSION,
            "executor_id": self.id,
            "serializer": DBOSPortableJSONSerializer(),
            "use_listen_notify": False,
            "sys_db_pool_size": 5,
            "log_level": "ERROR",
        }
        DBOS.destroy(destroy_registry=True)  # what a launch that failed has left
        DBOS(config=config)
        logger = logging.getLogger("dbos")
        logger.handlers.clear()
        logger.propagate = True  # into the service's own log

        @DBOS.step(name="run_job")
        def step(job_id: str) -> None:
            self.runner.run(job_id)

        @DBOS.workflow(name="train", max_recovery_attempts=2)
        def workflow(job_id: str) -> None:
            step(job_id)

        slots = self.settings.job_slots
        DBOS.listen_queues([_QUEUE] if slots else [])
        DBOS.launch()
        DBOS.register_queue(
            _QUEUE,
            worker_concurrency=slots or 1,
            polling_interval_sec=0.1,
            on_conflict="always_update" if slots else "never_update",
        )
        return workflow
