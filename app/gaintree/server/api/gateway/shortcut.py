"""Answering a few rows for a loaded model, past the router and without a thread.

Either would take longer than the prediction. Any other request, and any faulty one, goes on to its
route, which gives the same reply.
"""

import asyncio
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from gaintree.errors import InvalidInputError
from gaintree.library.options import PredictOptions, checked
from gaintree.library.predictor import Predictor
from gaintree.library.scoring import answer_at_once
from gaintree.server.api.dependencies import MODEL_ID
from gaintree.server.api.gateway.access import Headers
from gaintree.server.api.gateway.stalls import StallWatch
from gaintree.server.api.inference.answering import BINARY, JSON_LENGTH, Reply, infer_at_once
from gaintree.server.api.requests import options_of
from gaintree.server.api.routes.predictions import PREDICT_ROUTE, wanted_output
from gaintree.server.services.service import Service
from gaintree.tables.options import Limits

MOST_BYTES = 2**20
MOST_BYTES_TOGETHER = 2**12  # smaller bodies that arrive at once are answered as one batch
MOST_TOGETHER = 16  # a batch of so many is not kept open
_PREDICT = re.compile(r"/models/([^/]+)/predict")
_INFER = re.compile(r"/v2/models/([^/]+)(/versions/1)?/infer")
_INFER_ROUTE = "/v2/models/{name}/infer"
_VERSION_INFER_ROUTE = "/v2/models/{name}/versions/{version}/infer"
_JSON_TYPE = (b"content-type", b"application/json")
_BINARY_TYPE = (b"content-type", BINARY.encode())
_JSON_LENGTH = JSON_LENGTH.lower().encode()

Answer = bytes | Reply | None  # None leaves the request to its route
Answering = Callable[[Predictor, Sequence[bytes], Limits], Sequence[Answer]]
BatchKey = tuple[Predictor, Answering]  # requests that agree in these can share a batch


class Plan(NamedTuple):
    """How to answer, as far as a request's line and headers tell."""

    route: str
    model: str
    threshold: float | None
    answering: Answering


def plan_for(path: str, query: bytes, headers: Headers) -> Plan | None:
    if b"content-encoding" in headers:
        return None
    return _plan_for(path, query, headers.get(b"accept", b""), headers.get(_JSON_LENGTH))


@lru_cache(256)
def _plan_for(path: str, query: bytes, accept: bytes, json_length: bytes | None) -> Plan | None:
    if found := _INFER.fullmatch(path):
        name, version = found.groups()
        route = _VERSION_INFER_ROUTE if version else _INFER_ROUTE
        length = None if json_length is None else json_length.decode("latin-1")
        return Plan(route, name, None, partial(infer_at_once, name=name, json_length=length))
    found = _PREDICT.fullmatch(path)
    if not found or wanted_output(accept) not in (None, "json"):
        return None
    try:
        options = checked(PredictOptions, options_of(QueryParams(query).multi_items()))
    except InvalidInputError:
        return None
    if not options.model_fields_set <= {"explain", "threshold"}:
        return None
    answering = partial(answer_at_once, explain=options.explain)
    return Plan(PREDICT_ROUTE, found[1], options.threshold, answering)


class Shortcut:
    def __init__(self, service: Service, stalls: StallWatch) -> None:
        self._registry = service.registry
        self._limits = service.limits
        self._stalls = stalls
        self._most_bytes = min(MOST_BYTES, service.limits.max_bytes)
        # The open batches: each request's body, by the future that its answer is put in.
        self._batches: dict[BatchKey, dict[asyncio.Future[Answer], bytes]] = {}

    async def answer(
        self, plan: Plan, scope: Scope, headers: Headers, receive: Receive, send: Send
    ) -> Receive | None:
        """Returns None if it has answered, and otherwise the means to read the body."""
        predictor = self._registry.cached(plan.model)
        if predictor and plan.threshold is not None:
            predictor = predictor.ready_for(plan.threshold)
        size = int(headers.get(b"content-length", 0))
        if not (predictor and 0 < size <= self._most_bytes):
            return receive

        body = b""
        has_more = True
        while has_more:
            message = await self._stalls.receive(receive)
            if message["type"] != "http.request":
                raise ClientDisconnect
            body += message.get("body", b"")
            has_more = message.get("more_body", False)

        if size <= MOST_BYTES_TOGETHER:
            answer = await self._join_batch((predictor, plan.answering), body)
        else:
            (answer,) = plan.answering(predictor, [body], self._limits)
        if answer is None:
            return _replaying(body, receive)

        scope[MODEL_ID] = predictor.id
        reply_headers = [_JSON_TYPE]
        if isinstance(answer, bytes):
            reply = answer
        else:
            reply = answer.body
            if answer.json_length is not None:
                reply_headers = [_BINARY_TYPE, (_JSON_LENGTH, b"%d" % answer.json_length)]
        reply_headers.append((b"content-length", b"%d" % len(reply)))
        await send({"type": "http.response.start", "status": 200, "headers": reply_headers})
        await send({"type": "http.response.body", "body": reply})
        return None

    def _join_batch(self, key: BatchKey, body: bytes) -> asyncio.Future[Answer]:
        loop = asyncio.get_running_loop()
        batch = self._batches.get(key)
        if batch is None:
            batch = self._batches[key] = {}
            loop.call_soon(self._answer_when_complete, key, 0)
        future: asyncio.Future[Answer] = loop.create_future()
        batch[future] = body
        return future

    def _answer_when_complete(self, key: BatchKey, size_before: int) -> None:
        """A batch is complete once a turn of the event loop adds nothing. No timer is involved."""
        size = len(self._batches[key])
        if size_before < size < MOST_TOGETHER:
            asyncio.get_running_loop().call_soon(self._answer_when_complete, key, size)
            return
        batch = self._batches.pop(key)
        predictor, answering = key
        answers: Sequence[Answer] = [None] * size
        try:
            answers = answering(predictor, [*batch.values()], self._limits)
        finally:  # even after a fault, no request is left waiting
            for future, answer in zip(batch, answers, strict=True):
                if not future.cancelled():
                    future.set_result(answer)


def _replaying(body: bytes, receive: Receive) -> Receive:
    """A `receive` that first gives the body, which has been read already."""
    read: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return read.pop() if read else await receive()

    return replay
