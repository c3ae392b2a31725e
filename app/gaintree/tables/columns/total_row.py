"""Finding the row of totals that a spreadsheet may have at its foot."""

import re

from gaintree.domain.schema.numbers import read_number
from gaintree.domain.schema.text import tidy
from gaintree.tables.table import Column

_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|合计|总计|合計|итого):?")
_MOST_ROWS_SEARCHED = 1000  # from the end, for one that has cells


def find_total_row(columns: list[Column]) -> int | None:
    """The last row that has cells, if it is labelled as a total and no other row is."""
    size = len(columns[0].values)
    for row in range(size - 1, max(0, size - _MOST_ROWS_SEARCHED), -1):
        for column in columns:
            if column.cell(row) is not None:
                return row if _is_total(row, column, columns) else None
    return None


def _is_total(row: int, first: Column, columns: list[Column]) -> bool:
    """`first` is the first of the columns that has a cell in this row."""
    label = first.cell(row)
    if not (isinstance(label, str) and _TOTAL.fullmatch(tidy(label))):
        return False
    if first.counts[int(first.values[row])] > 1:
        return False
    cells = (column.cell(row) for column in columns)
    texts = (tidy(cell) for cell in cells if isinstance(cell, str))
    # The label may be merged over several columns.
    return all(text in ("", tidy(label)) or read_number(text) for text in texts)
