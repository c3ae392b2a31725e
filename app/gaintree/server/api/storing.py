"""The POSTs that store something, and their `Idempotency-Key`."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from gaintree.errors import InvalidInputError
from gaintree.library.uploads import Upload
from gaintree.server.api.background import in_background
from gaintree.server.api.dependencies import caller_of
from gaintree.server.services.idempotency import (
    KEPT_HOURS,
    Attempt,
    Created,
    OvertakenError,
    Record,
    record_nothing,
)
from gaintree.server.services.service import Service

Store = Callable[[Record], Awaitable[Created]]

LONGEST_KEY = 255
POLL_SECONDS = 0.1
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": f"Any text of your own, such as a UUID. For {KEPT_HOURS} hours, the same key "
    "and request give the first reply again and store nothing. With another request it is a 422.",
    "schema": {"type": "string", "minLength": 1, "maxLength": LONGEST_KEY},
}
STORED_HEADERS = {
    "Location": "The path of what was stored.",
    "Idempotent-Replayed": "`true` if this is the first reply to its `Idempotency-Key`, again.",
}


async def store_once(
    request: Request,
    service: Service,
    action: Literal["train", "import", "submit"],
    upload: Upload,
    store: Store,
) -> Response:
    """Run `store` and reply, or repeat the reply that an earlier sending of the request got."""
    key = request.headers.get("idempotency-key")
    headers = {}
    if key is None:
        created = await store(record_nothing)
    else:
        if not 0 < len(key) <= LONGEST_KEY:
            raise InvalidInputError(
                f"Idempotency-Key must have from 1 to {LONGEST_KEY} characters."
            )
        caller_id = caller_of(request).id
        attempt = await in_background(service.idempotency.attempt, caller_id, key, action, upload)
        created, is_replay = await _store_or_replay(request, attempt, store)
        if is_replay:
            headers["Idempotent-Replayed"] = "true"
    if action == "submit":
        headers |= {"Location": f"/jobs/{created.id}", "Preference-Applied": "respond-async"}
        return Response(created.reply, 202, headers, "application/json")
    headers["Location"] = f"/models/{created.id}"
    return Response(created.reply, 201, headers, "application/json")


async def _store_or_replay(
    request: Request, attempt: Attempt, store: Store
) -> tuple[Created, bool]:
    """What was stored, and whether another request stored it. A duplicate waits for the first."""
    while True:
        if await asyncio.to_thread(attempt.lease):
            with suppress(OvertakenError):
                return await _store_under_lease(attempt, store), False
        if created := await asyncio.to_thread(attempt.first_result):
            return created, True
        if await request.is_disconnected():
            raise ClientDisconnect
        await asyncio.sleep(POLL_SECONDS)


async def _store_under_lease(attempt: Attempt, store: Store) -> Created:
    async def keep_renewing() -> None:
        while True:
            await asyncio.sleep(attempt.lease_seconds / 4)
            await asyncio.to_thread(attempt.renew)

    renewing = asyncio.create_task(keep_renewing())
    try:
        return await store(attempt.record)
    except Exception:
        await asyncio.to_thread(attempt.release)
        raise
    finally:
        renewing.cancel()
