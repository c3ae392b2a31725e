"""The error that a server's refusal stands for."""

import httpx

from gaintree import errors
from gaintree.types.operations import Problem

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
    if reply.headers.get("content-type", "").startswith("application/problem+json"):
        problem: Problem = reply.json()
        detail = problem["detail"]
    else:  # it came from a proxy, or from something that is no Gaintree
        detail = f"{reply.status_code} {reply.reason_phrase}"
    seconds = reply.headers.get("retry-after", "")
    retry_after = float(seconds) if seconds.isdecimal() else None
    error_class = _BY_STATUS.get(reply.status_code, errors.ReplyError)
    return error_class(detail, reply.status_code, retry_after)
