"""Dates as people write them, as whole seconds since 1970 in UTC.

A period, such as a month or a quarter, stands for its first day.
"""

import math
import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gaintree.domain.schema.text import narrow

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "dmy", "mdy", "ymd"
MINUTE, HOUR, DAY = 60, 3600, 86_400  # in seconds
EARLIEST, LATEST = -62_135_596_800, 253_402_300_799  # the years 1 to 9999

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_YEAR_OF_TWO_DIGITS = 1930  # they stand for 1930 to 2029, as in spreadsheets
_MOST_WEEKS = 53
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, len(name))
}
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:.*)?")
# Three parts a, b and c, in whatever order, and perhaps a time of day with a zone.
_DATE = re.compile(
    r"(?P<a>[0-9]{1,4}|[a-z]{3,9})(?P<gap>[-/.年 ]) ?(?P<b>[0-9]{1,2}|[a-z]{3,9})"
    r"(?:(?P=gap)|,|月) ?(?P<c>[0-9]{1,4})日?"
    r"(?:(?:t|,? )(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,][0-9]+)?)?"
    r" ?(?P<am_pm>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<zone>[+-][0-9]{2}):?(?P<zone_minutes>[0-9]{2})?)?)?"
)
# SAS and Stata write 01JAN2018, and SAS puts a colon before the time of day.
_WITHOUT_GAPS = re.compile(r"([0-9]{1,2})([a-z]{3})([0-9]{4}|[0-9]{2})(?:[: ](.+))?")
# A year and one of its parts, in either order. A bare number needs a gap that no fraction has.
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_PART = r"(?P<word>[a-z]{0,9})(?P<number>[0-9]{0,2})"
_YEAR_THEN_PART = re.compile(rf"{_YEAR}(?:[-/年]|[ _.]?(?=[a-z])){_PART}月?")
_PART_THEN_YEAR = re.compile(rf"{_PART}(?:[-/]|(?<=[a-z])[.,]? ?|(?<=[hq][1-4]) ?){_YEAR}")
_MONTHS_IN = {"": 1, "m": 1, "q": 3, "h": 6}  # by the letter before a period's number


class ParsedDate(NamedTuple):
    """What a text is worth with the day first and the month first; NaN where it cannot be."""

    day_first: float
    month_first: float
    usual_order: str | None = None  # the order that its separator goes with

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.day_first - self.month_first) > 0  # false if either is NaN

    @property
    def proved_order(self) -> str | None:
        """The order of day and month, if the text can be read in only one."""
        if math.isnan(self.month_first):
            return DAY_FIRST
        return MONTH_FIRST if math.isnan(self.day_first) else None

    def value(self, order: str | None) -> float:
        order = self.proved_order or order or self.usual_order
        return self.month_first if order == MONTH_FIRST else self.day_first


def read_date(text: str, year_first: bool = False) -> ParsedDate | None:
    """The readings of a tidy text, or None if it is no date."""
    if _ISO.fullmatch(text):
        try:
            seconds = _since_epoch(datetime.fromisoformat(text))
            return None if math.isnan(seconds) else ParsedDate(seconds, seconds)
        except ValueError:
            pass
    text = narrow(text).lower().replace("\u202f", " ")
    match = _DATE.fullmatch(text) or _match_without_gaps(text)
    if not match:
        return _read_period(text)
    a, gap, b, c = match.group("a", "gap", "b", "c")
    if a.isalpha():
        day_first = month_first = _seconds(match, month=a, day=b, year=c)
    elif len(a) == 4 or year_first:
        day_first = month_first = _seconds(match, year=a, month=b, day=c)
    elif b.isalpha():
        day_first = month_first = _seconds(match, day=a, month=b, year=c)
    elif gap == " " or (len(c) == 2 and gap != "/" and len(a + b) < 4):
        return None  # more likely a version or a code: 1.2.10
    else:
        day_first = _seconds(match, day=a, month=b, year=c)
        month_first = _seconds(match, month=a, day=b, year=c)
    if math.isnan(day_first) and math.isnan(month_first):
        return None
    return ParsedDate(day_first, month_first, DAY_FIRST if gap == "." else None)


def date_text(seconds: float, has_time: bool) -> str:
    moment = (_EPOCH + timedelta(seconds=math.floor(seconds))).replace(tzinfo=None)
    return moment.isoformat(" ") if has_time else moment.date().isoformat()


def month_number(name: str) -> int | None:
    return _MONTHS.get(name.lower())


def hour_of_day(hour: int, is_pm: bool) -> int:
    """From a twelve-hour clock, on which 12 stands for 0."""
    return hour % 12 + 12 if is_pm else hour % 12


def _match_without_gaps(text: str) -> re.Match[str] | None:
    match = _WITHOUT_GAPS.fullmatch(text)
    return _DATE.fullmatch(" ".join(filter(None, match.groups()))) if match else None


def _read_period(text: str) -> ParsedDate | None:
    match = _YEAR_THEN_PART.fullmatch(text) or _PART_THEN_YEAR.fullmatch(text)
    if not match:
        return None
    try:
        seconds = _since_epoch(_first_day(int(match["year"]), match["word"], match["number"]))
    except (KeyError, ValueError):
        return None
    return ParsedDate(seconds, seconds)


def _first_day(year: int, word: str, number: str) -> datetime:
    """Of a month by name, or a numbered week, month, quarter or half. Raises if there is none."""
    if not number:
        return datetime(year, _MONTHS[word], 1)
    if word == "w":
        # Week 53 exists in more years for those who count weeks from Sunday or from 1 January.
        if not 1 <= int(number) <= _MOST_WEEKS:
            raise ValueError(number)
        return datetime.fromisocalendar(year, 1, 1) + timedelta(weeks=int(number) - 1)
    return datetime(year, _MONTHS_IN[word] * (int(number) - 1) + 1, 1)


def _seconds(match: re.Match[str], year: str, month: str, day: str) -> float:
    """This date at the match's time of day, or NaN if there is no such moment."""
    if len(year) not in (2, 4):
        return math.nan
    hour, minute, second = (int(part or 0) for part in match.group("hour", "minute", "second"))
    if match["am_pm"]:
        hour = hour_of_day(hour, is_pm=match["am_pm"] == "pm")
    try:
        number = month_number(month) or int(month)
        moment = datetime(_full_year(year), number, int(day), hour, minute, second)
    except ValueError:
        return math.nan
    utc_offset = 0
    if zone := match["zone"]:
        sign = zone[0]
        utc_offset = HOUR * int(zone) + MINUTE * int(sign + (match["zone_minutes"] or "0"))
    return _since_epoch(moment, utc_offset)


def _full_year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    year = 1900 + int(digits)
    return year if year >= _FIRST_YEAR_OF_TWO_DIGITS else year + 100


def _since_epoch(moment: datetime, utc_offset: int = 0) -> float:
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    seconds = float((aware - _EPOCH) // timedelta(seconds=1) - utc_offset)
    return seconds if EARLIEST <= seconds <= LATEST else math.nan
