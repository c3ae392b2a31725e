"""Giving up on a caller who stops sending a request."""

import asyncio
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

TICK_SECONDS = 0.25
STOPPING_SECONDS = 2.0  # the timeout once the server has been told to stop


class StallWatch:
    """One clock for all requests. A timer for each would slow a prediction."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._clock = 0.0  # it stands still while the event loop does, which is no caller's fault
        self._waiting_since: dict[Any, float] = {}  # by task

    async def receive(self, receive: Receive) -> Message:
        """The next part of a body, or a 408."""
        task = asyncio.current_task()
        self._waiting_since[task] = self._clock
        try:
            return await receive()
        except asyncio.CancelledError:
            if task is None or task in self._waiting_since:  # `_tick` removes those that it cancels
                raise
            if task.uncancel() > 0:  # someone else has cancelled it too
                raise
            raise HTTPException(
                408,
                f"No more of the request's body came for {self._timeout:g} seconds "
                "(GAINTREE_STALL_TIMEOUT). Check its Content-Length, and send it again.",
                {"Connection": "close"},
            ) from None
        finally:
            self._waiting_since.pop(task, None)

    def timed(self, receive: Receive) -> Receive:
        """After the body, a request may wait as long as it likes to hear of a disconnection."""
        has_more = True

        async def timed_receive() -> Message:
            nonlocal has_more
            if not has_more:
                return await receive()
            message = await self.receive(receive)
            has_more = message.get("more_body", False)
            return message

        return timed_receive

    @contextmanager
    def running(self) -> Iterator[None]:
        # ASGI tells of a shutdown only after the last request, so the signal is overheard.
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGINT):
                self._shorten_timeout_on(number)
        ticking = asyncio.create_task(self._tick())
        try:
            yield
        finally:
            ticking.cancel()

    def _shorten_timeout_on(self, number: int) -> None:
        stop_server = signal.getsignal(number)
        if callable(stop_server):

            def handle(number: int, frame: FrameType | None) -> None:
                self._timeout = min(self._timeout, STOPPING_SECONDS)
                stop_server(number, frame)

            signal.signal(number, handle)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._clock += TICK_SECONDS
            for task, since in list(self._waiting_since.items()):
                if self._clock - since > self._timeout:
                    del self._waiting_since[task]
                    task.cancel()
