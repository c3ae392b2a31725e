"""Numbers as people write them: 1.5, 1,5, 1 234,5, $1,200, (40), 12%."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from gaintree.domain.schema.text import narrow

POINT, COMMA = ".", ","

_CURRENCIES = "$€£¥₹₩₽₺￥"
_CURRENCY = f"[{_CURRENCIES}]"
_UNITS_THAT_ARE_NO_WORDS = frozenset({"", "%", *_CURRENCIES})
_LONGEST_NUMBER = 400  # characters
# Digits, with whatever may stand around them: brackets, signs, a currency or another unit.
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-])?\s?(?P<before>{_CURRENCY})?\s?(?P<late_sign>-)?"
    r"(?P<digits>[0-9.,](?:[0-9.,'’\s]*[0-9.])?)(?P<exponent>[eE][+-]?[0-9]+)?(?P<minus>-)?"
    rf"\s?(?P<after>{_CURRENCY}|%|(?:[^\W\d_]|[°/℃℉㎡]){{1,8}})?(?(open)\))"
)
_POWERS_OF_TEN = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "t": 12}
_SCALED = re.compile(
    r"(?P<number>[^\w]{0,4}[0-9.,]{0,30}[0-9])(?P<multiplier>[kKmMbBT]|mn|bn)"
    rf"(?P<rest>\s?{_CURRENCY}?\)?)"
)


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}'’\s][0-9]{{3}})+"
    in_lakhs = rf"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    return re.compile(rf"(?:[0-9]+|{grouped}|{in_lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+")


# By decimal mark.
_DIGITS = {POINT: _digits_pattern(POINT, COMMA), COMMA: _digits_pattern(COMMA, POINT)}
_GROUPING = {POINT: re.compile(r"[^0-9.]"), COMMA: re.compile(r"[^0-9,]")}


class ParsedNumber(NamedTuple):
    """What a text is worth under each decimal mark: NaN where it cannot be read that way."""

    with_point: float
    with_comma: float
    unit: str  # a currency sign, a percent sign, a word, or nothing

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.with_point - self.with_comma) > 0  # false if either is NaN

    @property
    def proved_decimal(self) -> str | None:
        """The decimal mark, if the text can be read with only one."""
        if math.isnan(self.with_comma):
            return POINT
        return COMMA if math.isnan(self.with_point) else None

    @property
    def is_amount(self) -> bool:
        """Whether it would be worth the same without its unit."""
        return not self.has_word and self.unit != "%"

    @property
    def has_word(self) -> bool:
        return self.unit not in _UNITS_THAT_ARE_NO_WORDS

    def value(self, decimal: str | None) -> float:
        return self.with_comma if (self.proved_decimal or decimal) == COMMA else self.with_point


def read_number(text: str) -> ParsedNumber | None:
    """The readings of a tidy text, or None if it is no finite number."""
    if len(text) >= _LONGEST_NUMBER:
        return None
    match = _NUMBER.fullmatch(narrow(text).replace("−", "-"))
    if not match:
        return None
    signs = [sign for sign in match.group("open", "sign", "late_sign", "minus") if sign]
    units = [unit for unit in match.group("before", "after") if unit]
    if len(signs) > 1 or len(units) > 1:
        return None
    sign = "-" if signs and signs[0] != "+" else ""
    unit = units[0] if units else ""
    exponent = int(match["exponent"][1:]) if match["exponent"] else 0
    if unit == "%":
        exponent -= 2  # this gives 12.3% exactly the value of 0.123, which dividing would not

    point = _value(sign, match["digits"], exponent, POINT)
    comma = _value(sign, match["digits"], exponent, COMMA)
    if math.isinf(point) or math.isinf(comma) or (math.isnan(point) and math.isnan(comma)):
        return None
    return ParsedNumber(point, comma, unit)


def read_scaled(text: str) -> ParsedNumber | None:
    """The same, where a letter after the digits multiplies them: 130K, $1.2M, 3bn."""
    if match := _SCALED.fullmatch(text):
        exponent = _POWERS_OF_TEN[match["multiplier"].lower()]
        text = f"{match['number']}e{exponent}{match['rest']}"
    return read_number(text)


def are_scaled(texts: Iterable[str]) -> bool:
    """Whether a column's letters are multipliers. Alone, 12m may be metres, and 3B a code."""
    return any(map(_is_surely_scaled, texts))


def _is_surely_scaled(text: str) -> bool:
    match = _SCALED.fullmatch(text)
    if not match:
        return False
    number, multiplier = match.group("number", "multiplier")
    if multiplier in ("k", "K", "mn", "bn") or any(sign in text for sign in _CURRENCIES):
        return True
    return multiplier.isupper() and (POINT in number or COMMA in number)


def _value(sign: str, digits: str, exponent: int, decimal: str) -> float:
    """NaN if the digits cannot have this decimal mark."""
    if not _DIGITS[decimal].fullmatch(digits):
        return math.nan
    plain = _GROUPING[decimal].sub("", digits).replace(COMMA, POINT)
    return float(f"{sign}{plain}e{exponent}")
