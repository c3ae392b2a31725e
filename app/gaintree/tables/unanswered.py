"""The rows of a scored spreadsheet that stand for nothing to predict: spacers, and the totals."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from gaintree.domain.schema.schema import Names, Schema
from gaintree.domain.types import Flags, Ints
from gaintree.tables.columns.total_row import find_total_row
from gaintree.tables.formats.workbook import WORKBOOKS
from gaintree.tables.table import Column, Table

# In a frame or in JSON every row is meant as one, even if all its values are unknown.
_SPREADSHEET_FORMATS = ("csv", *WORKBOOKS)


class TotalRow(NamedTuple):
    row: int
    label: str
    label_column: int  # its index among the table's columns


def set_aside_unanswered_rows(table: Table, schema: Schema) -> TotalRow | None:
    """Set the table's `unanswered_rows`, and empty the cells of any row of totals.

    The rows are still written as they were given.
    """
    if table.source.reading["format"] not in _SPREADSHEET_FORMATS or not table.columns:
        return None
    table.unanswered_rows = _spacer_rows(table)
    total_row = _total_row(table, schema)
    if total_row:
        source, row = table.source, total_row.row
        table.unanswered_rows = np.sort(np.append(table.unanswered_rows, row))
        table.columns = [column.emptied_at(row) for column in table.columns]
        # A column that is read again must not get its total back.
        table.source = replace(source, frame=source.frame.head(row), verbatim=source.as_given)
    return total_row


def _spacer_rows(table: Table) -> Ints:
    """Those of bare separators. A single column has none: there, an empty cell is an unknown."""
    if len(table.source.names) == 1 or not all(map(_has_empty_cells, table.columns)):
        return np.empty(0, np.int64)
    is_spacer = np.ones(len(table), np.bool_)
    for column in table.columns:
        is_spacer &= _is_empty(column)
    if is_spacer.any() and table.source.verbatim is not None:  # a bare NA was read as empty
        is_blank = pl.all().cast(pl.String).fill_null("").str.strip_chars() == ""
        as_written = table.source.verbatim.select(pl.all_horizontal(is_blank))
        is_spacer &= as_written.collect().to_series().to_numpy()
    return np.flatnonzero(is_spacer)


def _has_empty_cells(column: Column) -> bool:
    return column.empty_count > 0 or column.has_text("")


def _is_empty(column: Column) -> Flags:
    """By row. A cell of spaces is empty too."""
    is_empty: Flags = np.isnan(column.values)
    codes = (column.texts.str.strip_chars() == "").arg_true().to_numpy()
    if len(codes):
        rows = slice(None) if column.text_rows is None else column.text_rows
        is_empty[rows] |= np.isin(column.values[rows], codes)
    return is_empty


def _total_row(table: Table, schema: Schema) -> TotalRow | None:
    """As training finds it, unless the label is a category of the model: Total is also a firm."""
    row = find_total_row(table.columns)
    if row is None:
        return None
    cells = [column.cell(row) for column in table.columns]
    place, label = next((place, cell) for place, cell in enumerate(cells) if cell is not None)
    index = Names([feature.name for feature in schema.features]).find(table.columns[place].name)
    if index is not None:
        feature = schema.features[index]
        if feature.has_labels and not feature.is_never_seen(feature.encode(label)):
            return None
    return TotalRow(row, str(label), place)
