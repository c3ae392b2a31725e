"""What `gaintree serve` changes in uvicorn's handling of a connection. ASGI has no way to."""

import asyncio
import socket
import sys
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from gaintree.server.settings import Settings


class _JoiningTransport:
    """Sends a reply's head together with the first of its body.

    uvicorn writes them apart, and the second packet costs up to a tenth of a prediction's time.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""  # that is held back
        self.is_closing = transport.is_closing  # asked at every reply; `__getattr__` is slow

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._head:
            head = self._head
            self._head = b""
            self._transport.writelines((head, data))
        elif data.startswith(b"HTTP/1.1 200"):
            self._head = data
        else:
            self._transport.write(data)

    def flush(self) -> None:
        if self._head and not self.is_closing():
            self.write(b"")

    def close(self) -> None:
        self.flush()
        self._transport.close()


class HttpProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._joining = _JoiningTransport(transport)
        self.transport = cast(asyncio.Transport, self._joining)

    def on_response_complete(self) -> None:
        self._joining.flush()  # a reply to HEAD has no body
        super().on_response_complete()

    def pause_writing(self) -> None:
        """Has Linux drop a connection whose reply is not being taken."""
        super().pause_writing()
        if sys.platform == "linux":
            milliseconds = int(Settings().stall_timeout * 1000)
            connection = self.transport.get_extra_info("socket")
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
