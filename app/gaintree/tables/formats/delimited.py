"""CSV and its dialects.

Polars reads a regular file. It pads short rows and stumbles over a quote inside a cell, so a file
that it refuses, or whose separators do not add up, goes through the `csv` module first. That
either names the faulty line or writes the file again in regular form.
"""

import csv
import importlib.util
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from gaintree.domain.messages import quote
from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.header import column_names, find_header
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.table import Source, Table

SEPARATORS = ("\t", ";", "|", ",")  # on a tie the first wins: a comma is the likeliest in text
HEAD_RECORDS = 60
_HINT = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n')
_LONE_RETURN = re.compile(rb"\r(?!\n)")
# Polars takes text that starts with these for a zlib stream, and unpacks it.
_PACKED_STARTS = (b"x^", b"x\x01")


def _own_csv_module() -> Any:
    """The limit on a cell's size belongs to the module, so we raise it on a copy of our own."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_csv = _own_csv_module()


@dataclass(frozen=True)
class _Layout:
    separator: str
    skipped: int  # lines above the header
    body_line: int  # lines above the first row
    names: list[str]
    widths: frozenset[int]  # how many cells a row may have; any past the names must be empty


def read_delimited(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    layout = _find_layout(data, options, limits)
    limits.check_shape(0, len(layout.names))
    spaced = b'"' in data and f'{layout.separator} "'.encode() in data
    if len(layout.widths) == 1 and not spaced and not (b"\r" in data and _LONE_RETURN.search(data)):
        try:
            body = data.rstrip(b"\r\n") if data.endswith((b"\n\n", b"\n\r\n")) else data
            table = _load(body, layout.body_line, data, layout, options, limits)
            if _separators_add_up(body, layout, table):
                return table
        except pl.exceptions.PolarsError:
            pass
    return _load(_made_regular(data, layout), 0, data, layout, options, limits)


def _records(data: bytes, separator: str, skip: int = 0) -> Iterator[tuple[int, int, list[str]]]:
    """Each record with the lines on which it starts and ends."""
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    reader = _csv.reader(
        itertools.islice(lines, skip, None), delimiter=separator, skipinitialspace=True
    )
    end = skip
    for record in reader:
        start, end = end + 1, skip + reader.line_num
        yield start, end, record


def _find_separator(data: bytes, wanted: Collection[str]) -> str:
    sample = data[: 1 << 18].decode(errors="ignore").encode()
    if tidy(sample.decode().lstrip().partition("\n")[0]).strip('"') in wanted:
        return "\t" if b'"' not in sample else ","  # one column, in which 1,5 is one cell

    def agreement(separator: str) -> tuple[float, int]:
        head = itertools.islice(_records(sample, separator), HEAD_RECORDS)
        widths = [len(record) for _, _, record in head if record]
        common = Counter(width for width in widths if width > 1).most_common(1)
        return (common[0][1] / len(widths), common[0][0]) if common else (0, separator == ",")

    return max(SEPARATORS, key=agreement)


def _find_layout(data: bytes, options: ReadOptions, limits: Limits) -> _Layout:
    hint = _HINT.match(data)
    separator = options.separator or (
        hint[1].decode() if hint else _find_separator(data, options.expected_columns)
    )
    # Counted first, so that a line of a million names is refused before it is parsed.
    first_line = io.BytesIO(data).readline(1 << 24).partition(b"\r")[0]
    if b'"' not in first_line and len(first_line) < len(data):
        limits.check_shape(0, first_line.rstrip(separator.encode()).count(separator.encode()) + 1)
    records = _records(data, separator, 1 if hint and options.skip is None else 0)
    head = list(itertools.islice(records, HEAD_RECORDS + (options.skip or 0)))
    at = find_header([record for _, _, record in head], options)
    start, end, header = head[at]
    rows = [record for _, _, record in head[at + 1 :] if any(map(tidy, record))]
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(header)
    named = max(place for place, cell in enumerate(header) if tidy(cell)) + 1
    if options.header is False:
        header, end = [""] * len(header), start - 1
    elif not rows and len(head) == 1 and b"\n" not in data and b"\r" not in data:
        raise InvalidInputError(
            "The table is one line, with no rows below it. curl's -d strips line breaks from a "
            "file: send it with --data-binary @file or -F file=@file."
        )
    elif usual < len(header):
        header = header[: max(named, usual)]
    has_trailing = usual > len(header) and not any(tidy("".join(r[len(header) :])) for r in rows)
    widths = {len(header), usual if has_trailing else len(header)}
    return _Layout(separator, start - 1, end, column_names(header), frozenset(widths))


def _rows(data: bytes, layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row and its line. A line with nothing on it is no row, except in a single column."""
    width = len(layout.names)
    for line, _, record in _records(data, layout.separator, layout.body_line):
        if len(record) == width or (width == 1 and not record):
            yield line, record or [""]
        elif len(record) in layout.widths and not tidy("".join(record[width:])):
            yield line, record[:width]
        elif tidy("".join(record)):
            raise InvalidInputError(
                f"Line {line} has {len(record)} cell{'s' * (len(record) > 1)}, but line "
                f"{layout.skipped + 1} has {width}. It starts {quote(record[0])}. Quote any cell "
                f"that holds a {layout.separator!r}, and close every quote. If the table starts "
                "further down, set skip; if the separator is another, set separator."
            )


def _made_regular(data: bytes, layout: _Layout) -> bytes:
    out = io.BytesIO()
    text = io.TextIOWrapper(out, "utf-8", newline="")
    writer = csv.writer(text, delimiter=layout.separator, lineterminator="\r\n")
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


def _load(
    body: bytes, skip: int, data: bytes, layout: _Layout, options: ReadOptions, limits: Limits
) -> Table:
    if body.startswith(_PACKED_STARTS):
        body, skip = b"\n" + body, skip + 1
    keys = [str(place) for place in range(len(layout.names))]
    has_quoted_blanks = b'""' in body[: 1 << 16]

    def scan(floats: Collection[str] = ()) -> pl.LazyFrame:
        frame = pl.scan_csv(
            body,
            has_header=False,
            separator=layout.separator,
            skip_lines=skip,
            schema={key: pl.Float64 if key in floats else pl.String for key in keys},
            raise_if_empty=False,
        )
        return (
            frame.with_columns(pl.col(pl.String).replace("", None)) if has_quoted_blanks else frame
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
        {"format": "csv", "separator": layout.separator, "lines_skipped": layout.skipped},
        locate,
        names_are_certain=options.header is not None,
        point_is_usual=layout.separator == ",",
        with_floats=scan,
    )
    return load(source, options)


def _separators_add_up(body: bytes, layout: _Layout, table: Table) -> bool:
    """Whether no row was short. Polars has refused long ones, and pads short ones with nothing."""
    if len(layout.names) == 1 or not table.columns[-1].empty:
        return True
    separator = layout.separator
    above = b"".join(itertools.islice(io.BytesIO(body), layout.body_line))
    codes = np.frombuffer(body, np.uint8)[len(above) :]
    step = 1 << 20
    found = sum(
        np.count_nonzero(codes[at : at + step] == ord(separator))
        for at in range(0, len(codes), step)
    )
    if b'"' in body:
        inside = pl.sum_horizontal(pl.all().str.count_matches(separator, literal=True).sum())
        found -= table.source.frame.select(inside).collect(engine="streaming").item()
    return bool(found == len(table) * (len(layout.names) - 1))
