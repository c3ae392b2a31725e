"""Handing a regular delimited file to Polars."""

import io
import itertools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from gaintree.tables.formats.delimited.layout import Layout
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Source

# Polars takes text that starts with these for a zlib stream, and unpacks it.
_ZLIB_STARTS = (b"x^", b"x\x01")
# Among quoted texts a bare NA is unknown. No parser tells it from "NA", so that gets a suffix,
# which is padding to `tidy`.
_NA = "NA"
_QUOTED_NA = "NA\u200b"
_SEARCHED_FOR_BLANKS = 2**16  # bytes
_COUNTED_AT_ONCE = 2**20  # bytes


def with_quoted_na_marked(data: bytes, layout: Layout) -> bytes:
    if not layout.quoted:
        return data
    quote = layout.dialect.quote
    # Not with doubled quotes around it, which stand inside a longer text.
    whole_cell = f"{quote}NA(?<!{quote}{quote}NA){quote}(?!{quote})"
    return re.sub(whole_cell.encode(), f"{quote}{_QUOTED_NA}{quote}".encode(), data)


def has_quoted_blanks(data: bytes, layout: Layout) -> bool:
    return layout.dialect.quote.encode() * 2 in data[:_SEARCHED_FOR_BLANKS]


def count_separators(data: bytes, skip: int, separator: str) -> int:
    """Below the first `skip` lines. NumPy counts quicker than `bytes.count` does."""
    codes = np.frombuffer(data, np.uint8)[length_of_lines(data, skip) :]
    count = 0
    for start in range(0, len(codes), _COUNTED_AT_ONCE):
        count += int(np.count_nonzero(codes[start : start + _COUNTED_AT_ONCE] == ord(separator)))
    return count


def length_of_lines(data: bytes, count: int) -> int:
    """The bytes in the first `count` lines."""
    return sum(map(len, itertools.islice(io.BytesIO(data), count)))


@dataclass(eq=False)
class Scanner:
    data: bytes
    skip: int  # lines above its first row
    layout: Layout
    has_quoted_blanks: bool

    def __post_init__(self) -> None:
        if self.data.startswith(_ZLIB_STARTS):
            self.data = b"\n" + self.data
            self.skip += 1

    def source(self, locate: Callable[[int], str], options: ReadOptions, limits: Limits) -> Source:
        layout, separator = self.layout, self.layout.dialect.separator
        frame = self._frame()
        rows = frame.select(pl.len()).collect().item()
        limits.check_shape(rows, len(layout.names))
        verbatim = None
        if self._quoted_keys():
            verbatim = self._scan().with_columns(pl.all().replace(_QUOTED_NA, _NA))
        return Source(
            layout.names,
            frame,
            rows,
            {"format": "csv", "separator": separator, "lines_skipped": layout.lines_above_header},
            locate,
            names_are_certain=options.header is not None,
            point_is_usual=separator == ",",
            categorical=layout.categorical,
            target=layout.target,
            ignored=layout.ignored,
            verbatim=verbatim,
            with_floats=self._frame,
            lines=partial(self._lines, rows),
        )

    def _frame(self, floats: Collection[str] = ()) -> pl.LazyFrame:
        """The cells, with a bare NA among quoted texts as a blank."""
        frame = self._scan(floats)
        quoted = [key for key in self._quoted_keys() if key not in floats]
        return frame.with_columns(pl.col(quoted).replace(_NA, None)) if quoted else frame

    def _scan(self, floats: Collection[str] = ()) -> pl.LazyFrame:
        keys = map(str, range(len(self.layout.names)))
        frame = pl.scan_csv(
            self.data,
            has_header=False,
            separator=self.layout.dialect.separator,
            quote_char=self.layout.dialect.quote,
            skip_lines=self.skip,
            schema={key: pl.Float64 if key in floats else pl.String for key in keys},
            raise_if_empty=False,
        )
        if self.has_quoted_blanks:
            frame = frame.with_columns(pl.col(pl.String).replace("", None))
        return frame

    def _quoted_keys(self) -> list[str]:
        width = len(self.layout.names)
        return [str(index) for index in sorted(self.layout.quoted) if index < width]

    def _lines(self, rows: int) -> pl.LazyFrame | None:
        """The rows as whole lines, if none has a quote and each has all its cells."""
        separator, quote = self.layout.dialect
        width = len(self.layout.names)
        if width == 1 or b'"' in self.data or quote.encode() in self.data:
            return None
        if count_separators(self.data, self.skip, separator) != rows * (width - 1):
            return None
        return pl.scan_csv(
            self.data,
            has_header=False,
            separator='"',  # which no line has
            quote_char=None,
            skip_lines=self.skip,
            schema={"line": pl.String},
            raise_if_empty=False,
        )
