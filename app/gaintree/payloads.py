"""Turning what the caller has into bytes, for the client and for `gaintree.fit` alike."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

Row = Mapping[str, Any] | Sequence[Any]
# A path, a file's bytes, one row, many rows, or a pandas or Polars data frame.
Table = str | os.PathLike[str] | bytes | Mapping[str, Any] | Sequence[Row] | Any
Output = str | os.PathLike[str] | IO[bytes]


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
    if hasattr(table, "write_parquet"):
        packed = io.BytesIO()
        table.write_parquet(packed, compression="lz4")
        return Payload(packed.getvalue(), given)
    if hasattr(table, "to_numpy"):
        frame: Any = table
        columns, table = [str(name) for name in frame.columns], frame.to_numpy(object).tolist()
    body = {"rows": [table] if isinstance(table, Mapping) else table}
    body |= {} if columns is None else {"columns": list(columns)}
    content = orjson.dumps(body, _plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    return Payload(content, given, is_json=True)


def write(chunks: Iterable[bytes], output: Output) -> None:
    if isinstance(output, str | os.PathLike):
        with Path(output).open("wb") as file:
            file.writelines(chunks)
    else:
        output.writelines(chunks)


def _plain(value: object) -> object:
    """What JSON can hold of a value that orjson does not know. It writes NaN as null by itself."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
