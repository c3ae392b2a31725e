"""The client: a method for each thing that the API does."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote, urlencode

import httpx
import orjson

from gaintree.client.model import Model
from gaintree.client.predictions import predictions_in
from gaintree.client.refusals import error_of
from gaintree.errors import (
    BusyError,
    ConflictError,
    JobError,
    NotFoundError,
    PreconditionError,
    UnreachableError,
)
from gaintree.python.arguments import Destination, TableLike, write
from gaintree.python.categories import training_options
from gaintree.python.payloads import (
    frame_of_answers,
    payload_of,
)
from gaintree.types import (
    Alias,
    AliasMove,
    Drift,
    Evaluation,
    Job,
    Json,
    MovedAlias,
    Prediction,
    Scored,
)
from gaintree.types.predictions import COUNT_HEADERS
from gaintree.types.trees import Node

Headers = dict[str, Any]

_MODEL_HEADER = "gaintree-model"
_ACCEPT = {
    "csv": "text/csv",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
}
_PATIENCE_SECONDS = 60  # how long `wait` bears with a server that is away
_SHORTEST_POLL_SECONDS = 0.02
_LONGEST_POLL_SECONDS = 0.5
_PAGE_SIZE = 200
_LONGEST_QUERY = 4000  # bytes; proxies often refuse a request line of 8,000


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

    def train(
        self, table: TableLike, *, idempotency_key: str | None = None, **options: Any
    ) -> Model:
        return self._model(self._store("/models", table, options, idempotency_key))

    def predict(self, model: Model | str, table: TableLike, **options: Any) -> list[Prediction]:
        reply, model_id = self._post_table(model, "predict", table, options)
        return predictions_in(reply, model_id)

    def predict_frame(self, model: Model | str, table: TableLike, **options: Any) -> Any:
        """The answers as columns: for pandas a frame on its index, or else a Polars frame."""
        return frame_of_answers(
            table, lambda sent: self._post_table(model, "predict", sent, options, "parquet")
        )

    def score(
        self,
        model: Model | str,
        table: TableLike,
        output: Destination,
        format: Literal["csv", "json", "parquet"] = "csv",
        **options: Any,
    ) -> Scored:
        """Write the table's rows with their predictions to a path or a binary file."""
        with (
            _request_with(table, options, {"accept": _ACCEPT[format]}) as request,
            self._reply("POST", f"{_path('models', model)}/predict", **request) as reply,
        ):
            write(reply.iter_bytes(), output)
        counts = {name: int(reply.headers.get(header, 0)) for name, header in COUNT_HEADERS.items()}
        return Scored(**counts, model_id=reply.headers.get(_MODEL_HEADER))

    def evaluate(self, model: Model | str, table: TableLike, **options: Any) -> Evaluation:
        reply, model_id = self._post_table(model, "evaluate", table, options)
        return Evaluation.of(orjson.loads(reply) | {"model_id": model_id})

    def drift(self, model: Model | str, table: TableLike, **options: Any) -> Drift:
        reply, model_id = self._post_table(model, "drift", table, options)
        return Drift.of(orjson.loads(reply) | {"model_id": model_id})

    def model(self, model: Model | str) -> Model:
        return self._model(self._json("GET", _path("models", model)))

    def models(self, search: str | None = None) -> Iterator[Model]:
        """Newest first, fetched a page at a time. `search` is a part of the name or the target."""
        return map(self._model, self._items("/models", {"search": search} if search else {}))

    def rename(self, model: Model | str, name: str | None) -> Model:
        return self._model(self._json("PATCH", _path("models", model), json={"name": name}))

    def tree(self, model: Model | str, **part: int) -> list[Node]:
        """`node` and `depth` ask for a part, and `tree` for one of an ensemble."""
        nodes: list[Node] = self._json("GET", f"{_path('models', model)}/tree", params=part)[
            "nodes"
        ]
        return nodes

    def export(self, model: Model | str, format: str = "text", **options: Any) -> Any:
        """Text, or for `onnx` bytes."""
        params = {"format": format} | options
        with self._reply("GET", f"{_path('models', model)}/export", params=params) as reply:
            return reply.read() if format == "onnx" else reply.read().decode()

    def import_model(self, document: str | bytes, *, idempotency_key: str | None = None) -> Model:
        """Store a model from its `json` export."""
        headers = _idempotency_header(idempotency_key)
        return self._model(self._json("POST", "/models/import", content=document, headers=headers))

    def delete(self, model: Model | str) -> None:
        self._json("DELETE", _path("models", model))

    def set_alias(
        self, name: str, model: Model | str, *, if_match: Model | str | None = None
    ) -> MovedAlias:
        """With `if_match`, only if the alias now names that model, or the one with that id."""
        headers = {} if if_match is None else {"if-match": quote(_id_of(if_match), safe='"*')}
        body = {"model_id": _id_of(model)}
        return MovedAlias.of(self._json("PUT", _path("aliases", name), json=body, headers=headers))

    def alias_history(self, name: str) -> list[AliasMove]:
        """Newest first."""
        moves = self._json("GET", f"{_path('aliases', name)}/history")["items"]
        return list(map(AliasMove.of, moves))

    def rollback(self, name: str, *, if_match: Model | str | None = None) -> MovedAlias:
        """Undo an alias's last move, unless it is moved meanwhile. That is a move too."""
        current, *moves = self.alias_history(name)
        earlier = [move for move in moves if move.model_id != current.model_id]
        if not earlier:
            raise ConflictError(f"The alias {name} has named no other model to go back to.")
        if if_match is not None and _id_of(if_match) != current.model_id:
            raise PreconditionError(
                f"The alias {name} names {current.model_id}, not {_id_of(if_match)}, so it stays."
            )
        try:
            return self.set_alias(name, earlier[0].model_id, if_match=current.model_id)
        except NotFoundError:
            raise NotFoundError(
                f"The alias {name} named {earlier[0].model_id} before, and that model is deleted."
            ) from None

    def alias(self, name: str) -> Alias:
        return Alias.of(self._json("GET", _path("aliases", name)))

    def aliases(self) -> list[Alias]:
        return [Alias.of(alias) for alias in self._json("GET", "/aliases")["items"]]

    def delete_alias(self, name: str) -> None:
        self._json("DELETE", _path("aliases", name))

    def submit(
        self, table: TableLike, *, idempotency_key: str | None = None, **options: Any
    ) -> Job:
        """Start training in the background."""
        return Job.of(self._store("/jobs", table, options, idempotency_key))

    def job(self, job: Job | str) -> Job:
        return Job.of(self._json("GET", _path("jobs", job)))

    def jobs(self) -> Iterator[Job]:
        return map(Job.of, self._items("/jobs", {}))

    def cancel(self, job: Job | str) -> Job:
        return Job.of(self._json("DELETE", _path("jobs", job)))

    def wait(
        self,
        job: Job | str,
        timeout: float | None = None,
        on_progress: Callable[[Job], None] | None = None,
    ) -> Model:
        """The job's model, once it is there. A server that restarts meanwhile is waited for."""
        started = last_answered = time.monotonic()
        while timeout is None or time.monotonic() - started < timeout:
            try:
                state = self.job(job)
            except (BusyError, UnreachableError):
                if time.monotonic() - last_answered > _PATIENCE_SECONDS:
                    raise
            else:
                last_answered = time.monotonic()
                if on_progress:
                    on_progress(state)
                if state.model_id:
                    return self.model(state.model_id)
                if state.status in ("failed", "cancelled"):
                    raise JobError(state.error or "The job was cancelled.")
            # The longer a job has taken, the less often it is asked about.
            waited = time.monotonic() - started
            time.sleep(min(_SHORTEST_POLL_SECONDS + waited / 20, _LONGEST_POLL_SECONDS))
        raise JobError(f"The job has not ended after {timeout} seconds.")

    def _model(self, summary: Json) -> Model:
        model = Model.from_summary(summary)
        model._export = partial(self._drawing, model.id)
        return model

    def _drawing(self, model_id: str, format: str) -> str:
        if self._http.is_closed:
            raise UnreachableError("Its client is closed. Get the model again from an open one.")
        return str(self.export(model_id, format))

    def _items(self, path: str, query: dict[str, str]) -> Iterator[Json]:
        """The items of every page."""
        params = query | {"limit": str(_PAGE_SIZE)}
        while True:
            page = self._json("GET", path, params=params)
            yield from page["items"]
            if page["next"] is None:
                return
            params["cursor"] = page["next"]

    def _store(
        self, path: str, table: TableLike, options: Json, idempotency_key: str | None
    ) -> Any:
        headers = _idempotency_header(idempotency_key)
        with _request_with(table, training_options(table, options), headers) as request:
            return self._json("POST", path, **request)

    def _post_table(
        self, model: Model | str, action: str, table: TableLike, options: Json, accept: str = "json"
    ) -> tuple[bytes, str | None]:
        """A model's reply to a table, without the table's own cells, and that model's id."""
        headers = {"accept": _ACCEPT[accept], "prefer": "return=minimal"}
        with (
            _request_with(table, options, headers) as request,
            self._reply("POST", f"{_path('models', model)}/{action}", **request) as reply,
        ):
            return reply.read(), reply.headers.get(_MODEL_HEADER)

    def _json(self, method: str, path: str, **request: Any) -> Any:
        with self._reply(method, path, **request) as reply:
            body = reply.read()
        return orjson.loads(body) if body else None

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
def _request_with(table: TableLike, options: Json, headers: Headers) -> Iterator[Json]:
    """The arguments of an httpx request that sends this table with these options."""
    content, params, is_json = payload_of(table, options)
    media_type = "application/json" if is_json else "application/octet-stream"
    with ExitStack() as files:
        body = files.enter_context(content.open("rb")) if isinstance(content, Path) else content
        if params and len(urlencode(params, doseq=True)) > _LONGEST_QUERY:
            attached = {"file": ("table", body, media_type)}
            yield {"files": attached, "data": params, "headers": headers}
        else:
            headers = headers | {"content-type": media_type}
            yield {"content": body, "params": params, "headers": headers}


def _idempotency_header(idempotency_key: str | None) -> Headers:
    return {} if idempotency_key is None else {"idempotency-key": idempotency_key.encode()}


def _id_of(item: Model | Job | str) -> str:
    return item if isinstance(item, str) else item.id


def _path(collection: str, item: Model | Job | str) -> str:
    return f"/{collection}/{quote(_id_of(item), safe='')}"
