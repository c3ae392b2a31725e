"""The log: one JSON object a line, on standard error.

It holds no key, password or cell. So it leaves out query strings, and the text of exceptions,
which often quotes the data.
"""

import asyncio
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
_LONGEST_PATH = 200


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
    logging.getLogger("gaintree").setLevel(logging.INFO)
    web_server = logging.getLogger("uvicorn")
    web_server.handlers.clear()
    web_server.propagate = True
    web_server.setLevel(logging.INFO)
    its_requests = logging.getLogger("uvicorn.access")  # `RequestLog` takes its place
    its_requests.handlers.clear()
    its_requests.propagate = False


class RequestLog:
    """Lines are written directly, and together once the event loop has served those who wait.

    Through `logging`, a line would cost more than the prediction that it records.
    """

    def __init__(self) -> None:
        self._lines: list[bytes] = []

    def add(
        self,
        request_id: str,
        method: str,
        path: str,
        status: int,
        seconds: float,
        model_id: str | None,
    ) -> None:
        if not self._lines:
            asyncio.get_running_loop().call_soon(self._write)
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
        self._lines.append(orjson.dumps(entry, option=_OPTIONS))

    def _write(self) -> None:
        text = b"".join(self._lines).decode()
        self._lines.clear()
        sys.stderr.write(text)
