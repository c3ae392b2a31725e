"""Rows that arrive as Python values: JSON, JSON Lines, and the cells of other readers."""

import itertools
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Any

import polars as pl

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.rows import check_lengths
from gaintree.domain.schema.text import EXACT_WHOLE, cell_text, tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.header import column_names, no_rows, unnamed
from gaintree.tables.formats.json_text import JsonLines, parse_rows
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.table import Source, Table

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
    if isinstance(parsed, JsonLines):
        return Records(parsed, format="jsonl", is_bare=True)
    if isinstance(parsed, list):
        return Records(parsed, is_bare=True)
    if not isinstance(parsed, dict):
        raise InvalidInputError('Send JSON as {"rows": [...]}.')
    columns = parsed.get("columns")
    if parsed.keys() in _FROM_PANDAS and isinstance(parsed["data"], list):
        if isinstance(columns, list):  # pandas numbers the columns that have no name
            columns = [str(name) for name in columns]
        return Records(parsed["data"], _checked_names(columns), is_bare=True)
    if "rows" not in parsed:
        return Records([parsed])
    if extra := sorted(parsed.keys() - {"rows", "columns"}):
        raise InvalidInputError(
            f"Beside rows and columns, the JSON has {quote_all(extra)}. Put options in the query."
        )
    return Records(parsed["rows"], _checked_names(columns))


def _checked_names(columns: Any) -> list[str] | None:
    if columns is None:
        return None
    if not (isinstance(columns, list) and all(isinstance(name, str) for name in columns)):
        raise InvalidInputError("columns must be a list of names.")
    return columns


def read_json(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    return read_records(records_of(parse_rows(data, limits)), options, limits)


def read_records(sent: Records, options: ReadOptions, limits: Limits) -> Table:
    """Rows as objects, where an absent key is a blank, or as arrays in the order of `columns`."""
    rows = sent.rows
    _check_rows(rows)
    target = None
    if isinstance(rows[0], dict):
        keys = _keys_of_objects(rows, sent.columns, limits)
        target = next((tidy(key) for key in reversed(keys) if _is_common(key, rows)), None)
        cells = [list(map(operator.methodcaller("get", key), rows)) for key in keys]
    else:
        keys = list(sent.columns or map(unnamed, range(len(rows[0]))))
        limits.check_shape(len(rows), len(keys))
        check_lengths(rows, keys)
        cells = transposed(rows, len(keys))
    if not keys:
        raise InvalidInputError("The rows have no columns.")
    names = column_names(keys)
    frame = frame_of(names, cells)
    return load(Source(names, frame, len(rows), {"format": sent.format}, target=target), options)


def _check_rows(rows: Any) -> None:
    if not isinstance(rows, list):
        raise InvalidInputError("rows must be a list of objects, or of arrays beside columns.")
    if not rows:
        raise no_rows()
    row_type = dict if isinstance(rows[0], dict) else list
    if set(map(type, rows)) != {row_type}:
        index = next(index for index, row in enumerate(rows) if type(row) is not row_type)
        raise InvalidInputError(
            f"Row {index + 1} is {quote(rows[index])}. Send every row as an object, or every row "
            "as an array."
        )


def _keys_of_objects(
    rows: list[dict[str, Any]], columns: Sequence[str] | None, limits: Limits
) -> list[str]:
    keys = list(dict.fromkeys(itertools.chain(columns or (), *rows)))
    limits.check_shape(len(rows), len(keys))
    return keys if columns else _keys_in_order(rows, len(keys))


def _keys_in_order(rows: list[dict[str, Any]], count: int) -> list[str]:
    """All `count` keys. One that earlier rows lack goes before the next in its own row."""
    keys = list(rows[0])
    known = set(keys)
    for row in rows:
        if len(keys) == count:
            break
        following = None
        for key in reversed(row):
            if key not in known:
                keys.insert(len(keys) if following is None else keys.index(following), key)
                known.add(key)
            following = key
    return keys


def _is_common(key: str, rows: list[dict[str, Any]]) -> bool:
    """Whether a quarter of the rows have it. A rarer key is not taken for the target."""
    return sum(map(operator.contains, rows, itertools.repeat(key))) >= len(rows) / 4


def transposed(rows: Sequence[Sequence[Any]], width: int) -> list[list[Any]]:
    return [list(map(operator.itemgetter(index), rows)) for index in range(width)]


def frame_of(names: Sequence[str], columns: Sequence[Sequence[Any]]) -> pl.LazyFrame:
    """A `Source`'s frame, in which the columns go by their index."""
    return pl.LazyFrame({str(i): _series(name, columns[i]) for i, name in enumerate(names)})


def _series(name: str, cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {NoneType}
    if kinds & {list, dict}:
        index = next(index for index, cell in enumerate(cells) if isinstance(cell, list | dict))
        raise InvalidInputError(
            f"Row {index + 1} has a list or an object in the column {quote(name)}. "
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
    if isinstance(cell, float) and text[-4:-3] == "." and "e" not in text:
        return text + "0"
    return text
