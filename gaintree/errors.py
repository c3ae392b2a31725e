"""Everything that the client raises."""

import httpx


class GaintreeError(Exception):
    """The base of them all."""


class UnreachableError(GaintreeError):
    """No reply came."""


class JobError(GaintreeError):
    """A job failed, was cancelled, or did not end in time."""


class ReplyError(GaintreeError):
    """The server refused. `detail` says what is wrong and what to send instead."""

    def __init__(self, detail: str, status: int, retry_after: float | None = None) -> None:
        super().__init__(detail, status, retry_after)
        self.detail, self.status, self.retry_after = detail, status, retry_after

    def __str__(self) -> str:
        return self.detail


class InvalidInputError(ReplyError):
    """400, 413 or 422: the table or the options."""


class AccessError(ReplyError):
    """401 or 403: the key."""


class NotFoundError(ReplyError):
    """404: no such model, alias or job."""


class ConflictError(ReplyError):
    """409: an alias names the model."""


class BusyError(ReplyError):
    """429 or 503: try again after `retry_after` seconds."""


_BY_STATUS: dict[int, type[ReplyError]] = {
    **dict.fromkeys((400, 413, 422), InvalidInputError),
    **dict.fromkeys((401, 403), AccessError),
    404: NotFoundError,
    409: ConflictError,
    **dict.fromkeys((429, 503), BusyError),
}


def error_of(reply: httpx.Response) -> ReplyError:
    is_problem = reply.headers.get("content-type", "").startswith("application/problem+json")
    detail = reply.json()["detail"] if is_problem else f"{reply.status_code} {reply.reason_phrase}"
    wait = reply.headers.get("retry-after", "")
    kind = _BY_STATUS.get(reply.status_code, ReplyError)
    return kind(detail, reply.status_code, float(wait) if wait.isdecimal() else None)
