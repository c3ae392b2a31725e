"""Timing, memory and printing."""

import re
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import Server


def timed(work, repeats=3):
    """The median seconds of some runs, and the last result. A long run is not repeated."""
    times = []
    while len(times) < repeats and sum(times) < 4:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return sorted(times)[(len(times) - 1) // 2], result


def megabytes(pid, field):
    """A process's VmRSS, or its peak VmHWM."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 / 1e6


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def heading(*names):
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


@contextmanager
def serving(*arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, *arguments, **options)
        server.http.timeout = 900
        try:
            yield server
        finally:
            server.close()


def checked(reply):
    assert reply.is_success, reply.text[:500]
    return reply
