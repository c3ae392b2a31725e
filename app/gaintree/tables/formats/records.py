"""Rows that arrive as Python values: JSON, JSON Lines, and the cells of other readers."""

import itertools
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.rows import check_lengths
from gaintree.domain.schema.text import EXACT_WHOLE, cell_text, tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.header import column_names, no_rows, unnamed
from gaintree.tables.formats.json_text import Lines, parse_rows
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.table import Source, Table

_NOTHING = type(None)
# The keys that `to_json` writes for the orients `split` and `table`.
_FROM_PANDAS: tuple[Any, ...] = (
    {"columns", "data"},
    {"columns", "index", "data"},
    {"schema", "data"},
)


@dataclass(frozen=True)
class Records:
    """JSON rows that have been parsed already."""

    rows: Any
    columns: Sequence[str] | None = None
    format: str = "json"
    is_bare: bool = False  # a list with no `rows` around it, as in a file of records


def records_of(parsed: Any) -> Records:
    """The rows in parsed JSON: a list, JSON Lines, one row, or `rows` with perhaps `columns`."""
    if isinstance(parsed, list):
        return Records(parsed, None, "jsonl" if isinstance(parsed, Lines) else "json", is_bare=True)
    if not isinstance(parsed, dict):
        raise InvalidInputError('Send JSON as {"rows": [...]}.')
    key = "data" if parsed.keys() in _FROM_PANDAS and isinstance(parsed["data"], list) else "rows"
    if key not in parsed:
        return Records([parsed])
    if key == "rows" and (extra := sorted(parsed.keys() - {"rows", "columns"})):
        raise InvalidInputError(
            f"Beside rows and columns, the JSON has {quote_all(extra)}. Put options in the query."
        )
    columns = parsed.get("columns")
    if key == "data" and isinstance(columns, list):  # pandas numbers the columns that have no name
        columns = [str(name) for name in columns]
    if columns is not None and not (
        isinstance(columns, list) and all(isinstance(name, str) for name in columns)
    ):
        raise InvalidInputError("columns must be a list of names.")
    return Records(parsed[key], columns, is_bare=key == "data")


def read_json(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    return read_records(records_of(parse_rows(data, limits)), options, limits)


def read_records(sent: Records, options: ReadOptions, limits: Limits) -> Table:
    """Rows as objects, where an absent key is a blank, or as arrays in the order of `columns`."""
    rows, columns = sent.rows, sent.columns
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
    target = None
    if shape is dict:
        keys = list(dict.fromkeys(itertools.chain(columns or (), *rows)))
        limits.check_shape(len(rows), len(keys))
        keys = keys if columns else _in_order(rows, len(keys))
        target = next((tidy(key) for key in reversed(keys) if _is_usual(key, rows)), None)
        cells = [list(map(operator.methodcaller("get", key), rows)) for key in keys]
    else:
        keys = list(columns) if columns else [unnamed(place) for place in range(len(rows[0]))]
        limits.check_shape(len(rows), len(keys))
        check_lengths(rows, keys)
        cells = transposed(rows, len(keys))
    if not keys:
        raise InvalidInputError("The rows have no columns.")
    names = column_names(keys)
    frame, reading = frame_of(names, cells), {"format": sent.format}
    return load(Source(names, frame, len(rows), reading, target=target), options)


def _is_usual(key: str, rows: list[dict[str, Any]]) -> bool:
    """A key that only the odd row has is not taken for the target."""
    return 4 * sum(map(operator.contains, rows, itertools.repeat(key))) >= len(rows)


def _in_order(rows: list[dict[str, Any]], count: int) -> list[str]:
    """All the keys. One that earlier rows lack goes before the key that follows it in its row."""
    keys, known = list(rows[0]), set(rows[0])
    for row in itertools.takewhile(lambda _: len(keys) < count, rows):
        following = None
        for key in reversed(row):
            if key not in known:
                keys.insert(len(keys) if following is None else keys.index(following), key)
                known.add(key)
            following = key
    return keys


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
        if int not in kinds or _are_exact(numbers, cells):
            return numbers if float in kinds else numbers.cast(pl.Int64)
    return pl.Series([None if cell is None else _text(cell) for cell in cells], dtype=pl.String)


def _are_exact(numbers: pl.Series, cells: Sequence[Any]) -> bool:
    """Polars makes a blank of a whole number that is too long for it."""
    has_lost_some = numbers.has_nulls() and numbers.null_count() > cells.count(None)
    return not (has_lost_some or (numbers.abs() >= EXACT_WHOLE).any())


def _text(cell: Any) -> str:
    text = cell_text(cell)
    # Among texts, the number 1.234 must not pass for a thousand written the German way.
    return (
        text + "0" if isinstance(cell, float) and text[-4:-3] == "." and "e" not in text else text
    )
