"""Turning what the caller has into bytes, for the client and for `gaintree.fit` alike."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

from gaintree.errors import InvalidInputError
from gaintree.process.forking import with_polars
from gaintree.python.cells import pandas_json, rows_json

Row = Mapping[str, Any] | Sequence[Any]
# A path, a file's bytes, one row, many rows, or a pandas or Polars data frame.
Table = str | os.PathLike[str] | bytes | Mapping[str, Any] | Sequence[Row] | Any
Output = str | os.PathLike[str] | IO[bytes]

FEW_CELLS = 50_000  # up to here, rows are quicker than setting up a Parquet file


class Payload(NamedTuple):
    content: bytes | Path
    options: dict[str, Any]
    is_json: bool = False


def payload_of(table: Table, options: Mapping[str, Any]) -> Payload:
    given = {name: value for name, value in options.items() if value is not None}
    columns = given.pop("columns", None)
    if isinstance(weights := given.get("class_weight"), Mapping):
        given["class_weight"] = orjson.dumps({str(k): v for k, v in weights.items()}).decode()
    if isinstance(table, str | os.PathLike):
        return Payload(Path(table), given)
    if isinstance(table, bytes):
        return Payload(table, given)
    table = _framed(table)
    if hasattr(table, "write_parquet") or _is_large_pandas(table):
        return Payload(_parquet(table), given)
    if hasattr(table, "iloc"):
        columns, rows = [str(name) for name in table.columns.tolist()], pandas_json(table)
    else:
        rows = rows_json([table] if isinstance(table, Mapping) else table)
    named = b"" if columns is None else b',"columns":%s' % rows_json(list(columns))
    return Payload(b'{"rows":%s%s}' % (rows, named), given, is_json=True)


def frame_of_answers(table: Table, score: Callable[[Table], tuple[bytes, str | None]]) -> Any:
    """`score` gives the answers to a table as Parquet, and the id of the model that made them."""
    from gaintree.python.frames import answers_frame

    table = _framed(table)
    if isinstance(table, list | tuple) and not table:
        raise InvalidInputError("There are no rows. For an empty answer, give an empty frame.")
    index = table.index if hasattr(table, "iloc") else None
    # No rows as JSON would get a reply that names no classes.
    parquet, model_id = score(_parquet(table) if index is not None and table.empty else table)
    return with_polars(answers_frame, parquet, index, model_id)


def for_training(table: Table, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with a pandas frame's `Categorical` columns listed: JSON has no such type."""
    if not hasattr(table, "select_dtypes"):
        return dict(options)

    def listed(option: str) -> list[str]:
        names = options.get(option) or []
        return [names] if isinstance(names, str) else list(names)

    frame: Any = table
    settled = {
        str(name).lower() for o in ("ignore", "numeric", "categorical") for name in listed(o)
    }
    declared = [str(name) for name in frame.select_dtypes("category").columns]
    added = [name for name in declared if name.lower() not in settled]
    return {**options, "categorical": listed("categorical") + added} if added else dict(options)


def write(chunks: Iterable[bytes], output: Output) -> None:
    if isinstance(output, str | os.PathLike):
        with Path(output).open("wb") as file:
            file.writelines(chunks)
    else:
        output.writelines(chunks)


def _framed(table: Table) -> Any:
    """A pandas Series is one row."""
    row: Any = table
    return row.to_frame().T if hasattr(row, "iloc") and row.ndim == 1 else row


def _is_large_pandas(table: Any) -> bool:
    """And fit for a file, which has no lists and no name twice. Among rows those may go unused."""
    if not (hasattr(table, "iloc") and table.size > FEW_CELLS and table.columns.is_unique):
        return False
    objects = (column.tolist() for _, column in table.items() if column.dtype == "object")
    kinds = {kind for cells in objects for kind in set(map(type, cells))}
    return not any(issubclass(kind, Sized) and not issubclass(kind, str) for kind in kinds)


def _parquet(frame: Any) -> bytes:
    from gaintree.python.frames import (
        as_parquet,  # Polars is slow to load, and most calls need none
    )

    # Whoever holds a Polars frame uses Polars in this process already.
    return with_polars(as_parquet, frame) if hasattr(frame, "iloc") else as_parquet(frame)
