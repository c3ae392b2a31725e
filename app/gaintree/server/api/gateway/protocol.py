"""What `gaintree serve` changes in uvicorn's handling of a connection. ASGI has no way to."""

import asyncio
import socket
import sys
from typing import Any, cast

import httptools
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

    def data_received(self, data: bytes) -> None:
        """An offer to upgrade is ignored, as RFC 9110 allows. Java's client makes one by default.

        The parser takes all that follows such a head for the new protocol, so uvicorn loses the
        body. Here the request is parsed again, without the offer.
        """
        self._unset_keepalive_if_required()
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserError:
                message = "Invalid HTTP request received."
                self.logger.warning(message)
                self.send_400_response(message)
                return
            except httptools.HttpParserUpgrade as upgrade:
                if not self._offers_upgrade():
                    return
                (end_of_head,) = upgrade.args
                data = self._head_without_upgrade() + data[end_of_head:]
                # After `Connection: close`, the old parser would take nothing more.
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn

    def on_headers_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_message_complete()

    def _offers_upgrade(self) -> bool:
        """The parser takes CONNECT for an upgrade too, whatever its headers."""
        return self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT"

    def _head_without_upgrade(self) -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % (name, value) for name, value in self.headers if name != b"upgrade"]
        return b"\r\n".join(lines) + b"\r\n\r\n"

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
