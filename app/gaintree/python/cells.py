"""Python's, NumPy's and pandas' values as *plain* cells: texts, finite numbers, booleans and None.

A server is sent them as JSON, by `rows_json`. In this process `plain_rows` gives the same cells
that the server would parse. The client uses this module, so it does not import NumPy.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache
from numbers import Real
from typing import Any

import orjson

_INFINITIES = (math.inf, -math.inf)
_ALWAYS_PLAIN = frozenset({str, bool, type(None)})
_LONG = 2**63  # a whole number of this size does not fit JSON's 64 bits, and becomes a text
_NUMPY_INTEGERS = ("int8", "int16", "int32", "int64")
_PANDAS_BLANKS = ("NAType", "NaTType")


def plain_rows(rows: Any) -> Any:
    """A new list of these rows, or of a matrix's, with plain cells. It may also be one row."""
    if _is_array_of_plain_numbers(rows):
        return rows.tolist()
    if _is_array(rows) and (rows.dtype.kind in "OU" or rows.dtype == "float64"):
        rows = rows.tolist()
    if isinstance(rows, list | tuple):
        return [_plain_row(row) for row in rows]
    return as_sent(rows)


def plain_cells(cells: Iterable[Any]) -> list[Any]:
    plain = list(cells)
    for place, cell in _converted(enumerate(plain)).items():
        plain[place] = cell
    return plain


def as_sent(value: Any) -> Any:
    """What a server would parse. This gives a meaning to every type, however rare."""
    return orjson.loads(rows_json(value))


def pandas_rows(frame: Any) -> list[list[Any]]:
    """The frame's rows. Their cells are not plain yet."""
    cells = frame.to_numpy(object, copy=True)
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8:
            numbers = frame.iloc[:, place].to_numpy(f"f{dtype.itemsize}", na_value=math.nan)
            # Through text, a 32-bit 0.1 stays the 0.1 that was meant.
            cells[:, place] = numbers.astype(str).astype(float)
    rows: list[list[Any]] = cells.tolist()
    return rows


def rows_json(rows: Any) -> bytes:
    """orjson refuses a long whole number, and writes an infinity as null, which means unknown.
    Only after a refusal or a null are the rows searched for such numbers."""
    with suppress(orjson.JSONEncodeError):
        content = _dumps(rows)
        if b"null" not in content:
            return content
    return _dumps(_odd_numbers_as_texts(rows))


def _is_array(value: Any) -> bool:
    return type(value).__name__ == "ndarray"


def _is_array_of_plain_numbers(value: Any) -> bool:
    if not _is_array(value):
        return False
    if value.dtype == "float64":
        return bool((abs(value) < math.inf).all())
    return value.dtype.kind in "iub"


def _plain_row(row: Any) -> Any:
    """A dictionary is copied only if it has to change."""
    if isinstance(row, list | tuple):
        return plain_cells(row)
    if type(row) is dict and _has_text_keys(row):
        converted = _converted(row.items())
        return row | converted if converted else row
    (plain,) = plain_cells([row])
    return plain


def _has_text_keys(row: dict[Any, Any]) -> bool:
    """Joining the keys is several times as quick as asking each for its type."""
    try:
        "".join(row)
    except TypeError:
        return False
    return True


def _converted(cells: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """The plain form of each cell that is not plain already, by its key or its place."""
    converted = {}
    for key, cell in cells:
        kind: type = type(cell)
        if kind is float:
            if math.isfinite(cell):
                continue
        elif kind in _ALWAYS_PLAIN or (kind is int and abs(cell) < _LONG):
            continue
        converted[key] = _converter(kind)(cell)
    return converted


@cache
def _converter(kind: type) -> Callable[[Any], Any]:
    if issubclass(kind, float):  # as NumPy's float64 is too
        return _plain_float
    if kind.__name__ in _NUMPY_INTEGERS:
        return int
    if kind.__name__ in _PANDAS_BLANKS:
        return lambda _: None
    if issubclass(kind, date):
        return kind.isoformat
    return as_sent


def _plain_float(number: float) -> float | str | None:
    if math.isfinite(number):
        return float(number)
    return None if math.isnan(number) else str(float(number))


def _dumps(value: object) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, default=_dumpable, option=options)


def _dumpable(value: object) -> object:
    """In place of a value that orjson does not know. It writes NaN as null by itself."""
    if type(value).__name__ in _PANDAS_BLANKS:
        return None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, tuple):  # a named one
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _odd_numbers_as_texts(value: Any) -> Any:
    """The value, with its infinities and long whole numbers as texts."""
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return [x if type(x) in _ALWAYS_PLAIN else _odd_numbers_as_texts(x) for x in value]
    if isinstance(value, Mapping):
        return dict(zip(value, _odd_numbers_as_texts(list(value.values())), strict=True))
    if isinstance(value, int):
        return value if abs(value) < _LONG else str(value)
    if isinstance(value, float | Decimal | Real) and value in _INFINITIES:
        return str(float(value))
    return value
