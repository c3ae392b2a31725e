"""Reading a long delimited file a piece at a time, so that memory does not grow with its length.

Each piece is a table of its own, read with the layout and the parsers of the file's start. Only a
regular file in UTF-8 can be read so. What any other means depends on all of it.
"""

import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from gaintree.domain.threads import ahead
from gaintree.tables.formats import FORMATS
from gaintree.tables.formats.delimited.dialect import find_dialect, without_escapes
from gaintree.tables.formats.delimited.layout import Layout, find_layout
from gaintree.tables.formats.delimited.reader import Start, load_if_regular, with_quoted_na_marked
from gaintree.tables.formats.delimited.swallowing import may_have_swallowed_rows
from gaintree.tables.formats.header import HEAD_RECORDS
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.reading import finished, readable, recognised
from gaintree.tables.table import Table
from gaintree.tables.unpacking import GZIP, ZIP

PIECE_BYTES = 3 * 2**20
# Every piece pays again for each column and each distinct text, so many of them make it longer.
_BYTES_A_COLUMN, _BYTES_A_TEXT, _MOST_GROWTH = 2**15, 2**9, 16


class WholeFileNeededError(Exception):
    """In pieces, the file might not mean what it does as a whole."""


def read_pieces(file: IO[bytes], options: ReadOptions, limits: Limits) -> Iterator[Table]:
    """From the file's start. A fault's message knows only of its own piece."""
    blocks = _Blocks(file, limits)
    data = _as_text(blocks.read(PIECE_BYTES), options)
    layout = find_layout(data, find_dialect(data, options), options, limits)
    limits.check_shape(0, len(layout.names))
    end = len(data) if blocks.is_over else _end_of_records(data, layout.body_line, layout)
    piece, rest = data[:end], data[end:]
    first = _read_piece(piece, layout.body_line, layout, None, options, limits)
    if len(first) < HEAD_RECORDS:
        raise WholeFileNeededError
    start = Start.of(with_quoted_na_marked(piece, layout), first, layout)
    later = _later_pieces(blocks, rest, _piece_bytes(first, options), layout, options)
    yield finished(first, options)
    del data, piece, first
    for table in ahead(lambda piece: _read_piece(piece, 1, layout, start, options, limits), later):
        yield finished(table, options)


def _later_pieces(
    blocks: "_Blocks", rest: bytes, size: int, layout: Layout, options: ReadOptions
) -> Iterator[bytes]:
    """Each starts with a line break, so that its first row is read as one in the middle is."""
    while not blocks.is_over:
        data = _as_text(b"".join([b"\n", rest, blocks.read(size)]), options, False)
        end = len(data) if blocks.is_over else _end_of_records(data, 1, layout)
        rest = data[end:]
        yield data[:end]


class _Blocks:
    """Whole lines of a file, out of gzip if it is in that."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        file.seek(0)
        is_packed = file.read(len(GZIP)) == GZIP
        file.seek(0)
        self._file = gzip.GzipFile(fileobj=file, mode="rb") if is_packed else file
        self._limits, self._size, self._next = limits, 0, b""
        self.is_over = False

    def read(self, size: int) -> bytes:
        try:
            block = b"".join([self._next, self._file.read(size), self._file.readline(size)])
            self._next = self._file.read(1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise WholeFileNeededError from None
        self._size, self.is_over = self._size + len(block), not self._next
        self._limits.check_bytes(self._size)
        if not (self.is_over or block.endswith(b"\n")):
            raise WholeFileNeededError
        return block


def _as_text(block: bytes, options: ReadOptions, is_first: bool = True) -> bytes:
    if is_first and block.startswith(ZIP):
        raise WholeFileNeededError
    if not is_first and options.encoding is None and block.isascii():
        return block
    reader, text, encoding = recognised(block, options)
    if reader is not FORMATS["csv"] or encoding not in ("utf-8", "utf-8-sig"):
        raise WholeFileNeededError
    return text


def _end_of_records(data: bytes, skip: int, layout: Layout) -> int:
    """The end of the last line that is not inside quotes."""
    mark, end = layout.dialect.quote.encode(), len(data)
    above = sum(map(len, itertools.islice(io.BytesIO(data), skip)))
    quotes = data.count(mark, above) if mark in data else 0
    while quotes % 2:
        line = data.rfind(b"\n", 0, data.rfind(mark, 0, end)) + 1
        quotes, end = quotes - data.count(mark, line, end), line
    # Empty lines are passed over only at the end of a file.
    if end <= above or data.endswith((b"\n\n", b"\n\r\n"), 0, end):
        raise WholeFileNeededError
    return end


def _read_piece(
    piece: bytes,
    skip: int,
    layout: Layout,
    start: Start | None,
    options: ReadOptions,
    limits: Limits,
) -> Table:
    if without_escapes(piece, layout.dialect) is not piece:
        raise WholeFileNeededError
    piece, layout = with_quoted_na_marked(piece, layout), replace(layout, body_line=skip)
    with readable():
        table = load_if_regular(piece, layout, options, limits, start)
    if not table or may_have_swallowed_rows(piece, layout.dialect, table):
        raise WholeFileNeededError
    return table


def _piece_bytes(first: Table, options: ReadOptions) -> int:
    texts = sum(len(c.texts) for c in first.columns if c.name in options.expected_columns)
    wanted = _BYTES_A_COLUMN * len(first.columns) + _BYTES_A_TEXT * texts
    return min(max(wanted, PIECE_BYTES), _MOST_GROWTH * PIECE_BYTES)
