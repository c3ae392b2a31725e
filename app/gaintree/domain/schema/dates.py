"""Dates as people write them, as whole seconds since 1970 in UTC."""

import math
import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gaintree.domain.schema.text import narrow

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "dmy", "mdy", "ymd"
DAY = 86_400
EARLIEST, LATEST = -62_135_596_800, 253_402_300_799  # the years 1 to 9999

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, len(name))
}
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:.*)?")
_DATE = re.compile(
    r"(?P<a>[0-9]{1,4}|[a-z]{3,9})(?P<gap>[-/.年 ]) ?(?P<b>[0-9]{1,2}|[a-z]{3,9})"
    r"(?:(?P=gap)|,|月) ?(?P<c>[0-9]{1,4})日?"
    r"(?:(?:t|,? )(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,][0-9]+)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<zone>[+-][0-9]{2}):?(?P<zone_minutes>[0-9]{2})?)?)?"
)


class ParsedDate(NamedTuple):
    """What a text is worth with the day first and the month first; NaN where it cannot be."""

    day_first: float
    month_first: float
    custom: str | None = None  # the order that its separator goes with

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.day_first - self.month_first) > 0

    @property
    def proves(self) -> str | None:
        if math.isnan(self.month_first):
            return DAY_FIRST
        return MONTH_FIRST if math.isnan(self.day_first) else None

    def value(self, order: str | None) -> float:
        is_month_first = (self.proves or order or self.custom) == MONTH_FIRST
        return self.month_first if is_month_first else self.day_first


def read_date(text: str, year_first: bool = False) -> ParsedDate | None:
    """The readings of a tidy text, or None if it is no date."""
    if _ISO.fullmatch(text):
        try:
            seconds = _seconds(datetime.fromisoformat(text))
            return None if math.isnan(seconds) else ParsedDate(seconds, seconds)
        except ValueError:
            pass
    found = _DATE.fullmatch(narrow(text).lower().replace("\u202f", " "))
    if not found:
        return None
    a, gap, b, c = found.group("a", "gap", "b", "c")
    if a.isalpha():
        first = second = _moment(found, c, a, b)
    elif len(a) == 4 or year_first:
        first = second = _moment(found, a, b, c)
    elif b.isalpha():
        first = second = _moment(found, c, b, a)
    elif gap == " " or (len(c) == 2 and gap != "/" and len(a + b) < 4):
        return None  # more likely a version or a code: 1.2.10
    else:
        first, second = _moment(found, c, b, a), _moment(found, c, a, b)
    if math.isnan(first) and math.isnan(second):
        return None
    return ParsedDate(first, second, DAY_FIRST if gap == "." else None)


def date_text(seconds: float, has_time: bool) -> str:
    moment = (_EPOCH + timedelta(seconds=math.floor(seconds))).replace(tzinfo=None)
    return moment.isoformat(" ") if has_time else moment.date().isoformat()


def _moment(found: re.Match[str], year: str, month: str, day: str) -> float:
    hour, minute, second = (int(part or 0) for part in found.group("hour", "minute", "second"))
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    if len(year) not in (2, 4):
        return math.nan
    try:
        # Two digits stand for 1930 to 2029, as in spreadsheets.
        century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900
        month_number = _MONTHS.get(month) or int(month)
        moment = datetime(int(year) + century, month_number, int(day), hour, minute, second)
    except ValueError:
        return math.nan
    zone = found["zone"] or "+0"
    ahead = 3600 * int(zone) + 60 * int(zone[0] + (found["zone_minutes"] or "0"))
    return _seconds(moment, ahead)


def _seconds(moment: datetime, ahead: int = 0) -> float:
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    seconds = float((aware - _EPOCH) // timedelta(seconds=1) - ahead)
    return seconds if EARLIEST <= seconds <= LATEST else math.nan
