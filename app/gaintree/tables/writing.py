"""A table's rows as they were given, with columns added, as CSV, Parquet or plain records."""

import codecs
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from gaintree.domain.schema.numbers import COMMA
from gaintree.tables.columns.meanings import Meanings, agreed
from gaintree.tables.formats.delimited.dialect import SEPARATORS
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
    # All at once, since a pattern takes longer to compile than to try on a few texts.
    texts = pl.concat([pl.Series(dtype=pl.String), *(column.texts for column in table.columns)])
    places = np.arange(len(table.columns)).repeat([len(column.texts) for column in table.columns])
    return {table.columns[place].key for place in np.unique(places[_is_risky(texts).to_numpy()])}


def csv_header(table: Table, added: Added, style: CsvStyle) -> bytes:
    names = _guarded(pl.Series(_all_names(table, added)))
    line = _csv(pl.DataFrame([names.to_list()], orient="row"), style)
    return codecs.BOM_UTF8 * style.has_bom + line


def csv_rows(table: Table, added: Added, style: CsvStyle, risky: set[str]) -> Iterator[bytes]:
    lines = None if risky else _unchanged_lines(table, style)
    if lines is None:
        for batch in _scored(table, _given(table, as_texts=True), added, _guarded):
            yield _csv(batch.with_columns(_guarded(batch[key]) for key in risky), style)
        return
    for batch in _scored(table, lines, added, lambda labels: _quoted(_guarded(labels), style)):
        yield _csv(batch, style, "never")


def _unchanged_lines(table: Table, style: CsvStyle) -> pl.LazyFrame | None:
    """The file's lines, if parting them into cells and joining these would only give them back."""
    source = table.source
    is_whole = len(table.columns) == len(source.names)
    is_alike = style.separator == source.reading.get("separator") and style.separator in SEPARATORS
    must_quote_numbers = style.decimal_comma and style.separator == COMMA
    if source.lines and is_whole and is_alike and not must_quote_numbers:
        return source.lines()
    return None


def _quoted(texts: pl.Series, style: CsvStyle) -> pl.Series:
    """As Polars writes them, where it is left to quote."""
    needs_quotes = texts.str.contains(f'^$|["\r\n{style.separator}]')
    return ('"' + texts.str.replace_all('"', '""') + '"').zip_with(needs_quotes, texts)


def as_parquet(table: Table, added: Added) -> Iterator[bytes]:
    scored = _scored(table, _given(table, as_texts=False), added, lambda labels: labels)
    whole = pl.concat(scored, rechunk=False)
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


def _given(table: Table, as_texts: bool) -> pl.LazyFrame:
    kinds = table.source.frame.collect_schema()
    cells = (
        as_text(pl.col(c.key), kinds[c.key])
        if as_texts and (len(c.texts) or kinds[c.key] == pl.Binary)
        else pl.col(c.key)
        for c in table.columns
    )
    return table.source.as_given.select(cells) if table.columns else pl.LazyFrame(height=len(table))


def _scored(
    table: Table, given: pl.LazyFrame, added: Added, guard: Callable[[pl.Series], pl.Series]
) -> Iterator[pl.DataFrame]:
    start, width = 0, len(table.columns) + len(added.names)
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


def _is_risky(texts: pl.Series) -> pl.Series:
    signed = texts.str.contains(_FORMULA).fill_null(False)
    return signed & ~texts.str.contains(_HARMLESS) if signed.any() else signed


def _guarded(texts: pl.Series) -> pl.Series:
    risky = _is_risky(texts)
    return ("'" + texts).zip_with(risky, texts).alias(texts.name) if risky.any() else texts


def _csv(
    frame: pl.DataFrame, style: CsvStyle, quoting: Literal["necessary", "never"] = "necessary"
) -> bytes:
    out = io.BytesIO()
    frame.write_csv(
        out,
        include_header=False,
        separator=style.separator,
        decimal_comma=style.decimal_comma,
        quote_style=quoting,
    )
    return out.getvalue()
