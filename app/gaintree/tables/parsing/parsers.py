"""The quickest way to read each column, judged by its first cells.

A parser never decides a type. It only lets Polars convert the cells that are plainly numbers or
times, and marks every other cell with infinity, to be read as text.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from gaintree.domain.messages import quote
from gaintree.domain.schema.dates import EARLIEST, LATEST
from gaintree.domain.schema.numbers import COMMA, POINT, ParsedNumber, read_number
from gaintree.domain.schema.text import EXACT_WHOLE, tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.options import ReadOptions
from gaintree.tables.parsing import clocks
from gaintree.tables.table import Source

_FLOAT = re.compile(r"-?[0-9.]+(?:[eE][+-]?[0-9]+)?")
_ISO_TIME = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ])[0-9]{2}:[0-9]{2}:[0-5][0-9](?:\.[0-9]+)?(Z?)"
)


class Vocabulary:
    """Numbers the distinct texts of one column, across batches."""

    def __init__(self, expected: Iterable[str] = ()) -> None:
        """If the `expected` texts are all there are, their codes need no sorting afterwards."""
        self._categories = pl.Categories.random()
        # Polars forgets the texts as soon as no series has their type.
        self._holder = pl.Series(sorted(expected), dtype=pl.Categorical(self._categories))

    def codes(self, text: pl.Expr) -> pl.Expr:
        return text.cast(self._holder.dtype).to_physical()

    def texts(self) -> pl.Series:
        return self._categories.to_series().fill_null("")


class Parser(NamedTuple):
    pick: pl.Expr
    vocabulary: Vocabulary | None = None  # if every cell is read as a text
    mark: str | None = None  # the decimal mark that its first cells proved
    holds_times: bool = False
    is_float: bool = False  # its first cells are all floats as Polars reads them
    has_clocks: bool = False  # its texts' codes have a time of day folded in


def parser_for(name: str, head: pl.Series, source: Source, options: ReadOptions) -> Parser:
    cell, kind = pl.col(head.name), head.dtype
    if name in source.categorical:
        return text_parser(cell, kind)
    if kind.is_numeric():
        return Parser(_typed_numbers(cell, kind))
    if kind == pl.Datetime and not options.missing:
        return Parser(_seconds(cell, cell), holds_times=True)
    if kind != pl.String:
        return text_parser(cell, kind)

    texts = {text for text in head.to_list() if text}
    if texts and not options.missing and (found := _ISO_TIME.fullmatch(min(texts))):
        layout = f"%Y-%m-%d{found[1]}%H:%M:%S%.f{found[2]}"
        times = cell.str.to_datetime(layout, time_unit="ms", strict=False, cache=False)
        times = pl.when(cell.str.contains(f"^{_ISO_TIME.pattern}$")).then(times)  # it is lenient
        return Parser(_seconds(cell, times).alias(head.name), holds_times=True)
    if clocks.are_many_timestamps(texts, source.rows, options):
        days = Vocabulary()
        pick = clocks.with_clock(days.codes(clocks.at_midnight(cell)), cell)
        return Parser(pick, days, has_clocks=True)
    numbers = {text: n for text in texts if (n := read_number(tidy(text))) and n.is_amount}
    if 2 * len(numbers) < len(texts):
        return text_parser(cell, kind, texts)
    proved = {number.proves for number in numbers.values()} - {None}
    shown = proved.pop() if len(proved) == 1 else None
    mark = options.decimal or shown or (POINT if source.point_is_usual else None)
    if any(text != text.strip() for text in numbers):
        cell = cell.str.strip_chars(" ")
    if mark and (options.decimal or shown):
        cell = _ungrouped(cell, numbers, mark)
    may_be_code = not (mark and any(number.value(mark) % 1 for number in numbers.values()))
    is_float = mark == POINT and not may_be_code and all(map(_FLOAT.fullmatch, texts))
    return Parser(
        _plain_numbers(cell, mark, may_be_code).alias(head.name), None, shown, False, is_float
    )


def check_plain(name: str, kind: pl.DataType) -> None:
    if kind.is_nested():
        raise InvalidInputError(f"The column {quote(name)} holds lists or objects, not values.")


def text_parser(cell: pl.Expr, kind: pl.DataType, expected: Iterable[str] = ()) -> Parser:
    vocabulary = Vocabulary(expected)
    return Parser(vocabulary.codes(as_text(cell, kind)), vocabulary)


def _seconds(cell: pl.Expr, times: pl.Expr) -> pl.Expr:
    seconds = (times.dt.epoch("ms") // 1000).cast(pl.Float64)
    is_plain = seconds.is_between(EARLIEST, LATEST) | cell.is_null()
    return pl.when(is_plain).then(seconds).otherwise(np.inf)


def _ungrouped(cell: pl.Expr, head: dict[str, ParsedNumber], mark: str) -> pl.Expr:
    """Amounts such as $1,234.50 without sign and separators, if the first cells have any."""
    group = COMMA if mark == POINT else POINT
    sign = max((number.unit for number in head.values()), default="")
    if not sign and not any(group in text for text in head):
        return cell
    digits = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)(?:[{mark}][0-9]+)?"
    amount = f"^-?(?:[{sign}]?{digits}|{digits} ?[{sign}])$" if sign else f"^-?{digits}$"
    bare = cell.str.replace_many(dict.fromkeys([group, " ", *sign], ""))
    return pl.when(cell.str.contains(amount)).then(bare).otherwise(cell)


def _plain_numbers(text: pl.Expr, mark: str | None, may_be_code: bool) -> pl.Expr:
    """Plain numbers as floats, and infinity for a cell that needs a closer look."""
    pointed = text.str.replace(COMMA, POINT, literal=True) if mark == COMMA else text
    number = pointed.cast(pl.Float64, strict=False)
    if mark == POINT and not may_be_code:
        return pl.when(text.is_not_null()).then(number.fill_null(np.inf))
    is_plain = number.abs() < EXACT_WHOLE if may_be_code else number.is_not_null()
    if mark != POINT:
        is_plain &= ~text.str.contains(POINT, literal=True)
    if may_be_code:  # such as 007
        is_padded = text.str.starts_with("0") & (text.str.len_bytes() > 1)
        is_plain &= ~is_padded | text.str.starts_with(f"0{mark}")
    return pl.when(is_plain | text.is_null()).then(number).otherwise(np.inf)


def _typed_numbers(cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind.is_integer():
        number = cell.cast(pl.Float64)
        return pl.when(number.abs() >= EXACT_WHOLE).then(np.inf).otherwise(number).name.keep()
    # Through text, a 32-bit 0.1 becomes the 0.1 that a CSV file would hold.
    return cell if kind == pl.Float64 else cell.cast(pl.String).cast(pl.Float64)


def as_text(cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.Duration):
        return cell.dt.to_string("iso")
    return cell if kind == pl.String else cell.cast(pl.String)
