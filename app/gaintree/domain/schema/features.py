"""A column as a model knows it: its type, its vocabulary and how its cells are written."""

import math
import struct
import sys
from dataclasses import dataclass
from typing import overload

import numpy as np

from gaintree.domain.schema.dates import DAY, YEAR_FIRST, date_text, read_date
from gaintree.domain.schema.numbers import COMMA, POINT, read_number, read_scaled
from gaintree.domain.schema.text import (
    BOOLEAN_LETTERS,
    BOOLEAN_SPELLINGS,
    BOOLEANS,
    UNKNOWN,
    UNKNOWN_AMONG_NUMBERS,
    category_key,
    cell_text,
    number_text,
    straight,
    tidy,
)
from gaintree.domain.schema.times import read_time_or_amount, time_text
from gaintree.domain.threads import unlocked_property
from gaintree.domain.types import Flags, Floats
from gaintree.types.base import FeatureType

NEVER_SEEN = -1.0  # the code of a category that training did not have
# Such a label has no place in an order. This is a NaN, so every threshold takes it for unknown;
# its payload, which copying keeps, tells it from a blank.
_NEVER_SEEN_BITS = 0x7FF8_0000_0000_0001
NEVER_SEEN_ORDINAL: float = struct.unpack("d", struct.pack("Q", _NEVER_SEEN_BITS))[0]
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
    takes_letters: bool = True  # t and f stand for true and false; not in older models

    @property
    def is_ordered(self) -> bool:
        """Whether it is split at thresholds, and not into sets of categories."""
        return self.type in ("numeric", "date", "time", "ordinal")

    @property
    def has_labels(self) -> bool:
        """Whether a cell is one of `categories`, and is encoded as its index there."""
        return self.type in ("categorical", "boolean", "ordinal")

    @property
    def n_unordered_categories(self) -> int:
        """How many categories a learner sees. To it, an ordinal feature is a number."""
        return 0 if self.is_ordered else len(self.categories)

    @unlocked_property
    def is_boolean(self) -> bool:
        """Whether its values are false and true, in an order or not."""
        if self.type == "ordinal":
            labels = {label.lower() for label in self.categories}
            return labels <= set(BOOLEANS) or labels <= BOOLEAN_LETTERS.keys()
        return self.type == "boolean"

    @unlocked_property
    def has_number_blanks(self) -> bool:
        """Whether texts such as NA mean unknown. Among words they may be real values."""
        return not self.has_labels or self.has_number_labels

    @unlocked_property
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
        # Databases write one for the other.
        for short, word in BOOLEAN_SPELLINGS.items():
            if short in codes and (self.is_boolean or self.has_number_labels):
                codes.setdefault(word, codes[short])
        for short, word in BOOLEAN_SPELLINGS.items():
            if self.is_boolean and word in codes and (self.takes_letters or short.isdigit()):
                codes[short] = codes[word]
        return codes

    @unlocked_property
    def has_number_labels(self) -> bool:
        """Whether it is categories that are all plain numbers."""
        return bool(self.categories) and all(map(_is_plain_number, self.categories))

    @unlocked_property
    def blank_numbers(self) -> list[float]:
        """Numbers that stand for unknown, such as -999."""
        numbers = map(read_number, self.blanks)
        return [number.value(POINT) for number in numbers if number and not number.unit]

    def encode(self, cell: object) -> float:
        """A cell as the tree compares it: a number or a code, or NaN if it is unknown.

        A label that training did not have gets a value for which `is_never_seen` holds.
        """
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
        if self.has_number_blanks and lower in UNKNOWN_AMONG_NUMBERS:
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
            if number.value(decimal) in self.blank_numbers:
                return math.nan
            text = number_text(number.value(decimal))
        key = category_key(text, self.case_sensitive)
        never_seen = NEVER_SEEN_ORDINAL if self.type == "ordinal" else NEVER_SEEN
        return self.codes.get(key if key in self.codes else straight(key), never_seen)

    @overload
    def is_never_seen(self, encoded: float) -> bool: ...
    @overload
    def is_never_seen(self, encoded: Floats) -> Flags: ...
    def is_never_seen(self, encoded: float | Floats) -> bool | Flags:
        """Whether an encoded cell, or each of an array, was a label that training did not have."""
        if self.type != "ordinal":
            return (encoded == NEVER_SEEN) & self.has_labels
        has_bits: Flags = np.asarray(encoded, np.float64).view(np.uint64) == _NEVER_SEEN_BITS
        return has_bits if isinstance(encoded, np.ndarray) else bool(has_bits)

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
    seconds = read_time_or_amount(text)
    if seconds is None:
        raise CellError("is not a time. Write it like 07:30, 36:15:00 or 2h 50m.")
    return seconds
