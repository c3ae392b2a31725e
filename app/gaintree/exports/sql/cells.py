"""The row `x`: each tested column as the trees compare it.

There is no such row where a cell might mean something else to the engine, so the answer is NULL.
"""

from collections import Counter
from typing import NamedTuple

from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import BOOLEANS
from gaintree.domain.schema.times import time_text
from gaintree.exports.matching import (
    QUARTER_STARTS,
    THOUSANDS_AFTER_POINT,
    all_spellings,
    blank_spellings,
    doubtful_texts,
    lower_ascii,
)
from gaintree.exports.sql.dialects import TRIMMED
from gaintree.exports.sql.syntax import Syntax, chained

_MICROSECONDS = 10**6  # in a second
_HALF_A_MICROSECOND = 5e-7


class _Readable(NamedTuple):
    """A lowered text is read if it matches a glob in `required` and none in `forbidden`."""

    required: list[str]
    forbidden: list[str]


_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
_PERIODS = [
    f"{century}[0-9][0-9]{part}"
    for century in ("19", "20")
    for part in ("-0[1-9]", "-1[0-2]", "q[1-4]", "-q[1-4]")
]
_AFTER_DAY = "???????????"  # passes over a day and its separator
_MINUTE = "[0-9][0-9]:[0-5][0-9]"
_SECOND = f"{_MINUTE}:[0-5][0-9]"
_READABLE = {
    "numeric": _Readable(
        required=["*[0-9]"],
        # Another character, a sign in the middle, a point after a point or an e, or an e first.
        forbidden=["*[^0-9.e+-]*", "*[^e][+-]*", "*[.e]*[.]*", "e*"],
    ),
    "date": _Readable(
        required=[_DAY, f"{_DAY}[t ]{_MINUTE}*", *_PERIODS],
        # A letter other than z, or an offset from UTC.
        forbidden=[f"{_AFTER_DAY}*[a-y]*", f"{_AFTER_DAY}*[+-]*[1-9]*"],
    ),
    "time": _Readable(
        required=[_MINUTE, _SECOND, f"{_SECOND}[.]*[0-9]"],
        forbidden=["*[.]*[^0-9]*"],  # anything but digits in a fraction
    ),
}


def time_threshold(seconds: float) -> float:
    """A time is compared as the number that its digits make: 07:30:00 as 73000.

    The threshold lies between two microseconds, so that no rounding moves a time across it.
    """
    if seconds < 0:  # below every time that the query reads
        return -1.0
    microseconds = round(seconds * _MICROSECONDS)
    if microseconds / _MICROSECONDS > seconds:
        microseconds -= 1
    digits = time_text(microseconds / _MICROSECONDS).replace(":", "")
    return float(digits) + _HALF_A_MICROSECOND


