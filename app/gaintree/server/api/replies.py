"""Replies that skip the framework's own serialising, which would be most of their cost."""

from collections.abc import AsyncIterator, Iterator, Mapping
from itertools import islice

import orjson
from fastapi import Response
from fastapi.responses import StreamingResponse

from gaintree.server.api.background import in_background

_SHORT_REPLY_CHUNKS = 4


def json_reply(
    body: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(
        orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY), status, headers, "application/json"
    )


async def streamed(
    chunks: Iterator[bytes], media_type: str, headers: Mapping[str, str] | None = None
) -> Response:
    """A short reply goes out whole. A long one is made as it is sent, off the event loop."""
    first = await in_background(lambda: list(islice(chunks, _SHORT_REPLY_CHUNKS)))
    if len(first) < _SHORT_REPLY_CHUNKS:
        return Response(b"".join(first), 200, headers, media_type)

    async def every_chunk() -> AsyncIterator[bytes]:
        while first:  # each is let go of once it is sent
            yield first.pop(0)
        while (chunk := await in_background(lambda: next(chunks, None))) is not None:
            yield chunk

    return StreamingResponse(every_chunk(), 200, headers, media_type)
