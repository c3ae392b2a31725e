"""Answering a few JSON rows for a loaded model, past the router and without a thread.

Either would take longer than the prediction. Any other request, and any faulty one, goes on to the
predict route.
"""

import asyncio
import re

from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from gaintree.library.predictor import Predictor
from gaintree.library.scoring import answer_at_once
from gaintree.server.api.gateway.access import Headers
from gaintree.server.api.gateway.stalls import StallWatch
from gaintree.server.api.requests import MODEL_ID
from gaintree.server.api.routes.predictions import wanted_output
from gaintree.server.services.service import Service

MOST_BYTES = 2**20
MOST_BYTES_TOGETHER = 2**12  # smaller bodies that arrive at once are answered as one batch
_PATH = re.compile(r"/models/([^/]+)/predict")
_JSON_TYPE = (b"content-type", b"application/json")

Reply = asyncio.Future[bytes | None]


class Shortcut:
    def __init__(self, service: Service, stalls: StallWatch) -> None:
        self._registry, self._limits, self._stalls = service.registry, service.limits, stalls
        self._most_bytes = min(MOST_BYTES, service.limits.max_bytes)
        self._waiting: dict[Predictor, tuple[list[bytes], list[Reply]]] = {}

    async def answer(
        self, scope: Scope, headers: Headers, receive: Receive, send: Send
    ) -> Receive | None:
        """Returns None if it has answered, and otherwise the means to read the body."""
        found = _PATH.fullmatch(scope["path"])
        predictor = self._registry.cached(found[1]) if found else None
        size = int(headers.get(b"content-length", 0))
        is_plain = wanted_output(headers.get(b"accept", b"")) in (None, "json")
        if not (predictor and is_plain and 0 < size <= self._most_bytes) or scope["query_string"]:
            return receive
        body, has_more = b"", True
        while has_more:
            message = await self._stalls.receive(receive)
            if message["type"] != "http.request":
                raise ClientDisconnect
            body, has_more = body + message.get("body", b""), message.get("more_body", False)
        if size <= MOST_BYTES_TOGETHER:
            reply = await self._join(predictor, body)
        else:
            (reply,) = answer_at_once(predictor, [body], self._limits)
        if reply is None:
            return _replaying(body, receive)
        scope[MODEL_ID] = predictor.id
        length = (b"content-length", b"%d" % len(reply))
        await send({"type": "http.response.start", "status": 200, "headers": [_JSON_TYPE, length]})
        await send({"type": "http.response.body", "body": reply})
        return None

    def _join(self, predictor: Predictor, body: bytes) -> Reply:
        """Nobody waits for more to come: the batch is what this turn of the event loop brought."""
        loop = asyncio.get_running_loop()
        if predictor not in self._waiting:
            self._waiting[predictor] = ([], [])
            loop.call_soon(self._answer_waiting, predictor)
        bodies, replies = self._waiting[predictor]
        bodies.append(body)
        replies.append(loop.create_future())
        return replies[-1]

    def _answer_waiting(self, predictor: Predictor) -> None:
        bodies, replies = self._waiting.pop(predictor)
        answers: list[bytes | None] = [None] * len(bodies)
        try:
            answers = answer_at_once(predictor, bodies, self._limits)
        finally:  # even after a fault, no request is left waiting
            for reply, answer in zip(replies, answers, strict=True):
                if not reply.cancelled():
                    reply.set_result(answer)


def _replaying(body: bytes, receive: Receive) -> Receive:
    read: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return read.pop() if read else await receive()

    return replay
