"""Times of day and durations as people write them, in seconds."""

import re
from collections.abc import Iterable

from gaintree.domain.schema.dates import DAY, HOUR, MINUTE, hour_of_day
from gaintree.domain.schema.text import narrow

LONGEST = 10**14  # seconds; more than any text below can say

# 7:05, 07:05:30.5, 7:05 pm, -0:30, 36:00:00, and Python's "1 day, 2:00:00" or "-1 days +23:00:00".
_CLOCK = re.compile(
    r"(?:(?P<days>-?[0-9]{1,9}) days?,? \+?|(?P<minus>-))?"
    r"(?P<hours>[0-9]{1,6}):(?P<minutes>[0-5][0-9])"
    r"(?::(?P<seconds>[0-5][0-9](?:[.,][0-9]{1,9})?))?(?:\s?(?P<am_pm>[ap])\.?m\.?)?"
)
# Minutes and seconds with a fraction, such as 1:23.45.
_LAP = re.compile(r"(?P<minutes>[0-9]{1,3}):(?P<seconds>[0-5][0-9][.,][0-9]{1,9})")
# Such as PT7H or P2DT30M, in lower case.
_ISO = re.compile(
    r"(?P<minus>-)?p(?=[0-9]+dt|t|[0-9]+d$)(?:(?P<days>[0-9]{1,9})d)?(?:t(?=[0-9])"
    r"(?:(?P<hours>[0-9]{1,9})h)?(?:(?P<minutes>[0-9]{1,9})m)?"
    r"(?:(?P<seconds>[0-9]{1,9}(?:\.[0-9]{1,9})?)s)?)?"
)
# Such as 2h 50m, 1d4h, 45 min, or "1 hour and 5 minutes".
_UNIT_WORDS = {
    "days": "d|days?",
    "hours": "h|hrs?|hours?",
    "minutes": "m|mins?|minutes?",
    "seconds": "s|secs?|seconds?",
}
_UNIT_SECONDS = {"days": DAY, "hours": HOUR, "minutes": MINUTE, "seconds": 1}
_IN_WORDS = re.compile(
    r"(?P<minus>-)?(?=[0-9])"
    + "".join(
        rf"(?:(?P<{unit}>[0-9]{{1,8}}(?:\.[0-9]{{1,9}})?) ?(?:{words})\.?(?:,? (?:and )?)?)?"
        for unit, words in _UNIT_WORDS.items()
    )
)
_HOURS_AND_MINUTES = re.compile(r"(?P<hours>[0-9]{1,6}) ?h ?(?P<minutes>[0-5][0-9])")  # 2h50


def read_time(text: str) -> float | None:
    """The seconds in a tidy text, to a millionth, or None if it is not plainly a time."""
    text = narrow(text).lower()
    match = (
        _CLOCK.fullmatch(text)
        or _LAP.fullmatch(text)
        or _ISO.fullmatch(text)
        or _HOURS_AND_MINUTES.fullmatch(text)
    )
    if not match:
        parts = _parts_in_words(text)
        return _total(parts) if len(parts) > 1 else None
    return _seconds_on_clock(match.groupdict())


def read_time_or_amount(text: str) -> float | None:
    """The same for a column of times, where 5m is no length and 0 needs no unit."""
    if text == "0":
        return 0.0
    parts = _parts_in_words(narrow(text).lower())
    return _total(parts) if parts else read_time(text)


def are_times(texts: Iterable[str]) -> bool:
    """Whether one is plainly a time, or they mix units that are spelled out, as 45 min and 2 h do.

    Amounts of one unit are numbers, and 3D beside 4S may be anything.
    """
    units: set[str] = set()
    is_spelled_out = False
    for text in texts:
        if read_time(text) is not None:
            return True
        if parts := _parts_in_words(narrow(text).lower()):
            units.update(parts)
            is_spelled_out = is_spelled_out or text.rstrip(".")[-2:].isalpha()
    return len(units) > 1 and is_spelled_out


def _parts_in_words(text: str) -> dict[str, float]:
    """The seconds that each of its units gives; nothing if it is no such text."""
    match = _IN_WORDS.fullmatch(text)
    if not match:
        return {}
    sign = -1 if match["minus"] else 1
    return {
        unit: sign * float(match[unit]) * seconds
        for unit, seconds in _UNIT_SECONDS.items()
        if match[unit]
    }


def _total(parts: dict[str, float]) -> float:
    return round(sum(parts.values()), 6)


def _seconds_on_clock(parts: dict[str, str | None]) -> float | None:
    days, hours, minutes = (int(parts.get(unit) or 0) for unit in ("days", "hours", "minutes"))
    if am_pm := parts.get("am_pm"):
        if hours > 12:
            return None
        hours = hour_of_day(hours, is_pm=am_pm == "p")
    seconds = float((parts.get("seconds") or "0").replace(",", "."))
    total = round(days * DAY + hours * HOUR + minutes * MINUTE + seconds, 6)
    return -total if parts.get("minus") else total


def time_text(seconds: float) -> str:
    """Such as 07:05:00, 36:00:00 or 00:01:23.45."""
    whole, millionths = divmod(round(abs(seconds) * 10**6), 10**6)
    fraction = f".{millionths:06}".rstrip("0").rstrip(".")
    sign = "-" if seconds < 0 else ""
    hours, rest = divmod(whole, HOUR)
    return f"{sign}{hours:02}:{rest // MINUTE:02}:{rest % MINUTE:02}{fraction}"
