"""Prometheus metrics, added up over all the workers of one server."""

import multiprocessing
import os
import tempfile
from pathlib import Path

import psutil


def shared_folder(supervisor: int) -> Path:
    """Where the workers under one supervising process keep their counts."""
    started = int(psutil.Process(supervisor).create_time())
    return Path(tempfile.gettempdir(), f"gaintree-metrics-{supervisor}-{started}")


# The library reads this variable when it is imported.
if (_parent := multiprocessing.parent_process()) and _parent.pid:
    _folder = os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", str(shared_folder(_parent.pid)))
    Path(_folder).mkdir(mode=0o700, exist_ok=True)

from prometheus_client import (  # noqa: E402
    CONTENT_TYPE_PLAIN_0_0_4,
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
)

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4

REQUEST_SECONDS = Histogram(
    "gaintree_request_seconds",
    "Requests, and the time to the end of their replies.",
    ("method", "route", "status"),
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2, 10, 60),
)
PREDICTIONS = Counter("gaintree_predictions", "Rows predicted.", ("model",))
UNKNOWN_VALUES = Counter(
    "gaintree_unknown_values", "Blank cells in the columns that a tree tests.", ("model",)
)
NEVER_SEEN_VALUES = Counter(
    "gaintree_never_seen_values", "Categories that training never saw.", ("model",)
)


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
