"""The client: a method for each thing that the API does."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

import httpx
import orjson

from gaintree.client.refusals import error_of
from gaintree.errors import BusyError, JobError, UnreachableError
from gaintree.payloads import Output, Table, for_training, payload_of, write
from gaintree.results import (
    Alias,
    Drift,
    Evaluation,
    Job,
    Json,
    Model,
    Prediction,
    Scored,
    count_header,
)

_ACCEPT = {
    "csv": "text/csv",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
}
_PATIENCE_SECONDS = 60  # how long `wait` bears with a server that is away


class Client:
    """A table is a path, a file's bytes, a row, a list of rows, or a data frame.

    A model is a `Model`, an id or an alias. Options are the API's, as keyword arguments.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float | None = None
    ) -> None:
        """`url` and `key` default to GAINTREE_URL and GAINTREE_API_KEY. `timeout` is in seconds."""
        self.url = url or os.environ.get("GAINTREE_URL") or "http://127.0.0.1:8000"
        key = key or os.environ.get("GAINTREE_API_KEY")
        self._http = httpx.Client(
            base_url=self.url if "://" in self.url else f"http://{self.url}",
            headers={"authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=10),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def train(self, table: Table, **options: Any) -> Model:
        return Model.from_summary(self._send_table("/models", table, for_training(table, options)))

    def predict(self, model: Model | str, table: Table, **options: Any) -> list[Prediction]:
        reply = self._send_table(f"{_at('models', model)}/predict", table, options)
        return [Prediction.of(prediction) for prediction in reply["predictions"]]

    def score(
        self,
        model: Model | str,
        table: Table,
        output: Output,
        format: Literal["csv", "json", "parquet"] = "csv",
        **options: Any,
    ) -> Scored:
        """Write the table's rows with their predictions to a path or a binary file."""
        with (
            _request_with(table, options, format) as request,
            self._reply("POST", f"{_at('models', model)}/predict", **request) as reply,
        ):
            write(reply.iter_bytes(), output)
        names = Scored.__dataclass_fields__
        return Scored.of({name: int(reply.headers.get(count_header(name), 0)) for name in names})

    def evaluate(self, model: Model | str, table: Table, **options: Any) -> Evaluation:
        return Evaluation.of(self._send_table(f"{_at('models', model)}/evaluate", table, options))

    def drift(self, model: Model | str, table: Table, **options: Any) -> Drift:
        return Drift.of(self._send_table(f"{_at('models', model)}/drift", table, options))

    def model(self, model: Model | str) -> Model:
        return Model.from_summary(self._json("GET", _at("models", model)))

    def models(self) -> Iterator[Model]:
        """Newest first, fetched a page at a time."""
        return map(Model.from_summary, self._items("/models"))

    def tree(self, model: Model | str, **part: int) -> list[Json]:
        """`node` and `depth` ask for a part, and `tree` for one of an ensemble."""
        nodes: list[Json] = self._json("GET", f"{_at('models', model)}/tree", params=part)["nodes"]
        return nodes

    def export(self, model: Model | str, format: str = "text", **options: Any) -> str:
        params = {"format": format} | options
        with self._reply("GET", f"{_at('models', model)}/export", params=params) as reply:
            return reply.read().decode()

    def import_model(self, document: str | bytes) -> Model:
        """Store a model from its `json` export."""
        return Model.from_summary(self._json("POST", "/models/import", content=document))

    def delete(self, model: Model | str) -> None:
        self._json("DELETE", _at("models", model))

    def set_alias(self, name: str, model: Model | str) -> Alias:
        body = {"model_id": model if isinstance(model, str) else model.id}
        return Alias.of(self._json("PUT", _at("aliases", name), json=body))

    def alias(self, name: str) -> Alias:
        return Alias.of(self._json("GET", _at("aliases", name)))

    def aliases(self) -> list[Alias]:
        return [Alias.of(alias) for alias in self._json("GET", "/aliases")["items"]]

    def delete_alias(self, name: str) -> None:
        self._json("DELETE", _at("aliases", name))

    def submit(self, table: Table, **options: Any) -> Job:
        """Start training in the background."""
        return Job.of(self._send_table("/jobs", table, for_training(table, options)))

    def job(self, job: Job | str) -> Job:
        return Job.of(self._json("GET", _at("jobs", job)))

    def jobs(self) -> Iterator[Job]:
        return map(Job.of, self._items("/jobs"))

    def cancel(self, job: Job | str) -> Job:
        return Job.of(self._json("DELETE", _at("jobs", job)))

    def wait(
        self,
        job: Job | str,
        timeout: float | None = None,
        on_progress: Callable[[Job], None] | None = None,
    ) -> Model:
        """The job's model, once it is there. A server that restarts meanwhile is waited for."""
        started = answered = time.monotonic()
        while timeout is None or time.monotonic() - started < timeout:
            try:
                state, answered = self.job(job), time.monotonic()
            except (BusyError, UnreachableError):
                if time.monotonic() - answered > _PATIENCE_SECONDS:
                    raise
            else:
                if on_progress:
                    on_progress(state)
                if state.model_id:
                    return self.model(state.model_id)
                if state.status in ("failed", "cancelled"):
                    raise JobError(state.error or "The job was cancelled.")
            time.sleep(min(0.5, 0.02 + (time.monotonic() - started) / 20))
        raise JobError(f"The job has not ended after {timeout} seconds.")

    def _items(self, path: str) -> Iterator[Json]:
        page = {"next": ""}
        while page["next"] is not None:
            params = {"limit": "200"} | ({"cursor": page["next"]} if page["next"] else {})
            page = reply = self._json("GET", path, params=params)
            yield from reply["items"]

    def _send_table(self, path: str, table: Table, options: Json) -> Any:
        with _request_with(table, options, "json") as request:
            return self._json("POST", path, **request)

    def _json(self, method: str, path: str, **request: Any) -> Any:
        with self._reply(method, path, **request) as reply:
            return orjson.loads(reply.read() or b"null")

    @contextmanager
    def _reply(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **request) as reply:
                if not reply.is_success:
                    reply.read()
                    raise error_of(reply)
                yield reply
        except httpx.TransportError as error:
            raise UnreachableError(
                f"No reply from {self._http.base_url.copy_with(userinfo=b'')} ({error}). "
                "Is the server running? Start it with: gaintree serve"
            ) from error


@contextmanager
def _request_with(table: Table, options: Json, accept: str) -> Iterator[Json]:
    """The arguments of an httpx request that sends this table with these options."""
    content, params, is_json = payload_of(table, options)
    media_type = "application/json" if is_json else "application/octet-stream"
    headers = {"content-type": media_type, "accept": _ACCEPT[accept]}
    with content.open("rb") if isinstance(content, Path) else nullcontext(content) as body:
        yield {"content": body, "params": params, "headers": headers}


def _at(collection: str, item: Model | Job | str) -> str:
    return f"/{collection}/{quote(item if isinstance(item, str) else item.id, safe='')}"
