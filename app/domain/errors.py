"""Everything that Gaintree refuses, by cause. Messages are written for the caller to read."""

import difflib
from collections.abc import Iterable, Sequence

LONGEST_QUOTE = 80
LONGEST_LIST = 12


class GaintreeError(Exception):
    """The base of every refusal."""


class InvalidInputError(GaintreeError):
    """A table, option or document that cannot be used as it was sent."""


class TooLargeError(GaintreeError):
    """Input past a stated limit."""


class NotFoundError(GaintreeError):
    """No model, alias, job or key goes by that name."""


class ConflictError(GaintreeError):
    """The change would break something else that is stored."""


class BusyError(GaintreeError):
    """There is no room for more work now; the same request may succeed later."""


class UnavailableError(GaintreeError):
    """The database cannot be reached."""


class CancelledError(GaintreeError):
    """The fit was told to stop."""


def quote(value: object) -> str:
    """Show a piece of the caller's input in a message, cut to a readable length."""
    text = str(value)
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def quote_all(values: Sequence[object]) -> str:
    shown = ", ".join(quote(value) for value in values[:LONGEST_LIST])
    rest = len(values) - LONGEST_LIST
    return f"{shown} and {rest} more" if rest > 0 else shown


def nearest(name: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that a misspelled name most likely meant."""
    by_folded = {choice[:LONGEST_QUOTE].casefold(): choice for choice in choices}
    found = difflib.get_close_matches(name[:LONGEST_QUOTE].casefold(), by_folded, 1, cutoff)
    return by_folded[found[0]] if found else None