class TidyRow:
    def __init__(self, model: Model, syntax: Syntax) -> None:
        self._features = model.required_features
        self._syntax = syntax
        self._traits = syntax.traits
        self._letters = {feature.name: set("".join(feature.codes)) for feature in self._features}
        self._lowered_names = _lowered_names(model) if syntax.dialect == "postgresql" else {}

    def subquery(self) -> str:
        """What follows FROM."""
        if not self._features:
            return "(SELECT 1 AS one) AS x"
        columns = ",\n".join(
            f"    {self._tidied(feature)} AS {self._syntax.tidied_name(feature.name)}"
            for feature in self._features
        )
        where = chained("\n    AND ", [self._is_readable(feature) for feature in self._features])
        if self._lowered_names:
            return self._subquery_for_either_case(columns, where)
        return f"(SELECT\n{columns}\n  WHERE {where}\n {self._traits.fence}) AS x"

    def _subquery_for_either_case(self, columns: str, where: str) -> str:
        """PostgreSQL stores a name that was not quoted in lower case, so either may be there.

        A bare name is looked for in the nearest FROM first, and then further out. So it finds the
        table's column of that name; or else, through `lowered`, the one in lower case; or else,
        in `absent`, an expression that fails with a message.
        """
        syntax = self._syntax
        failures, aliases = [], []
        for name, lowered_name in self._lowered_names.items():
            # CONCAT is not worked out in advance, so the cast fails only if it is used.
            message = f"CONCAT({syntax.text(f'the column {name} does not exist')})"
            failure = f"CAST(CAST({message} AS INTEGER) AS TEXT)"
            failures.append(f"    {failure} AS {syntax.name(lowered_name)}")
            aliases.append(f"    {syntax.name(lowered_name)} AS {syntax.name(name)}")
        absent = ",\n".join(failures)
        lowered = ",\n".join(aliases)
        return (
            f"(SELECT x.* FROM (SELECT\n{absent}\n  ) AS absent, "
            f"LATERAL (SELECT\n{lowered}\n  FROM (SELECT t.*) AS r) AS lowered, "
            f"LATERAL (SELECT\n{columns}\n  FROM (SELECT t.*) AS r\n  WHERE {where}\n"
            f"  ) AS x{self._traits.fence}) AS x"
        )

    def _column(self, feature: Feature) -> str:
        name = self._syntax.name(feature.name)
        return name if feature.name in self._lowered_names else f"t.{name}"

    def _text(self, feature: Feature, *, lower: bool) -> str:
        text = self._traits.trimmed.format(self._column(feature))
        if lower:
            text = self._syntax.lowered(text, self._letters[feature.name])
        return self._traits.exact.format(text)

    def _is_filled(self, feature: Feature) -> str:
        blanks = ", ".join(map(self._syntax.text, blank_spellings(feature)))
        return f"{self._text(feature, lower=True)} NOT IN ({blanks})"

    def _tidied(self, feature: Feature) -> str:
        """NULL if unknown."""
        if feature.type == "numeric":
            value = self._number(feature)
        elif feature.type == "date":
            value = self._date(feature)
        elif feature.type == "time":
            value = self._time(feature)
        elif feature.type == "ordinal":
            value = self._ordered_category(feature)
        else:
            value = self._category(feature)
        return f"CASE WHEN {self._is_filled(feature)} THEN {value} END"

    def _number(self, feature: Feature) -> str:
        number = self._syntax.cell_as_double(self._column(feature))
        if not feature.blank_numbers:
            return number
        blanks = ", ".join(map(self._syntax.number, feature.blank_numbers))
        return f"CASE WHEN {number} NOT IN ({blanks}) THEN {number} END"

    def _date(self, feature: Feature) -> str:
        """A month such as 2024-03, or a quarter such as 2024Q1, stands for its first day."""
        syntax, traits, cell = self._syntax, self._traits, self._column(feature)
        text = self._text(feature, lower=True)
        month = f"REPLACE({text}, '-q', 'q')"
        for quarter, first_month in QUARTER_STARTS.items():
            month = f"REPLACE({month}, '{quarter}', '{first_month}')"
        first_day = syntax.concatenated(month, "'-01'")
        conversion = traits.to_timestamp if feature.has_time else traits.to_date
        is_period = f"{text} LIKE '____-__' OR {text} LIKE '____q_'"
        when_period = f"WHEN {is_period} THEN {conversion.format(first_day)}"
        if traits.bad_date_is_null:  # so a whole date, which is the usual, can be tried first
            whole_date = conversion.format(traits.trimmed.format(cell))
            return f"COALESCE({whole_date}, CASE {when_period} END)"
        return f"CASE {when_period} ELSE {conversion.format(cell)} END"

    def _time(self, feature: Feature) -> str:
        """Both 07:30 and 07:30:00 as 73000."""
        text = self._text(feature, lower=False)
        digits = self._traits.to_double.format(f"REPLACE({text}, ':', '')")
        return f"{digits} * CASE WHEN {text} LIKE '__:__' THEN 100 ELSE 1 END"

    def _category(self, feature: Feature) -> str:
        text = self._text(feature, lower=not feature.case_sensitive)
        # A model may know a boolean column only as the t and f that psql wrote for it.
        has_letters = feature.codes.keys() & {"t", "f"} and not feature.codes.keys() & BOOLEANS
        if has_letters and self._traits.is_boolean:
            is_boolean = self._traits.is_boolean.format(self._column(feature))
            return f"CASE WHEN {is_boolean} THEN LEFT({text}, 1) ELSE {text} END"
        return text

    def _ordered_category(self, feature: Feature) -> str:
        """One that was never seen has no place in the order, so it is unknown."""
        text = self._category(feature)
        known = ", ".join(map(self._syntax.text, all_spellings(feature)))
        return f"CASE WHEN {text} IN ({known}) THEN {text} END"

    def _is_readable(self, feature: Feature) -> str:
        """A CASE, so that a NULL cell passes too."""
        tests = []
        is_strict_date = feature.type == "date" and not self._traits.bad_date_is_null
        if feature.type == "numeric" or is_strict_date:
            tests.append(self._traits.is_text.format(self._column(feature)))
        tests.append(self._is_filled(feature))
        if feature.has_labels:
            tests.append(self._is_doubtful_category(feature))
        else:
            tests.append(self._is_doubtful_value(feature))
        doubts = [" AND ".join(tests)]
        if self._traits.has_nul:  # the engine trims it, and text functions may stop at it
            doubts.append(self._traits.has_nul.format(self._column(feature)))
        return f"CASE WHEN {' OR '.join(doubts)} THEN 0 ELSE 1 END = 1"

    def _is_doubtful_value(self, feature: Feature) -> str:
        """Of a number, a date or a time."""
        syntax, text = self._syntax, self._text(feature, lower=True)
        required, forbidden = _READABLE[feature.type]
        if feature.type == "numeric" and feature.decimal == ",":
            forbidden = [*forbidden, THOUSANDS_AFTER_POINT, f"{THOUSANDS_AFTER_POINT}e*"]
        doubts = [f"NOT {syntax.matches(text, required)}", syntax.matches(text, forbidden)]
        if feature.type == "date" and self._traits.bad_date_is_null:
            doubts.append(f"{self._date(feature)} IS NULL")
        return f"({' OR '.join(doubts)})"

    def _is_doubtful_category(self, feature: Feature) -> str:
        syntax, text = self._syntax, self._category(feature)
        globs, exceptions = doubtful_texts(feature, TRIMMED)
        doubt = syntax.matches(text, globs)
        if literals := [syntax.text(each) for each in exceptions if "\0" not in each]:
            doubt += f" AND {text} NOT IN ({', '.join(literals)})"
        return doubt


def _lowered_names(model: Model) -> dict[str, str]:
    """The tested columns whose names have capitals, each with its name in lower case.

    One is left out if another column has the same name in lower case.
    """
    counts = Counter(map(lower_ascii, (*model.columns, model.target.name)))
    names = {}
    for feature in model.required_features:
        lowered = lower_ascii(feature.name)
        if lowered != feature.name and counts[lowered] == 1:
            names[feature.name] = lowered
    return names
