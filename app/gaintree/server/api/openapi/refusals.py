"""The error statuses of each operation, which follow from what it takes and who may call it."""

from gaintree.domain.types import Json
from gaintree.server.api.gateway import access
from gaintree.server.api.schemas import reference, reply_headers

_NOT_LOCAL = "The server has no keys, and the request is not a direct one from its own machine."
_CAUSES = {
    401: "The key is missing or not valid.",
    403: _NOT_LOCAL,
    404: "No model, alias, job or version goes by that name.",
    408: "The body stopped coming.",
    409: "An alias names the model.",
    412: "The alias is not as `If-Match` or `If-None-Match` asks. Nothing was changed.",
    413: "The request is past a limit of size.",
    415: "The body's `Content-Encoding` is not one of those in `Accept-Encoding`.",
    422: "Something that was sent cannot be used. The reply says what, and what to send instead.",
    429: "Too much work at once. Try again after `Retry-After`.",
    500: "A fault in the server. Its log has it under the `X-Request-ID`.",
    503: "The database is away. Try again after `Retry-After`.",
    507: "The database's disk is full. Nothing was changed.",
}
_RETRY = {"Retry-After": "Seconds to wait."}
_ASKED = {"Gaintree-Model": "The id of the model that was asked, if the request came that far."}
_HEADERS = {
    401: {"WWW-Authenticate": "The kind of key to send."},
    415: {"Accept-Encoding": "The encodings that this body may have."},
    429: _RETRY,
    503: _RETRY,
}


def refusals(method: str, path: str, operation: Json) -> Json:
    """For the operation's `responses`."""
    causes = dict(_CAUSES)
    headers = dict(_HEADERS)
    if "Gaintree-Model" in operation["responses"].get("200", {}).get("headers", {}):
        for status in (408, 413, 415, 422, 429, 500, 503):
            headers[status] = headers.get(status, {}) | _ASKED
    if access.needs_admin(method, path):
        causes[403] = f"The key may only predict. Or: {_NOT_LOCAL.lower()}"
    replies = {}
    for status in _statuses(method, path, operation):
        if path.startswith("/v2"):  # the protocol has its own form, and no 422
            sent_status = 400 if status == 422 else status
            content = {"application/json": {"schema": reference("ProtocolError")}}
        else:
            sent_status = status
            content = {"application/problem+json": {"schema": reference("Problem")}}
        replies[str(sent_status)] = {
            "description": causes[status],
            "headers": reply_headers(headers.get(status, {})),
            "content": content,
        }
    return dict(sorted(replies.items()))


def _statuses(method: str, path: str, operation: Json) -> list[int]:
    parameters = operation.get("parameters", [])
    places = {parameter["in"] for parameter in parameters}
    has_body = "requestBody" in operation
    needs_key = not access.is_open(method, path)
    writes = method != "GET" and access.needs_admin(method, path) and path != "/preview"
    is_possible = {
        401: needs_key,
        403: needs_key,
        404: "path" in places,
        408: has_body,
        409: operation["operationId"] == "delete_model",
        412: any(parameter["name"] == "If-Match" for parameter in parameters),
        413: has_body,
        415: has_body,
        422: has_body or "query" in places,
        429: has_body,
        500: True,
        503: not path.endswith("/live"),
        507: writes,
    }
    return [status for status in is_possible if is_possible[status]]
