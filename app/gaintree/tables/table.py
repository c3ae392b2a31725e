"""A table whose cells have been read but not yet given a meaning."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from gaintree.domain.types import Floats, Ints


def _by_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass
class Source:
    """What a format's reader hands over. It is pickled if a decoder's process made it."""

    names: list[str]
    frame: pl.LazyFrame  # its columns are named "0", "1", …
    rows: int
    reading: dict[str, Any]  # how the file was read, for the reply
    locate: Callable[[int], str] = _by_number
    names_are_certain: bool = True  # the format says which cells are names
    point_is_usual: bool = True  # 1.234 is a fraction unless its own column shows otherwise
    categorical: frozenset[str] = frozenset()  # columns that the file declares so
    target: str | None = None  # the column that the file declares so
    ignored: frozenset[str] = frozenset()  # columns that the file declares to be no features
    sheets: tuple[str, ...] = ()  # all of its workbook's
    verbatim: pl.LazyFrame | None = None  # if `frame` has blanks in place of some cells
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
    """A column's plain numbers, and its other cells as codes of their distinct texts.

    Only distinct texts ever reach Python, and a million plain numbers never do.
    """

    name: str
    key: str  # its name in the source's frame
    values: Floats  # a plain number or a text's code; NaN if empty
    texts: pl.Series
    text_rows: Ints | None  # the rows that hold codes; None if all that are not empty do
    empty: int  # cells
    mark: str | None = None  # the decimal mark that its first cells proved
    holds_times: bool = False  # its plain numbers are times, in seconds
    clocks: Floats | None = None  # by row, the seconds that were taken out of its text of a date

    @cached_property
    def spellings(self) -> list[str]:
        return self.texts.to_list()

    @cached_property
    def counts(self) -> Ints:
        """How many cells have each text."""
        size = len(self.texts)
        if self.text_rows is not None:
            return np.bincount(self.values[self.text_rows].astype(np.int64), minlength=size)
        parts = (np.bincount(codes, minlength=size + 1) for _, codes in self._codes())
        return sum(parts, np.zeros(size + 1, np.int64))[:size]

    def _codes(self) -> Iterator[tuple[slice, Ints]]:
        """A column of texts in parts that fit the cache; an empty cell gets the next free code."""
        step = max(1 << 15, len(self.texts))
        for start in range(0, len(self.values), step):
            part = slice(start, start + step)
            codes = np.fmin(self.values[part], len(self.texts)) if self.empty else self.values[part]
            yield part, codes.astype(np.int64)

    @cached_property
    def plain_count(self) -> int:
        if self.text_rows is None:
            return 0
        return len(self.values) - self.empty - len(self.text_rows)

    @property
    def is_all_texts(self) -> bool:
        """Whether every cell is there as it was written."""
        return not self.plain_count and self.clocks is None

    def plain_numbers(self) -> Floats:
        if self.text_rows is None:
            return np.empty(0)
        numbers = np.delete(self.values, self.text_rows) if len(self.text_rows) else self.values
        return numbers[~np.isnan(numbers)] if self.empty else numbers

    def first_row_with(self, code: int) -> int:
        rows = np.arange(len(self.values)) if self.text_rows is None else self.text_rows
        return int(rows[(self.values[rows] == code).argmax()])

    def cell(self, row: int) -> str | float | None:
        value = float(self.values[row])
        if value != value:
            return None
        if self.text_rows is not None:
            at = self.text_rows.searchsorted(row)
            if at == len(self.text_rows) or self.text_rows[at] != row:
                return value
        return str(self.texts[int(value)])

    def without(self, row: int) -> "Column":
        """The column, in the same memory, with this cell emptied."""
        texts = self.texts.clone()
        if isinstance(self.cell(row), str) and self.counts[int(self.values[row])] == 1:
            texts.scatter(int(self.values[row]), "")
        empty = self.empty + (self.cell(row) is not None)
        self.values[row] = np.nan
        rows = None if self.text_rows is None else self.text_rows[self.text_rows != row]
        return replace(self, texts=texts, text_rows=rows, empty=empty)

    def encode(
        self, of_texts: Floats, out: Floats, of_numbers: Callable[[Floats], Floats] | None = None
    ) -> None:
        """Write each cell's meaning to `out`. That may be `values`, which are then lost."""
        if self.text_rows is None:
            if out is self.values and np.array_equal(of_texts, np.arange(len(of_texts))):
                return
            meanings = np.append(of_texts, np.nan)
            for part, codes in self._codes():
                meanings.take(codes, out=out[part], mode="clip")
            return
        meanings = of_texts[self.values[self.text_rows].astype(np.int64)]
        if of_numbers:
            out[:] = recode(self.values, of_numbers)
        elif out is not self.values:
            out[:] = self.values
        out[self.text_rows] = meanings


def distinct(values: Floats) -> Floats:
    """The different known values, ascending."""
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    return ordered[np.append(True, ordered[1:] != ordered[:-1])] if len(ordered) else ordered


def recode(values: Floats, meaning: Callable[[Floats], Floats]) -> Floats:
    """Apply a function of the distinct values to them all. NaN stays."""
    levels = distinct(values)
    meanings = np.append(meaning(levels), np.nan)
    if len(levels) == 0 or levels[-1] - levels[0] > 1 << 16 or (levels % 1).any():
        return meanings[levels.searchsorted(values)]
    # Small whole numbers index a table, which is far quicker than searching.
    table = np.full(int(levels[-1] - levels[0]) + 2, np.nan)
    table[(levels - levels[0]).astype(np.int64)] = meanings[:-1]
    places: Ints = np.fmin(values - levels[0], len(table) - 1).astype(np.int64)
    return table[places]


@dataclass(eq=False)
class Table:
    source: Source
    cells: Floats  # [columns, rows]: the memory behind every column's values
    columns: list[Column]
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return self.source.rows

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]
