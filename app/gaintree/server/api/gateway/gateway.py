"""What every request passes through: its id, access, errors, metrics and the log line."""

import itertools
import logging
import re
import secrets
import time
from functools import lru_cache
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gaintree.server import logs
from gaintree.server.api import problems
from gaintree.server.api.gateway import access
from gaintree.server.api.gateway.access import Headers
from gaintree.server.api.gateway.shortcut import Shortcut, plan_for
from gaintree.server.api.gateway.stalls import StallWatch
from gaintree.server.api.requests import CALLER, MODEL_ID
from gaintree.server.services import metrics
from gaintree.server.services.service import Service

_GIVEN_ID = re.compile(rb"[A-Za-z0-9._:-]{1,128}")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_CLIENT_LEFT = 499

log = logging.getLogger(__name__)


@lru_cache(None)
def _timer(method: str, route: str, status: int) -> Any:
    return metrics.REQUEST_SECONDS.labels(method, route, str(status))


class Gateway:
    def __init__(self, app: ASGIApp, service: Service, stalls: StallWatch) -> None:
        self.app, self.service, self._stalls = app, service, stalls
        self._shortcut = Shortcut(service, stalls)
        self._log = logs.RequestLog() if service.settings.access_log else None
        self._id_prefix, self._ids = secrets.token_hex(6).encode(), itertools.count()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status, route = time.perf_counter(), 0, None
        headers: Headers = dict(scope["headers"])
        method, path = scope["method"], scope["path"].removeprefix(scope.get("root_path", ""))
        request_id = headers.get(b"x-request-id")
        if request_id is None or not _GIVEN_ID.fullmatch(request_id):
            request_id = b"%s-%x" % (self._id_prefix, next(self._ids))
        marks = [(b"x-request-id", request_id)]

        def send_marked(message: Message) -> Any:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                if MODEL_ID in scope:
                    marks.append((b"gaintree-model", scope[MODEL_ID].encode()))
                message["headers"] = [*message.get("headers", ()), *marks]
            return send(message)

        try:
            if not access.is_open(method, path):
                client = scope["client"][0] if scope.get("client") else ""
                scope[CALLER] = await access.admit(self.service, method, path, headers, client)
            unread: Receive | None = receive
            if method == "POST" and (plan := plan_for(path, scope["query_string"], headers)):
                route = plan.route
                unread = await self._shortcut.answer(plan, scope, headers, receive, send_marked)
            if unread:
                route = None
                marks.append(_NO_SNIFFING)
                await self.app(scope, self._stalls.timed(unread), send_marked)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except problems.HANDLED as error:
            await problems.refusal(path, error)(scope, receive, send_marked)
        except Exception:
            log.exception("A request failed.", extra={"request_id": request_id.decode()})
            if not status:
                await problems.fault(path)(scope, receive, send_marked)
        seconds = time.perf_counter() - started
        route = route or getattr(scope.get("route"), "path", "other")
        _timer(method if method in _METHODS else "other", route, status).observe(seconds)
        if self._log and not (status == 200 and "/health/" in route):
            self._log.add(request_id.decode(), method, path, status, seconds, scope.get(MODEL_ID))
        return None
