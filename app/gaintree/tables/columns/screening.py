"""Rows and columns that are not data: a missing header, totals, ids, names and constants."""

import re

import numpy as np

from gaintree.domain.schema.dates import read_date
from gaintree.domain.schema.numbers import read_number
from gaintree.domain.schema.text import tidy
from gaintree.domain.types import Floats
from gaintree.tables.columns.meanings import Meanings
from gaintree.tables.formats.header import no_header
from gaintree.tables.table import distinct

_ID_WORDS = "id|no|nr|num|number|index|idx|key|row|rowid|rownames|uuid|guid|serial|pk"
ID_NAME = re.compile(
    rf"(?i:(?:.*[\W_])?(?:{_ID_WORDS})\.?|id[\W_].*|#.*|unnamed: \d+|column_1|__index_level_\d+__)"
    r"|.*[a-z](?:Id|ID|No|Number)|.*(?:编号|序号|番号|№)"
)
_NAME_NAME = re.compile(r"(?i)(?:.*[\W_])?(?:name|email)|姓名")
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|合计|总计|合計|итого):?")
FEWEST_TO_JUDGE = 10  # rows; in fewer, real values are often all different


def check_header(file: list[Meanings]) -> None:
    """Refuse a first line that looks like a row, so that it is never lost as names."""
    alike = [meanings.column.name for meanings in file if _name_looks_like_a_cell(meanings)]
    if 2 * len(alike) > len(file):
        raise no_header(alike)


def _name_looks_like_a_cell(meanings: Meanings) -> bool:
    name, column = meanings.column.name, meanings.column
    if (number := read_number(name)) and not number.has_word and meanings.may_hold_numbers:
        return True
    return bool(read_date(name) and meanings.may_hold_dates) or (
        len(column.texts) > 0 and bool((column.texts.str.strip_chars() == name).any())
    )


def total_row(file: list[Meanings]) -> int | None:
    """The last row that has cells, if it is labelled as a total and no other row is."""
    size = len(file[0].column.values)
    for row in range(size - 1, max(0, size - 1000), -1):
        cells = ((m, m.column.cell(row)) for m in file)
        meanings, first = next(
            ((m, cell) for m, cell in cells if cell is not None), (file[0], None)
        )
        if first is None:
            continue
        if not (isinstance(first, str) and _TOTAL.fullmatch(tidy(first))):
            return None
        is_only = meanings.column.counts[int(meanings.column.values[row])] == 1
        has_words = any(
            isinstance(cell := other.column.cell(row), str)
            and tidy(cell) not in ("", tidy(first))  # the label may be merged over two columns
            and not read_number(tidy(cell))
            for other in file
            if other is not meanings
        )
        return row if is_only and not has_words else None
    return None


def why_empty(values: Floats) -> str | None:
    """Why an encoded column can tell no two rows apart."""
    first = values[0]
    if first == first:
        is_constant = (values[:100] == first).all() and (values == first).all()
        return "It is constant: every row has the same value." if is_constant else None
    return "It is blank in every row." if np.isnan(values).all() else None


def why_row_number(name: str, values: Floats) -> str | None:
    head = values[:200]
    if (head % 1 > 0).any() or len(distinct(head)) < len(head[~np.isnan(head)]):
        return None
    levels = distinct(values)
    if (levels % 1).any() or len(levels) < np.count_nonzero(~np.isnan(values)) or len(levels) < 2:
        return None
    if ID_NAME.fullmatch(name):
        return "It is an id or a row number: whole numbers that never repeat."
    is_run = levels[0] in (0, 1) and levels[-1] - levels[0] + 1 == len(levels)
    if is_run and len(levels) >= FEWEST_TO_JUDGE:
        return "It is a row number: it counts the rows."
    return None


def why_unrepeated(meanings: Meanings) -> str | None:
    """Why a column of texts cannot generalise: a new row will seldom have a value seen before."""
    column = meanings.column
    if (
        len(column.texts) <= 2 * FEWEST_TO_JUDGE
        and len(column.values) - column.empty > 1000
        and not meanings.is_blank.any()
    ):
        return None  # plain without counting
    blanks = column.texts.str.strip_chars().is_in(["", "?"]).to_numpy()
    cells, values = int(column.counts[~blanks].sum()), int(np.count_nonzero(~blanks))
    is_named = ID_NAME.fullmatch(column.name) or _NAME_NAME.fullmatch(column.name)
    all_differ = values == cells > 1 and (cells >= FEWEST_TO_JUDGE or is_named)
    if not (all_differ or (2 * values > cells and values > 2 * FEWEST_TO_JUDGE)):
        return None
    spaces = column.texts.head(200).str.count_matches(" ", literal=True).to_numpy().mean()
    what = "free text" if spaces >= 4 else "names or ids"
    return f"It holds {what}: {values:,} different values in {cells:,} cells."
