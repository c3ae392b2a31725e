"""Calling a function in another interpreter, under caps, so that a crash harms nobody else.

The interpreter is started afresh, so the caller's `__main__` is not imported again. It is kept for
the next call unless it failed or grew, and it ends when its input closes, however its parent ends.
"""

import atexit
import contextvars
import faulthandler
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple, TypeVar, cast

import psutil

from gaintree.errors import CancelledError, GaintreeError

Result = TypeVar("Result")

MOST_AT_ONCE = 4  # in each queue
_FIRST_QUEUE_BYTES = 2**15
_QUEUE_GROWTH = 4  # each queue takes inputs up to so many times as large as the one before it
_MOST_IDLE = 2
_MOST_IDLE_GROWTH = 2**28  # bytes; an allocator is slow to give memory back
_WATCH_SECONDS = 0.02
_GRACE_SECONDS = 5  # after which a child ends itself, if its parent has not
_ADDRESS_SLACK = 2**29  # for the threads' stacks, and what allocators reserve but never touch
_MOST_POLARS_THREADS = 8  # it starts several for each core, and their stacks count against a cap


class Caps(NamedTuple):
    memory: float = math.inf  # bytes, beyond what the interpreter held before the call
    seconds: float = math.inf


class CrashError(RuntimeError):
    """The call ended its process, or raised something that is not a `GaintreeError`."""


class AbortError(CrashError):
    """The process aborted, as Rust and C++ do when an allocation fails."""


class MemoryCapError(CrashError):
    """The call needed more memory than its cap."""


class TimeCapError(CrashError):
    """The call needed more time than its cap."""


def _never_cancelled() -> None:
    pass


def isolated(
    caps: Caps,
    work: Callable[..., Result],
    *arguments: Any,
    input_bytes: int = 0,
    check_cancelled: Callable[[], None] = _never_cancelled,
) -> Result:
    """The function, its arguments and its result must be fit for pickling.

    A call waits only for others whose input is about as large as its own. It ends, whether it is
    waiting or running, when `check_cancelled` raises `CancelledError`.
    """
    slots = _pool.slots_for(input_bytes)
    check_cancelled()
    while not slots.acquire(timeout=_WATCH_SECONDS):
        check_cancelled()
    try:
        child = _pool.take()
        try:
            result = child.call(caps, work, arguments, check_cancelled)
        except BaseException:
            child.end()
            raise
        _pool.give_back(child)
    finally:
        slots.release()
    if isinstance(result, GaintreeError):
        raise result
    return cast(Result, result)


