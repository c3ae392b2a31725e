"""Prometheus metrics, added up over all the workers of one server."""

import multiprocessing
import os
import tempfile
from collections.abc import Container, Iterator
from pathlib import Path

import psutil


def shared_folder(supervisor: int) -> Path:
    """Where the workers under one supervising process keep their counts."""
    started = int(psutil.Process(supervisor).create_time())
    return Path(tempfile.gettempdir(), f"gaintree-metrics-{supervisor}-{started}")


# A process with a parent is one of uvicorn's workers. prometheus_client reads this variable when it
# is imported, so it is set first.
if (_parent := multiprocessing.parent_process()) and _parent.pid:
    _folder = os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", str(shared_folder(_parent.pid)))
    Path(_folder).mkdir(mode=0o700, exist_ok=True)

from prometheus_client import (  # noqa: E402
    CONTENT_TYPE_PLAIN_0_0_4,
    REGISTRY,
    Counter,
    Histogram,
    Metric,
    generate_latest,
    multiprocess,
)
from prometheus_client.registry import Collector  # noqa: E402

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
OUT_OF_RANGE_VALUES = Counter(
    "gaintree_out_of_range_values", "Numbers and dates far outside the training range.", ("model",)
)
BY_MODEL = (PREDICTIONS, UNKNOWN_VALUES, NEVER_SEEN_VALUES, OUT_OF_RANGE_VALUES)
_IS_SHARED = "PROMETHEUS_MULTIPROC_DIR" in os.environ


def forget(model_id: str) -> None:
    if not _IS_SHARED:  # the library cannot take a count out of the workers' files
        for counter in BY_MODEL:
            counter.remove(model_id)


def exposition(model_ids: Container[str]) -> bytes:
    """All metrics as text. Of those that count by model, only these models' are given."""
    return generate_latest(_ExistingModels(model_ids))


class _ExistingModels(Collector):
    def __init__(self, model_ids: Container[str]) -> None:
        self._model_ids = model_ids

    def collect(self) -> Iterator[Metric]:
        source = multiprocess.MultiProcessCollector(None) if _IS_SHARED else REGISTRY  # type: ignore[no-untyped-call]
        for metric in source.collect():
            metric.samples = [
                sample
                for sample in metric.samples
                if "model" not in sample.labels or sample.labels["model"] in self._model_ids
            ]
            yield metric
