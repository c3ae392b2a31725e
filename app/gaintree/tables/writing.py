"""A table's rows as they were given, with columns added, as CSV, Parquet or plain records."""

import codecs
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from gaintree.domain.schema.numbers import COMMA
from gaintree.tables.columns.conventions import proved_decimal
from gaintree.tables.columns.parsed import ParsedColumn
from gaintree.tables.formats.delimited.dialect import SEPARATORS
from gaintree.tables.options import ReadOptions
from gaintree.tables.parsing.loading import batches
from gaintree.tables.parsing.parsers import as_text
from gaintree.tables.table import Table

# A spreadsheet runs a cell that starts with one of these signs, unless it is a number or alone.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^\s*[+-](?:[$€£¥]?[0-9.,][0-9.,' \xa0\u202f]*(?:[eE][+-]?[0-9]+)?[%€]?)?\s*$"
_JSON_DTYPES = (pl.Boolean, pl.Float64, pl.Int64, pl.Int32)  # any other is written as a text
_RECORD_CELL_COST = 50  # a cell in a dictionary takes about so many times the room of a number

Frame: TypeAlias = pl.DataFrame  # for those who hand one on, and may not import Polars


class Labels(NamedTuple):
    """A column of texts, as codes into a short list."""

    codes: np.ndarray
    labels: Sequence[str]


AddedColumn = np.ndarray | Labels


class AddedColumns(NamedTuple):
    """Columns that are worked out a batch at a time, as they are written."""

    names: list[str]
    between: Callable[[int, int], Sequence[AddedColumn]]  # their cells in the rows start:stop


class CsvStyle(NamedTuple):
    separator: str = ","
    decimal_comma: bool = False
    has_bom: bool = False


def style_of(table: Table, options: ReadOptions) -> CsvStyle:
    """The style that the spreadsheet which saved this table will open correctly."""
    separator = table.source.reading.get("separator") or ","
    columns = (ParsedColumn(table, column, options) for column in table.columns)
    mark = options.decimal or proved_decimal(columns)
    # Spreadsheets part cells by semicolons where the comma is the decimal mark.
    decimal_comma = (mark == COMMA) if mark else (separator == ";")
    return CsvStyle(separator, decimal_comma, has_bom=True)


def formula_columns(table: Table) -> set[str]:
    """The keys of the columns with a text that a spreadsheet would run."""
    # All at once, since a pattern takes longer to compile than to try on a few texts.
    texts = pl.concat([pl.Series(dtype=pl.String), *(column.texts for column in table.columns)])
    sizes = [len(column.texts) for column in table.columns]
    column_of_text = np.arange(len(table.columns)).repeat(sizes)
    places = np.unique(column_of_text[_is_formula(texts).to_numpy()])
    return {table.columns[place].key for place in places}


def csv_header(table: Table, added: AddedColumns, style: CsvStyle) -> bytes:
    names = _escape_formulas(pl.Series(_all_names(table, added)))
    line = _csv(pl.DataFrame([names.to_list()], orient="row"), style)
    return codecs.BOM_UTF8 + line if style.has_bom else line


def csv_rows(
    table: Table, added: AddedColumns, style: CsvStyle, to_escape: set[str]
) -> Iterator[bytes]:
    """`to_escape` has the keys of the table's columns that hold formulas."""
    lines = None if to_escape else _unchanged_lines(table, style)
    if lines is not None:
        # The lines hold separators and must not be quoted, so the added texts are quoted here.
        for batch in _with_added(table, lines, added, partial(_escape_and_quote, style=style)):
            yield _csv(batch, style, quoting="never")
        return
    for batch in _with_added(table, _own_cells(table, as_texts=True), added, _escape_formulas):
        yield _csv(batch.with_columns(_escape_formulas(batch[key]) for key in to_escape), style)


def as_parquet(table: Table, added: AddedColumns) -> bytes:
    file = io.BytesIO()
    _as_frame(table, added).write_parquet(file)
    return file.getvalue()


def added_frame(table: Table, added: AddedColumns) -> Frame:
    """The added columns without the table's own."""
    return _as_frame(replace(table, columns=[]), added)


def as_records(table: Table, most: int | None = None) -> Iterator[list[dict[str, Any]]]:
    """Batches of rows, each an object of values that JSON can hold."""
    dtypes = table.source.frame.collect_schema()
    cells = []
    for column in table.columns:
        cell, dtype = pl.col(column.key), dtypes[column.key]
        cells.append(cell if dtype in _JSON_DTYPES else as_text(cell, dtype))
    frame = table.source.as_given.slice(0, most).select(cells)
    n_rows = len(table) if most is None else min(len(table), most)
    names = table.names
    for batch in batches(frame, n_rows, _RECORD_CELL_COST * len(names)):
        yield [dict(zip(names, row, strict=True)) for row in batch.iter_rows()]


