"""Parsing JSON and JSON Lines."""

import re
from typing import Any

import orjson

from gaintree.errors import InvalidInputError

# A comment or a code fence before JSON does not make it CSV: it is JSON with a fault on line 1.
_OPENING = re.compile(rb"(?:(?:```|//)[^\n]*\n)?\s*(?:\{|\[\s*(?:[\[{\]]|$))")
_PIECE_BYTES = 1 << 17
_ROWS = re.compile(rb'\s*(?:\{.{0,65000}?"rows"\s*:\s*)?\[', re.DOTALL)
_BETWEEN_ROWS = re.compile(rb"[}\]]\s*(,)\s*[{\[]")
_NOT_A_NUMBER = re.compile(r"NaN|-?Infinity")


class Lines(list[Any]):
    """The records of a JSON Lines file."""


def looks_like_json(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def parse_json(data: bytes) -> Any:
    """One JSON value, or `Lines` if there is one on each line."""
    try:
        return (len(data) > 4 * _PIECE_BYTES and _in_pieces(data)) or orjson.loads(data)
    except orjson.JSONDecodeError as error:
        if not data.partition(b"\n")[0].rstrip().endswith((b"}", b"]")):
            raise _refusal(error, error.lineno) from None
    records = Lines()
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if line.strip():
                records.append(orjson.loads(line))
        except orjson.JSONDecodeError as error:
            raise _refusal(error, number) from None
    return records


def _in_pieces(data: bytes) -> Any:
    """A long list of rows parsed a piece at a time, or None if it does not come apart so.

    One call would hold the GIL, and with it every prediction, until it had finished. A piece that
    starts between two rows and parses also ends between two rows, so no cut goes unnoticed.
    """
    opening, end = _ROWS.match(data), data.rfind(b"]")
    if not opening:
        return None
    try:
        start = opening.end()
        whole = orjson.loads(data[:start] + data[end:])
        rows = whole.get("rows") if isinstance(whole, dict) else whole
        if rows != []:
            return None
        while start < end:
            gap = _BETWEEN_ROWS.search(data, start + _PIECE_BYTES, end)
            rows += orjson.loads(b"[%s]" % data[start : gap.start(1) if gap else end])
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
