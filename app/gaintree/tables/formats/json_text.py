"""Parsing JSON and JSON Lines."""

import codecs
import re
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np
import orjson

from gaintree.errors import InvalidInputError
from gaintree.tables.options import Limits

# A comment or a code fence before JSON does not make it CSV: it is JSON with a fault on line 1.
_OPENING = re.compile(rb"(?:(?:```|//)[^\n]*+\n)?\s*+(?:\{|\[\s*+(?:[\[{\]]|$))")
_PIECE_BYTES = 1 << 17
_ROWS = re.compile(rb'\s*+(?:\{.{0,65000}?"rows"\s*+:\s*+)?\[', re.DOTALL)
_BETWEEN_ROWS = re.compile(rb"[}\]]\s*+(,)\s*+[{\[]")
_NOT_A_NUMBER = re.compile(r"NaN|-?Infinity")
_FILLED_LINE = re.compile(rb"\S[^\r\n]*")
# What a row and a cell count against the limit on bytes. Parsed, they take more than that.
_ROW_BYTES, _CELL_BYTES = 64, 4
_ALWAYS_ALLOWED_BYTES = 2**26
_COUNTED_AT_ONCE = 1 << 20

Loads = Callable[[bytes], Any]


class Lines(list[Any]):
    """The records of a JSON Lines file."""


def looks_like_json(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def parse_json(data: bytes, limits: Limits) -> Any:
    """One JSON value, or `Lines` if there is one on each line. Its whole numbers fit 64 bits."""
    return _parse(data, orjson.loads, limits)


def parse_rows(data: bytes, limits: Limits) -> Any:
    """The same for a table, in which a whole number keeps all its digits: it may be a code."""
    return _parse(data, _loads_exactly, limits)


def _loads_exactly(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return orjson.loads(data)  # for its error, which tells the line and the column


def _check_room(data: bytes, limits: Limits) -> None:
    """Judged by the brackets and commas, since a tiny row takes twenty times its text in memory."""
    size = 0
    for start in range(0, len(data), _COUNTED_AT_ONCE):
        part = np.frombuffer(data, np.uint8)[start : start + _COUNTED_AT_ONCE]
        rows = np.count_nonzero(part == ord("[")) + np.count_nonzero(part == ord("{"))
        size += int(rows * _ROW_BYTES + np.count_nonzero(part == ord(",")) * _CELL_BYTES)
        if size > _ALWAYS_ALLOWED_BYTES:
            limits.check_bytes(size, "The JSON's rows need")


def _parse(data: bytes, loads: Loads, limits: Limits) -> Any:
    if len(data) > _COUNTED_AT_ONCE:
        _check_room(data, limits)
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return (len(data) > 4 * _PIECE_BYTES and _in_pieces(data, loads, limits)) or loads(data)
    except orjson.JSONDecodeError as error:
        first = _FILLED_LINE.search(data)
        if not (first and first[0].rstrip().endswith((b"}", b"]"))):
            raise _refusal(error, error.lineno) from None
    records = Lines()
    for line in _FILLED_LINE.finditer(data):
        try:
            records.append(loads(line[0]))
        except orjson.JSONDecodeError as error:
            raise _refusal(error, data.count(b"\n", 0, line.start()) + 1) from None
        if len(records) % 10_000 == 0:
            limits.check_shape(len(records), 0)
    return records


def _in_pieces(data: bytes, loads: Loads, limits: Limits) -> Any:
    """A long list of rows parsed a piece at a time, or None if it does not come apart so.

    One call would hold the GIL, and with it every prediction, until it had finished. A piece that
    starts between two rows and parses also ends between two rows, so no cut goes unnoticed.
    """
    opening, end = _ROWS.match(data), data.rfind(b"]")
    if not opening:
        return None
    try:
        start = opening.end()
        whole = loads(data[:start] + data[end:])
        rows = whole.get("rows") if isinstance(whole, dict) else whole
        if rows != []:
            return None
        while start < end:
            gap = _BETWEEN_ROWS.search(data, start + _PIECE_BYTES, end)
            rows += loads(b"[%s]" % data[start : gap.start(1) if gap else end])
            limits.check_shape(len(rows), 0)
            start = gap.end(1) if gap else end
    except orjson.JSONDecodeError:
        return None
    return whole


def _refusal(error: orjson.JSONDecodeError, line: int) -> InvalidInputError:
    if error.doc.startswith(("```", "//")):
        return InvalidInputError(
            "JSON has no comments or code fences. Remove them, from line 1 on."
        )
    where = f"line {line}, column {error.colno}"
    if _NOT_A_NUMBER.match(error.doc, error.pos):
        return InvalidInputError(f"JSON has no NaN or Infinity ({where}). Send null instead.")
    if "depth" in error.msg or "recursion" in error.msg:
        return InvalidInputError("The JSON is nested deeper than the limit of 1,024 levels.")
    return InvalidInputError(f"The JSON is not valid at {where}: {error.msg}.")
