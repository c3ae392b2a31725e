"""Rows that arrive as Python values: JSON, JSON Lines, and the cells of other readers."""

import itertools
import operator
from collections.abc import Sequence
from typing import Any

import polars as pl

from app.domain.cells.text import EXACT_WHOLE, cell_text
from app.domain.errors import InvalidInputError, quote
from app.domain.rows import check_lengths
from app.tables.formats.header import column_names, no_rows, unnamed
from app.tables.options import Limits
from app.tables.table import Source

_NOTHING = type(None)


def read_records(
    rows: object, columns: Sequence[str] | None, limits: Limits, label: str = "json"
) -> Source:
    """Rows as objects, where an absent key is a blank, or as arrays in the order of `columns`."""
    if not isinstance(rows, list):
        raise InvalidInputError("rows must be a list of objects, or of arrays beside columns.")
    if not rows:
        raise no_rows()
    shape = dict if isinstance(rows[0], dict) else list
    if set(map(type, rows)) != {shape}:
        at = next(at for at, row in enumerate(rows) if type(row) is not shape)
        raise InvalidInputError(
            f"Row {at + 1} is {quote(rows[at])}. Send every row as an object, or every row as an "
            "array."
        )
    if shape is dict:
        keys = list(dict.fromkeys(itertools.chain(columns or (), *rows)))
        limits.check_shape(len(rows), len(keys))
        cells = [list(map(operator.methodcaller("get", key), rows)) for key in keys]
    else:
        keys = list(columns) if columns else [unnamed(place) for place in range(len(rows[0]))]
        limits.check_shape(len(rows), len(keys))
        check_lengths(rows, keys)
        cells = transposed(rows, len(keys))
    if not keys:
        raise InvalidInputError("The rows have no columns.")
    names = column_names(keys)
    return Source(names, frame_of(names, cells), len(rows), {"format": label})


def transposed(rows: Sequence[Sequence[Any]], width: int) -> list[list[Any]]:
    return [list(map(operator.itemgetter(place), rows)) for place in range(width)]


def frame_of(names: Sequence[str], columns: Sequence[Sequence[Any]]) -> pl.LazyFrame:
    series = (_series(*pair) for pair in zip(names, columns, strict=True))
    return pl.LazyFrame({str(place): cells for place, cells in enumerate(series)})


def _series(name: str, cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {_NOTHING}
    if kinds & {list, dict}:
        at = next(at for at, cell in enumerate(cells) if isinstance(cell, list | dict))
        raise InvalidInputError(
            f"Row {at + 1} has a list or an object in the column {quote(name)}. "
            "Send one plain value for each column."
        )
    if kinds <= {str}:
        return pl.Series(cells, dtype=pl.String)
    if kinds == {bool}:
        return pl.Series(cells, dtype=pl.Boolean)
    if kinds <= {int, float}:
        numbers = pl.Series(cells, dtype=pl.Float64, strict=False)
        if int not in kinds or not (numbers.abs() >= EXACT_WHOLE).any():
            return numbers if float in kinds else numbers.cast(pl.Int64)
    return pl.Series([None if cell is None else _text(cell) for cell in cells], dtype=pl.String)


def _text(cell: Any) -> str:
    if not isinstance(cell, str | int | float):
        return str(cell)  # a date or a time, in ISO form
    text = cell_text(cell)
    # Among texts, the number 1.234 must not pass for a thousand written the German way.
    return (
        text + "0" if isinstance(cell, float) and text[-4:-3] == "." and "e" not in text else text
    )
