"""What each database calls things, its limits, and how it is given names, texts and numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Literal

from gaintree.domain.messages import quote
from gaintree.domain.schema.text import number_text
from gaintree.errors import InvalidInputError
from gaintree.exports.matching import as_regex

Dialect = Literal["sqlite", "postgresql", "mysql", "mssql"]

TRIMMED = " \t\n\r\xa0"  # by every `text` below
_CHAINED = 50  # terms; a chain is as deep as it is long, and SQLite allows a depth of 1,000


@dataclass(frozen=True)
class _Templates:
    text: str
    exact: str  # makes a text compare by its characters, whatever the column's collation
    is_text: str  # whether a number or a date is stored in a form that must be checked
    number: str
    date: str
    timestamp: str
    once: str  # ends a subquery whose columns must not be worked out again for each use
    lateral: str  # joins a subquery `s` of at most one row, which reads the row `t`
    most_columns: int
    longest_name: float
    quotes: tuple[str, str] = ('"', '"')  # around a name
    whole: str = "ROUND({})"


_TEMPLATES = {
    "sqlite": _Templates(
        "TRIM(CAST({} AS TEXT), CHAR(32, 9, 10, 13, 160))",
        "{} COLLATE BINARY",
        "TYPEOF({}) = 'text'",
        "CAST({} AS REAL)",
        "DATE({})",
        "DATETIME({})",
        " LIMIT 1 OFFSET 0",
        "LEFT JOIN JSON_EACH(({})) AS s",  # it has no LATERAL, but a function may read the row
        2000,
        math.inf,
    ),
    "postgresql": _Templates(
        "BTRIM(CAST({} AS TEXT), E' \\t\\n\\r\\u00a0')",
        "{}",
        "CAST(PG_TYPEOF({}) AS TEXT) ~ '^(text|character)|with time zone'",
        "CAST({} AS DOUBLE PRECISION)",
        "CAST({} AS DATE)",
        "DATE_TRUNC('second', CAST({} AS TIMESTAMP))",
        " OFFSET 0",
        "LEFT JOIN LATERAL ({}) AS s ON TRUE",
        1600,
        63,
    ),
    "mysql": _Templates(
        "REGEXP_REPLACE(CONVERT({} USING utf8mb4), "
        "REPLACE(_utf8mb4'^[_]+|[_]+$', '_', CHAR(32, 9, 10, 13, 49824 USING utf8mb4)), '')",
        "{} COLLATE utf8mb4_bin",
        "CHARSET({}) <> 'binary'",
        "CAST({} AS DOUBLE)",
        # A cast rounds a fraction of a second, where the engine drops it.
        "CAST(REGEXP_REPLACE({}, '[.][0-9]+', '') AS DATE)",
        "CAST(REGEXP_REPLACE({}, '[.][0-9]+', '') AS DATETIME)",
        " LIMIT 1",
        "LEFT JOIN LATERAL ({}) AS s ON TRUE",
        1000,
        255,
        ("`", "`"),
    ),
    "mssql": _Templates(
        "TRIM(NCHAR(32) + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) "
        "FROM CAST({} AS NVARCHAR(4000)))",
        "{} COLLATE Latin1_General_100_BIN2",
        "0 = 1",  # it has no such test for every type, and its casts refuse what they cannot read
        "CAST({} AS FLOAT)",
        "CAST({} AS DATE)",
        "CAST(CONVERT(CHAR(19), CAST({} AS DATETIME2), 121) AS DATETIME2(0))",
        "",
        "OUTER APPLY ({}) AS s",
        1000,
        128,
        ("[", "]"),
        "ROUND({}, 0)",
    ),
}


class Writer:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.templates = dialect, _TEMPLATES[dialect]
        self.text, self.number = cache(self._text), cache(self._number)

    def name(self, name: str) -> str:
        opening, closing = self.templates.quotes
        return f"{opening}{_writable(name).replace(closing, closing * 2)}{closing}"

    def double(self, number: float) -> str:
        """PostgreSQL would make a decimal of a bare number, and SQLite a whole number."""
        text = self.number(number)
        is_float = self.dialect != "postgresql" and not text.lstrip("-").isdecimal()
        return text if is_float else self.templates.number.format(text)

    def greatest(self, terms: Sequence[str]) -> str:
        if self.dialect == "mssql":
            return f"(SELECT MAX(v) FROM (VALUES ({'), ('.join(terms)})) AS m(v))"
        return f"{'MAX' if self.dialect == 'sqlite' else 'GREATEST'}({', '.join(terms)})"

    def lowered(self, text: str, letters: set[str]) -> str:
        """Databases lower İ to a plain i, and Σ to σ even at the end of a word. Unicode does not,
        which matters if the text is compared with these letters."""
        if "i" in letters and self.dialect != "sqlite":
            dotted = f"{self.text('İ')}, {self.text('İ'.lower())}"
            text = f"REPLACE({self.templates.exact.format(text)}, {dotted})"
        if letters & {"σ", "ς"} and self.dialect in ("postgresql", "mysql"):
            flags = "'g'" if self.dialect == "postgresql" else "1, 0, 'c'"
            text = f"REGEXP_REPLACE({text}, '(?<=[[:alpha:]])Σ(?![[:alpha:]])', 'ς', {flags})"
        return f"LOWER({text})"

    def matches(self, text: str, globs: Sequence[str]) -> str:
        """Whether an expression matches any of the globs."""
        if self.dialect == "postgresql":
            return f"{text} ~ {self.text(as_regex(globs))}"
        if self.dialect == "mysql":
            return f"REGEXP_LIKE({text}, {self.text(as_regex(globs))}, 'cn')"
        if self.dialect == "sqlite":
            tests = [f"{text} GLOB {self.text(glob)}" for glob in globs]
        else:  # in a class, LIKE takes a hyphen for itself only at the start
            likes = (re.sub(r"(\[\^?)([^]]*)-]", r"\1-\2]", glob) for glob in globs)
            wildcards = str.maketrans("*?", "%_")
            tests = [f"{text} LIKE {self.text(like.translate(wildcards))}" for like in likes]
        return f"({' OR '.join(tests)})"

    def _text(self, text: str) -> str:
        text = _writable(text).replace("'", "''")
        if "\\" in text and self.dialect == "mysql":  # whatever NO_BACKSLASH_ESCAPES is
            return "CONCAT('" + text.replace("\\", "', CHAR(92 USING ascii), '") + "')"
        if "\\" in text and self.dialect == "postgresql":  # whatever standard_conforming_strings is
            return "E'" + text.replace("\\", "\\\\") + "'"
        return f"N'{text}'" if self.dialect == "mssql" else f"'{text}'"

    def _number(self, number: float) -> str:
        text = number_text(number)
        if self.dialect in ("mysql", "mssql"):  # an exponent makes it a float, not a decimal
            return text if "e" in text else f"{text}e0"
        is_doubtful = self.dialect == "sqlite" and not _is_safe_decimal(text, number)
        return _in_powers_of_two(number) if is_doubtful else text


def chained(operator: str, terms: Sequence[str]) -> str:
    """The terms joined, in brackets where they are many."""
    while len(terms) > _CHAINED:
        starts = range(0, len(terms), _CHAINED)
        terms = [f"({operator.join(terms[start : start + _CHAINED])})" for start in starts]
    return operator.join(terms)


def _is_safe_decimal(text: str, number: float) -> bool:
    """SQLite rounds twice, which can miss if the decimal is nearly halfway between two floats."""
    error = abs(Fraction(text) - Fraction(number)) / Fraction(math.ulp(math.nextafter(number, 0)))
    return error < 0.499 and abs(int(Decimal(text).as_tuple().exponent)) <= 22


def _in_powers_of_two(number: float) -> str:
    """Whole numbers, which every version of SQLite reads exactly."""
    fraction, exponent = math.frexp(number)
    whole, rest = divmod(abs(exponent - 53), 60)
    factors = "".join(f" {'*' if exponent > 53 else '/'} {2**n}" for n in [60] * whole + [rest])
    return f"({int(fraction * 2**53)} * 1.0{factors})"


def _writable(text: str) -> str:
    if "\0" in text:
        raise InvalidInputError(f"SQL cannot hold the NUL character in {quote(text)}.")
    return text
