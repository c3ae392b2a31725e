"""How far a fit has come, and the way to stop it."""

from __future__ import annotations

from gaintree.errors import CancelledError


class Progress:
    """A share of work from 0 to 1. A stage takes a `part` of it and advances that."""

    def __init__(self, whole: Progress | None = None, share: float = 1.0) -> None:
        self.done = 0.0
        self._whole = whole
        self._share = share
        self._cancelled = False

    def part(self, share: float) -> Progress:
        """A progress of its own, all of which counts for this share here."""
        return Progress(self, share)

    def advance(self, amount: float) -> None:
        """Add to what is done, up to 1. Raises `CancelledError` if the fit was cancelled."""
        if self._cancelled:
            raise CancelledError("The fit was cancelled.")
        amount = max(0.0, min(amount, 1.0 - self.done))
        self.done += amount
        if self._whole is not None:
            self._whole.advance(amount * self._share)

    def finish(self) -> None:
        self.advance(1.0)

    def cancel(self) -> None:
        """Make the fit raise `CancelledError` at its next step."""
        self._cancelled = True
