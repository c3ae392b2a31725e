"""Where a table comes from."""

from typing import Protocol

from gaintree.library.options import FileOptionsType
from gaintree.tables.options import Limits
from gaintree.tables.table import Table


class TableSource(Protocol):
    """An upload, or a frame in memory. It is read once."""

    def read(
        self, kind: type[FileOptionsType], limits: Limits, expected_columns: tuple[str, ...] = ()
    ) -> tuple[Table, FileOptionsType]:
        """The table, and the options that came with it."""

    def sha256(self) -> str | None:
        """The digest of what was read."""
