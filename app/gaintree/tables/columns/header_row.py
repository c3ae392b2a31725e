"""Noticing, from the cells below them, that a table's names are really its first row."""

from gaintree.domain.schema.dates import read_date
from gaintree.domain.schema.numbers import read_number
from gaintree.tables.columns.parsed import ParsedColumn
from gaintree.tables.formats.header import no_header


def check_header(columns: list[ParsedColumn]) -> None:
    """Refuse a first line that looks like a row, so that it is never lost as names."""
    suspects = [parsed.column.name for parsed in columns if _name_looks_like_a_cell(parsed)]
    if len(suspects) > len(columns) / 2:
        raise no_header(suspects)


def _name_looks_like_a_cell(parsed: ParsedColumn) -> bool:
    name = parsed.column.name
    number = read_number(name)
    if number and not number.has_word and parsed.may_hold_numbers:
        return True
    if read_date(name) and parsed.may_hold_dates:
        return True
    return parsed.column.has_text(name)
