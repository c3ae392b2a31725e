"""Turning what the caller has into the body of a request."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import orjson

Row = Mapping[str, Any] | Sequence[Any]
# A path, a file's bytes, one row, many rows, or a pandas or Polars data frame.
Table = str | os.PathLike[str] | bytes | Mapping[str, Any] | Sequence[Row] | Any

_JSON = {"content-type": "application/json"}
_FILE = {"content-type": "application/octet-stream"}


@contextmanager
def request_with(table: Table, options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The arguments of an httpx request that sends this table with these options."""
    given = {name: value for name, value in options.items() if value is not None}
    columns = given.pop("columns", None)
    if isinstance(weights := given.get("class_weight"), Mapping):
        given["class_weight"] = orjson.dumps({str(k): v for k, v in weights.items()}).decode()
    if isinstance(table, str | os.PathLike):
        with Path(table).open("rb") as file:
            yield {"content": file, "params": given, "headers": _FILE}
    elif isinstance(table, bytes):
        yield {"content": table, "params": given, "headers": _FILE}
    elif hasattr(table, "write_parquet"):
        packed = io.BytesIO()
        table.write_parquet(packed, compression="lz4")
        yield {"content": packed.getvalue(), "params": given, "headers": _FILE}
    else:
        if hasattr(table, "to_numpy"):
            frame: Any = table
            columns, table = [str(name) for name in frame.columns], frame.to_numpy(object).tolist()
        body = {"rows": [table] if isinstance(table, Mapping) else table}
        body |= {} if columns is None else {"columns": list(columns)}
        content = orjson.dumps(body, _plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
        yield {"content": content, "params": given, "headers": _JSON}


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