class _Child:
    """The parent's end of another interpreter, which runs `_serve`."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__}; {__name__}._serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a panic's report is no line for the caller's log
            env=_child_environment(),
        )
        self._calls = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        # On Windows, `process` may be a virtual environment's launcher. So the interpreter itself
        # says which process it is, in its first reply.
        self._interpreter: psutil.Process | None = None
        self._why_killed: CrashError | CancelledError | None = None
        self.memory_at_start = 0

    def call(
        self,
        caps: Caps,
        work: Callable[..., Any],
        arguments: tuple[Any, ...],
        check_cancelled: Callable[[], None],
    ) -> Any:
        # The function goes first: importing it counts against no cap, and is no input's fault.
        pid = self._exchange((work, caps))
        if self._interpreter is None:
            self._interpreter = psutil.Process(pid)
        memory_before = self.memory()
        if not self.memory_at_start:
            self.memory_at_start = memory_before
        done = threading.Event()
        watch = threading.Thread(
            target=contextvars.copy_context().run,  # the check may read the caller's context
            args=(self._watch, caps, memory_before, check_cancelled, done),
            daemon=True,
        )
        watch.start()
        try:
            result = self._exchange(arguments)
        except (OSError, EOFError, pickle.UnpicklingError):
            result = _error_for(self.process.wait())
        finally:
            done.set()
            watch.join()
        if self._why_killed:
            raise self._why_killed
        if isinstance(result, CrashError):
            raise result
        return result

    def memory(self) -> int:
        try:
            return self._interpreter.memory_info().rss if self._interpreter else 0
        except psutil.Error:  # it has just ended
            return 0

    def end(self) -> None:
        self._kill()
        self.process.wait()
        self.close_pipes()

    def close_pipes(self) -> None:
        for pipe in (self._calls, self._replies):
            with suppress(OSError):
                pipe.close()

    def _kill(self) -> None:
        if self._interpreter:
            with suppress(psutil.Error):  # it has ended already
                self._interpreter.kill()
        self.process.kill()

    def _exchange(self, message: object) -> Any:
        _send(message, self._calls)
        return pickle.load(self._replies)

    def _watch(
        self,
        caps: Caps,
        memory_before: int,
        check_cancelled: Callable[[], None],
        done: threading.Event,
    ) -> None:
        """Kill the child if it passes a cap, or is cancelled, before it is done."""
        deadline = time.monotonic() + caps.seconds
        while not done.wait(_WATCH_SECONDS):
            if self.memory() - memory_before > caps.memory:
                self._why_killed = MemoryCapError()
            elif time.monotonic() > deadline:
                self._why_killed = TimeCapError()
            try:
                check_cancelled()
            except CancelledError as error:
                self._why_killed = error
            if self._why_killed:
                self._kill()
                return


def _child_environment() -> dict[str, str]:
    # Imports pass over any entry that is not a str, such as a Path.
    folders = [entry for entry in sys.path if isinstance(entry, str)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders), "RUST_BACKTRACE": "0"}
    asked = environment.get("POLARS_MAX_THREADS", "")
    threads = int(asked) if asked.isdecimal() else os.cpu_count()
    if threads and threads > _MOST_POLARS_THREADS:
        environment["POLARS_MAX_THREADS"] = str(_MOST_POLARS_THREADS)
    return environment


def _error_for(exit_status: int) -> CrashError:
    if exit_status == -signal.SIGABRT:
        return AbortError(f"status {exit_status}")
    return CrashError(f"status {exit_status}")


class _Pool:
    """Threads share `idle` without a lock, since a list's `pop` and `append` are atomic."""

    def __init__(self) -> None:
        self.idle: list[_Child] = []
        self._slots: dict[int, threading.Semaphore] = {}  # by the largest input of their queue

    def slots_for(self, input_bytes: int) -> threading.Semaphore:
        most_bytes = _FIRST_QUEUE_BYTES
        while input_bytes > most_bytes:
            most_bytes *= _QUEUE_GROWTH
        return self._slots.setdefault(most_bytes, threading.Semaphore(MOST_AT_ONCE))

    def take(self) -> _Child:
        while True:
            try:
                child = self.idle.pop()
            except IndexError:
                break
            if child.process.poll() is None:
                return child
            child.end()  # it died while it was idle
        return _Child()

    def give_back(self, child: _Child) -> None:
        has_grown = child.memory() - child.memory_at_start > _MOST_IDLE_GROWTH
        if has_grown or len(self.idle) >= _MOST_IDLE:
            child.end()
        else:
            self.idle.append(child)

    def close(self) -> None:
        while self.idle:
            self.idle.pop().end()

    def disown(self) -> None:
        """In a fork, the interpreters still belong to its parent."""
        for child in self.idle:
            child.process.poll()  # finds that it is no child of ours, and so stops tracking it
            child.close_pipes()
        self._slots = {}
        self.idle = []


_pool = _Pool()
atexit.register(_pool.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.disown)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """The child's loop: it reads a function, replies with its pid, and reads the arguments."""
    for number in (signal.SIGINT, signal.SIGTERM):  # sent to a whole group, they are the parent's
        signal.signal(number, signal.SIG_IGN)
    stdin, stdout, stderr = 0, 1, 2
    calls = os.fdopen(stdin, "rb")
    replies = os.fdopen(os.dup(stdout), "wb")
    os.dup2(stderr, stdout)  # so that nothing printed is taken for a reply
    while calls.peek(1):
        work, caps = pickle.load(calls)
        _send(os.getpid(), replies)
        _cap_self(caps)
        _send(_outcome(work, calls), replies)
        faulthandler.cancel_dump_traceback_later()


def _outcome(work: Callable[..., Any], calls: IO[bytes]) -> Any:
    try:
        return work(*pickle.load(calls))
    except GaintreeError as error:
        return error
    except MemoryError:
        return MemoryCapError()
    except BaseException as error:  # a panic in Rust is no Exception
        return CrashError(f"{type(error).__name__}: {error}")


def _cap_self(caps: Caps) -> None:
    """Looser caps that hold even if the parent, which watches, is stalled or gone."""
    if math.isfinite(caps.seconds):
        faulthandler.dump_traceback_later(caps.seconds + _GRACE_SECONDS, exit=True)
    if sys.platform == "linux":  # others have no limit that counts mapped memory
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        wanted = psutil.Process().memory_info().data + 2 * caps.memory + _ADDRESS_SLACK
        is_tighter = math.isfinite(wanted) and (hard == resource.RLIM_INFINITY or wanted < hard)
        soft = int(wanted) if is_tighter else hard
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
