"""Times of day and durations as people write them, in seconds."""

import re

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


def read_time(text: str) -> float | None:
    """The seconds in a tidy text, to a millionth, or None if it is no time."""
    text = narrow(text).lower()
    match = _CLOCK.fullmatch(text) or _LAP.fullmatch(text) or _ISO.fullmatch(text)
    if not match:
        return None
    parts = match.groupdict()
    days, hours, minutes = (int(parts.get(unit) or 0) for unit in ("days", "hours", "minutes"))
    if am_pm := parts.get("am_pm"):
        if hours > 12:
            return None
        hours = hour_of_day(hours, is_pm=am_pm == "p")
    seconds = float((parts["seconds"] or "0").replace(",", "."))
    total = round(days * DAY + hours * HOUR + minutes * MINUTE + seconds, 6)
    return -total if parts.get("minus") else total


def time_text(seconds: float) -> str:
    """Such as 07:05:00, 36:00:00 or 00:01:23.45."""
    whole, millionths = divmod(round(abs(seconds) * 10**6), 10**6)
    fraction = f".{millionths:06}".rstrip("0").rstrip(".")
    sign = "-" if seconds < 0 else ""
    hours, rest = divmod(whole, HOUR)
    return f"{sign}{hours:02}:{rest // MINUTE:02}:{rest % MINUTE:02}{fraction}"
