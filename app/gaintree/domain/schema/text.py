"""Blanks, and the spellings that make one category."""

import re
import unicodedata

UNKNOWN = frozenset({"", "?"})
# Among words these may be real values (NA is Namibia), so they are unknown only among numbers.
UNKNOWN_AMONG_NUMBERS = frozenset(
    {"na", "n/a", "nan", "null", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
BOOLEANS = ("false", "true")
BOOLEAN_LETTERS = {"f": "false", "t": "true"}  # as PostgreSQL and R write them
BOOLEAN_SPELLINGS = {"0": "false", "1": "true"} | BOOLEAN_LETTERS

PADDING = " \t\r\n\v\f\x00\xa0\u2009\u200b\u202f\u3000\ufeff"
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
# A leading zero marks a code such as 007, which is not the number 7.
_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
EXACT_WHOLE = 2**53  # a float holds every whole number below this


def tidy(text: str) -> str:
    """The text without padding, with accents composed."""
    text = text.strip(PADDING)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def narrow(text: str) -> str:
    """Full-width letters and digits as their usual forms."""
    return text if text.isascii() else text.translate(_HALF_WIDTH)


def straight(text: str) -> str:
    """Quotes and dashes as they were typed, before a word processor curled them."""
    return text if text.isascii() else text.translate(_STRAIGHT)


def number_text(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    if number % 1 == 0 and abs(number) < 1e16:  # from there on, `repr` writes an exponent
        return str(int(number))
    return repr(float(number))


def cell_text(cell: object) -> str:
    """A JSON or spreadsheet value as it would stand in a CSV file."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return number_text(cell) if isinstance(cell, float) else str(cell)


def category_key(text: str, case_sensitive: bool) -> str:
    """What all the spellings of one category share. `text` is tidy."""
    text = narrow(text)
    if _NUMBER.fullmatch(text) and abs(number := float(text)) < EXACT_WHOLE:
        return number_text(number)
    lower = text.lower()
    return text if case_sensitive and lower not in BOOLEANS else lower
