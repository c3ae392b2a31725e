"""Where a delimited file's header and rows are, and what its first lines declare."""

import io
import re
from collections import Counter
from dataclasses import dataclass

from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.delimited.dialect import (
    SAMPLE_BYTES,
    SEPARATOR_LINE,
    SPACE,
    CsvRecord,
    Dialect,
)
from gaintree.tables.formats.header import HEAD_RECORDS, column_names, find_header
from gaintree.tables.options import Limits, ReadOptions

# Orange writes each column's type and role on two lines below the names.
_ORANGE_TYPE = re.compile(r"[cdst]?|continuous|discrete|string|text|time|(?P<values>\S+( \S+)+)")
_ORANGE_ROLE = re.compile(r"(?:(?:[cimw]|class|ignore|meta|weight|\S+=\S*)(?: +|$))*")
_ORANGE_TARGET = {"class", "c"}
_ORANGE_NO_FEATURE = {"ignore", "i", "meta", "m", "weight", "w"}
_LONGEST_FIRST_LINE = 2**24  # bytes that are looked at


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    lines_above_header: int
    lines_above_rows: int
    names: list[str]
    widths: frozenset[int]  # how many cells a row may have; any past the names must be empty
    quoted: frozenset[int] = frozenset()  # the indexes of columns whose texts are all in quotes
    # What the file declares, by name.
    categorical: frozenset[str] = frozenset()
    target: str | None = None
    ignored: frozenset[str] = frozenset()


def find_layout(data: bytes, dialect: Dialect, options: ReadOptions, limits: Limits) -> Layout:
    _check_first_line_width(data, dialect, limits)
    skip = 1 if SEPARATOR_LINE.match(data) and options.skip is None else 0
    head = dialect.head(data, HEAD_RECORDS + (options.skip or 0), skip)
    if _is_orange(head, dialect, options):
        return _orange_layout(head, dialect)

    lines = [record.first_line for record in head]
    index = find_header([record.cells for record in head], lines, options)
    header = head[index].cells
    lines_above_header = head[index].first_line - 1
    lines_above_rows = head[index].last_line
    rows = [record.cells for record in head[index + 1 :] if any(map(tidy, record.cells))]
    usual_width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(header)

    if options.header is False:
        header = [""] * len(header)
        lines_above_rows = lines_above_header
    elif len(head) == 1 and b"\n" not in data and b"\r" not in data:
        raise InvalidInputError(
            "The table is one line, with no rows below it. curl's -d strips line breaks from a "
            "file: send it with --data-binary @file or -F file=@file."
        )
    elif usual_width < len(header):  # it may end in separators that the rows lack
        last_named = max(position for position, cell in enumerate(header) if tidy(cell))
        header = header[: max(last_named + 1, usual_width)]

    quoted = _quoted_columns(data[:SAMPLE_BYTES], dialect, rows, usual_width)
    widths = {len(header)}
    if usual_width > len(header):
        if not any(tidy("".join(row[len(header) :])) for row in rows):
            widths.add(usual_width)  # separators at the rows' ends, which the header lacks
        elif usual_width == len(header) + 1 and _have_row_names(rows, dialect, 0 in quoted):
            header = ["", *header]
            widths = {usual_width}
    names = column_names(header)
    return Layout(dialect, lines_above_header, lines_above_rows, names, frozenset(widths), quoted)


def _check_first_line_width(data: bytes, dialect: Dialect, limits: Limits) -> None:
    """Count its cells, so that a line of a million names is refused before it is parsed."""
    line = io.BytesIO(data).readline(_LONGEST_FIRST_LINE).partition(b"\r")[0]
    if dialect.quote.encode() in line or len(line) == len(data):
        return
    if dialect.separator == SPACE:
        width = len(line.split(maxsplit=limits.max_columns))
    else:
        separator = dialect.separator.encode()
        width = line.rstrip(separator).count(separator) + 1
    limits.check_shape(rows=0, columns=width)


def _is_orange(head: list[CsvRecord], dialect: Dialect, options: ReadOptions) -> bool:
    if dialect.separator != "\t" or options.header is False or options.skip or len(head) < 3:
        return False
    names, types, roles = ([tidy(cell) for cell in record.cells] for record in head[:3])
    if len(types) != len(names) or len(roles) > len(names):
        return False
    matches = [_ORANGE_TYPE.fullmatch(cell) for cell in types]
    if not (all(matches) and all(map(_ORANGE_ROLE.fullmatch, roles))):
        return False
    if "class" in roles:
        return True
    has_named_type = any(match and match[0] and not match["values"] for match in matches)
    # Rows of single letters could pass for both lines, but would have no blank or word.
    are_single_letters = bool(roles) and all(len(role) == 1 for role in roles)
    return has_named_type and not are_single_letters


def _orange_layout(head: list[CsvRecord], dialect: Dialect) -> Layout:
    names = column_names(head[0].cells)
    types = dict(zip(names, map(tidy, head[1].cells), strict=True))
    roles = {
        name: set(tidy(cell).split()) for name, cell in zip(names, head[2].cells, strict=False)
    }
    return Layout(
        dialect,
        lines_above_header=0,
        lines_above_rows=head[2].last_line,
        names=names,
        widths=frozenset({len(names)}),
        # A type with spaces lists the column's values.
        categorical=frozenset(
            name for name, kind in types.items() if kind in ("d", "discrete") or " " in kind
        ),
        target=next((name for name in roles if roles[name] & _ORANGE_TARGET), None),
        ignored=frozenset(name for name in roles if roles[name] & _ORANGE_NO_FEATURE),
    )


def _quoted_columns(
    sample: bytes, dialect: Dialect, rows: list[list[str]], width: int
) -> frozenset[int]:
    quote = dialect.quote
    if quote.encode() not in sample:
        return frozenset()
    indexes = set()
    for index in range(width):
        texts = {row[index] for row in rows if len(row) == width} - {"", "NA"}
        in_quotes = (f"{quote}{text.replace(quote, quote * 2)}{quote}" for text in texts)
        if texts and all(text.encode() in sample for text in in_quotes):
            indexes.add(index)
    return frozenset(indexes)


def _have_row_names(rows: list[list[str]], dialect: Dialect, is_quoted: bool) -> bool:
    """Whether each row starts with its name, for which R's `write.table` leaves no header cell."""
    firsts = [row[0] for row in rows]
    if len(set(firsts)) < len(firsts):
        return False
    if is_quoted:
        return True
    are_numbered = firsts == [str(number) for number in range(1, len(rows) + 1)]
    are_words = all(any(map(str.isalpha, first)) for first in firsts)
    return dialect.separator in ("\t", SPACE) and (are_numbered or are_words)
