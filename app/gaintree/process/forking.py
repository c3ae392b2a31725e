"""Working in a forked process.

Polars cannot: a fork has none of its threads, and it waits for them for ever. So where the parent
had loaded Polars, work that needs it is done in another interpreter.
"""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

_polars_is_stuck = False


def _note_fork() -> None:
    global _polars_is_stuck
    _polars_is_stuck = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def with_polars(work: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function that uses Polars. It and its result must be fit for pickling."""
    if not _polars_is_stuck:
        return work(*arguments)
    from gaintree.process.isolation import Caps, isolated  # the client has no use for it

    return isolated(Caps(), work, *arguments)
