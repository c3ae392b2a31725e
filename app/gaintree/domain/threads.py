"""Sharing work among threads. Kernels release the GIL, so threads use every core.

A thread does its own work, and those of the process's helper threads that are idle join in. So
nothing is ever queued: small work goes ahead at once, however much large work is running.
"""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from gaintree.domain.progress import check_cancelled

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


def must_work_alone() -> bool:
    return _size == 1 or getattr(_thread, "is_alone", False)


@contextmanager
def working_alone() -> Iterator[None]:
    """Meanwhile this thread shares out no work, and so waits for no other."""
    was_alone = getattr(_thread, "is_alone", False)
    _thread.is_alone = True
    try:
        yield
    finally:
        _thread.is_alone = was_alone


def _become_helper() -> None:
    _thread.is_alone = True  # its work has been shared out already
    give_way()


class _Helpers:
    """A pool of threads that takes work only when one of them is idle."""

    def __init__(self, size: int) -> None:
        self._idle = threading.Semaphore(size)
        self._threads = ThreadPoolExecutor(size, "helper", initializer=_become_helper)

    def start_if_idle(self, work: Callable[[], None]) -> Future[None] | None:
        if not self._idle.acquire(blocking=False):
            return None
        return self._threads.submit(copy_context().run, self._run, work)

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
        finally:
            self._idle.release()


_size = available_cores()


@lru_cache(1)
def _helpers(size: int, _process: int) -> _Helpers:
    """A forked process has none of its parent's threads, so it gets helpers of its own."""
    return _Helpers(size)


def thread_count() -> int:
    return _size


def use_threads(count: int) -> None:
    global _size
    _size = count


class unlocked_property(cached_property[Result]):  # noqa: N801 - named as its base is
    """A cached property that waits for no other thread.

    On Python 3.11 the usual one holds a lock on all instances of its class while it computes.
    """

    if not TYPE_CHECKING:  # keeps the types of its base

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


class _SharedItems(Generic[Item, Result]):
    """Items that several threads take in order. After an error no more are taken."""

    def __init__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self._work = work
        self.waiting = deque(enumerate(items))
        self.results: dict[int, Result] = {}
        self.errors: dict[int, Exception] = {}

    def take_one(self) -> None:
        try:
            place, item = self.waiting.popleft()
        except IndexError:  # another thread took the last
            return
        try:
            check_cancelled()
            self.results[place] = self._work(item)
        except Exception as error:
            self.errors[place] = error
            self.waiting.clear()

    def take_all(self) -> None:
        while self.waiting:
            self.take_one()


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results in order. The first item's error is raised once the work under way has ended."""
    if len(items) < 2 or must_work_alone():
        return list(_in_turn(work, items))
    shared = _SharedItems(work, items)
    helpers = _helpers(_size - 1, os.getpid())
    helping: list[Future[None]] = []
    try:
        with working_alone():
            while shared.waiting:
                # Helpers that were busy before the last item may be idle by now.
                for _ in range(len(shared.waiting) - 1):
                    started = helpers.start_if_idle(shared.take_all)
                    if started is None:
                        break
                    helping.append(started)
                shared.take_one()
    finally:
        shared.waiting.clear()  # so that Ctrl-C stops the helpers too
    wait(helping)
    if shared.errors:
        raise shared.errors[min(shared.errors)]
    return [shared.results[place] for place in range(len(items))]


def _in_turn(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    for item in items:
        check_cancelled()
        yield work(item)


def ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order, with the next few under way while each is used."""
    if must_work_alone():
        yield from _in_turn(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(AHEAD, "ahead", initializer=_become_helper) as pool:
        for item in items:
            check_cancelled()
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
    check_cancelled()
    if count == 0:
        return
    if cells < SMALL_WORK or must_work_alone():
        work(0, count)
        return
    parts = min(_size, count)
    bounds = [count * part // parts for part in range(parts + 1)]
    in_parallel(lambda part: work(bounds[part], bounds[part + 1]), range(parts))
