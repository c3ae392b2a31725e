"""A table's rows as they were given, with columns added, as CSV, Parquet or plain records."""

import codecs
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from gaintree.domain.schema.numbers import COMMA
from gaintree.tables.columns.meanings import Meanings, agreed
from gaintree.tables.options import ReadOptions
from gaintree.tables.parsing.loading import batches
from gaintree.tables.parsing.parsers import as_text
from gaintree.tables.table import Table

# A spreadsheet runs a cell that starts with one of these signs, unless it is a number or alone.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^\s*[+-](?:[$€£¥]?[0-9.,][0-9.,' \xa0\u202f]*(?:[eE][+-]?[0-9]+)?[%€]?)?\s*$"


class Labels(NamedTuple):
    """A column of texts, as codes into a short list."""

    codes: np.ndarray
    labels: Sequence[str]


class Added(NamedTuple):
    names: list[str]
    columns: Callable[[int, int], Sequence[np.ndarray | Labels]]  # for the rows from, up to


class CsvStyle(NamedTuple):
    separator: str = ","
    decimal_comma: bool = False
    has_bom: bool = False


def style_of(table: Table, options: ReadOptions) -> CsvStyle:
    """What the spreadsheet that saved this table opens as it did the table."""
    separator = table.source.reading.get("separator", ",")
    file = (Meanings(table, column, options) for column in table.columns)
    mark = options.decimal or agreed(m.proved_marks for m in file if m.may_hold_numbers)
    # Spreadsheets part cells by semicolons where the comma is the decimal mark.
    return CsvStyle(separator, mark == COMMA if mark else separator == ";", has_bom=True)


def risky_columns(table: Table) -> set[str]:
    """The keys of those with a text that a spreadsheet would run."""
    return {c.key for c in table.columns if len(c.texts) and (_guarded(c.texts) != c.texts).any()}


def csv_header(table: Table, added: Added, style: CsvStyle) -> bytes:
    names = _guarded(pl.Series(_all_names(table, added)))
    line = _csv(pl.DataFrame([names.to_list()], orient="row"), style)
    return codecs.BOM_UTF8 * style.has_bom + line


def csv_rows(table: Table, added: Added, style: CsvStyle, risky: set[str]) -> Iterator[bytes]:
    for batch in _scored(table, added, _guarded, as_texts=True):
        yield _csv(batch.with_columns(_guarded(batch[key]) for key in risky), style)


def as_parquet(table: Table, added: Added) -> Iterator[bytes]:
    whole = pl.concat(_scored(table, added, lambda labels: labels, as_texts=False), rechunk=False)
    whole.columns = _all_names(table, added)
    out = io.BytesIO()
    whole.write_parquet(out)
    yield out.getvalue()


def as_records(table: Table, most: int | None = None) -> Iterator[list[dict[str, Any]]]:
    """Batches of rows, each an object of values that JSON can hold."""
    kinds = table.source.frame.collect_schema()
    cells = (
        pl.col(c.key) if _suits_json(kinds[c.key]) else as_text(pl.col(c.key), kinds[c.key])
        for c in table.columns
    )
    frame, names = table.source.as_given.slice(0, most).select(cells), table.names
    for batch in batches(frame, min(len(table), most or len(table)), 50 * len(names)):
        yield [dict(zip(names, row, strict=True)) for row in batch.iter_rows()]


def _suits_json(kind: pl.DataType) -> bool:
    return kind in (pl.Boolean, pl.Float64, pl.Int64, pl.Int32)


def _scored(
    table: Table, added: Added, guard: Callable[[pl.Series], pl.Series], as_texts: bool
) -> Iterator[pl.DataFrame]:
    kinds = table.source.frame.collect_schema()
    cells = (
        as_text(pl.col(c.key), kinds[c.key])
        if as_texts and (len(c.texts) or kinds[c.key] == pl.Binary)
        else pl.col(c.key)
        for c in table.columns
    )
    start, width = 0, len(table.columns) + len(added.names)
    given = (
        table.source.as_given.select(cells) if table.columns else pl.LazyFrame(height=len(table))
    )
    for batch in batches(given, len(table), width):
        new = [
            guard(pl.Series(column.labels, dtype=pl.String)).gather(column.codes)
            if isinstance(column, Labels)
            else pl.Series(column)
            for column in added.columns(start, start + len(batch))
        ]
        start += len(batch)
        yield batch.hstack([column.alias(f"added {place}") for place, column in enumerate(new)])


def _all_names(table: Table, added: Added) -> list[str]:
    """A file that was scored before keeps its columns, and the new ones get a number."""
    names = dict.fromkeys(table.names)
    for name in added.names:
        numbered = (f"{name}_{number}" for number in range(2, len(names) + 3))
        names[name if name not in names else next(n for n in numbered if n not in names)] = None
    return list(names)


def _guarded(texts: pl.Series) -> pl.Series:
    risky = texts.str.contains(_FORMULA) & ~texts.str.contains(_HARMLESS)
    return ("'" + texts).zip_with(risky.fill_null(False), texts).alias(texts.name)


def _csv(frame: pl.DataFrame, style: CsvStyle) -> bytes:
    out = io.BytesIO()
    frame.write_csv(
        out, include_header=False, separator=style.separator, decimal_comma=style.decimal_comma
    )
    return out.getvalue()
