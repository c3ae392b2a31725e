"""A table whose cells have been read, but whose columns have no types yet."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from gaintree.domain.schema.text import UNKNOWN
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.types.tables import Reading

_CACHED_ROWS = 2**15  # so many codes stay in the processor's cache
_LARGEST_LOOKUP = 2**16


def _row_by_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass
class Source:
    """What a format's reader hands over. It is pickled if a decoder's process made it."""

    names: list[str]
    frame: pl.LazyFrame  # its columns are named "0", "1", …
    rows: int
    reading: Reading  # how the file was read, for the reply
    locate: Callable[[int], str] = _row_by_number  # where a row is in the file, for messages
    names_are_certain: bool = True  # the format says which cells are names
    point_is_usual: bool = True  # 1.234 is a fraction unless its own column shows otherwise
    categorical: frozenset[str] = frozenset()  # columns that the file declares so
    target: str | None = None  # the column that the file declares so
    ignored: frozenset[str] = frozenset()  # columns that the file declares to be no features
    keeps_every_column: bool = False  # none is left out by a guess
    sheets: tuple[str, ...] = ()  # all of its workbook's
    verbatim: pl.LazyFrame | None = None  # the cells as written, if `frame` has blanked some
    # The frame with these columns parsed as floats, which is quicker but fails on any other cell.
    with_floats: Callable[[Collection[str]], pl.LazyFrame] | None = None
    # A delimited file's rows as one column of whole lines, or None if any cell is quoted.
    lines: Callable[[], pl.LazyFrame | None] | None = None

    @property
    def as_given(self) -> pl.LazyFrame:
        return self.frame if self.verbatim is None else self.verbatim

    def is_typed(self, key: str) -> bool:
        """Whether a column's cells are numbers in the file itself, not texts."""
        return self.frame.collect_schema()[key].is_numeric()


