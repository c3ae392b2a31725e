"""One pool of threads for all fits. Kernels release the GIL, so threads use every core."""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many cells, handing work to another thread costs more than it saves.
SMALL_WORK = 200_000
AHEAD = 2  # the results that `ahead` has under way; each one more would cost its memory
# On a core that predictions would fill, heavy work still gets about a quarter of the time.
BACKGROUND_NICENESS = 5

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_thread = threading.local()


def available_cores() -> int:
    """The cores that this process may run on, or fewer if its container has a CPU quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if _CPU_QUOTA.exists():
        quota, period = _CPU_QUOTA.read_text().split()
        if quota != "max":
            return min(cores, math.ceil(int(quota) / int(period)))
    return cores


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
    return ThreadPoolExecutor(size, "fit", initializer=_join_pool)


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


def must_work_alone() -> bool:
    """A thread of the pool must, because if it waited for the pool it could wait for itself."""
    return _size == 1 or getattr(_thread, "in_pool", False)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results in order. An error is raised only once all the work has ended."""
    if len(items) < 2 or must_work_alone():
        return [work(item) for item in items]
    futures = [_pool(_size, os.getpid()).submit(work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


def ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order, with the next few under way while each is used."""
    if must_work_alone():
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    # Threads of its own, so that it never waits behind a fit.
    with ThreadPoolExecutor(AHEAD, "ahead", initializer=_join_pool) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) == AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _SharedStack(Generic[Item]):
    """Items that several threads take, and add to."""

    def __init__(self, step: Callable[[Item], list[Item]], pending: list[Item]) -> None:
        self._step = step
        self._pending = pending
        self._changed = threading.Condition()
        self._busy = 0  # threads that are in a step, and so may yet add items
        self._failed = False

    def work(self) -> None:
        """Take items until there will be no more, or a step has failed."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending or self._is_over())
                if self._is_over():
                    return
                item = self._pending.pop()
                self._busy += 1
            try:
                more = self._step(item)
            except BaseException:
                with self._changed:
                    self._failed = True
                    self._changed.notify_all()
                raise
            with self._changed:
                self._pending.extend(more)
                self._busy -= 1
                if len(self._pending) > 1 or self._is_over():  # this thread takes one itself
                    self._changed.notify_all()

    def _is_over(self) -> bool:
        return self._failed or (not self._pending and self._busy == 0)


def work_through(step: Callable[[Item], list[Item]], pending: list[Item]) -> None:
    """Empty a stack on all threads. Each step may add more, which any thread may take."""
    stack = _SharedStack(step, pending)
    n_threads = _size if len(pending) > 1 else 1
    in_parallel(lambda _: stack.work(), range(n_threads))


def in_slices(work: Callable[[int, int], object], count: int, cells: int) -> None:
    """Call `work(start, stop)` over `range(count)`, a slice per thread if `cells` is large."""
    if count == 0:
        return
    if cells < SMALL_WORK or must_work_alone():
        work(0, count)
        return
    parts = min(_size, count)
    bounds = [count * part // parts for part in range(parts + 1)]
    in_parallel(lambda part: work(bounds[part], bounds[part + 1]), range(parts))
