"""Errors as RFC 9457 problem documents, or under /v2 in that protocol's form."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from starlette.exceptions import HTTPException

from gaintree.domain.messages import quote
from gaintree.errors import GaintreeError, ReplyError, SheetError
from gaintree.types.inference import ProtocolError
from gaintree.types.operations import Problem

LONGEST_DETAIL = 1500  # characters, so that no body passes 10 KB
MOST_SHEETS = 100
RETRY_SECONDS = "2"

HANDLED = (GaintreeError, HTTPException, RequestValidationError)


def problem(
    path: str,
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    sheets: Sequence[str] | None = None,
) -> Response:
    detail = detail[:LONGEST_DETAIL].encode(errors="replace").decode()  # JSON has no lone surrogate
    headers = dict(headers or {})
    if status in (429, 503):
        headers["Retry-After"] = RETRY_SECONDS
    if path == "/v2" or path.startswith("/v2/"):
        if status == 422:  # the protocol has only 400
            status = 400
        body = orjson.dumps(ProtocolError(error=detail))
        return Response(body, status, headers, "application/json")
    document = Problem(
        type="about:blank", title=HTTPStatus(status).phrase, status=status, detail=detail
    )
    if sheets is not None:
        document["sheets"] = list(sheets)
    return Response(orjson.dumps(document), status, headers, "application/problem+json")


def refusal(path: str, error: Exception) -> Response:
    """The reply to one of the HANDLED errors."""
    if isinstance(error, HTTPException):
        detail = error.detail
        if error.status_code == 404:
            detail = f"Nothing is at {quote(path)}. See /docs."
        return problem(path, error.status_code, detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place, *names = first["loc"]
        where = f"{quote('.'.join(map(str, names)))} in the {place}" if names else f"The {place}"
        return problem(path, 422, f"{where} is not valid: {first['msg']}.")
    if isinstance(error, SheetError):
        return problem(path, error.status, str(error), sheets=error.sheets[:MOST_SHEETS])
    status = error.status if isinstance(error, ReplyError) else 500
    return problem(path, status, str(error))


def fault(path: str) -> Response:
    return problem(path, 500, "A fault in the server. Its log has it under this X-Request-ID.")


async def handle_fault(request: Request, _error: Exception) -> Response:
    return fault(request.scope["path"])


async def handle_refusal(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, HTTPException) and error.status_code == 405:
        allowed = ", ".join(_allowed_methods(request))
        detail = f"{quote(path)} takes {allowed}, and not {request.method}. See /docs."
        return problem(path, 405, detail, {"Allow": allowed})
    return refusal(path, error)


def _allowed_methods(request: Request) -> list[str]:
    """The framework names only those of the path's first route, and each method has its own."""
    template = getattr(request.scope.get("route"), "path", None)
    methods: set[str] = set()
    for route in iter_route_contexts(request.app.routes):
        if route.path == template:
            methods.update(route.methods or ())
    if not methods:  # a folder of static files
        methods.add("GET")
    if "GET" in methods:
        methods.add("HEAD")
    return sorted(methods)
