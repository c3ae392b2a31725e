"""Showing the caller's input in a message."""

import difflib
from collections.abc import Iterable, Sequence

LONGEST_QUOTE = 80
LONGEST_LIST = 12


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


def joined(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
