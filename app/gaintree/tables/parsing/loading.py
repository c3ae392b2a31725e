"""From a source's rows to columns in memory, a batch at a time."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from gaintree.domain.types import Floats
from gaintree.tables.options import ReadOptions
from gaintree.tables.parsing.clocks import with_clocks_apart
from gaintree.tables.parsing.parsers import Parser, Vocabulary, parser_for, text_parser
from gaintree.tables.table import Column, Source, Table

HEAD_ROWS, LONG_ROWS = 50, 2000
BATCH_CELLS = 1_000_000
_NO_TEXTS = pl.Series([], dtype=pl.String)


class Head:
    """A file's first rows, which choose the parsers for all of its pieces."""

    def __init__(self, source: Source) -> None:
        # A poor choice of parser costs only time, and little of it unless the table is long.
        is_long = source.rows > LONG_ROWS and len(source.names) < 200
        rows = HEAD_ROWS if is_long else HEAD_ROWS // 5
        self._frame = source.frame.head(rows).collect()
        self._kept: dict[str, Parser] = {}

    def parsers(self, source: Source, options: ReadOptions) -> dict[str, Parser]:
        """By key. One with a vocabulary is made anew, so that it holds one piece's texts."""
        found = {}
        for name, cells in zip(source.names, self._frame, strict=True):
            found[cells.name] = self._kept.get(cells.name) or parser_for(
                name, cells, source, options
            )
        self._kept = {key: parser for key, parser in found.items() if not parser.vocabulary}
        return found


def load(source: Source, options: ReadOptions, head: Head | None = None) -> Table:
    """`head` is given for a later piece of a file."""
    by_key = (head or Head(source)).parsers(source, options)
    parsers = list(by_key.values())
    cells = np.empty((len(parsers), source.rows))
    is_large = cells.size > BATCH_CELLS or head is not None
    counts = (is_large and _fill_as_floats(cells, source, by_key)) or _fill(
        cells, source.frame.select(parser.pick for parser in parsers)
    )
    columns = [
        _column(*parts) for parts in zip(source.names, by_key, cells, parsers, counts, strict=True)
    ]
    _read_odd_cells(source, columns)
    return Table(source, cells, columns)


def reload_as_texts(source: Source, column: Column) -> Column:
    """The column read again, into the same memory, with every cell as a text."""
    parser = text_parser(pl.col(column.key), source.frame.collect_schema()[column.key])
    (empty,) = _fill(column.values[None], source.frame.select(parser.pick))
    return _column(column.name, column.key, column.values, parser, empty)


def batches(frame: pl.LazyFrame, rows: int, width: int) -> Iterable[pl.DataFrame]:
    size = max(1000, BATCH_CELLS // max(width, 1))
    return (
        [frame.collect(engine="in-memory")]
        if rows <= size
        else frame.collect_batches(chunk_size=size)
    )


def _column(name: str, key: str, values: Floats, parser: Parser, not_finite: int) -> Column:
    if parser.vocabulary:
        column = Column(name, key, values, parser.vocabulary.texts(), None, not_finite)
        return with_clocks_apart(column) if parser.has_clocks else column
    odd = np.flatnonzero(np.isinf(values[: len(values) if not_finite else 0]))
    empty = not_finite - len(odd)
    return Column(name, key, values, _NO_TEXTS, odd, empty, parser.mark, parser.holds_times)


def _fill_as_floats(cells: Floats, source: Source, parsers: dict[str, Parser]) -> list[int] | None:
    """The quickest way, or None if a column that began with floats holds anything else."""
    floats = {key for key, parser in parsers.items() if parser.is_float}
    if not (floats and source.with_floats):
        return None
    picks = (pl.col(key) if key in floats else parser.pick for key, parser in parsers.items())
    try:
        return _fill(cells, source.with_floats(floats).select(picks))
    except pl.exceptions.ComputeError:
        return None


def _fill(cells: Floats, frame: pl.LazyFrame) -> list[int]:
    """Returns how many cells of each column are empty or marked."""
    start, finite = 0, [0] * len(cells)
    for batch in batches(frame, cells.shape[1], len(cells)):
        for at, column in enumerate(batch):
            part = cells[at, start : start + len(batch)]
            part[:] = column.to_numpy()
            finite[at] += int(np.count_nonzero(np.isfinite(part)))
        start += len(batch)
    cells[:, start:] = np.nan
    return [cells.shape[1] - count for count in finite]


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
        vocabulary = Vocabulary()
        codes = pl.select(vocabulary.codes(pl.lit(pl.concat(found)))).to_series()
        column.values[rows], column.texts = codes.to_numpy(), vocabulary.texts()
