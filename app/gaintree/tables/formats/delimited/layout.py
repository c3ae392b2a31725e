"""Where a delimited file's header and rows are, and what its first lines declare."""

import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field

from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.delimited.dialect import HINT, SPACE, Dialect
from gaintree.tables.formats.header import HEAD_RECORDS, column_names, find_header
from gaintree.tables.options import Limits, ReadOptions

# Orange writes each column's type and role on two lines below the names.
_ORANGE_TYPE = re.compile(r"[cdst]?|continuous|discrete|string|text|time|(?P<values>\S+( \S+)+)")
_ORANGE_ROLE = re.compile(r"(?:(?:[cimw]|class|ignore|meta|weight|\S+=\S*)(?: +|$))*")
_HEAD_BYTES = 1 << 18


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    skipped: int  # lines above the header
    body_line: int  # lines above the first row
    names: list[str]
    widths: frozenset[int]  # how many cells a row may have; any past the names must be empty
    quoted: frozenset[int] = frozenset()  # the places of columns whose texts are all in quotes
    types: dict[str, str] = field(default_factory=dict)  # as declared, by name
    roles: dict[str, str] = field(default_factory=dict)

    @property
    def categorical(self) -> frozenset[str]:
        kinds = self.types.items()
        return frozenset(name for name, kind in kinds if kind in ("d", "discrete") or " " in kind)

    def with_role(self, *roles: str) -> list[str]:
        return [name for name, flags in self.roles.items() if set(flags.split()) & set(roles)]


def find_layout(data: bytes, dialect: Dialect, options: ReadOptions, limits: Limits) -> Layout:
    # Counted first, so that a line of a million names is refused before it is parsed.
    first_line = io.BytesIO(data).readline(1 << 24).partition(b"\r")[0]
    if dialect.quote.encode() not in first_line and len(first_line) < len(data):
        gap = dialect.separator.encode()
        gaps = first_line.rstrip(gap).count(gap)
        if dialect.separator == SPACE:
            gaps = len(first_line.split(maxsplit=limits.max_columns)) - 1
        limits.check_shape(0, gaps + 1)
    records = dialect.records(data, 1 if HINT.match(data) and options.skip is None else 0)
    head = list(itertools.islice(records, HEAD_RECORDS + (options.skip or 0)))
    cells = [record for _, _, record in head]
    if dialect.separator == "\t" and options.header is not False and _is_orange(cells, options):
        names = column_names(cells[0])
        types, roles = (dict(zip(names, map(tidy, line), strict=False)) for line in cells[1:3])
        return Layout(
            dialect, 0, head[2][1], names, frozenset({len(names)}), types=types, roles=roles
        )

    at = find_header(cells, [start for start, _, _ in head], options)
    start, end, header = head[at]
    rows = [record for record in cells[at + 1 :] if any(map(tidy, record))]
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(header)
    named = max(place for place, cell in enumerate(header) if tidy(cell)) + 1
    if options.header is False:
        header, end = [""] * len(header), start - 1
    elif not rows and len(head) == 1 and b"\n" not in data and b"\r" not in data:
        raise InvalidInputError(
            "The table is one line, with no rows below it. curl's -d strips line breaks from a "
            "file: send it with --data-binary @file or -F file=@file."
        )
    elif usual < len(header):
        header = header[: max(named, usual)]
    has_trailing = usual > len(header) and not any(tidy("".join(r[len(header) :])) for r in rows)
    quoted = _quoted_columns(data[:_HEAD_BYTES], dialect, rows, usual)
    if usual == len(header) + 1 and not has_trailing and _are_named(rows, dialect, 0 in quoted):
        header = ["", *header]
    widths = {len(header), usual if has_trailing else len(header)}
    return Layout(dialect, start - 1, end, column_names(header), frozenset(widths), quoted)


def _is_orange(head: list[list[str]], options: ReadOptions) -> bool:
    if len(head) < 3 or options.skip or not len(head[0]) == len(head[1]) >= len(head[2]):
        return False
    types = [_ORANGE_TYPE.fullmatch(tidy(cell)) for cell in head[1]]
    roles = [tidy(cell) for cell in head[2]]
    if not (all(types) and all(map(_ORANGE_ROLE.fullmatch, roles))):
        return False
    # Rows of single letters could pass for both lines, but would have no blank or word.
    has_type = any(found and found[0] and not found["values"] for found in types)
    return "class" in roles or (has_type and not (roles and all(len(r) == 1 for r in roles)))


def _quoted_columns(
    sample: bytes, dialect: Dialect, rows: list[list[str]], width: int
) -> frozenset[int]:
    mark = dialect.quote
    if mark.encode() not in sample:
        return frozenset()
    places = set()
    for place in range(width):
        texts = {row[place] for row in rows if len(row) == width} - {"", "NA"}
        written = (f"{mark}{text.replace(mark, mark * 2)}{mark}".encode() for text in texts)
        if texts and all(text in sample for text in written):
            places.add(place)
    return frozenset(places)


def _are_named(rows: list[list[str]], dialect: Dialect, is_quoted: bool) -> bool:
    """Whether each row starts with its name, for which R's `write.table` leaves no header cell."""
    firsts = [row[0] for row in rows]
    is_likely = is_quoted or dialect.separator in ("\t", SPACE)
    is_numbered = firsts == [str(number) for number in range(1, len(rows) + 1)]
    are_words = all(any(map(str.isalpha, first)) for first in firsts)
    return is_likely and len(set(firsts)) == len(firsts) and (is_quoted or is_numbered or are_words)
