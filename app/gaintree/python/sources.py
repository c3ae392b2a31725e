"""A caller's table as a source for the library. One in memory is read where it lies."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from gaintree.library.options import FileOptionsType, TrainOptions, checked
from gaintree.library.uploads import Upload
from gaintree.python.arguments import (
    TableLike,
    api_options,
    is_taken_by_columns,
    rows_of,
    series_as_frame,
)
from gaintree.python.cells import plain_cells, plain_rows
from gaintree.python.frames import as_polars
from gaintree.tables.formats.frames import (
    check_dtypes,
    check_size,
    check_texts,
    frame_sha256,
    read_frame,
)
from gaintree.tables.formats.records import Records, records_of
from gaintree.tables.options import Limits
from gaintree.tables.reading import finished, read_table, readable
from gaintree.tables.table import Table


class RowSource:
    """Rows of Python values, a matrix, or a small pandas frame. Predicting them needs no Polars."""

    def __init__(self, table: Any, options: Mapping[str, Any]) -> None:
        rows, columns = rows_of(table, options)
        self._content = {"rows": plain_rows(rows)}
        if columns is not None:
            self._content["columns"] = plain_cells(columns)
        self._options = api_options(options)
        self._sha256: str | None = None

    def open(self, kind: type[FileOptionsType], limits: Limits) -> tuple[Records, FileOptionsType]:
        """The source lets go of its rows, which may be many."""
        content, self._content = self._content, {}
        return records_of(content), checked(kind, self._options)

    def read(
        self, kind: type[FileOptionsType], limits: Limits, expected_columns: tuple[str, ...] = ()
    ) -> tuple[Table, FileOptionsType]:
        if issubclass(kind, TrainOptions):  # the digest is that of what a client would send
            self._sha256 = hashlib.sha256(orjson.dumps(self._content)).hexdigest()
        records, options = self.open(kind, limits)
        return read_table(records, options.for_reading(expected_columns), limits), options

    def sha256(self) -> str | None:
        return self._sha256


class FrameSource:
    """A pandas or Polars frame, or a matrix, with perhaps `added` arrays as further columns.

    Polars is first used when it is read, so a forked process can hand it to another interpreter.
    """

    def __init__(
        self, frame: Any, options: Mapping[str, Any], added: Mapping[str, Any] | None = None
    ) -> None:
        self._frame = frame
        self._added = added
        self._options = api_options(options)
        self._sha256: str | None = None

    def read(
        self, kind: type[FileOptionsType], limits: Limits, expected_columns: tuple[str, ...] = ()
    ) -> tuple[Table, FileOptionsType]:
        options = checked(kind, self._options)
        reading = options.for_reading(expected_columns)
        frame = as_polars(self._frame, self._added)
        check_dtypes(frame.schema)
        check_size(frame.height, frame.width, limits)
        with readable():
            check_texts(frame, limits)
            table = read_frame(frame, reading)
        if issubclass(kind, TrainOptions):
            self._sha256 = frame_sha256(frame)
        return finished(table, reading), options

    def open(self, kind: type[FileOptionsType], limits: Limits) -> tuple[Table, FileOptionsType]:
        return self.read(kind, limits)

    def sha256(self) -> str | None:
        return self._sha256


class EveryColumnSource(FrameSource):
    """A frame whose columns are all meant as features, as those of an estimator's X are."""

    def read(
        self, kind: type[FileOptionsType], limits: Limits, expected_columns: tuple[str, ...] = ()
    ) -> tuple[Table, FileOptionsType]:
        table, options = super().read(kind, limits, expected_columns)
        table.source.keeps_every_column = True
        return table, options


def source_of(table: TableLike, options: Mapping[str, Any]) -> Upload | RowSource | FrameSource:
    if isinstance(table, str | os.PathLike):
        return Upload(Path(table).read_bytes(), [api_options(options)])
    if isinstance(table, bytes):
        return Upload(table, [api_options(options)])
    table = series_as_frame(table)
    if is_taken_by_columns(table):
        return FrameSource(table, options)
    return RowSource(table, options)
