"""Which characters part and quote a file's cells, and the records that follow from them."""

import importlib.util
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from gaintree.domain.schema.text import tidy
from gaintree.tables.formats.header import HEAD_RECORDS
from gaintree.tables.options import ReadOptions

SEPARATORS = ("\t", ";", "|", ",")  # on a tie the first wins: a comma is the likeliest in text
SPACE = " "  # stands for any run of spaces and tabs
HINT = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n')
_SAMPLE_BYTES = 1 << 18
_COMMA_OUTSIDE_NUMBER = re.compile(rb"(?<![0-9]),|,[^0-9]")
_LINE = re.compile(rb"[^\r\n]+")


def _own_csv_module() -> Any:
    """The limit on a cell's size belongs to the module, so we raise it on a copy of our own."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_csv = _own_csv_module()


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'

    def records(self, data: bytes, skip: int = 0) -> Iterator[tuple[int, int, list[str]]]:
        """Each record with the lines on which it starts and ends."""
        reader, end = self._reader(data, skip), skip
        for cells in reader:
            start, end = end + 1, skip + reader.line_num
            yield start, end, cells

    def misquoted_line(self, data: bytes) -> int | None:
        """The line of the first record whose quote is never closed, or closed amid a cell."""
        reader, end = self._reader(data, 0, strict=True), 0
        try:
            for _ in reader:
                end = reader.line_num
        except _csv.Error:
            return end + 1
        return None

    def _reader(self, data: bytes, skip: int, strict: bool = False) -> Any:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        lines: Iterator[str] = itertools.islice(text, skip, None)
        if self.separator == SPACE:
            lines = (line.replace("\t", SPACE).strip(" \r\n") + "\n" for line in lines)
        return _csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
            strict=strict,
        )


def find_dialect(data: bytes, options: ReadOptions) -> Dialect:
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore").encode()
    hint = HINT.match(data)
    if given := options.separator or (hint and hint[1].decode()):
        return _with_quote(sample, given)
    wanted = options.expected_columns
    if tidy(sample.decode().lstrip().partition("\n")[0]).strip('"') in wanted:
        return Dialect("\t" if b'"' not in sample else ",")  # one column, in which 1,5 is one cell
    dialects = (_with_quote(sample, separator) for separator in SEPARATORS)
    agreements = {dialect: _agreement(sample, dialect) for dialect in dialects}
    best = max(agreements, key=agreements.__getitem__)
    share, width = agreements[best]
    if share == 1 or (len(wanted) == 1 and options.header is False):
        return best
    # Spaces occur in any text, so they part the cells only where nothing else will do.
    spaced = _with_quote(sample, SPACE)
    spaced_share, spaced_width = _agreement(sample, spaced)
    is_among_spaces = best.separator == "\t" and spaced_width > width
    is_decimal_mark = best.separator == "," and not _COMMA_OUTSIDE_NUMBER.search(sample)
    has_rival = share > 0.5 and not (is_among_spaces or is_decimal_mark)
    is_regular = spaced_share == 1 or (share == 0 and spaced_share > 0.5)
    return spaced if is_regular and not has_rival else best


def _agreement(sample: bytes, dialect: Dialect) -> tuple[float, int]:
    """The commonest number of cells on a line, after the share of lines that have it."""
    widths = [0]
    if dialect.separator.encode() in sample:
        head = itertools.islice(dialect.records(sample), HEAD_RECORDS)
        widths = [len(cells) for _, _, cells in head if cells]
    common = Counter(width for width in widths if width > 1).most_common(1)
    return (common[0][1] / len(widths), common[0][0]) if common else (0, dialect.separator == ",")


def _with_quote(sample: bytes, separator: str) -> Dialect:
    """Single quotes are quotes where most lines have a cell wrapped in them, and none in double."""
    if b"'" not in sample or separator == "'":
        return Dialect(separator)
    lines = [found[0] for found in itertools.islice(_LINE.finditer(sample), HEAD_RECORDS)]
    gap = re.escape(separator.encode()) + b"\t" * (separator == SPACE)
    single, double = (
        sum(map(bool, map(re.compile(wrapped).search, lines)))
        for wrapped in (
            rb"(?:^|[%s]) ?%s[^%s]*%s ?(?:[%s]|$)" % (gap, mark, mark, mark, gap)
            for mark in (b"'", b'"')
        )
    )
    return Dialect(separator, "'" if 2 * single > len(lines) and not double else '"')


def without_escapes(data: bytes, dialect: Dialect) -> bytes:
    """Quotes that a backslash escapes as doubled ones, if only that makes sense of the file."""
    mark = dialect.quote.encode()
    if b"\\" not in data or b"\\" + mark not in data or not dialect.misquoted_line(data):
        return data
    # R escapes only quotes; others escape the backslash too.
    for backslash in (b"\\" + b"\\", None):
        parts = data.split(backslash) if backslash else [data]
        doubled = b"\\".join(part.replace(b"\\" + mark, mark * 2) for part in parts)
        if not dialect.misquoted_line(doubled):
            return doubled
    return data
