"""The one place where the services are wired together, started and stopped."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gaintree.domain import threads
from gaintree.library.warming import warm_kernels
from gaintree.server.db.database import Database
from gaintree.server.services.aliases import Aliases
from gaintree.server.services.capacity import Capacity, default_memory
from gaintree.server.services.catalog import Catalog
from gaintree.server.services.idempotency import Idempotency
from gaintree.server.services.jobs.records import Jobs
from gaintree.server.services.jobs.runner import JobRunner
from gaintree.server.services.jobs.worker import Worker
from gaintree.server.services.keys import ADMIN, Caller, digest
from gaintree.server.services.registry import Registry
from gaintree.server.settings import Settings

log = logging.getLogger(__name__)


class Service:
    """Making one touches nothing; `running` does."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limits = settings.limits
        self.capacity = Capacity(settings.max_fits, settings.memory_bytes or default_memory())
        self._database = database = Database(settings.database_url.get_secret_value())
        self.registry = Registry(database, settings.cache_bytes)
        self.catalog = Catalog(database, self.registry)
        self.aliases = Aliases(database, self.registry)
        self.idempotency = Idempotency(database, settings.worker_timeout)
        runner = JobRunner(database, self.limits, self.capacity)
        self._worker = Worker(database, runner, settings)
        self.jobs = Jobs(database, settings.max_queued_jobs, self._worker.wake)
        # The key in the settings is not in the database.
        key = settings.api_key
        self._configured_digest = digest(key.get_secret_value().encode()) if key else ""
        self._configured_caller = Caller(self._configured_digest, "GAINTREE_API_KEY", ADMIN)

    @property
    def has_keys(self) -> bool:
        return bool(self._configured_digest or self.registry.callers)

    def caller_with(self, key: bytes) -> Caller | None:
        # Comparing digests tells a timing attacker nothing about a key.
        found = digest(key)
        if found == self._configured_digest:
            return self._configured_caller
        return self.registry.callers.get(found)

    @contextmanager
    def running(self) -> Iterator[None]:
        log.info("The database is %s", self._database)
        if self.settings.threads:
            threads.use_threads(self.settings.threads)
        with ExitStack() as stack:
            stack.callback(self._database.engine.dispose)
            self._database.migrate()
            warm_kernels()
            self.registry.start()
            stack.callback(self.registry.stop)
            self._worker.start()
            stack.callback(self._worker.stop)
            yield
