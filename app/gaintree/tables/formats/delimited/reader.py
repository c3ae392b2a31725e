"""Reading a delimited file.

Polars reads a regular file. It pads short rows and stumbles over a quote inside a cell, so a file
that it refuses, or whose separators do not add up, goes through the `csv` module first. That
either names the faulty line or writes the file again in regular form.
"""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from gaintree.domain.messages import quote
from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.delimited.dialect import SPACE, Dialect, without_escapes
from gaintree.tables.formats.delimited.layout import Layout, find_layout
from gaintree.tables.formats.delimited.rewriting import as_plain_csv
from gaintree.tables.formats.delimited.scanning import (
    Scanner,
    count_separators,
    has_quoted_blanks,
    with_quoted_na_marked,
)
from gaintree.tables.formats.delimited.stray_quotes import check_no_stray_quote
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import ParserChooser, load
from gaintree.tables.table import Table

EMPTY_LAST_LINE = (b"\n\n", b"\n\r\n")
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_UNEVEN_SPACES = (b"\t", b"  ", b"\n ", b" \n", b" \r")


class FirstPiece(NamedTuple):
    """What the start of a file settles for the pieces that follow."""

    chooser: ParserChooser
    has_quoted_blanks: bool


def read_delimited(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    data, dialect = as_plain_csv(data, options)
    data = without_escapes(data, dialect)
    layout = find_layout(data, dialect, options, limits)
    limits.check_shape(rows=0, columns=len(layout.names))
    data = with_quoted_na_marked(data, layout)
    table = load_if_regular(data, layout, options, limits)
    if table is None:
        table = _load_irregular(data, layout, options, limits)
    check_no_stray_quote(data, dialect, table)
    return table


def load_if_regular(
    data: bytes,
    layout: Layout,
    options: ReadOptions,
    limits: Limits,
    first_piece: FirstPiece | None = None,
) -> Table | None:
    has_lone_return = b"\r" in data and _LONE_RETURN.search(data)
    if len(layout.widths) > 1 or has_lone_return or _has_padding(data, layout.dialect):
        return None
    trimmed = data.rstrip(b"\r\n") if data.endswith(EMPTY_LAST_LINE) else data
    if first_piece:
        chooser, quotes_blanks = first_piece
    else:
        chooser, quotes_blanks = None, has_quoted_blanks(trimmed, layout)
    scanner = Scanner(trimmed, layout.lines_above_rows, layout, quotes_blanks)
    try:
        source = scanner.source(partial(_locate, data, layout), options, limits)
        table = load(source, options, chooser)
        return table if _separators_add_up(trimmed, layout, table) else None
    except pl.exceptions.PolarsError:
        return None


def _load_irregular(data: bytes, layout: Layout, options: ReadOptions, limits: Limits) -> Table:
    regular = _made_regular(data, layout)
    scanner = Scanner(regular, 0, layout, has_quoted_blanks(regular, layout))
    return load(scanner.source(partial(_locate, data, layout), options, limits), options)


def _has_padding(data: bytes, dialect: Dialect) -> bool:
    """Whether there are spaces that Polars would not pass over."""
    if dialect.separator == SPACE:
        return data.startswith(b" ") or any(spaces in data for spaces in _UNEVEN_SPACES)
    quote_char = dialect.quote.encode()
    if quote_char not in data or b" " + quote_char not in data:
        return False
    before_a_cell = (dialect.separator.encode(), b" ", b"\n")
    return any(before + b" " + quote_char in data for before in before_a_cell)


def _separators_add_up(data: bytes, layout: Layout, table: Table) -> bool:
    """Whether no row was short. Polars has refused long ones, and pads short ones with blanks."""
    if len(layout.names) == 1 or not table.columns[-1].empty_count:
        return True
    separator = layout.dialect.separator
    count = count_separators(data, layout.lines_above_rows, separator)
    if layout.dialect.quote.encode() in data:
        in_cells = pl.sum_horizontal(pl.all().str.count_matches(separator, literal=True).sum())
        count -= table.source.frame.select(in_cells).collect(engine="streaming").item()
    return count == len(table) * (len(layout.names) - 1)


def _made_regular(data: bytes, layout: Layout) -> bytes:
    """The rows alone, each with all its cells."""
    out = io.BytesIO()
    text = io.TextIOWrapper(out, "utf-8", newline="")
    separator, quote_char = layout.dialect
    writer = csv.writer(text, delimiter=separator, quotechar=quote_char, lineterminator="\r\n")
    last_line, last_cell = 0, ""
    for line, cells in _rows(data, layout):
        writer.writerow(cells)
        last_line, last_cell = line, cells[-1]
    # An open quote takes the rest of the file as one cell, and that need not upset the count.
    _, line_break, end_of_cell = last_cell.rstrip().rpartition("\n")
    if line_break and data.rstrip().endswith(end_of_cell.encode()):
        raise InvalidInputError(f"A quote opens on line {last_line} and is never closed.")
    text.flush()
    return out.getvalue()


def _rows(data: bytes, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and cells. A line with nothing on it is no row, except in a single column."""
    width = len(layout.names)
    for line, _, cells in layout.dialect.records(data, layout.lines_above_rows):
        if len(cells) == width:
            yield line, cells
        elif width == 1 and not cells:
            yield line, [""]
        elif len(cells) in layout.widths and not tidy("".join(cells[width:])):
            yield line, cells[:width]
        elif tidy("".join(cells)):
            count = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
            raise InvalidInputError(
                f"Line {line} has {count}, but line {layout.lines_above_header + 1} has {width}. "
                f"It starts {quote(cells[0])}. Quote any cell that holds a "
                f"{layout.dialect.separator!r}, and close every quote. If the table starts "
                "further down, set skip; if the separator is another, set separator."
            )


def _locate(data: bytes, layout: Layout, row: int) -> str:
    line, _ = next(itertools.islice(_rows(data, layout), row, None))
    return f"line {line}"
