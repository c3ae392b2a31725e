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
_START_OF_ROWS = re.compile(rb'\s*+(?:\{.{0,65000}?"rows"\s*+:\s*+)?\[', re.DOTALL)
_COMMA_BETWEEN_ROWS = re.compile(rb"[}\]]\s*+(,)\s*+[{\[]")
_NOT_A_NUMBER = re.compile(r"NaN|-?Infinity")
_FILLED_LINE = re.compile(rb"\S[^\r\n]*")

_PIECE_BYTES = 2**17
_FEWEST_PIECES = 4  # shorter JSON is parsed at once
_LINES_BETWEEN_CHECKS = 10_000
# What a row and a cell count against the limit on bytes. Parsed, they take more than that.
_ROW_BYTES = 64
_CELL_BYTES = 4
_ALWAYS_ALLOWED_BYTES = 2**26
_COUNTED_AT_ONCE = 2**20

Loads = Callable[[bytes], Any]


class JsonLines(list[Any]):
    """The records of a JSON Lines file."""


def looks_like_json(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def parse_json(data: bytes, limits: Limits) -> Any:
    """One JSON value, or `JsonLines` if each line has one. Its whole numbers fit 64 bits."""
    return _parse(data, orjson.loads, limits)


def parse_rows(data: bytes, limits: Limits) -> Any:
    """The same for a table, in which a whole number keeps all its digits: it may be a code."""
    return _parse(data, _loads_exactly, limits)


def _loads_exactly(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return orjson.loads(data)  # for its error, which tells the line and the column


def _check_parsed_size(data: bytes, limits: Limits) -> None:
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
        _check_parsed_size(data, limits)
    data = data.removeprefix(codecs.BOM_UTF8)
    if len(data) > _FEWEST_PIECES * _PIECE_BYTES:
        parsed = _parse_in_pieces(data, loads, limits)
        if parsed is not None:
            return parsed
    try:
        return loads(data)
    except orjson.JSONDecodeError as error:
        first_line = _FILLED_LINE.search(data)
        may_be_json_lines = first_line and first_line[0].rstrip().endswith((b"}", b"]"))
        if not may_be_json_lines:
            raise _syntax_error(error, error.lineno) from None
    return _parse_lines(data, loads, limits)


def _parse_lines(data: bytes, loads: Loads, limits: Limits) -> JsonLines:
    records = JsonLines()
    for line in _FILLED_LINE.finditer(data):
        try:
            records.append(loads(line[0]))
        except orjson.JSONDecodeError as error:
            raise _syntax_error(error, data.count(b"\n", 0, line.start()) + 1) from None
        if len(records) % _LINES_BETWEEN_CHECKS == 0:
            limits.check_shape(len(records), columns=0)
    return records


def _parse_in_pieces(data: bytes, loads: Loads, limits: Limits) -> Any:
    """A long list of rows parsed a piece at a time, or None if it does not come apart so.

    One call would hold the GIL, and with it every prediction, until it had finished. A piece that
    starts between two rows and parses also ends between two rows, so no cut goes unnoticed.
    """
    opening = _START_OF_ROWS.match(data)
    if not opening:
        return None
    start, end = opening.end(), data.rfind(b"]")
    try:
        parsed = loads(data[:start] + data[end:])  # all but the rows, which are then added to it
        rows = parsed.get("rows") if isinstance(parsed, dict) else parsed
        if rows != []:
            return None
        while start < end:
            comma = _COMMA_BETWEEN_ROWS.search(data, start + _PIECE_BYTES, end)
            cut = comma.start(1) if comma else end
            rows.extend(loads(b"[%s]" % data[start:cut]))
            limits.check_shape(len(rows), columns=0)
            start = cut + 1
    except orjson.JSONDecodeError:
        return None
    return parsed


def _syntax_error(error: orjson.JSONDecodeError, line: int) -> InvalidInputError:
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
