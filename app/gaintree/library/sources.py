"""Where a table comes from."""

from collections.abc import Callable
from typing import Protocol

from gaintree.library.options import FileOptionsType
from gaintree.tables.options import Limits
from gaintree.tables.table import Table

# Told a table's rows and columns before work on it starts. A server may refuse it for memory.
Reserve = Callable[[int, int], None]
# Told the most bytes that the work will hold, before it needs them.
ReserveBytes = Callable[[int], None]


def reserve_nothing(*_size: int) -> None:
    """In a process of the caller's own, memory is the caller's concern."""


class TableSource(Protocol):
    """An upload, or a frame in memory. It is read once."""

    def read(
        self, kind: type[FileOptionsType], limits: Limits, expected_columns: tuple[str, ...] = ()
    ) -> tuple[Table, FileOptionsType]:
        """The table, and the options that came with it."""

    def sha256(self) -> str | None:
        """The digest of what was read."""
