"""Running a request's heavy work on a thread, off the event loop."""

import asyncio
import logging
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from gaintree.domain.threads import give_way
from gaintree.errors import CancelledError
from gaintree.server.services.capacity import Claim

P = ParamSpec("P")
Result = TypeVar("Result")

# A pool starts a thread only when none is idle. With no limit, no request waits behind another.
# Fits and large uploads are bounded by `Capacity`, which refuses them.
AS_MANY_AS_NEEDED = sys.maxsize

# Apart from the framework's threads, which keep their priority for quick queries.
_threads = ThreadPoolExecutor(AS_MANY_AS_NEEDED, "heavy", initializer=give_way)

log = logging.getLogger(__name__)


async def in_background(work: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
    """Work that goes on to its end, such as a change to what is stored."""
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_threads, partial(work, *args, **kwargs))


async def while_connected(
    request: Request, claim: Claim, work: Callable[P, Result], *args: P.args, **kwargs: P.kwargs
) -> Result:
    """Work in the background that stops if its caller leaves. The body must have been read."""

    async def cancel_on_disconnect() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        claim.progress.cancel()

    watching = asyncio.create_task(cancel_on_disconnect())
    try:
        result = await in_background(claim.progress.run, partial(work, *args, **kwargs))
        claim.progress.advance(0)  # the caller may have left after the work's last step
    except CancelledError:
        log.info("A caller left, so its work was stopped at %d%%.", 100 * claim.progress.done)
        raise ClientDisconnect from None
    finally:
        watching.cancel()
    return result
