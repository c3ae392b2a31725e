"""A reverse proxy on loopback that puts a server under a path prefix."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

PREFIX = "/tools/trees"
_OF_ONE_HOP = {"connection", "content-length", "transfer-encoding", "accept-encoding"}


class Proxy(ThreadingHTTPServer):
    request_queue_size = 64  # a browser asks for all the modules at once

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.server, self.is_away = server, False
        self.url = f"http://127.0.0.1:{self.server_port}{PREFIX}/"
        self.upstream = httpx.Client(base_url=server.url, timeout=120, trust_env=False)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @contextmanager
    def server_away(self):
        self.is_away = True
        try:
            yield
        finally:
            self.is_away = False

    def close(self):
        self.shutdown()
        self.server_close()
        self.upstream.close()


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not self.path.startswith(f"{PREFIX}/"):
            reply = httpx.Response(404)
        elif self.server.is_away:
            reply = httpx.Response(502)
        else:
            headers = _passed_on(self.headers) | {"X-Forwarded-For": "192.0.2.1"}
            path = self.path.removeprefix(PREFIX)
            reply = self.server.upstream.request(self.command, path, content=body, headers=headers)
        with suppress(ConnectionError):  # the tab has gone
            self.send_response_only(reply.status_code)
            for pair in _passed_on(reply.headers).items():
                self.send_header(*pair)
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward  # noqa: N815


def _passed_on(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _OF_ONE_HOP}
