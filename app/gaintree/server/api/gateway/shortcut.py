"""Answering a few rows for a loaded model, past the router and without a thread.

Either would take longer than the prediction. Any other request, and any faulty one, goes on to its
route, which gives the same reply.
"""

import asyncio
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, cast

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from gaintree.errors import InvalidInputError
from gaintree.library.options import PredictOptions, checked
from gaintree.library.predictor import Predictor
from gaintree.library.scoring import answer_at_once
from gaintree.server.api.gateway.access import Headers
from gaintree.server.api.gateway.stalls import StallWatch
from gaintree.server.api.inference.answering import BINARY, JSON_LENGTH, Reply, infer_at_once
from gaintree.server.api.requests import MODEL_ID, options_of
from gaintree.server.api.routes.predictions import PREDICT_ROUTE, wanted_output
from gaintree.server.services.service import Service
from gaintree.tables.options import Limits

MOST_BYTES = 2**20
MOST_BYTES_TOGETHER = 2**12  # smaller bodies that arrive at once are answered as one batch
MOST_TOGETHER = 16  # a batch of so many is not kept open
_PREDICT = re.compile(r"/models/([^/]+)/predict")
_INFER = re.compile(r"/v2/models/([^/]+)(/versions/1)?/infer")
_JSON_TYPE, _BINARY_TYPE = (
    (b"content-type", b"application/json"),
    (b"content-type", BINARY.encode()),
)
_JSON_LENGTH = JSON_LENGTH.lower().encode()

Answer = bytes | Reply | None
Answering = Callable[[Predictor, Sequence[bytes], Limits], Sequence[Answer]]


class Plan(NamedTuple):
    """How to answer, as far as a request's line and headers tell."""

    route: str
    model: str
    threshold: float | None
    answering: Answering


def plan_for(path: str, query: bytes, headers: Headers) -> Plan | None:
    return _plan_for(path, query, headers.get(b"accept", b""), headers.get(_JSON_LENGTH))


@lru_cache(256)
def _plan_for(path: str, query: bytes, accept: bytes, json_length: bytes | None) -> Plan | None:
    if found := _INFER.fullmatch(path):
        route = f"/v2/models/{{name}}{'/versions/{version}' * bool(found[2])}/infer"
        length = None if json_length is None else json_length.decode("latin-1")
        return Plan(
            route, found[1], None, partial(infer_at_once, name=found[1], json_length=length)
        )
    if not (found := _PREDICT.fullmatch(path)) or wanted_output(accept) not in (None, "json"):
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
        self._registry, self._limits, self._stalls = service.registry, service.limits, stalls
        self._most_bytes = min(MOST_BYTES, service.limits.max_bytes)
        self._waiting: dict[tuple[Predictor, Answering], dict[asyncio.Future[Answer], bytes]] = {}

    async def answer(
        self, plan: Plan, scope: Scope, headers: Headers, receive: Receive, send: Send
    ) -> Receive | None:
        """Returns None if it has answered, and otherwise the means to read the body."""
        predictor, size = self._registry.cached(plan.model), int(headers.get(b"content-length", 0))
        if predictor and plan.threshold is not None:
            predictor = predictor.ready_for(plan.threshold)
        if not (predictor and 0 < size <= self._most_bytes):
            return receive
        body, has_more = b"", True
        while has_more:
            message = await self._stalls.receive(receive)
            if message["type"] != "http.request":
                raise ClientDisconnect
            body, has_more = body + message.get("body", b""), message.get("more_body", False)
        if size <= MOST_BYTES_TOGETHER:
            reply = await self._join((predictor, plan.answering), body)
        else:
            (reply,) = plan.answering(predictor, [body], self._limits)
        if reply is None:
            return _replaying(body, receive)
        scope[MODEL_ID], sent = predictor.id, [_JSON_TYPE]
        if type(reply) is not bytes:
            reply, json_length = cast(Reply, reply)
            if json_length is not None:
                sent = [_BINARY_TYPE, (_JSON_LENGTH, b"%d" % json_length)]
        sent.append((b"content-length", b"%d" % len(reply)))
        await send({"type": "http.response.start", "status": 200, "headers": sent})
        await send({"type": "http.response.body", "body": reply})
        return None

    def _join(self, kind: tuple[Predictor, Answering], body: bytes) -> asyncio.Future[Answer]:
        loop = asyncio.get_running_loop()
        if (waiting := self._waiting.get(kind)) is None:
            waiting = self._waiting[kind] = {}
            loop.call_soon(self._answer_waiting, kind, 0)
        waiting[reply := loop.create_future()] = body
        return reply

    def _answer_waiting(self, kind: tuple[Predictor, Answering], before: int) -> None:
        """Nobody waits for a timer: the batch ends with the first turn of the loop that
        adds none."""
        if before < (count := len(self._waiting[kind])) < MOST_TOGETHER:
            asyncio.get_running_loop().call_soon(self._answer_waiting, kind, count)
            return
        waiting, (predictor, answering) = self._waiting.pop(kind), kind
        answers: Sequence[Answer] = [None] * len(waiting)
        try:
            answers = answering(predictor, [*waiting.values()], self._limits)
        finally:  # even after a fault, no request is left waiting
            for reply, answer in zip(waiting, answers, strict=True):
                if not reply.cancelled():
                    reply.set_result(answer)


def _replaying(body: bytes, receive: Receive) -> Receive:
    read: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return read.pop() if read else await receive()

    return replay
