"""Running one job to its end. It may be run twice, and still ends once."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import orjson

from gaintree.domain.threads import give_way
from gaintree.errors import (
    BusyError,
    CancelledError,
    DiskFullError,
    GaintreeError,
    UnavailableError,
)
from gaintree.library.training import train
from gaintree.library.uploads import Upload
from gaintree.server.db import jobs
from gaintree.server.db.database import Database
from gaintree.server.services.capacity import Capacity
from gaintree.server.services.catalog import Entry
from gaintree.tables.options import Limits

REPORT_SECONDS = 0.2
FIRST_REPORT_SECONDS = 0.05  # until the fit has made progress
RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, database: Database, limits: Limits, capacity: Capacity) -> None:
        self.database = database
        self.limits = limits
        self.capacity = capacity
        self.stopping = threading.Event()

    def run(self, job_id: str) -> None:
        """Returns when the job has ended, or has been handed back because this process stops."""
        while not self.stopping.is_set():
            try:
                self._attempt(job_id)
                return
            except DiskFullError as error:  # failing frees the room that its upload takes
                self.fail(job_id, str(error))
                return
            except (BusyError, CancelledError):  # the next attempt finds out if the job has ended
                self.stopping.wait(RETRY_SECONDS)
            except GaintreeError as error:
                self.fail(job_id, str(error))
                return
            except Exception:
                log.exception("Job %s failed.", job_id)
                self.fail(job_id, "The fit failed on a fault in the server; see its log.")
                return
        with self.database.transaction() as connection:
            jobs.update_open(connection, job_id, status="queued", progress=0.0)

    def fail(self, job_id: str, error: str) -> None:
        with self.database.transaction() as connection:
            jobs.end(connection, job_id, "failed", error=error)

    def _attempt(self, job_id: str) -> None:
        with self.database.transaction() as connection:
            job = jobs.find(connection, job_id)
            if job is None or not jobs.is_open(job):
                return
            upload = Upload(jobs.upload(connection, job_id), [orjson.loads(job.options)])
        entry = self._train(job_id, upload)
        with self.database.transaction() as connection:
            if jobs.end(connection, job_id, "succeeded", progress=1.0, model_id=entry.id):
                entry.insert(connection)

    def _train(self, job_id: str, upload: Upload) -> Entry:
        """The fit runs on a thread of lower priority, and this one reports its progress."""
        with (
            self.capacity.claim() as claim,
            ThreadPoolExecutor(1, thread_name_prefix="job", initializer=give_way) as thread,
        ):
            claim.for_upload(len(upload.data))
            claim.for_fit()
            progress = claim.progress
            fit = thread.submit(
                progress.run,
                lambda: Entry.of(
                    train(upload, self.limits, claim.for_table, progress, claim.for_bytes)
                ),
            )
            while True:
                wait([fit], timeout=REPORT_SECONDS if progress.done else FIRST_REPORT_SECONDS)
                if fit.done():
                    return fit.result()
                if self.stopping.is_set() or not self._report(job_id, progress.done):
                    progress.cancel()

    def _report(self, job_id: str, done: float) -> bool:
        """Whether the job is still wanted. While the database is away, the fit goes on."""
        with suppress(UnavailableError), self.database.transaction() as connection:
            return jobs.update_open(connection, job_id, status="running", progress=round(done, 3))
        return True
