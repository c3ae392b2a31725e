"""The quickest way to read each column, judged by its first cells.

A parser never decides a type. It only lets Polars convert the cells that are plainly numbers or
timestamps, and gives infinity for every other cell, which is then read as a text.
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
from gaintree.tables.parsing import timestamps
from gaintree.tables.table import Source

_NOT_PLAIN = np.inf
_FLOAT = re.compile(r"-?[0-9.]+(?:[eE][+-]?[0-9]+)?")
_ISO_TIMESTAMP = re.compile(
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
    expression: pl.Expr  # gives a number for each cell
    vocabulary: Vocabulary | None = None  # if every cell is read as a text, and given as its code
    decimal: str | None = None  # the decimal mark that its first cells proved
    holds_timestamps: bool = False
    is_float: bool = False  # its first cells are all floats as Polars reads them
    packs_times_of_day: bool = False  # into its codes


def parser_for(name: str, first_cells: pl.Series, source: Source, options: ReadOptions) -> Parser:
    key, dtype = first_cells.name, first_cells.dtype
    cell = pl.col(key)
    if name in source.categorical:
        return text_parser(cell, dtype)
    if dtype.is_numeric():
        return Parser(_typed_numbers(cell, dtype))
    if dtype == pl.Datetime and not options.missing:
        return Parser(_seconds(cell, cell), holds_timestamps=True)
    if dtype != pl.String:
        return text_parser(cell, dtype)

    texts = {text for text in first_cells.to_list() if text}
    if texts and not options.missing and (example := _ISO_TIMESTAMP.fullmatch(min(texts))):
        return _iso_timestamp_parser(key, example)
    if timestamps.are_many_timestamps(texts, source.rows, options):
        dates = Vocabulary()
        expression = timestamps.pack_time_of_day(dates.codes(timestamps.at_midnight(cell)), cell)
        return Parser(expression, dates, packs_times_of_day=True)
    return _number_parser(key, texts, source, options) or text_parser(cell, dtype, texts)


def text_parser(cell: pl.Expr, dtype: pl.DataType, expected: Iterable[str] = ()) -> Parser:
    vocabulary = Vocabulary(expected)
    return Parser(vocabulary.codes(as_text(cell, dtype)), vocabulary)


def as_text(cell: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if isinstance(dtype, pl.Duration):
        return cell.dt.to_string("iso")
    return cell if dtype == pl.String else cell.cast(pl.String)


def check_plain(name: str, dtype: pl.DataType) -> None:
    if dtype.is_nested():
        raise InvalidInputError(f"The column {quote(name)} holds lists or objects, not values.")


def _typed_numbers(cell: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_integer():
        number = cell.cast(pl.Float64)
        return pl.when(number.abs() >= EXACT_WHOLE).then(_NOT_PLAIN).otherwise(number).name.keep()
    # Through text, a 32-bit 0.1 becomes the 0.1 that a CSV file would hold.
    return cell if dtype == pl.Float64 else cell.cast(pl.String).cast(pl.Float64)


def _iso_timestamp_parser(key: str, example: re.Match[str]) -> Parser:
    cell = pl.col(key)
    separator, zone = example.groups()
    layout = f"%Y-%m-%d{separator}%H:%M:%S%.f{zone}"
    leniently = cell.str.to_datetime(layout, time_unit="ms", strict=False, cache=False)
    datetimes = pl.when(cell.str.contains(f"^{_ISO_TIMESTAMP.pattern}$")).then(leniently)
    return Parser(_seconds(cell, datetimes).alias(key), holds_timestamps=True)


def _seconds(cell: pl.Expr, datetimes: pl.Expr) -> pl.Expr:
    seconds = (datetimes.dt.epoch("ms") // 1000).cast(pl.Float64)
    is_plain = seconds.is_between(EARLIEST, LATEST) | cell.is_null()
    return pl.when(is_plain).then(seconds).otherwise(_NOT_PLAIN)


def _number_parser(
    key: str, first_texts: set[str], source: Source, options: ReadOptions
) -> Parser | None:
    """None unless half of the first texts are numbers."""
    numbers = {
        text: number
        for text in first_texts
        if (number := read_number(tidy(text))) and number.is_amount
    }
    if len(numbers) < len(first_texts) / 2:
        return None
    proofs = {number.proved_decimal for number in numbers.values()} - {None}
    proved = proofs.pop() if len(proofs) == 1 else None

    cell = pl.col(key)
    if any(text != text.strip() for text in numbers):
        cell = cell.str.strip_chars(" ")
    decimal = options.decimal or proved
    if decimal:
        cell = _without_grouping(cell, numbers, decimal)
    elif source.point_is_usual:
        decimal = POINT

    has_fractions = decimal is not None and any(n.value(decimal) % 1 for n in numbers.values())
    return Parser(
        _plain_numbers(cell, decimal, may_be_codes=not has_fractions).alias(key),
        decimal=proved,
        is_float=decimal == POINT and has_fractions and all(map(_FLOAT.fullmatch, first_texts)),
    )


def _without_grouping(cell: pl.Expr, numbers: dict[str, ParsedNumber], decimal: str) -> pl.Expr:
    """Amounts such as $1,234.50 as 1234.50, if the first cells have any such."""
    thousands = COMMA if decimal == POINT else POINT
    currency = max((number.unit for number in numbers.values()), default="")
    if not currency and not any(thousands in text for text in numbers):
        return cell
    whole = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+)"
    amount = rf"{whole}(?:[{decimal}][0-9]+)?"
    if currency:
        amount = f"(?:[{currency}]?{amount}|{amount} ?[{currency}])"
    bare = cell.str.replace_many(dict.fromkeys([thousands, " ", *currency], ""))
    return pl.when(cell.str.contains(f"^-?{amount}$")).then(bare).otherwise(cell)


def _plain_numbers(text: pl.Expr, decimal: str | None, may_be_codes: bool) -> pl.Expr:
    """Plain numbers as floats. Codes, such as 007 or one of twenty digits, are not plain."""
    with_point = text.str.replace(COMMA, POINT, literal=True) if decimal == COMMA else text
    number = with_point.cast(pl.Float64, strict=False)
    if decimal == POINT and not may_be_codes:
        return pl.when(text.is_not_null()).then(number.fill_null(_NOT_PLAIN))
    is_plain = number.abs() < EXACT_WHOLE if may_be_codes else number.is_not_null()
    if decimal != POINT:
        is_plain &= ~text.str.contains(POINT, literal=True)
    if may_be_codes:
        has_leading_zero = text.str.starts_with("0") & (text.str.len_bytes() > 1)
        is_plain &= ~has_leading_zero | text.str.starts_with(f"0{decimal}")
    return pl.when(is_plain | text.is_null()).then(number).otherwise(_NOT_PLAIN)
