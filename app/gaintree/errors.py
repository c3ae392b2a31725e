"""Everything that Gaintree raises, in the engine, the server and the client alike."""


class GaintreeError(Exception):
    """The base of them all."""


class UnreachableError(GaintreeError):
    """No reply came."""


class JobError(GaintreeError):
    """A job failed, was cancelled, or did not end in time."""


class CancelledError(GaintreeError):
    """The fit was told to stop."""


class ReplyError(GaintreeError):
    """A refusal. `detail` says what is wrong and what to send instead; `status` is a server's."""

    status = 500

    def __init__(
        self, detail: str, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(detail, status, retry_after)  # all of them, so that it can be pickled
        self.detail = detail
        self.retry_after = retry_after
        if status:  # or else that of its class
            self.status = status

    def __str__(self) -> str:
        return self.detail


class InvalidInputError(ReplyError):
    """A table, option or document that cannot be used as it was sent."""

    status = 422


class TooLargeError(InvalidInputError):
    """Input past a stated limit."""

    status = 413


class SheetError(InvalidInputError):
    """A workbook cannot be read until one of its `sheets` is chosen."""

    sheets: tuple[str, ...] = ()

    def among(self, sheets: list[str]) -> "SheetError":
        self.sheets = tuple(sheets)
        return self


class AccessError(ReplyError):
    """The key is missing, wrong or not allowed to do this."""

    status = 401


class NotFoundError(ReplyError):
    """No model, alias, job or key goes by that name."""

    status = 404


class ConflictError(ReplyError):
    """The change would break something else that is stored."""

    status = 409


class PreconditionError(ConflictError):
    """An alias no longer names the model that the caller expected."""

    status = 412


class BusyError(ReplyError):
    """There is no room for more work now. Try again after `retry_after` seconds."""

    status = 429


class UnavailableError(BusyError):
    """The database cannot be reached."""

    status = 503


class DiskFullError(UnavailableError):
    """There is no room on the disk of the database, or on that for temporary files."""

    status = 507
