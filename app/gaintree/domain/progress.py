"""How far some work has come, and the way to stop it.

Work that is started by `Progress.run` can be stopped wherever it calls `check_cancelled`, with no
argument passed down. `threads` calls it whenever it shares out work, and so do other long loops.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from gaintree.errors import CancelledError

Result = TypeVar("Result")

_running: ContextVar[Progress | None] = ContextVar("progress", default=None)


def check_cancelled() -> None:
    """Raise `CancelledError` if the work that this thread is doing has been cancelled."""
    progress = _running.get()
    if progress is not None and progress.is_cancelled:
        raise CancelledError("The work was cancelled.")


class Progress:
    """A share of work from 0 to 1. A stage takes a `part` of it and advances that."""

    def __init__(self, whole: Progress | None = None, share: float = 1.0) -> None:
        self.done = 0.0
        self._whole = whole
        self._share = share
        self.is_cancelled = False

    def run(self, work: Callable[[], Result]) -> Result:
        """Do work that `cancel` stops."""
        token = _running.set(self)
        try:
            check_cancelled()
            return work()
        finally:
            _running.reset(token)

    def part(self, share: float) -> Progress:
        """A progress of its own, all of which counts for this share here."""
        return Progress(self, share)

    def advance(self, amount: float) -> None:
        """Add to what is done, up to 1. Raises `CancelledError` if the fit was cancelled."""
        if self.is_cancelled:
            raise CancelledError("The fit was cancelled.")
        amount = max(0.0, min(amount, 1.0 - self.done))
        self.done += amount
        if self._whole is not None:
            self._whole.advance(amount * self._share)

    def finish(self) -> None:
        self.advance(1.0)

    def cancel(self) -> None:
        """Make the work raise `CancelledError` at its next step."""
        self.is_cancelled = True
