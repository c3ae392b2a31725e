"""The log: one JSON object a line, on standard error.

It holds no key, password or cell. So it leaves out query strings, and the text of exceptions,
which often quotes the data.

A write waits for whoever reads the log, so the event loop leaves its lines to another thread.
"""

import logging
import queue
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import orjson

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
_LONGEST_PATH = 200
_PAUSE_SECONDS = 0.01  # between writes, so that a busy server's lines go out together
_MOST_WAITING_LINES = 100_000  # while nothing reads the log; later ones are dropped
_LAST_WRITE_SECONDS = 2

_waiting = queue.SimpleQueue[bytes]()  # putting never blocks
_thread = threading.local()


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="replace").decode(),
        }
        if hasattr(record, "request_id"):
            entry["request_id"] = record.request_id
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])
            entry["exception"] = record.exc_info[0].__name__
            entry["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return orjson.dumps(entry, option=orjson.OPT_UTC_Z).decode()


class _Handler(logging.Handler):
    def handle(self, record: logging.LogRecord) -> bool:
        """Without the usual lock, which a thread would hold for as long as its write waited."""
        try:
            line = f"{self.format(record)}\n".encode()
        except Exception:  # as in any handler, a faulty record does not fail its caller
            self.handleError(record)
        else:
            _write(line)
        return True


def configure() -> None:
    """Send every logger's records here, the web server's too."""
    handler = _Handler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("gaintree").setLevel(logging.INFO)
    web_server = logging.getLogger("uvicorn")
    web_server.handlers.clear()
    web_server.propagate = True
    web_server.setLevel(logging.INFO)
    its_requests = logging.getLogger("uvicorn.access")  # `RequestLog` takes its place
    its_requests.handlers.clear()
    its_requests.propagate = False


def log_request(
    request_id: str, method: str, path: str, status: int, seconds: float, model_id: str | None
) -> None:
    """Not through `logging`, where a line would cost more than the prediction that it records."""
    entry = {
        "time": datetime.now(UTC),
        "level": "info",
        "message": "request",
        "request_id": request_id,
        "method": method,
        "path": path[:_LONGEST_PATH],
        "status": status,
        "microseconds": int(seconds * 1e6),
    }
    if model_id:
        entry["model_id"] = model_id
    _write(orjson.dumps(entry, option=_OPTIONS))


@contextmanager
def written_in_background() -> Iterator[None]:
    """Meanwhile, what this thread logs is written by another."""
    stopping = threading.Event()
    writer = threading.Thread(target=_keep_writing, args=(stopping,), name="log", daemon=True)
    writer.start()
    _thread.has_writer = True
    try:
        yield
    finally:
        _thread.has_writer = False
        stopping.set()
        _waiting.put(b"")  # to wake it
        writer.join(_LAST_WRITE_SECONDS)


def _write(lines: bytes) -> None:
    if not getattr(_thread, "has_writer", False):
        with suppress(OSError):  # a full disk, or a reader that has gone
            sys.stderr.write(lines.decode())
    elif _waiting.qsize() < _MOST_WAITING_LINES:
        _waiting.put(lines)


def _keep_writing(stopping: threading.Event) -> None:
    while not (stopping.is_set() and _waiting.empty()):
        lines = [_waiting.get()]
        lines += [_waiting.get() for _ in range(_waiting.qsize())]
        _write(b"".join(lines))
        stopping.wait(_PAUSE_SECONDS)
