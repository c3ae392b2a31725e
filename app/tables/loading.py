"""From a source's rows to columns in memory, a batch at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from app.domain.arrays import Floats
from app.domain.cells.numbers import COMMA, POINT, read_number
from app.domain.cells.text import EXACT_WHOLE, tidy
from app.domain.errors import InvalidInputError, quote
from app.tables.options import ReadOptions
from app.tables.table import Column, Source, Table

HEAD_ROWS = 50
BATCH_CELLS = 1_000_000
_NO_TEXTS = pl.Series([], dtype=pl.String)


class _Vocabulary:
    """Numbers the distinct texts of one column, across batches."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        # Polars forgets the texts as soon as no series has their type.
        self._holder = pl.Series([], dtype=pl.Categorical(self._categories))

    def codes(self, text: pl.Expr) -> pl.Expr:
        return text.cast(self._holder.dtype).to_physical()

    def texts(self) -> pl.Series:
        return self._categories.to_series().fill_null("")


class _Plan(NamedTuple):
    """How to read one column."""

    pick: pl.Expr
    vocabulary: _Vocabulary | None = None  # if every cell is read as a text
    mark: str | None = None  # the decimal mark that its first cells proved


def load(source: Source, options: ReadOptions) -> Table:
    """Read every cell once. The first rows only pick the quickest way to do so, never a type."""
    head = source.frame.head(HEAD_ROWS).collect()
    plans = [_plan(*pair, source, options) for pair in zip(source.names, head, strict=True)]
    cells = np.empty((len(plans), source.rows))
    _fill(cells, source.frame.select(plan.pick for plan in plans))
    columns = [
        Column(name, key, values, plan.vocabulary.texts(), None)
        if plan.vocabulary is not None
        else Column(name, key, values, _NO_TEXTS, np.flatnonzero(np.isinf(values)), plan.mark)
        for name, key, values, plan in zip(source.names, head.columns, cells, plans, strict=True)
    ]
    _read_odd_cells(source, columns)
    return Table(source, cells, columns)


def as_texts(source: Source, column: Column) -> Column:
    """The column read again, into the same memory, with every cell as a text."""
    vocabulary, kind = _Vocabulary(), source.frame.collect_schema()[column.key]
    codes = vocabulary.codes(as_text(pl.col(column.key), kind))
    _fill(column.values[None], source.frame.select(codes))
    return Column(column.name, column.key, column.values, vocabulary.texts(), None)


def batches(frame: pl.LazyFrame, rows: int, width: int) -> Iterable[pl.DataFrame]:
    size = max(1000, BATCH_CELLS // max(width, 1))
    return (
        [frame.collect(engine="in-memory")]
        if rows <= size
        else frame.collect_batches(chunk_size=size)
    )


def _plan(name: str, head: pl.Series, source: Source, options: ReadOptions) -> _Plan:
    cell = pl.col(head.name)
    if head.dtype.is_nested():
        raise InvalidInputError(f"The column {quote(name)} holds lists or objects, not values.")
    if name not in source.categorical and head.dtype.is_numeric():
        return _Plan(_typed_numbers(cell, head.dtype))
    if name not in source.categorical and head.dtype == pl.String:
        texts = {text for text in head.to_list() if text}
        numbers = [n for text in texts if (n := read_number(tidy(text))) and not n.unit]
        if 2 * len(numbers) >= len(texts):
            proved = {number.proves for number in numbers} - {None}
            shown = proved.pop() if len(proved) == 1 else None
            mark = options.decimal or shown or (POINT if source.point_is_usual else None)
            text = cell.str.strip_chars(" ") if any(t != t.strip() for t in texts) else cell
            may_be_code = not (mark and any(number.value(mark) % 1 for number in numbers))
            return _Plan(_plain_numbers(text, mark, may_be_code).alias(head.name), None, shown)
    vocabulary = _Vocabulary()
    return _Plan(vocabulary.codes(as_text(cell, head.dtype)), vocabulary)


def _plain_numbers(text: pl.Expr, mark: str | None, may_be_code: bool) -> pl.Expr:
    """Plain numbers as floats, and infinity for a cell that needs a closer look."""
    pointed = text.str.replace(COMMA, POINT, literal=True) if mark == COMMA else text
    number = pointed.cast(pl.Float64, strict=False)
    if mark == POINT and not may_be_code:
        return pl.when(text.is_not_null()).then(number.fill_null(np.inf))
    is_plain = number.abs() < EXACT_WHOLE if may_be_code else number.is_not_null()
    if mark != POINT:
        is_plain &= ~text.str.contains(POINT, literal=True)
    if may_be_code:  # such as 007
        is_padded = text.str.starts_with("0") & (text.str.len_bytes() > 1)
        is_plain &= ~is_padded | text.str.starts_with(f"0{mark}")
    return pl.when(is_plain | text.is_null()).then(number).otherwise(np.inf)


def _typed_numbers(cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind.is_integer():
        number = cell.cast(pl.Float64)
        return pl.when(number.abs() >= EXACT_WHOLE).then(np.inf).otherwise(number).name.keep()
    # Through text, a 32-bit 0.1 becomes the 0.1 that a CSV file would hold.
    return cell if kind == pl.Float64 else cell.cast(pl.String).cast(pl.Float64)


def as_text(cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.Duration):
        return cell.dt.to_string("iso")
    return cell if kind == pl.String else cell.cast(pl.String)


def _fill(cells: Floats, frame: pl.LazyFrame) -> None:
    start = 0
    for batch in batches(frame, cells.shape[1], len(cells)):
        for values, column in zip(cells, batch, strict=True):
            values[start : start + len(batch)] = column.to_numpy()
        start += len(batch)
    cells[:, start:] = np.nan


def _read_odd_cells(source: Source, columns: list[Column]) -> None:
    """Fetch the texts of the cells that were no plain numbers."""
    odd = [(c, c.text_rows) for c in columns if c.text_rows is not None and len(c.text_rows)]
    if not odd:
        return
    frame = source.frame.select(pl.col([column.key for column, _ in odd]).cast(pl.String))
    parts: list[list[pl.Series]] = [[] for _ in odd]
    start = 0
    for batch in batches(frame, source.rows, len(odd)):
        for (_, rows), texts, found in zip(odd, batch, parts, strict=True):
            first, last = rows.searchsorted((start, start + len(batch)))
            found.append(texts.gather(rows[first:last] - start))
        start += len(batch)
    for (column, rows), found in zip(odd, parts, strict=True):
        vocabulary = _Vocabulary()
        codes = pl.select(vocabulary.codes(pl.lit(pl.concat(found)))).to_series()
        column.values[rows], column.texts = codes.to_numpy(), vocabulary.texts()
