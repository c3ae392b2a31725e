"""Ids, row numbers, names and free text: a new row will seldom have a value that was seen."""

import re

import numpy as np

from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.table import distinct

_ID_WORDS = "id|no|nr|num|number|index|idx|key|row|rowid|rownames|uuid|guid|serial|pk"
ID_HEADER = re.compile(
    rf"(?i:(?:.*[\W_])?(?:{_ID_WORDS})\.?|id[\W_].*|#.*|unnamed: \d+|column_1|__index_level_\d+__)"
    r"|.*[a-z](?:Id|ID|No|Number)|.*(?:编号|序号|番号|№)"
)
_NAME_HEADER = re.compile(r"(?i)(?:.*[\W_])?(?:name|email)|姓名")

_FEWEST_ROWS = 10  # in fewer, real values are often all different
_FEW_TEXTS = 20  # so many are categories, unless they all differ
_MANY_CELLS = 1000
_GLANCE = 200  # values or texts that are looked at before, or in place of, them all
_PROSE_SPACES = 4  # in a text, on average


def drop_ids(remaining: list[InputColumn], id_reasons: dict[InputColumn, str]) -> None:
    """The only feature stays, and so do numbers if nothing but ids would be left."""
    if len(remaining) == 1:
        return
    has_other_features = any(column not in id_reasons for column in remaining)
    for column, reason in id_reasons.items():
        if has_other_features or not column.is_numeric:
            column.drop_reason = reason


def why_number_id(column: InputColumn) -> str | None:
    """Why an encoded column of numbers is an id, if it is one."""
    if column.role or column.drop_reason or not column.is_numeric:
        return None
    head = column.values[:_GLANCE]
    if (head % 1 > 0).any() or len(distinct(head)) < np.count_nonzero(~np.isnan(head)):
        return None
    numbers = distinct(column.values)
    has_repeats = len(numbers) < np.count_nonzero(~np.isnan(column.values))
    if has_repeats or len(numbers) < 2 or (numbers % 1).any():
        return None
    if ID_HEADER.fullmatch(column.name):
        return "It is an id or a row number: whole numbers that never repeat."
    counts_up = numbers[0] in (0, 1) and numbers[-1] - numbers[0] + 1 == len(numbers)
    if counts_up and len(numbers) >= _FEWEST_ROWS:
        return "It is a row number: it counts the rows."
    return None


def why_text_id(column: InputColumn) -> str | None:
    """Why a column of texts, not yet encoded, holds ids, names or free text, if it does."""
    if column.role or column.feature:
        return None
    raw = column.parsed.column
    has_many_cells = len(raw.values) - raw.empty_count > _MANY_CELLS
    if len(raw.texts) <= _FEW_TEXTS and has_many_cells and not column.parsed.is_blank.any():
        return None  # they repeat, which spares counting them
    counts = raw.counts_without_blanks()
    texts, cells = len(counts), int(counts.sum())
    is_named = ID_HEADER.fullmatch(column.name) or _NAME_HEADER.fullmatch(column.name)
    all_differ = texts == cells and cells > 1 and (cells >= _FEWEST_ROWS or is_named)
    seldom_repeat = texts > _FEW_TEXTS and 2 * texts > cells
    if not (all_differ or seldom_repeat):
        return None
    spaces = np.mean([text.count(" ") for text in raw.first_texts(_GLANCE)])
    kind = "free text" if spaces >= _PROSE_SPACES else "names or ids"
    return f"It holds {kind}: {texts:,} different values in {cells:,} cells."
