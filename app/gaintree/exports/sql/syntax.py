"""Writing names, texts, numbers and calls so that a database reads them exactly."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache

from gaintree.domain.messages import quote
from gaintree.domain.schema.text import BOOLEANS, number_text
from gaintree.errors import InvalidInputError
from gaintree.exports.matching import as_regex
from gaintree.exports.sql.dialects import TRAITS, Dialect

_LONGEST_CHAIN = 50  # terms; a chain is as deep as it is long, and SQLite allows a depth of 1,000
_MANTISSA_BITS = 53
_GREATEST_EXACT_POWER_OF_TEN = 22  # that a float holds
_BITS_PER_FACTOR = 60  # so that a power of two fits SQLite's integers


class Syntax:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.traits = TRAITS[dialect]
        # A large model repeats its categories and thresholds many times.
        self.text = cache(self._text)
        self.number = cache(self._number)

    def name(self, name: str) -> str:
        opening, closing = self.traits.name_quotes
        escaped = _checked_for_nul(name).replace(closing, closing + closing)
        return f"{opening}{escaped}{closing}"

    def tidied_name(self, name: str) -> str:
        """A column's name in a subquery, where SQLite would rename one called true or false.

        A name that could be taken for such a one's new name is changed in the same way.
        """
        if self.dialect == "sqlite" and name.rstrip("_").lower() in BOOLEANS:
            return self.name(f"{name}_")
        return self.name(name)

    def double(self, number: float) -> str:
        """PostgreSQL reads a bare number as a decimal, and SQLite a whole one as an integer."""
        text = self.number(number)
        needs_cast = self.dialect == "postgresql" or text.lstrip("-").isdecimal()
        return self.traits.to_double.format(text) if needs_cast else text

    def cell_as_double(self, cell: str) -> str:
        return (self.traits.cell_to_double or self.traits.to_double).format(cell)

    def concatenated(self, *texts: str) -> str:
        if self.dialect == "sqlite":  # it has had CONCAT only since 3.44
            return f"({' || '.join(texts)})"
        return f"CONCAT({', '.join(texts)})"

    def greatest(self, terms: Sequence[str]) -> str:
        if self.dialect == "mssql":
            rows = ", ".join(f"({term})" for term in terms)
            return f"(SELECT MAX(v) FROM (VALUES {rows}) AS m(v))"
        function = "MAX" if self.dialect == "sqlite" else "GREATEST"
        return f"{function}({', '.join(terms)})"

    def lowered(self, expression: str, letters: set[str]) -> str:
        """In lower case, to be compared with texts that have these letters.

        Databases lower İ to a plain i, and Σ to σ even at the end of a word. Unicode does neither.
        """
        if "i" in letters and self.dialect != "sqlite":
            exact = self.traits.exact.format(expression)
            expression = f"REPLACE({exact}, {self.text('İ')}, {self.text('İ'.lower())})"
        if letters & {"σ", "ς"} and self.dialect in ("postgresql", "mysql"):
            final_sigma = "'(?<=[[:alpha:]])Σ(?![[:alpha:]])'"
            everywhere = "'g'" if self.dialect == "postgresql" else "1, 0, 'c'"
            expression = f"REGEXP_REPLACE({expression}, {final_sigma}, 'ς', {everywhere})"
        return f"LOWER({expression})"

    def matches(self, expression: str, globs: Sequence[str]) -> str:
        """Whether it matches any of the globs."""
        if self.dialect == "postgresql":
            return f"{expression} ~ {self.text(as_regex(globs))}"
        if self.dialect == "mysql":
            return f"REGEXP_LIKE({expression}, {self.text(as_regex(globs))}, 'cn')"
        if self.dialect == "sqlite":
            tests = [f"{expression} GLOB {self.text(glob)}" for glob in globs]
        else:
            tests = [f"{expression} LIKE {self.text(_as_like_pattern(glob))}" for glob in globs]
        return f"({' OR '.join(tests)})"

    def _text(self, text: str) -> str:
        text = _checked_for_nul(text).replace("'", "''")
        # A backslash must be read the same whatever NO_BACKSLASH_ESCAPES is in MySQL, and
        # standard_conforming_strings in PostgreSQL.
        if "\\" in text and self.dialect == "mysql":
            return "CONCAT('" + text.replace("\\", "', CHAR(92 USING ascii), '") + "')"
        if "\\" in text and self.dialect == "postgresql":
            return "E'" + text.replace("\\", "\\\\") + "'"
        return f"N'{text}'" if self.dialect == "mssql" else f"'{text}'"

    def _number(self, number: float) -> str:
        text = number_text(number)
        if self.dialect in ("mysql", "mssql"):  # an exponent makes it a float, not a decimal
            return text if "e" in text else f"{text}e0"
        if self.dialect == "sqlite" and not _sqlite_reads_exactly(text, number):
            return _in_powers_of_two(number)
        return text


def chained(operator: str, terms: Sequence[str]) -> str:
    """The terms joined, in brackets where they are many."""
    while len(terms) > _LONGEST_CHAIN:
        starts = range(0, len(terms), _LONGEST_CHAIN)
        terms = [f"({operator.join(terms[start : start + _LONGEST_CHAIN])})" for start in starts]
    return operator.join(terms)


def _as_like_pattern(glob: str) -> str:
    """For SQL Server, which takes a hyphen in a class for itself only at the start."""
    with_hyphens_first = re.sub(r"(\[\^?)([^]]*)-]", r"\1-\2]", glob)
    return with_hyphens_first.replace("*", "%").replace("?", "_")


def _sqlite_reads_exactly(text: str, number: float) -> bool:
    """It rounds twice, which can miss if the decimal is nearly halfway between two floats."""
    gap_between_floats = Fraction(math.ulp(math.nextafter(number, 0)))
    error = abs(Fraction(text) - Fraction(number)) / gap_between_floats
    power_of_ten = abs(int(Decimal(text).as_tuple().exponent))
    return error < 0.499 and power_of_ten <= _GREATEST_EXACT_POWER_OF_TEN


def _in_powers_of_two(number: float) -> str:
    """An expression of whole numbers, which every version of SQLite reads exactly."""
    fraction, exponent = math.frexp(number)
    mantissa = int(fraction * 2**_MANTISSA_BITS)
    shift = exponent - _MANTISSA_BITS
    n_full_factors, last_bits = divmod(abs(shift), _BITS_PER_FACTOR)
    factors = [2**_BITS_PER_FACTOR] * n_full_factors + [2**last_bits]
    operator = "*" if shift > 0 else "/"
    scaling = "".join(f" {operator} {factor}" for factor in factors)
    return f"({mantissa} * 1.0{scaling})"


def _checked_for_nul(text: str) -> str:
    if "\0" in text:
        raise InvalidInputError(f"SQL cannot hold the NUL character in {quote(text)}.")
    return text
