"""Turning what the caller has into bytes, for the client and for `gaintree.fit` alike."""

import io
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

Row = Mapping[str, Any] | Sequence[Any]
# A path, a file's bytes, one row, many rows, or a pandas or Polars data frame.
Table = str | os.PathLike[str] | bytes | Mapping[str, Any] | Sequence[Row] | Any
Output = str | os.PathLike[str] | IO[bytes]

_INFINITIES = (math.inf, -math.inf)
_ALWAYS_PLAIN = frozenset({str, bool, type(None)})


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
        columns, rows = [str(name) for name in frame.columns], _json(_pandas_rows(frame))
    else:
        rows = _rows_json([table] if isinstance(table, Mapping) else table)
    named = b"" if columns is None else b',"columns":%s' % _json(list(columns))
    return Payload(b'{"rows":%s%s}' % (rows, named), given, is_json=True)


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


def _pandas_rows(frame: Any) -> list[list[Any]]:
    """Each cell as a CSV file would hold it."""
    cells = frame.to_numpy(object, copy=True)
    for place, kind in enumerate(frame.dtypes):
        if kind.kind == "f":
            width = getattr(kind, "itemsize", 8)
            numbers = frame.iloc[:, place].to_numpy(f"f{width}", na_value=math.nan)
            if width < 8:  # through text, a 32-bit 0.1 stays the 0.1 that was meant
                cells[:, place] = numbers.astype(str).astype(float)
            for infinity in _INFINITIES:
                cells[numbers == infinity, place] = str(infinity)
        elif kind == "object":
            cells[:, place] = _spelled(cells[:, place].tolist())
    rows: list[list[Any]] = cells.tolist()
    return rows


def _json(value: object) -> bytes:
    return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)


def _rows_json(rows: Any) -> bytes:
    """orjson writes an infinity as null, which means unknown, and refuses a long whole number."""
    with suppress(orjson.JSONEncodeError):
        if b"null" not in (content := _json(rows)):
            return content
    return _json(_spelled(rows))


def _spelled(value: Any) -> Any:
    """The value, with the numbers that JSON cannot hold as texts."""
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return [part if type(part) in _ALWAYS_PLAIN else _spelled(part) for part in value]
    if isinstance(value, Mapping):
        return dict(zip(value, _spelled(list(value.values())), strict=True))
    if isinstance(value, int):
        return value if abs(value) < 2**63 else str(value)
    is_number = isinstance(value, float | Decimal | Real)
    return str(float(value)) if is_number and value in _INFINITIES else value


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
