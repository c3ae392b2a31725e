"""Noticing rows that a stray quote has drawn into one cell.

A second stray quote in the same column closes the cell, so every record still has its full width.
"""

from gaintree.domain.schema.numbers import read_number
from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.delimited.dialect import Dialect
from gaintree.tables.table import Column, Table

_SAMPLED_TEXTS = 200  # of a column


def check_no_stray_quote(data: bytes, dialect: Dialect, table: Table) -> None:
    if dialect.quote.encode() not in data:
        return
    for index, column in enumerate(table.columns):
        multiline = _multiline_codes(column)
        suspects = {
            code: rows
            for code in multiline
            if (rows := _as_rows(column.texts[code], index, dialect, table))
        }
        if not suspects:
            continue
        # In a column of prose, some cell has the separators of a row by chance.
        likely = [code for code, rows in suspects.items() if _fit_the_table(rows, index, table)]
        if len(likely) > len(multiline) / 2:
            first_row = min(map(column.first_row_with, likely))
            raise _stray_quote_error(table.source.locate(first_row), dialect)
        if line := dialect.misquoted_line(data):
            raise _stray_quote_error(f"line {line}", dialect)


def may_have_stray_quote(data: bytes, dialect: Dialect, table: Table) -> bool:
    return dialect.quote.encode() in data and any(
        _as_rows(column.texts[code], index, dialect, table)
        for index, column in enumerate(table.columns)
        for code in _multiline_codes(column)
    )


def _multiline_codes(column: Column) -> list[int]:
    if not len(column.texts):
        return []
    return column.texts.str.contains(r"[\r\n]").arg_true().head(_SAMPLED_TEXTS).to_list()


def _as_rows(text: str, own_index: int, dialect: Dialect, table: Table) -> list[list[str]]:
    """The lines of a cell in this column as rows, if each would have the table's width."""
    width, separator = len(table.columns), dialect.separator
    padded = separator * own_index + text + separator * (width - 1 - own_index)
    rows = [line.split(separator) for line in padded.splitlines() if line]
    return rows if len(rows) > 1 and all(len(row) == width for row in rows) else []


def _fit_the_table(rows: list[list[str]], own_index: int, table: Table) -> bool:
    """Whether the first two lines put, in some other column, a cell that belongs there."""
    for index, column in enumerate(table.columns):
        # The first line has the cells after the quote, and the second has those before it.
        row = rows[0] if index > own_index else rows[1]
        if index != own_index and _belongs(tidy(row[index]), column):
            return True
    return False


def _belongs(text: str, column: Column) -> bool:
    if column.plain_count:
        return read_number(text) is not None
    return bool(text) and column.has_text(text)


def _stray_quote_error(where: str, dialect: Dialect) -> InvalidInputError:
    example = '"5"" disk"'.replace('"', dialect.quote)
    return InvalidInputError(
        f"A quote opens on {where} and takes the rows below into its cell. Close it; or if it is "
        f"part of the text, double it inside a quoted cell, as in {example}."
    )