@dataclass(eq=False)
class Column:
    """A column's plain numbers, which Polars converted, and its other cells as codes of texts.

    A code is an index into `texts`, which are distinct. Only those ever reach Python, and a million
    plain numbers never do.
    """

    name: str
    key: str  # its name in the source's frame
    values: Floats  # by row: a plain number or a code; NaN if the cell is empty
    texts: pl.Series
    text_rows: Ints | None  # the rows that hold codes; None if all that are not empty do
    empty_count: int
    decimal: str | None = None  # the decimal mark that its first cells proved
    holds_timestamps: bool = False  # its plain numbers are seconds since 1970
    times_of_day: Floats | None = None  # by row: the seconds that were cut from its text of a date

    @cached_property
    def raw_texts(self) -> list[str]:
        return self.texts.to_list()

    @cached_property
    def counts(self) -> Ints:
        """How many cells have each text."""
        size = len(self.texts)
        if self.text_rows is not None:
            return np.bincount(self.values[self.text_rows].astype(np.int64), minlength=size)
        counts = np.zeros(size + 1, np.int64)
        for _, codes in self._code_slices():
            counts += np.bincount(codes, minlength=size + 1)
        return counts[:size]

    @cached_property
    def plain_count(self) -> int:
        if self.text_rows is None:
            return 0
        return len(self.values) - self.empty_count - len(self.text_rows)

    @property
    def is_all_texts(self) -> bool:
        """Whether every cell is there as it was written."""
        return not self.plain_count and self.times_of_day is None

    def plain_numbers(self) -> Floats:
        if self.text_rows is None:
            return np.empty(0)
        numbers = np.delete(self.values, self.text_rows) if len(self.text_rows) else self.values
        return numbers[~np.isnan(numbers)] if self.empty_count else numbers

    def first_texts(self, count: int, stripped: bool = False) -> list[str]:
        texts = self.texts.head(count)
        return (texts.str.strip_chars() if stripped else texts).to_list()

    def has_text(self, text: str) -> bool:
        """Whether some cell is this text, apart from spaces around it."""
        return len(self.texts) > 0 and bool((self.texts.str.strip_chars() == text).any())

    def counts_without_blanks(self) -> Ints:
        """How many cells have each text, less the texts that mean unknown in any column."""
        is_blank: Flags = self.texts.str.strip_chars().is_in(list(UNKNOWN)).to_numpy()
        return self.counts[~is_blank]

    def first_code(self, flags: Flags) -> int:
        """Of the flagged texts, the code of the one that comes first in the file."""
        codes = self.values if self.text_rows is None else self.values[self.text_rows]
        return int(codes[np.isin(codes, np.flatnonzero(flags)).argmax()])

    def first_row_with(self, code: int) -> int:
        rows = np.arange(len(self.values)) if self.text_rows is None else self.text_rows
        return int(rows[(self.values[rows] == code).argmax()])

    def cell(self, row: int) -> str | float | None:
        value = float(self.values[row])
        if math.isnan(value):
            return None
        return str(self.texts[int(value)]) if self._holds_code(row) else value

    def emptied_at(self, row: int) -> "Column":
        """The column, in the same memory, with this row's cell empty."""
        cell = self.cell(row)
        texts = self.texts.clone()
        if isinstance(cell, str) and self.counts[int(self.values[row])] == 1:
            texts.scatter(int(self.values[row]), "")  # or it would be a category with no rows
        self.values[row] = np.nan
        return replace(
            self,
            texts=texts,
            text_rows=None if self.text_rows is None else self.text_rows[self.text_rows != row],
            empty_count=self.empty_count if cell is None else self.empty_count + 1,
        )

    def write_values(
        self,
        text_values: Floats,
        out: Floats,
        convert_numbers: Callable[[Floats], Floats] | None = None,
    ) -> None:
        """Write to `out` the value of each cell's text, or else its plain number.

        `out` may be `values`, whose codes are then lost.
        """
        if self.text_rows is None:
            if out is self.values and np.array_equal(text_values, np.arange(len(text_values))):
                return
            by_code = np.append(text_values, np.nan)
            for rows, codes in self._code_slices():
                by_code.take(codes, out=out[rows], mode="clip")
            return
        of_text_rows = text_values[self.values[self.text_rows].astype(np.int64)]
        if convert_numbers:
            out[:] = recode(self.values, convert_numbers)
        elif out is not self.values:
            out[:] = self.values
        out[self.text_rows] = of_text_rows

    def _holds_code(self, row: int) -> bool:
        if self.text_rows is None:
            return True
        index = self.text_rows.searchsorted(row)
        return bool(index < len(self.text_rows) and self.text_rows[index] == row)

    def _code_slices(self) -> Iterator[tuple[slice, Ints]]:
        """A column of texts, a slice at a time. An empty cell gets the next free code."""
        step = max(_CACHED_ROWS, len(self.texts))
        for start in range(0, len(self.values), step):
            rows = slice(start, start + step)
            codes = self.values[rows]
            if self.empty_count:
                codes = np.fmin(codes, len(self.texts))  # fmin replaces NaN
            yield rows, codes.astype(np.int64)


@dataclass(eq=False)
class Table:
    source: Source
    cells: Floats  # [columns, rows]: the memory behind every column's values
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    # The rows of a scored spreadsheet that get no answer, ascending: spacers, and the totals.
    unanswered_rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __len__(self) -> int:
        return self.source.rows

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def distinct(values: Floats) -> Floats:
    """The different known values, ascending."""
    ordered = np.sort(values)
    known: Floats = ordered[: ordered.searchsorted(np.nan)]
    if len(known) == 0:
        return known
    is_first: Flags = np.append(True, known[1:] != known[:-1])
    return known[is_first]


def span_of(values: Floats) -> float:
    """The greatest known value less the least. Python's floats overflow to infinity in silence."""
    return float(np.fmax.reduce(values)) - float(np.fmin.reduce(values))


def recode(values: Floats, convert: Callable[[Floats], Floats]) -> Floats:
    """Convert the distinct values, and give each cell the result for its own. NaN stays."""
    known = distinct(values)
    converted = convert(known)
    if len(known) == 0 or span_of(known) > _LARGEST_LOOKUP or (known % 1).any():
        return np.append(converted, np.nan)[known.searchsorted(values)]
    # Small whole numbers index an array, which is far quicker than searching. Its last is for NaN.
    lookup = np.full(int(known[-1] - known[0]) + 2, np.nan)
    lookup[(known - known[0]).astype(np.int64)] = converted
    indexes: Ints = np.fmin(values - known[0], len(lookup) - 1).astype(np.int64)
    return lookup[indexes]
