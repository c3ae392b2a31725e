"""What every request passes through: its id, access, errors, metrics and the log line."""

import itertools
import logging
import re
import secrets
import time
from collections.abc import Awaitable
from functools import lru_cache
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gaintree.server import logs
from gaintree.server.api import problems
from gaintree.server.api.background import in_background
from gaintree.server.api.dependencies import CALLER, MODEL_ID
from gaintree.server.api.gateway import access
from gaintree.server.api.gateway.access import Headers
from gaintree.server.api.gateway.shortcut import Shortcut, plan_for
from gaintree.server.api.gateway.stalls import StallWatch
from gaintree.server.services import metrics
from gaintree.server.services.service import Service

_GIVEN_ID = re.compile(rb"[A-Za-z0-9._:-]{1,128}")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_CLIENT_LEFT = 499  # as nginx logs it

log = logging.getLogger(__name__)


@lru_cache(None)
def _timer(method: str, route: str, status: int) -> Any:
    """Kept here, since the library is slow to look a series up."""
    return metrics.REQUEST_SECONDS.labels(method, route, str(status))


class Gateway:
    def __init__(self, app: ASGIApp, service: Service, stalls: StallWatch) -> None:
        self.app = app
        self.service = service
        self._stalls = stalls
        self._shortcut = Shortcut(service, stalls)
        self._logs_requests = service.settings.access_log
        self._id_prefix = secrets.token_hex(6).encode()
        self._id_numbers = itertools.count()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started = time.perf_counter()
        headers: Headers = dict(scope["headers"])
        method = scope["method"]
        if method == "HEAD":  # older FastAPI has no HEAD; the server leaves the body out
            scope = {**scope, "method": "GET"}
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        request_id = headers.get(b"x-request-id")
        if request_id is None or not _GIVEN_ID.fullmatch(request_id):
            request_id = b"%s-%x" % (self._id_prefix, next(self._id_numbers))
        added_headers = [(b"x-request-id", request_id)]
        status = 0  # until the reply starts
        route = None  # of a request that the shortcut takes; the router names any other

        def send_with_headers(message: Message) -> Awaitable[None]:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                if MODEL_ID in scope:
                    added_headers.append((b"gaintree-model", scope[MODEL_ID].encode()))
                message["headers"] = [*message.get("headers", ()), *added_headers]
            return send(message)

        try:
            if not access.is_open(method, path):
                client = scope["client"][0] if scope.get("client") else ""
                scope[CALLER] = await access.admit(self.service, method, path, headers, client)
            # How the router is to read the body; None once the shortcut has answered.
            receive_body: Receive | None = receive
            if method == "POST" and (plan := plan_for(path, scope["query_string"], headers)):
                route = plan.route
                receive_body = await self._shortcut.answer(
                    plan, scope, headers, receive, send_with_headers
                )
            if receive_body:
                route = None
                added_headers.append(_NO_SNIFFING)
                if path == "/openapi.json":  # the framework would first build it on the event loop
                    await in_background(scope["app"].openapi)
                await self.app(scope, self._stalls.timed(receive_body), send_with_headers)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except problems.HANDLED as error:
            await problems.refusal(path, error)(scope, receive, send_with_headers)
        except Exception:
            log.exception("A request failed.", extra={"request_id": request_id.decode()})
            if not status:
                await problems.fault(path)(scope, receive, send_with_headers)

        seconds = time.perf_counter() - started
        if route is None:
            route = getattr(scope.get("route"), "path", "other")
        _timer(method if method in _METHODS else "other", route, status).observe(seconds)
        is_passed_probe = status == 200 and "/health/" in route
        if self._logs_requests and not is_passed_probe:
            logs.log_request(
                request_id.decode(), method, path, status, seconds, scope.get(MODEL_ID)
            )
