"""A column as a model knows it: its type, its vocabulary and how its cells are written."""

import math
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from gaintree.domain.schema.dates import DAY, YEAR_FIRST, date_text, read_date
from gaintree.domain.schema.numbers import COMMA, POINT, read_number, read_scaled
from gaintree.domain.schema.text import (
    UNKNOWN,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    cell_text,
    number_text,
    straight,
    tidy,
)
from gaintree.domain.schema.times import read_time, time_text

FeatureType = Literal["numeric", "categorical", "boolean", "date", "time"]

NEVER_SEEN = -1.0  # the code of a category that training did not have
_FLOAT_MAX = sys.float_info.max
_LARGEST_SHOWN_WHOLE = 1e15  # any reader of JSON takes a smaller one exactly


class CellError(ValueError):
    """A cell that has no meaning in its column. The message continues "the cell …"."""


@dataclass(frozen=True)
class Feature:
    name: str
    type: FeatureType
    missing: int = 0  # unknown cells in training
    categories: tuple[str, ...] = ()  # a value's code is its index here
    case_sensitive: bool = False
    blanks: tuple[str, ...] = ()  # further texts that mean unknown, in lower case
    decimal: str | None = None  # how to read 1,234 and 1.234
    unit: str = ""  # the sign or word that its numbers carried
    date_order: str | None = None  # how to read 01/02/2024
    has_time: bool = False  # its dates have a time of day
    is_scaled: bool = False  # 130K is 130,000
    flag: tuple[float, ...] = ()  # the two values of a number that took only two, such as 0 and 1

    @property
    def is_ordered(self) -> bool:
        return self.type in ("numeric", "date", "time")

    @cached_property
    def codes(self) -> dict[str, float]:
        """The code of each category, by its key and by the other keys that stand for it."""
        codes = {
            category_key(label, self.case_sensitive): float(code)
            for code, label in enumerate(self.categories)
        }
        for key, code in list(codes.items()):
            codes.setdefault(straight(key), code)
            if key[:1] == key[-1:] == "'":  # a file's reader may take these for its quotes
                codes.setdefault(category_key(key[1:-1], self.case_sensitive), code)
        for digit, word in (("0", "false"), ("1", "true")):  # databases write one for the other
            if self.type == "boolean" and word in codes:
                codes[digit] = codes[word]
            elif self.has_number_labels and digit in codes:
                codes[word] = codes[digit]
        return codes

    @cached_property
    def has_number_labels(self) -> bool:
        """Whether it is categories that are all plain numbers."""
        return bool(self.categories) and all(map(_is_plain_number, self.categories))

    @cached_property
    def blank_numbers(self) -> list[float]:
        """Numbers that stand for unknown, such as -999."""
        numbers = map(read_number, self.blanks)
        return [number.value(POINT) for number in numbers if number and not number.unit]

    def encode(self, cell: object) -> float:
        """A cell as the tree compares it: a number or a code, NaN if unknown, or NEVER_SEEN."""
        if cell is None or cell != cell:  # NaN, of whatever type
            return math.nan
        if not isinstance(cell, str | int | float):
            raise CellError("is a list or an object. Send one plain value for each column.")
        if self.type == "numeric" and not isinstance(cell, str | bool) and abs(cell) <= _FLOAT_MAX:
            return math.nan if cell in self.blank_numbers else float(cell)
        text = tidy(cell_text(cell))
        lower = text.lower()
        if text in UNKNOWN or lower in self.blanks:
            return math.nan
        if (self.is_ordered or self.has_number_labels) and lower in UNKNOWN_AMONG_NUMBERS:
            return math.nan
        decimal = self.decimal if isinstance(cell, str) else POINT
        if self.type == "numeric":
            value = self._number(text, decimal)
            return math.nan if value in self.blank_numbers else value
        if self.type == "date":
            return self._date(text)
        if self.type == "time":
            return _time(text)
        if self.has_number_labels and (number := read_number(text)) and not number.has_word:
            text = number_text(number.value(decimal))
        key = category_key(text, self.case_sensitive)
        return self.codes.get(key if key in self.codes else straight(key), NEVER_SEEN)

    def show(self, value: float) -> str | float:
        """An encoded value, or a threshold, in the user's terms."""
        if self.type == "numeric":
            is_whole = value % 1 == 0 and abs(value) < _LARGEST_SHOWN_WHOLE
            return int(value) if is_whole else float(value)
        if self.type == "date":
            return date_text(value, self.has_time)
        if self.type == "time":
            return time_text(value)
        return self.categories[int(value)]

    def _number(self, text: str, decimal: str | None) -> float:
        number = read_scaled(text) if self.is_scaled else read_number(text)
        if number is None or (number.has_word and number.unit != self.unit):
            raise CellError("is not a number. Send a number, or null or a blank if it is unknown.")
        if number.is_ambiguous and decimal is None and COMMA in text:
            either = f"{number_text(number.with_point)} or {number_text(number.with_comma)}"
            raise CellError(f"could be {either}. Set decimal to '.' or ','.")
        return number.value(decimal)

    def _date(self, text: str) -> float:
        date = read_date(text, self.date_order == YEAR_FIRST)
        if date is None:
            raise CellError("is not a date. Write it like 2024-03-25.")
        if date.is_ambiguous and not (self.date_order or date.usual_order):
            raise CellError("could have its day or its month first. Set date_order to dmy or mdy.")
        seconds = date.value(self.date_order)
        return seconds if self.has_time else seconds // DAY * DAY


def _is_plain_number(label: str) -> bool:
    number = read_number(label)
    return number is not None and number_text(number.value(POINT)) == label


def _time(text: str) -> float:
    seconds = read_time(text)
    if seconds is None:
        raise CellError("is not a time. Write it like 07:30 or 36:15:00.")
    return seconds
