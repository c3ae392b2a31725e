"""Reading a delimited file.

Polars reads a regular file. It pads short rows and stumbles over a quote inside a cell, so a file
that it refuses, or whose separators do not add up, goes through the `csv` module first. That
either names the faulty line or writes the file again in regular form.
"""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from gaintree.domain.messages import quote
from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.delimited.dialect import SPACE, Dialect, find_dialect, without_escapes
from gaintree.tables.formats.delimited.layout import Layout, find_layout
from gaintree.tables.formats.delimited.swallowing import check_no_rows_swallowed
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import Head, load
from gaintree.tables.table import Source, Table

_LONE_RETURN = re.compile(rb"\r(?!\n)")
_UNEVEN_SPACES = (b"\t", b"  ", b"\n ", b" \n", b" \r")
# Polars takes text that starts with these for a zlib stream, and unpacks it.
_PACKED_STARTS = (b"x^", b"x\x01")
# Among quoted texts a bare NA is unknown. No parser tells the two apart, so the text gets a mark.
_NA, _QUOTED_NA = "NA", "NA\u200b"


class Start(NamedTuple):
    """What the start of a file settles for the pieces that follow."""

    head: Head
    has_quoted_blanks: bool

    @classmethod
    def of(cls, piece: bytes, table: Table, layout: Layout) -> "Start":
        return cls(Head(table.source), _has_quoted_blanks(piece, layout))


