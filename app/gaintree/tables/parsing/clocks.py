"""Many timestamps as few dates.

Timestamps all differ, and Python would have to read each. With hours, minutes and seconds set to
zero few are left, and these still show everything else: the order of day and month, PM, the zone.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from gaintree.domain.schema.dates import read_date
from gaintree.domain.schema.text import tidy
from gaintree.tables.options import ReadOptions
from gaintree.tables.table import Column

FEWEST_TEXTS = 2000
_CLOCK = r"[ T](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]+)?)?"
_MIDNIGHT = " 00:00:00"
_SAMPLE = 20


def with_clocks_apart(column: Column, options: ReadOptions) -> Column:
    """The column in the same memory, if it holds many timestamps."""
    texts = column.texts
    if len(texts) < FEWEST_TEXTS or any(":" in blank for blank in options.missing):
        return column
    sample = texts.gather_every(len(texts) // _SAMPLE)
    stamps = sum(":" in text and read_date(tidy(text)) is not None for text in sample)
    if 2 * stamps < len(sample) or column.plain_count:
        return column

    text = pl.col(texts.name)
    parts = (
        texts.to_frame()
        .lazy()
        .select(day=text.str.replace(_CLOCK, _MIDNIGHT), clock=text.str.extract(_CLOCK, 0))
        .collect(engine="streaming")
    )
    days = parts["day"].unique()
    codes = parts["day"].cast(pl.Enum(days)).to_physical().to_numpy()
    digits = pl.col("clock").str.slice(1).str.split_exact(":", 2).struct
    hours, minutes, seconds = (
        parts.lazy()
        .select(digits[place].str.head(2).cast(pl.Int32).fill_null(0) for place in range(3))
        .collect(engine="streaming")
        .to_numpy()
        .T
    )
    # The date keeps its AM or PM, under which 12 stands for 0.
    has_half = days.str.contains(r"(?i):00 ?[ap]m|:00\u202f[ap]m").to_numpy()[codes]
    of_texts = np.where(has_half, hours % 12, hours) * 3600.0 + minutes * 60 + seconds

    clocks = np.empty(len(column.values))
    column.encode(of_texts, clocks)
    column.encode(codes.astype(np.float64), column.values)
    return replace(column, texts=days, clocks=clocks)
