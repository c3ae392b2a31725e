"""The tables, options and destinations that a caller gives, to the client and the library alike.

Both take a table by columns or by rows under the same rule, so it means the same to both.
"""

import os
from collections.abc import Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import IO, Any

from gaintree.errors import InvalidInputError
from gaintree.python.cells import as_sent, pandas_rows, rows_json

Row = Mapping[str, Any] | Sequence[Any]
# A path, a file's bytes, one row, many rows, or a pandas or Polars data frame.
TableLike = str | os.PathLike[str] | bytes | Row | Sequence[Row] | Any
Destination = str | os.PathLike[str] | IO[bytes]

FEW_CELLS = 50_000  # up to here, a pandas frame is quicker to take by rows than by columns


def is_pandas(value: object) -> bool:
    """Whether it is a frame or a Series. pandas is not imported to find out."""
    return hasattr(value, "iloc")


def is_polars_frame(value: object) -> bool:
    return hasattr(value, "write_parquet")


def series_as_frame(table: Any) -> Any:
    """A pandas Series is one row. Any other table is returned as it is."""
    return table.to_frame().T if is_pandas(table) and table.ndim == 1 else table


def is_taken_by_columns(table: Any) -> bool:
    """A column holds no lists, and has a name of its own. Among rows, such a one may go unused."""
    if not is_pandas(table):
        return is_polars_frame(table)
    return table.size > FEW_CELLS and table.columns.is_unique and not _holds_lists(table)


def is_empty_pandas(table: Any) -> bool:
    """For a frame of answers it is taken by columns, since no rows would make no table."""
    return is_pandas(table) and bool(table.empty)


def rows_of(table: Any, options: Mapping[str, Any]) -> tuple[Any, list[Any] | None]:
    """The rows of a table that is not taken by columns, and the names of their cells if known."""
    if is_pandas(table):
        return pandas_rows(table), [str(name) for name in table.columns.tolist()]
    rows = [table] if isinstance(table, Mapping) else table
    columns = options.get("columns")
    return rows, None if columns is None else list(columns)


def api_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are set, as the API takes them. `columns` belongs to the table."""
    given = plain_options(options)
    given.pop("columns", None)
    return {name: _with_json_texts(value) for name, value in given.items() if value != {}}


def _with_json_texts(value: Any) -> Any:
    """A query holds no objects, so a mapping goes as JSON text."""
    if isinstance(value, list):
        return [_with_json_texts(item) for item in value if item != {}]
    return rows_json(value).decode() if isinstance(value, dict) else value


def plain_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are set, in Python's own types: a list for an `Index`, a set or a generator."""
    return {name: _plain_option(value) for name, value in options.items() if value is not None}


def _plain_option(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain_option(part) for key, part in value.items()}
    if getattr(value, "ndim", None) == 0:  # a NumPy scalar, as a grid search may give
        return as_sent(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_plain_option(item) for item in value]
    return value


def answers_index(table: Any) -> Any:
    """The index for a frame of answers: that of a pandas frame, or None for any other table."""
    if isinstance(table, list | tuple) and not table:
        raise InvalidInputError("There are no rows. For an empty answer, give an empty frame.")
    return table.index if is_pandas(table) else None


def write(chunks: Iterable[bytes], destination: Destination) -> None:
    if isinstance(destination, str | os.PathLike):
        with Path(destination).open("wb") as file:
            file.writelines(chunks)
    else:
        destination.writelines(chunks)


def as_list(option: Any) -> list[Any]:
    """An option that takes a list may also be given one item, or None."""
    if option is None:
        return []
    is_one = isinstance(option, str | Mapping) or not isinstance(option, Iterable)
    return [option] if is_one else list(option)


def holds_arrow_lists(dtype: Any) -> bool:
    """Whether a pandas column's type is one of Arrow's lists, structs or maps."""
    return dtype.type in (list, dict)


def _holds_lists(frame: Any) -> bool:
    types: set[type] = set()
    for _, column in frame.items():
        if holds_arrow_lists(column.dtype):
            return True
        if column.dtype == "object":
            types.update(map(type, column.tolist()))
    return any(issubclass(kind, Sized) and not issubclass(kind, str) for kind in types)
