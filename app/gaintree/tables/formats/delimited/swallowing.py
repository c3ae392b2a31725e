"""Noticing rows that a stray quote has drawn into one cell.

A second stray quote in the same column closes the cell, so every record still has its full width.
"""

from gaintree.domain.schema.numbers import read_number
from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.delimited.dialect import Dialect
from gaintree.tables.table import Column, Table

_SAMPLE = 200  # cells of a column


def check_no_rows_swallowed(data: bytes, dialect: Dialect, table: Table) -> None:
    if dialect.quote.encode() not in data:
        return
    for place, column in enumerate(table.columns):
        codes = _of_many_lines(column)
        rows = {code: _rows_in(column.texts[code], place, dialect, table) for code in codes}
        suspects = {code: found for code, found in rows.items() if found}
        if not suspects:
            continue
        # In a column of prose, some cell has the separators of a row by chance.
        alike = [code for code, found in suspects.items() if _are_like_rows(found, place, table)]
        if 2 * len(alike) > len(codes):
            raise _refusal(table.source.locate(min(map(column.first_row_with, alike))), dialect)
        if line := dialect.misquoted_line(data):
            raise _refusal(f"line {line}", dialect)


def may_have_swallowed_rows(data: bytes, dialect: Dialect, table: Table) -> bool:
    return dialect.quote.encode() in data and any(
        _rows_in(column.texts[code], place, dialect, table)
        for place, column in enumerate(table.columns)
        for code in _of_many_lines(column)
    )


def _of_many_lines(column: Column) -> list[int]:
    if not len(column.texts):
        return []
    return column.texts.str.contains(r"[\r\n]").arg_true().head(_SAMPLE).to_list()


def _rows_in(text: str, place: int, dialect: Dialect, table: Table) -> list[list[str]]:
    """The cell's lines as rows, if each would have the table's width."""
    width, separator = len(table.columns), dialect.separator
    whole = separator * place + text + separator * (width - 1 - place)
    rows = [line.split(separator) for line in whole.splitlines() if line]
    return rows if len(rows) > 1 and all(len(row) == width for row in rows) else []


def _are_like_rows(rows: list[list[str]], place: int, table: Table) -> bool:
    """Whether the first two lines put, in some other column, a cell that belongs there."""
    return any(
        _belongs(tidy(rows[0 if at > place else 1][at]), column)
        for at, column in enumerate(table.columns)
        if at != place
    )


def _belongs(text: str, column: Column) -> bool:
    if column.plain_count:
        return read_number(text) is not None
    return bool(text) and bool((column.texts.str.strip_chars() == text).any())


def _refusal(where: str, dialect: Dialect) -> InvalidInputError:
    mark = dialect.quote
    return InvalidInputError(
        f"A quote opens on {where} and takes the rows below into its cell. Close it; or if it is "
        f"part of the text, double it inside a quoted cell, as in {mark}5{mark * 2} disk{mark}."
    )
