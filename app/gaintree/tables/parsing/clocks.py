"""Many timestamps as few dates.

Timestamps all differ, and Python would have to read each. With hours, minutes and seconds set to
zero few are left, and these still show everything else: the order of day and month, PM, the zone.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from gaintree.domain.schema.dates import DAY, read_date
from gaintree.domain.schema.text import tidy
from gaintree.tables.options import ReadOptions
from gaintree.tables.table import Column

FEWEST_ROWS = 2000
_CLOCK = r"[ T](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]+)?)?"
_MIDNIGHT = " 00:00:00"


def are_many_timestamps(head: Collection[str], rows: int, options: ReadOptions) -> bool:
    if rows < FEWEST_ROWS or any(":" in blank for blank in options.missing):
        return False
    return 2 * sum(":" in text and read_date(tidy(text)) is not None for text in head) > len(head)


def at_midnight(cell: pl.Expr) -> pl.Expr:
    return cell.str.replace(_CLOCK, _MIDNIGHT)


def with_clock(code: pl.Expr, cell: pl.Expr) -> pl.Expr:
    """One number for a cell: the code of its text `at_midnight` in days, and its clock."""
    digits = cell.str.extract(_CLOCK, 0).str.slice(1).str.split_exact(":", 2).struct
    hours, minutes, seconds = (digits[n].str.head(2).cast(pl.Int32).fill_null(0) for n in range(3))
    return code.cast(pl.Float64) * DAY + (hours * 3600 + minutes * 60 + seconds)


def with_clocks_apart(column: Column) -> Column:
    """The column, in the same memory, with those numbers parted again."""
    codes = np.floor(column.values / DAY)
    clocks = column.values - codes * DAY
    column.values[:] = codes
    # The date keeps its AM or PM, under which 12 stands for 0.
    has_half = column.texts.str.contains(r"(?i):00\s?[ap]m").to_numpy()
    if has_half.any():
        halves = np.empty(len(clocks))
        column.write_values(has_half * (DAY / 2), halves)
        clocks -= halves * (clocks >= DAY / 2)
    return replace(column, times_of_day=clocks)
