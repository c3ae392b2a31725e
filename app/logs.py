"""The log: one JSON object a line, on standard error.

It holds no key, password or cell. So it leaves out query strings, and the text of exceptions,
which often quotes the data.
"""

import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z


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


def configure() -> None:
    """Send every logger's records here, the web server's too."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("app").setLevel(logging.INFO)
    for name, is_wanted in (("uvicorn", True), ("uvicorn.access", False)):
        logger = logging.getLogger(name)
        logger.handlers.clear()
        logger.propagate = is_wanted
    logging.getLogger("uvicorn").setLevel(logging.INFO)


def log_request(request_id: str, method: str, path: str, status: int, seconds: float) -> None:
    """Written directly, since `logging` would cost as much as a prediction does."""
    entry = {
        "time": datetime.now(UTC),
        "level": "info",
        "message": "request",
        "request_id": request_id,
        "method": method,
        "path": path[:200],
        "status": status,
        "ms": round(seconds * 1000, 2),
    }
    sys.stderr.write(orjson.dumps(entry, option=_OPTIONS).decode())