def read_delimited(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    dialect = find_dialect(data, options)
    data = without_escapes(data, dialect)
    layout = find_layout(data, dialect, options, limits)
    limits.check_shape(0, len(layout.names))
    data = with_quoted_na_marked(data, layout)
    table = load_if_regular(data, layout, options, limits)
    if table is None:
        table = _load(_made_regular(data, layout), 0, data, layout, options, limits)
    check_no_rows_swallowed(data, dialect, table)
    return table


def with_quoted_na_marked(data: bytes, layout: Layout) -> bytes:
    if not layout.quoted:
        return data
    mark = layout.dialect.quote.encode()
    alone = b"%sNA(?<!%s%sNA)%s(?!%s)" % ((mark,) * 5)
    return re.sub(alone, mark + _QUOTED_NA.encode() + mark, data)


def load_if_regular(
    data: bytes, layout: Layout, options: ReadOptions, limits: Limits, start: Start | None = None
) -> Table | None:
    has_lone_return = b"\r" in data and _LONE_RETURN.search(data)
    if len(layout.widths) > 1 or has_lone_return or _is_padded(data, layout.dialect):
        return None
    body = data.rstrip(b"\r\n") if data.endswith((b"\n\n", b"\n\r\n")) else data
    try:
        table = _load(body, layout.body_line, data, layout, options, limits, start)
        return table if _separators_add_up(body, layout, table) else None
    except pl.exceptions.PolarsError:
        return None


def _is_padded(data: bytes, dialect: Dialect) -> bool:
    """Whether there are spaces that Polars would not pass over."""
    if dialect.separator == SPACE:
        return data.startswith(b" ") or any(spaces in data for spaces in _UNEVEN_SPACES)
    mark = dialect.quote.encode()
    if mark not in data or b" " + mark not in data:
        return False
    return any(b"%s %s" % (gap, mark) in data for gap in (dialect.separator.encode(), b" ", b"\n"))


def _rows(data: bytes, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row and its line. A line with nothing on it is no row, except in a single column."""
    width = len(layout.names)
    for line, _, record in layout.dialect.records(data, layout.body_line):
        if len(record) == width or (width == 1 and not record):
            yield line, record or [""]
        elif len(record) in layout.widths and not tidy("".join(record[width:])):
            yield line, record[:width]
        elif tidy("".join(record)):
            raise InvalidInputError(
                f"Line {line} has {len(record)} cell{'s' * (len(record) > 1)}, but line "
                f"{layout.skipped + 1} has {width}. It starts {quote(record[0])}. Quote any cell "
                f"that holds a {layout.dialect.separator!r}, and close every quote. If the table "
                "starts further down, set skip; if the separator is another, set separator."
            )


def _made_regular(data: bytes, layout: Layout) -> bytes:
    out = io.BytesIO()
    text = io.TextIOWrapper(out, "utf-8", newline="")
    separator, mark = layout.dialect
    writer = csv.writer(text, delimiter=separator, quotechar=mark, lineterminator="\r\n")
    line, last = 0, [""]
    for line, last in _rows(data, layout):  # noqa: B007 - the last row is looked at below
        writer.writerow(last)
    # An open quote swallows the rest of the file as one cell, and that need not upset the count.
    if "\n" in last[-1].rstrip() and data.rstrip().endswith(
        last[-1].rstrip().rpartition("\n")[2].encode() or b"\0"
    ):
        raise InvalidInputError(f"A quote opens on line {line} and is never closed.")
    text.flush()
    return out.getvalue()


def _has_quoted_blanks(body: bytes, layout: Layout) -> bool:
    return layout.dialect.quote.encode() * 2 in body[: 1 << 16]


def _load(
    body: bytes,
    skip: int,
    data: bytes,
    layout: Layout,
    options: ReadOptions,
    limits: Limits,
    start: Start | None = None,
) -> Table:
    if body.startswith(_PACKED_STARTS):
        body, skip = b"\n" + body, skip + 1
    keys = [str(place) for place in range(len(layout.names))]
    separator, mark = layout.dialect
    has_quoted_blanks = start.has_quoted_blanks if start else _has_quoted_blanks(body, layout)
    quoted = [key for place, key in enumerate(keys) if place in layout.quoted]

    def as_written(floats: Collection[str] = ()) -> pl.LazyFrame:
        frame = pl.scan_csv(
            body,
            has_header=False,
            separator=separator,
            quote_char=mark,
            skip_lines=skip,
            schema={key: pl.Float64 if key in floats else pl.String for key in keys},
            raise_if_empty=False,
        )
        return (
            frame.with_columns(pl.col(pl.String).replace("", None)) if has_quoted_blanks else frame
        )

    def scan(floats: Collection[str] = ()) -> pl.LazyFrame:
        texts = [key for key in quoted if key not in floats]
        frame = as_written(floats)
        return frame.with_columns(pl.col(texts).replace(_NA, None)) if texts else frame

    def lines() -> pl.LazyFrame | None:
        if len(keys) == 1 or b'"' in body or mark.encode() in body:
            return None
        if _separators(body, skip, separator) != rows * (len(keys) - 1):
            return None
        return pl.scan_csv(
            body,
            has_header=False,
            separator='"',  # which no line has
            quote_char=None,
            skip_lines=skip,
            schema={"line": pl.String},
            raise_if_empty=False,
        )

    frame = scan()
    rows = frame.select(pl.len()).collect().item()
    limits.check_shape(rows, len(keys))

    def locate(row: int) -> str:
        return f"line {next(itertools.islice(_rows(data, layout), row, None))[0]}"

    source = Source(
        layout.names,
        frame,
        rows,
        {"format": "csv", "separator": separator, "lines_skipped": layout.skipped},
        locate,
        names_are_certain=options.header is not None,
        point_is_usual=separator == ",",
        categorical=layout.categorical,
        target=next(iter(layout.with_role("class", "c")), None),
        ignored=frozenset(layout.with_role("ignore", "i", "meta", "m", "weight", "w")),
        verbatim=as_written().with_columns(pl.all().replace(_QUOTED_NA, _NA)) if quoted else None,
        with_floats=scan,
        lines=lines,
    )
    return load(source, options, start.head if start else None)


def _separators(body: bytes, skip: int, separator: str) -> int:
    above = b"".join(itertools.islice(io.BytesIO(body), skip))
    codes, step = np.frombuffer(body, np.uint8)[len(above) :], 1 << 20
    parts = (codes[at : at + step] for at in range(0, len(codes), step))
    return sum(int(np.count_nonzero(part == ord(separator))) for part in parts)


def _separators_add_up(body: bytes, layout: Layout, table: Table) -> bool:
    """Whether no row was short. Polars has refused long ones, and pads short ones with nothing."""
    if len(layout.names) == 1 or not table.columns[-1].empty_count:
        return True
    separator, mark = layout.dialect
    found = _separators(body, layout.body_line, separator)
    if mark.encode() in body:
        inside = pl.sum_horizontal(pl.all().str.count_matches(separator, literal=True).sum())
        found -= table.source.frame.select(inside).collect(engine="streaming").item()
    return bool(found == len(table) * (len(layout.names) - 1))
