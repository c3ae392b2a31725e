"""Bounds on the heavy work that one process takes on at a time."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from gaintree.domain.progress import Progress
from gaintree.errors import BusyError

# Measured peaks, rounded up: of reading for each byte sent, and of a table for each cell and row.
# A fit then claims what its learner estimates.
BYTES_PER_BYTE = 4
BYTES_PER_CELL = 28
BYTES_PER_ROW = 300
SMALL_BYTES = 2**20  # work of this size is never refused for memory
SMALL_FIT_BYTES = 2**25  # nor is a fit of this size, since the least takes half as much
_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def default_memory() -> int:
    """Half of what this machine, or this container, has."""
    total = psutil.virtual_memory().total
    if _CGROUP_LIMIT.exists() and (limit := _CGROUP_LIMIT.read_text().strip()).isdecimal():
        total = min(total, int(limit))
    return total // 2


class Capacity:
    def __init__(self, max_fits: int, memory: int) -> None:
        self.max_fits = max_fits
        self.memory = memory
        self.fits = 0  # that are running
        self.held = 0  # bytes, by all claims
        self.lock = threading.Lock()

    @contextmanager
    def claim(self) -> Iterator["Claim"]:
        claim = Claim(self)
        try:
            yield claim
        finally:
            claim.release()


class Claim:
    """One request's or job's part of the capacity. Work that runs alone is never refused."""

    def __init__(self, capacity: Capacity) -> None:
        self.progress = Progress()  # cancelling it stops the work
        self.files = ExitStack()  # temporary ones, which go when the work ends
        self._capacity = capacity
        self._bytes = 0
        self._fits = 0

    def for_upload(self, size: int) -> None:
        self._hold(size * BYTES_PER_BYTE)

    def for_table(self, rows: int, columns: int) -> None:
        self.progress.advance(0)  # work that was cancelled while its table was read ends here
        self._hold(rows * (columns * BYTES_PER_CELL + BYTES_PER_ROW))

    def for_bytes(self, size: int) -> None:
        self._hold(size, may_refuse=size > SMALL_FIT_BYTES)

    def for_fit(self) -> None:
        capacity = self._capacity
        with capacity.lock:
            if capacity.fits >= capacity.max_fits:
                raise BusyError(
                    f"{capacity.fits} fits are running, which is the limit (GAINTREE_MAX_FITS). "
                    "Try again shortly, or queue a job with the header Prefer: respond-async."
                )
            capacity.fits += 1
            self._fits += 1

    def release(self) -> None:
        with suppress(OSError):  # a full disk refuses a file's last bytes, but it does close
            self.files.close()
        with self._capacity.lock:
            self._capacity.held -= self._bytes
            self._capacity.fits -= self._fits
            self._bytes = self._fits = 0

    def _hold(self, size: int, may_refuse: bool = True) -> None:
        """Raise the claim to so many bytes. It never shrinks."""
        if size <= max(self._bytes, SMALL_BYTES):
            return
        capacity = self._capacity
        with capacity.lock:
            held_by_others = capacity.held - self._bytes
            if may_refuse and held_by_others and held_by_others + size > capacity.memory:
                raise BusyError(
                    "Other work holds the memory that this table needs (GAINTREE_MEMORY_BYTES). "
                    "Try again shortly."
                )
            capacity.held = held_by_others + size
            self._bytes = size
