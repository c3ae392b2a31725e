"""Rows of Python, NumPy and pandas values as JSON."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any

import orjson

_INFINITIES = (math.inf, -math.inf)
_ALWAYS_PLAIN = frozenset({str, bool, type(None)})


def plain_cells(cells: list[Any]) -> list[Any]:
    """Each as the text, number, boolean or None that a server would be sent."""
    plain: list[Any] = orjson.loads(rows_json(cells))
    return plain


def pandas_json(frame: Any) -> bytes:
    """Its rows, with each cell as a CSV file would hold it."""
    cells = frame.to_numpy(object, copy=True)
    for place, kind in enumerate(frame.dtypes):
        if kind.kind == "f" and getattr(kind, "itemsize", 8) < 8:
            numbers = frame.iloc[:, place].to_numpy(f"f{kind.itemsize}", na_value=math.nan)
            # Through text, a 32-bit 0.1 stays the 0.1 that was meant.
            cells[:, place] = numbers.astype(str).astype(float)
    return rows_json(cells.tolist())


def _json(value: object) -> bytes:
    return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)


def rows_json(rows: Any) -> bytes:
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
