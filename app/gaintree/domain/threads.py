"""One pool of threads for all fits. Kernels release the GIL, so threads use every core."""

import itertools
import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many cells, handing work to another thread costs more than it saves.
SMALL_WORK = 200_000
AHEAD = 2  # results; each more would cost its memory
# On a core that predictions would fill, heavy work still gets about a quarter of the time.
BACKGROUND_NICENESS = 5

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_thread = threading.local()


def available_cores() -> int:
    """The cores that this process may run on, or fewer if its container has a CPU quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quota, period = _CPU_QUOTA.read_text().split() if _CPU_QUOTA.exists() else ("max", "")
    return cores if quota == "max" else min(cores, math.ceil(int(quota) / int(period)))


def give_way() -> None:
    """Let predictions take the core from this thread. Only Linux has priorities per thread."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        niceness = max(os.getpriority(os.PRIO_PROCESS, thread), BACKGROUND_NICENESS)
        os.setpriority(os.PRIO_PROCESS, thread, niceness)


def _join_pool() -> None:
    _thread.in_pool = True
    give_way()


_size = available_cores()


@lru_cache(1)
def _pool(size: int, _process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it gets a pool of its own."""
    return ThreadPoolExecutor(size, "fit", _join_pool)


def thread_count() -> int:
    return _size


def use_threads(count: int) -> None:
    global _size
    _size = count


class unlocked_property(cached_property[Result]):  # noqa: N801 - named as its base is
    """A cached property that may wait for the pool.

    On Python 3.11 the usual one locks all instances at once, and the pool may be waiting for that.
    """

    if not TYPE_CHECKING:  # keeps the types of its base

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


def is_alone() -> bool:
    # A pool thread that waited for the pool could wait for itself.
    return _size == 1 or getattr(_thread, "in_pool", False)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) < 2 or is_alone():
        return [work(item) for item in items]
    futures = [_pool(_size, os.getpid()).submit(work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


def ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order, with the next few under way while each is used."""
    if is_alone():
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    # Threads of its own, so that it never waits behind a fit.
    with ThreadPoolExecutor(AHEAD, "ahead", _join_pool) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) == AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def work_through(step: Callable[[Item], list[Item]], pending: list[Item]) -> None:
    """Empty a stack on all threads. Each step may add more, which any thread may take."""
    changed, busy, failed = threading.Condition(), 0, False

    def work(_thread_number: int) -> None:
        nonlocal busy, failed
        while True:
            with changed:
                while busy and not (pending or failed):
                    changed.wait()
                if failed or not pending:
                    return
                item, busy = pending.pop(), busy + 1
            more = None
            try:
                more = step(item)
            finally:
                with changed:
                    pending.extend(more or ())
                    busy, failed = busy - 1, failed or more is None
                    if len(pending) > 1 or not (pending or busy) or failed:
                        changed.notify_all()

    in_parallel(work, range(_size if len(pending) > 1 else 1))


def in_slices(work: Callable[[int, int], object], count: int, cells: int) -> None:
    """Call `work(start, stop)` over `range(count)`, a slice per thread if `cells` is large."""
    if count == 0:
        return
    if cells < SMALL_WORK or is_alone():
        work(0, count)
        return
    parts = min(_size, count)
    bounds = list(itertools.pairwise(count * part // parts for part in range(parts + 1)))
    in_parallel(lambda pair: work(*pair), bounds)
