"""Refusals, probes and keys."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict


class Problem(TypedDict):
    """A refusal, as RFC 9457 has it."""

    type: str
    """Always `about:blank`: the status is the kind of problem."""
    title: str
    """The name of the status."""
    status: int
    """The HTTP status."""
    detail: str
    """What is wrong, where, and what to send instead."""
    sheets: NotRequired[list[str] | None]
    """A workbook's, if one must be chosen."""


class Key(TypedDict):
    """The key that was sent."""

    name: str | None
    """The name that it was made with, if any."""
    scope: str
    """`admin` or `predict`."""


class Health(TypedDict):
    """The probe passed."""

    status: Literal["ok"]
    """Always `ok`."""
