"""Pausing the garbage collector while a list of up to millions of predictions is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused(is_long: bool) -> Iterator[None]:
    """No prediction is garbage, and searching a long list for some takes most of the time."""
    pauses = is_long and gc.isenabled()
    if pauses:
        gc.disable()
    try:
        yield
    finally:
        if pauses:
            gc.enable()
