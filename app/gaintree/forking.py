"""Working in a forked process.

Polars cannot: a fork has none of its threads, and it waits for them for ever. So where the parent
had loaded Polars, work that needs it is done in a fresh interpreter.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from gaintree.errors import GaintreeError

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
    run = subprocess.run(
        [sys.executable, "-P", "-c", f"import {__name__}; {__name__}._serve()"],
        input=pickle.dumps((work, arguments)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        check=True,
    )
    result: Result | GaintreeError = pickle.loads(run.stdout)
    if isinstance(result, GaintreeError):
        raise result
    return result


def _serve() -> None:
    work, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = work(*arguments)
    except GaintreeError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)
