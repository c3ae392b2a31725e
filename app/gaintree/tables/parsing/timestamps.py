"""Reading many timestamps as few dates, and a time of day for each row.

Timestamps all differ, and Python would have to read each. With hours, minutes and seconds set to
zero few are left, and these still show everything else: the order of day and month, PM, the zone.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from gaintree.domain.schema.dates import DAY, HOUR, MINUTE, read_date
from gaintree.domain.schema.text import tidy
from gaintree.tables.options import ReadOptions
from gaintree.tables.table import Column

FEWEST_ROWS = 2000
_TIME_OF_DAY = r"[ T](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]+)?)?"
_MIDNIGHT = " 00:00:00"
_NOON = 12 * HOUR


def are_many_timestamps(first_texts: Collection[str], rows: int, options: ReadOptions) -> bool:
    if rows < FEWEST_ROWS or any(":" in blank for blank in options.missing):
        return False
    timestamps = [text for text in first_texts if ":" in text and read_date(tidy(text))]
    return len(timestamps) > len(first_texts) / 2


def at_midnight(cell: pl.Expr) -> pl.Expr:
    return cell.str.replace(_TIME_OF_DAY, _MIDNIGHT)


def pack_time_of_day(code: pl.Expr, cell: pl.Expr) -> pl.Expr:
    """One number for a cell: the code of its text `at_midnight` as days, plus its time of day."""
    parts = cell.str.extract(_TIME_OF_DAY, 0).str.slice(1).str.split_exact(":", 2).struct
    hours, minutes, seconds = (parts[n].str.head(2).cast(pl.Int32).fill_null(0) for n in range(3))
    return code.cast(pl.Float64) * DAY + (hours * HOUR + minutes * MINUTE + seconds)


def unpack_times_of_day(column: Column) -> Column:
    """The column, in the same memory, with the two parts of those numbers apart again."""
    codes = np.floor(column.values / DAY)
    times = column.values - codes * DAY
    column.values[:] = codes
    # A text keeps its AM or PM, under which 12 o'clock stands for 0.
    has_am_or_pm = column.texts.str.contains(r"(?i):00\s?[ap]m").to_numpy()
    if has_am_or_pm.any():
        excess = np.empty(len(times))
        column.write_values(np.where(has_am_or_pm, float(_NOON), 0.0), out=excess)
        times -= np.where(times >= _NOON, excess, 0.0)
    return replace(column, times_of_day=times)
