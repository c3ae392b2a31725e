"""What a process keeps in memory so that a prediction needs no query: models, aliases and keys.

A thread asks the database four times a second whether anything has changed. If it cannot, the
memory is stale, and nothing is answered from it.
"""

import logging
import math
import threading
import time
from collections import OrderedDict

from gaintree.domain.messages import quote
from gaintree.errors import NotFoundError, UnavailableError
from gaintree.library import loading
from gaintree.library.predictor import Predictor
from gaintree.server.db import aliases, keys, models
from gaintree.server.db.database import Connection, Database
from gaintree.server.services import metrics
from gaintree.server.services.keys import Caller
from gaintree.server.services.metering import MeteredPredictor
from gaintree.server.services.names import EXAMPLE, ID

POLL_SECONDS = 0.25
FRESH_SECONDS = 0.9  # so that a change holds everywhere within a second
_REFRESH_WAIT_SECONDS = 2
_NEVER = -math.inf

log = logging.getLogger(__name__)


def no_model(name: str) -> NotFoundError:
    return NotFoundError(f"There is no model or alias {quote(name)}. GET /models lists the models.")


class Registry:
    def __init__(self, database: Database, cache_bytes: int) -> None:
        self.database = database
        self.aliases: dict[str, str] = {}
        self.callers: dict[str, Caller] = {}  # by a key's digest
        self._cache_bytes = cache_bytes
        # By id, the least recently used first. The event loop reads it with no lock, since each
        # call on it is atomic. Threads add and remove models under `_refresh_lock`.
        self._cache = OrderedDict[str, Predictor]()
        self._revision: int | None = None
        self._checked_at = _NEVER
        self._refresh_lock = threading.Lock()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="registry", daemon=True)

    def start(self) -> None:
        self.refresh()
        self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        self._watcher.join()

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() - self._checked_at < FRESH_SECONDS

    def refresh(self) -> None:
        """Catch up with everything that was committed before this call."""
        asked_at = time.monotonic()
        if not self._refresh_lock.acquire(timeout=_REFRESH_WAIT_SECONDS):
            raise UnavailableError("The database does not answer. Try again shortly.")
        try:
            if self._checked_at < asked_at:
                self._catch_up()
        except UnavailableError:
            self._checked_at = _NEVER
            raise
        finally:
            self._refresh_lock.release()

    def cached(self, name: str) -> Predictor | None:
        model_id = self.aliases.get(name, name)
        try:
            self._cache.move_to_end(model_id)
            return self._cache[model_id]
        except KeyError:
            return None

    def resolve(self, name: str) -> str:
        """The id that a name stands for. A model with that id may not exist."""
        if ID.fullmatch(name):
            return name
        self.refresh()
        model_id = self.aliases.get(name)
        if model_id is None and name == EXAMPLE:
            with self.database.transaction() as connection:
                model_id = models.example(connection)
        if model_id is None:
            raise no_model(name)
        return model_id

    def find(self, name: str) -> str:
        """The id of the stored model that a name stands for."""
        model_id = self.resolve(name)
        with self.database.transaction() as connection:
            if not models.existing(connection, [model_id]):
                raise no_model(name)
        return model_id

    def load(self, model_id: str) -> Predictor:
        """Read a model from the database, and keep it in memory."""
        revision = self._revision
        with self.database.transaction() as connection:
            document = models.document(connection, model_id)
        if document is None:
            raise no_model(model_id)
        predictor = MeteredPredictor(model_id, loading.load(document))
        with self._refresh_lock:
            self._make_room(predictor.nbytes)
            self._cache[model_id] = predictor
            # If it was deleted during the load, a refresh has missed it. The next must look.
            if revision != self._revision:
                self._revision = None
        return predictor

    def _make_room(self, size: int) -> None:
        """A model larger than the whole cache is kept alone."""
        held = sum(predictor.nbytes for predictor in list(self._cache.values()))
        while self._cache and held + size > self._cache_bytes:
            _, oldest = self._cache.popitem(last=False)
            held -= oldest.nbytes

    def _catch_up(self) -> None:
        started_at = time.monotonic()
        with self.database.transaction() as connection:
            revision = models.revision(connection)
            if revision != self._revision:
                self.aliases = {row.name: row.model_id for row in aliases.every(connection)}
                self.callers = {
                    row.digest: Caller(row.id, row.name, row.scope)
                    for row in keys.every(connection)
                }
                self._drop_deleted_models(connection)
        self._revision = revision
        self._checked_at = started_at

    def _drop_deleted_models(self, connection: Connection) -> None:
        cached = set(self._cache)
        for model_id in cached - models.existing(connection, cached):
            del self._cache[model_id]
            metrics.forget(model_id)

    def _watch(self) -> None:
        was_up = True
        while not self._stopping.wait(POLL_SECONDS):
            try:
                self.refresh()
                is_up = True
            except Exception:  # whatever went wrong, the watch must go on
                is_up = False
            if is_up != was_up:
                log.warning("The database is back." if is_up else "The database is unreachable.")
            was_up = is_up
