"""Numbers as people write them: 1.5, 1,5, 1 234,5, $1,200, (40), 12%."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from gaintree.domain.schema.text import narrow

POINT, COMMA = ".", ","

_CURRENCIES = "$€£¥₹₩₽₺￥"
_CURRENCY = f"[{_CURRENCIES}]"
_SIGNS = frozenset({"", "%", *_CURRENCIES})
_WRAPPED = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-])?\s?(?P<before>{_CURRENCY})?\s?(?P<late_sign>-)?"
    r"(?P<digits>[0-9.,](?:[0-9.,'’\s]*[0-9.])?)(?P<exponent>[eE][+-]?[0-9]+)?(?P<minus>-)?"
    rf"\s?(?P<after>{_CURRENCY}|%|(?:[^\W\d_]|[°/℃℉㎡]){{1,8}})?(?(open)\))"
)
_POWERS = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "t": 12}
_SCALED = re.compile(rf"([^\w]{{0,4}}[0-9.,]{{0,30}}[0-9])([kKmMbBT]|mn|bn)(\s?{_CURRENCY}?\)?)")


def _digits(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{group}'’\s][0-9]{{3}})+"
    in_lakhs = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    return re.compile(rf"(?:[0-9]+|{grouped}|{in_lakhs})(?:[{mark}][0-9]*)?|[{mark}][0-9]+")


_DIGITS = {POINT: _digits(POINT, COMMA), COMMA: _digits(COMMA, POINT)}
_GROUPING = {POINT: re.compile(r"[^0-9.]"), COMMA: re.compile(r"[^0-9,]")}


class ParsedNumber(NamedTuple):
    """What a text is worth under each decimal mark: NaN where it cannot be read that way."""

    with_point: float
    with_comma: float
    unit: str  # a currency sign, a percent sign, a word, or nothing

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.with_point - self.with_comma) > 0

    @property
    def proves(self) -> str | None:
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
        return self.unit not in _SIGNS

    def value(self, mark: str | None) -> float:
        return self.with_comma if (self.proves or mark) == COMMA else self.with_point


def read_number(text: str) -> ParsedNumber | None:
    """The readings of a tidy text, or None if it is no finite number."""
    found = _WRAPPED.fullmatch(narrow(text).replace("−", "-")) if len(text) < 400 else None
    if not found:
        return None
    signs = [sign for sign in found.group("open", "sign", "late_sign", "minus") if sign]
    units = [unit for unit in found.group("before", "after") if unit]
    if len(signs) > 1 or len(units) > 1:
        return None
    sign = "-" if signs and signs[0] != "+" else ""
    unit = units[0] if units else ""
    # Moving the point gives 12.3% exactly the value of 0.123, which dividing would not.
    exponent = int((found["exponent"] or "e0")[1:]) - 2 * (unit == "%")

    def reading(mark: str) -> float:
        if not _DIGITS[mark].fullmatch(found["digits"]):
            return math.nan
        digits = _GROUPING[mark].sub("", found["digits"]).replace(COMMA, POINT)
        return float(f"{sign}{digits}e{exponent}")

    point, comma = reading(POINT), reading(COMMA)
    if math.isinf(point) or math.isinf(comma) or (math.isnan(point) and math.isnan(comma)):
        return None
    return ParsedNumber(point, comma, unit)


def read_scaled(text: str) -> ParsedNumber | None:
    """The same, where a letter after the digits multiplies them: 130K, $1.2M, 3bn."""
    found = _SCALED.fullmatch(text)
    return read_number(f"{found[1]}e{_POWERS[found[2].lower()]}{found[3]}" if found else text)


def are_scaled(texts: Iterable[str]) -> bool:
    """Whether a column's letters are multipliers. Alone, 12m may be metres, and 3B a code."""
    return any(
        found[2] in ("k", "K", "mn", "bn")
        or any(sign in text for sign in _CURRENCIES)
        or (found[2].isupper() and any(mark in found[1] for mark in (POINT, COMMA)))
        for text in texts
        if (found := _SCALED.fullmatch(text))
    )