def _as_frame(table: Table, added: AddedColumns) -> pl.DataFrame:
    parts = _with_added(table, _own_cells(table, as_texts=False), added)
    frame = pl.concat(parts, rechunk=False)
    frame.columns = _all_names(table, added)
    return frame


def _unchanged_lines(table: Table, style: CsvStyle) -> pl.LazyFrame | None:
    """The file's lines, if parting them into cells and joining these would only give them back."""
    source = table.source
    is_whole = len(table.columns) == len(source.names)
    is_alike = style.separator == source.reading.get("separator") and style.separator in SEPARATORS
    must_quote_numbers = style.decimal_comma and style.separator == COMMA
    if source.lines and is_whole and is_alike and not must_quote_numbers:
        return source.lines()
    return None


def _own_cells(table: Table, as_texts: bool) -> pl.LazyFrame:
    """The table's columns as they were given. `as_texts` leaves a column of plain numbers alone."""
    if not table.columns:
        return pl.LazyFrame(height=len(table))
    dtypes = table.source.frame.collect_schema()
    cells = []
    for column in table.columns:
        cell, dtype = pl.col(column.key), dtypes[column.key]
        has_texts = len(column.texts) > 0 or dtype == pl.Binary
        cells.append(as_text(cell, dtype) if as_texts and has_texts else cell)
    return table.source.as_given.select(cells)


def _with_added(
    table: Table,
    own_cells: pl.LazyFrame,
    added: AddedColumns,
    escape: Callable[[pl.Series], pl.Series] | None = None,
) -> Iterator[pl.DataFrame]:
    """Batches of the table's rows, with the added columns. `escape` is applied to added texts."""
    start = 0
    for batch in batches(own_cells, len(table), len(table.columns) + len(added.names)):
        stop = start + len(batch)
        columns = [
            _as_series(column, escape).alias(f"added {place}")
            for place, column in enumerate(added.between(start, stop))
        ]
        first, last = table.unanswered_rows.searchsorted((start, stop))
        if first < last:
            blank_rows = table.unanswered_rows[first:last] - start
            columns = [column.clone().scatter(blank_rows, None) for column in columns]
        yield batch.hstack(columns)
        start = stop


def _as_series(column: AddedColumn, escape: Callable[[pl.Series], pl.Series] | None) -> pl.Series:
    if not isinstance(column, Labels):
        return pl.Series(column)
    labels = pl.Series(column.labels, dtype=pl.String)
    if escape is not None:
        labels = escape(labels)
    return labels.gather(column.codes)


def _all_names(table: Table, added: AddedColumns) -> list[str]:
    """A file that was scored before keeps its columns, and the new ones get a number."""
    names = list(table.names)
    taken = set(names)
    for wanted in added.names:
        name, number = wanted, 1
        while name in taken:
            number += 1
            name = f"{wanted}_{number}"
        names.append(name)
        taken.add(name)
    return names


def _is_formula(texts: pl.Series) -> pl.Series:
    has_sign = texts.str.contains(_FORMULA).fill_null(False)
    if not has_sign.any():
        return has_sign
    return has_sign & ~texts.str.contains(_HARMLESS)


def _escape_formulas(texts: pl.Series) -> pl.Series:
    """A spreadsheet shows a cell that starts with an apostrophe, and does not run it."""
    is_formula = _is_formula(texts)
    if not is_formula.any():
        return texts
    return ("'" + texts).zip_with(is_formula, texts).alias(texts.name)


def _escape_and_quote(texts: pl.Series, style: CsvStyle) -> pl.Series:
    """The texts are quoted as Polars would quote them."""
    texts = _escape_formulas(texts)
    needs_quotes = texts.str.contains(f'^$|["\r\n{style.separator}]')
    quoted = '"' + texts.str.replace_all('"', '""') + '"'
    return quoted.zip_with(needs_quotes, texts)


def _csv(
    frame: pl.DataFrame, style: CsvStyle, quoting: Literal["necessary", "never"] = "necessary"
) -> bytes:
    file = io.BytesIO()
    frame.write_csv(
        file,
        include_header=False,
        separator=style.separator,
        decimal_comma=style.decimal_comma,
        quote_style=quoting,
    )
    return file.getvalue()
