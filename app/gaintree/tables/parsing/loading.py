"""From a source's rows to columns in memory, a batch at a time."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from gaintree.domain.types import Floats
from gaintree.tables.options import ReadOptions
from gaintree.tables.parsing.parsers import Parser, Vocabulary, parser_for, text_parser
from gaintree.tables.parsing.timestamps import unpack_times_of_day
from gaintree.tables.table import Column, Source, Table

BATCH_CELLS = 1_000_000
_FEWEST_BATCH_ROWS = 1000
_NO_TEXTS = pl.Series([], dtype=pl.String)

# The rows that choose the parsers. A poor choice costs only time, and little of it in a short
# table; in a wide one, the choosing itself takes long.
_FIRST_ROWS = 50
_FIRST_ROWS_IF_SHORT_OR_WIDE = 10
_SHORT_ROWS = 2000
_WIDE_COLUMNS = 200


class ParserChooser:
    """Holds a file's first rows, which choose the parsers for all of its pieces."""

    def __init__(self, source: Source) -> None:
        is_short_or_wide = source.rows <= _SHORT_ROWS or len(source.names) >= _WIDE_COLUMNS
        count = _FIRST_ROWS_IF_SHORT_OR_WIDE if is_short_or_wide else _FIRST_ROWS
        self._first_rows = source.frame.head(count).collect()
        self._reusable: dict[str, Parser] = {}

    def parsers(self, source: Source, options: ReadOptions) -> dict[str, Parser]:
        """By key. One with a vocabulary is made anew, so that it holds one piece's texts."""
        parsers = {}
        for name, cells in zip(source.names, self._first_rows, strict=True):
            reused = self._reusable.get(cells.name)
            parsers[cells.name] = reused or parser_for(name, cells, source, options)
        self._reusable = {key: parser for key, parser in parsers.items() if not parser.vocabulary}
        return parsers


def load(source: Source, options: ReadOptions, chooser: ParserChooser | None = None) -> Table:
    """`chooser` is given for a later piece of a file."""
    parsers = (chooser or ParserChooser(source)).parsers(source, options)
    cells = np.empty((len(parsers), source.rows))
    not_finite = None
    if cells.size > BATCH_CELLS or chooser:
        not_finite = _fill_as_floats(cells, source, parsers)
    if not_finite is None:
        expressions = (parser.expression for parser in parsers.values())
        not_finite = _fill(cells, source.frame.select(expressions))
    columns = [
        _column(source.names[index], key, cells[index], parser, not_finite[index])
        for index, (key, parser) in enumerate(parsers.items())
    ]
    _load_remaining_texts(source, columns)
    return Table(source, cells, columns)


def reload_as_texts(source: Source, column: Column) -> Column:
    """The column read again, into the same memory, with every cell as a text."""
    parser = text_parser(pl.col(column.key), source.frame.collect_schema()[column.key])
    (not_finite,) = _fill(column.values[np.newaxis], source.frame.select(parser.expression))
    return _column(column.name, column.key, column.values, parser, not_finite)


def batches(frame: pl.LazyFrame, rows: int, width: int) -> Iterable[pl.DataFrame]:
    size = max(_FEWEST_BATCH_ROWS, BATCH_CELLS // max(width, 1))
    if rows <= size:
        return [frame.collect(engine="in-memory")]
    return frame.collect_batches(chunk_size=size)


def _column(name: str, key: str, values: Floats, parser: Parser, not_finite: int) -> Column:
    if parser.vocabulary:
        texts = parser.vocabulary.texts()
        column = Column(name, key, values, texts, text_rows=None, empty_count=not_finite)
        return unpack_times_of_day(column) if parser.packs_times_of_day else column
    text_rows = np.flatnonzero(np.isinf(values)) if not_finite else np.empty(0, np.int64)
    return Column(
        name,
        key,
        values,
        _NO_TEXTS,
        text_rows,
        empty_count=not_finite - len(text_rows),
        decimal=parser.decimal,
        holds_timestamps=parser.holds_timestamps,
    )


def _fill_as_floats(cells: Floats, source: Source, parsers: dict[str, Parser]) -> list[int] | None:
    """`_fill` the quickest way, or None if a column that began with floats holds anything else."""
    floats = {key for key, parser in parsers.items() if parser.is_float}
    if not (floats and source.with_floats):
        return None
    expressions = (pl.col(key) if key in floats else parsers[key].expression for key in parsers)
    try:
        return _fill(cells, source.with_floats(floats).select(expressions))
    except pl.exceptions.ComputeError:
        return None


def _fill(cells: Floats, frame: pl.LazyFrame) -> list[int]:
    """Copy a frame of numbers. Returns how many in each column are not finite: empty, or texts."""
    width, rows = cells.shape
    not_finite = [rows] * width
    start = 0
    for batch in batches(frame, rows, width):
        for index, column in enumerate(batch):
            part = cells[index, start : start + len(batch)]
            part[:] = column.to_numpy()
            not_finite[index] -= int(np.count_nonzero(np.isfinite(part)))
        start += len(batch)
    cells[:, start:] = np.nan
    return not_finite


def _load_remaining_texts(source: Source, columns: list[Column]) -> None:
    """In the columns of plain numbers, fetch the cells that were none, and store their codes."""
    text_rows = {
        column: column.text_rows
        for column in columns
        if column.text_rows is not None and len(column.text_rows)
    }
    if not text_rows:
        return
    frame = source.frame.select(pl.col([column.key for column in text_rows]).cast(pl.String))
    found: dict[Column, list[pl.Series]] = {column: [] for column in text_rows}
    start = 0
    for batch in batches(frame, source.rows, len(text_rows)):
        for (column, rows), texts in zip(text_rows.items(), batch, strict=True):
            first, last = rows.searchsorted((start, start + len(batch)))
            found[column].append(texts.gather(rows[first:last] - start))
        start += len(batch)
    for column, rows in text_rows.items():
        vocabulary = Vocabulary()
        codes = pl.select(vocabulary.codes(pl.lit(pl.concat(found[column])))).to_series()
        column.values[rows] = codes.to_numpy()
        column.texts = vocabulary.texts()
