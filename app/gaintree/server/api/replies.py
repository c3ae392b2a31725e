"""Replies that skip the framework's own serialising, which would be most of their cost."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from functools import partial
from itertools import islice

import orjson
from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from gaintree.server.api.background import in_background, while_connected
from gaintree.server.services.capacity import Claim

_SHORT_REPLY_CHUNKS = 4
_CHUNK_LENGTH = 2**20


def json_reply(
    body: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(
        orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY), status, headers, "application/json"
    )


async def json_reply_of(request: Request, claim: Claim, work: Callable[[], object]) -> Response:
    """The result of heavy work. It may be long, so it is also written off the event loop."""
    return await while_connected(request, claim, lambda: json_reply(work()))


async def streamed(
    request: Request,
    claim: Claim,
    chunks: Iterator[bytes],
    media_type: str,
    headers: Mapping[str, str] | None = None,
) -> Response:
    """A short reply goes out whole. A long one is made as it is sent, off the event loop."""

    def first_chunks() -> list[bytes]:
        first = list(islice(chunks, _SHORT_REPLY_CHUNKS))
        return [b"".join(first)] if len(first) < _SHORT_REPLY_CHUNKS else first

    first = await while_connected(request, claim, first_chunks)
    if len(first) == 1:
        return Response(first[0], 200, headers, media_type)
    next_chunk = partial(next, chunks, None)

    async def every_chunk() -> AsyncIterator[bytes]:
        try:
            while first:  # each is let go of once it is sent
                yield first.pop(0)
            while (chunk := await in_background(claim.progress.run, next_chunk)) is not None:
                yield chunk
        finally:  # the framework ends this when the caller leaves, perhaps during a chunk
            claim.progress.cancel()

    return StreamingResponse(every_chunk(), 200, headers, media_type)


def encoded(body: str | bytes) -> bytes:
    """Text as UTF-8, in steps that hold the GIL only briefly. Joining bytes releases it."""
    if isinstance(body, bytes):
        return body
    starts = range(0, len(body), _CHUNK_LENGTH)
    return b"".join([body[start : start + _CHUNK_LENGTH].encode() for start in starts])
