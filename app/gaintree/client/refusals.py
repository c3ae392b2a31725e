"""The error that a server's refusal stands for."""

import httpx

from gaintree import errors

_BY_STATUS: dict[int, type[errors.ReplyError]] = {
    400: errors.InvalidInputError,
    401: errors.AccessError,
    403: errors.AccessError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    412: errors.PreconditionError,
    413: errors.TooLargeError,
    422: errors.InvalidInputError,
    429: errors.BusyError,
    503: errors.UnavailableError,
    507: errors.DiskFullError,
}


def error_of(reply: httpx.Response) -> errors.ReplyError:
    is_problem = reply.headers.get("content-type", "").startswith("application/problem+json")
    detail = reply.json()["detail"] if is_problem else f"{reply.status_code} {reply.reason_phrase}"
    wait = reply.headers.get("retry-after", "")
    kind = _BY_STATUS.get(reply.status_code, errors.ReplyError)
    return kind(detail, reply.status_code, float(wait) if wait.isdecimal() else None)
