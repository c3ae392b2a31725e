"""Reading a long delimited file a piece at a time, so that memory does not grow with its length.

Each piece is a table of its own, read with the layout and the parsers of the file's start. Only a
regular file in UTF-8 can be read so. What any other means depends on all of it.
"""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO

from gaintree.domain.threads import ahead
from gaintree.tables.formats import FORMATS
from gaintree.tables.formats.delimited.dialect import without_escapes
from gaintree.tables.formats.delimited.layout import Layout, find_layout
from gaintree.tables.formats.delimited.reader import EMPTY_LAST_LINE, FirstPiece, load_if_regular
from gaintree.tables.formats.delimited.rewriting import as_plain_csv
from gaintree.tables.formats.delimited.scanning import (
    has_quoted_blanks,
    length_of_lines,
    with_quoted_na_marked,
)
from gaintree.tables.formats.delimited.stray_quotes import may_have_stray_quote
from gaintree.tables.formats.header import HEAD_RECORDS
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import ParserChooser
from gaintree.tables.reading import finished, readable, recognise
from gaintree.tables.table import Table
from gaintree.tables.unpacking import GZIP, ZIP

PIECE_BYTES = 3 * 2**20
# Every piece pays again for each column and each distinct text, so many of them make it longer.
_BYTES_PER_COLUMN = 2**15
_BYTES_PER_TEXT = 2**9
_MOST_GROWTH = 16


class WholeFileNeededError(Exception):
    """In pieces, the file might not mean what it does as a whole."""


class _LineReader:
    """Reads whole lines of a file, out of gzip if it is in that."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        file.seek(0)
        is_gzipped = file.read(len(GZIP)) == GZIP
        file.seek(0)
        self._file = gzip.GzipFile(fileobj=file, mode="rb") if is_gzipped else file
        self._limits = limits
        self._bytes_read = 0
        self._next_byte = b""  # read ahead, to know where the file ends
        self.is_at_end = False

    def read(self, size: int) -> bytes:
        """So many bytes, and the rest of the last line."""
        try:
            block = b"".join([self._next_byte, self._file.read(size), self._file.readline(size)])
            self._next_byte = self._file.read(1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise WholeFileNeededError from None
        self.is_at_end = not self._next_byte
        self._bytes_read += len(block)
        self._limits.check_bytes(self._bytes_read)
        if not (self.is_at_end or block.endswith(b"\n")):
            raise WholeFileNeededError
        return block


def read_pieces(file: IO[bytes], options: ReadOptions, limits: Limits) -> Iterator[Table]:
    """From the file's start. A fault's message knows only of its own piece."""
    lines = _LineReader(file, limits)
    data = lines.read(PIECE_BYTES)
    if data.startswith(ZIP):
        raise WholeFileNeededError
    data = _checked_utf8_csv(data, options)
    plain, dialect = as_plain_csv(data, options)
    if plain is not data:
        raise WholeFileNeededError
    layout = find_layout(data, dialect, options, limits)
    limits.check_shape(rows=0, columns=len(layout.names))
    end = len(data) if lines.is_at_end else _end_of_records(data, layout)
    piece, rest = data[:end], data[end:]
    table = _read_piece(piece, layout, options, limits)
    if len(table) < HEAD_RECORDS:
        raise WholeFileNeededError

    first_piece = FirstPiece(
        ParserChooser(table.source), has_quoted_blanks(with_quoted_na_marked(piece, layout), layout)
    )
    size = _piece_bytes(table, options)
    yield finished(table, options)
    del data, plain, piece, table

    layout = replace(layout, lines_above_rows=1)  # the line break that starts a later piece
    read = partial(
        _read_piece, layout=layout, options=options, limits=limits, first_piece=first_piece
    )
    for table in ahead(read, _later_pieces(lines, rest, size, layout, options)):
        yield finished(table, options)


def _later_pieces(
    lines: _LineReader, rest: bytes, size: int, layout: Layout, options: ReadOptions
) -> Iterator[bytes]:
    """Each starts with a line break, so that its first row is read as one in the middle is."""
    while not lines.is_at_end:
        data = b"".join([b"\n", rest, lines.read(size)])
        if options.encoding is not None or not data.isascii():
            data = _checked_utf8_csv(data, options)
        end = len(data) if lines.is_at_end else _end_of_records(data, layout)
        rest = data[end:]
        yield data[:end]


def _checked_utf8_csv(data: bytes, options: ReadOptions) -> bytes:
    reader, text, encoding = recognise(data, options)
    if reader is not FORMATS["csv"] or encoding not in ("utf-8", "utf-8-sig"):
        raise WholeFileNeededError
    return text


def _end_of_records(data: bytes, layout: Layout) -> int:
    """The end of the last line that is not inside quotes."""
    quote = layout.dialect.quote.encode()
    start = length_of_lines(data, layout.lines_above_rows)
    end = len(data)
    quotes = data.count(quote, start) if quote in data else 0  # finding is quicker than counting
    while quotes % 2:
        last_quote = data.rfind(quote, 0, end)
        its_line = data.rfind(b"\n", 0, last_quote) + 1
        quotes -= data.count(quote, its_line, end)
        end = its_line
    # Empty lines are passed over only at the end of a file.
    if end <= start or data.endswith(EMPTY_LAST_LINE, 0, end):
        raise WholeFileNeededError
    return end


def _read_piece(
    piece: bytes,
    layout: Layout,
    options: ReadOptions,
    limits: Limits,
    first_piece: FirstPiece | None = None,
) -> Table:
    if without_escapes(piece, layout.dialect) is not piece:
        raise WholeFileNeededError
    piece = with_quoted_na_marked(piece, layout)
    with readable():
        table = load_if_regular(piece, layout, options, limits, first_piece)
    if table is None or len(table) == 0 or may_have_stray_quote(piece, layout.dialect, table):
        raise WholeFileNeededError
    return table


def _piece_bytes(first: Table, options: ReadOptions) -> int:
    used = [column for column in first.columns if column.name in options.expected_columns]
    texts = sum(len(column.texts) for column in used)
    wanted = _BYTES_PER_COLUMN * len(first.columns) + _BYTES_PER_TEXT * texts
    return min(max(wanted, PIECE_BYTES), _MOST_GROWTH * PIECE_BYTES)
