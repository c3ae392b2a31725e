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
SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n')  # as Excel reads it
SAMPLE_BYTES = 2**18  # from the start of a file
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


class CsvRecord(NamedTuple):
    first_line: int  # from 1
    last_line: int
    cells: list[str]


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'

    def head(self, data: bytes, count: int, skip: int = 0) -> list[CsvRecord]:
        """The first `count` of `records`."""
        return list(map(CsvRecord._make, itertools.islice(self.records(data, skip), count)))

    def records(self, data: bytes, skip: int = 0) -> Iterator[tuple[int, int, list[str]]]:
        """Each `CsvRecord` below the first `skip` lines, as a bare tuple, which is quicker."""
        reader = self._reader(data, skip)
        last_line = skip
        for cells in reader:
            first_line = last_line + 1
            last_line = skip + reader.line_num
            yield first_line, last_line, cells

    def misquoted_line(self, data: bytes) -> int | None:
        """The line of the first record whose quote is never closed, or closed amid a cell."""
        reader = self._reader(data, skip=0, strict=True)
        last_good_line = 0
        try:
            for _ in reader:
                last_good_line = reader.line_num
        except _csv.Error:
            return last_good_line + 1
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


class Regularity(NamedTuple):
    """How evenly a dialect parts the first lines. The greater of two is the better."""

    share: float  # of the lines, those that have `width` cells
    width: int  # the commonest number of cells above one


def sample_of(data: bytes) -> bytes:
    """The file's start, less any letter that is cut in two."""
    return data[:SAMPLE_BYTES].decode(errors="ignore").encode()


def find_dialect(data: bytes, options: ReadOptions) -> Dialect:
    sample = sample_of(data)
    if options.separator:
        return _with_quote(sample, options.separator)
    if declared := SEPARATOR_LINE.match(data):
        return _with_quote(sample, declared[1].decode())
    first_line = sample.decode().lstrip().partition("\n")[0]
    if tidy(first_line).strip('"') in options.expected_columns:
        return Dialect("," if b'"' in sample else "\t")  # one column, in which 1,5 is one cell

    dialects = {separator: _with_quote(sample, separator) for separator in SEPARATORS}
    scores = {separator: regularity(sample, dialects[separator]) for separator in SEPARATORS}
    best = max(SEPARATORS, key=scores.__getitem__)
    if scores[best].share == 0:
        best = ","
    is_one_bare_column = len(options.expected_columns) == 1 and options.header is False
    if scores[best].share == 1 or is_one_bare_column:
        return dialects[best]
    spaced = _with_quote(sample, SPACE)
    if _spaces_do_better(regularity(sample, spaced), scores[best], best, sample):
        return spaced
    return dialects[best]


def _spaces_do_better(
    spaced: Regularity, other: Regularity, other_separator: str, sample: bytes
) -> bool:
    """Spaces occur in any text, so they part the cells only where nothing else will do."""
    if other.share == 0:
        return spaced.share > 0.5
    if spaced.share < 1:
        return False
    is_tab_among_spaces = other_separator == "\t" and spaced.width > other.width
    is_decimal_comma = other_separator == "," and not _COMMA_OUTSIDE_NUMBER.search(sample)
    return other.share <= 0.5 or is_tab_among_spaces or is_decimal_comma


def regularity(sample: bytes, dialect: Dialect) -> Regularity:
    if dialect.separator.encode() not in sample:
        return Regularity(share=0, width=0)
    head = itertools.islice(dialect.records(sample), HEAD_RECORDS)
    widths = [len(cells) for _, _, cells in head if cells]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return Regularity(share=0, width=0)
    width, count = counts.most_common(1)[0]
    return Regularity(count / len(widths), width)


def _with_quote(sample: bytes, separator: str) -> Dialect:
    """Single quotes are quotes where most lines have a cell wrapped in them, and none in double."""
    if b"'" not in sample or separator == "'":
        return Dialect(separator)
    lines = [line[0] for line in itertools.islice(_LINE.finditer(sample), HEAD_RECORDS)]
    with_single = _count_lines_with_quoted_cell(lines, separator, "'")
    with_double = _count_lines_with_quoted_cell(lines, separator, '"')
    return Dialect(separator, "'" if with_single > len(lines) / 2 and not with_double else '"')


def _count_lines_with_quoted_cell(lines: list[bytes], separator: str, quote: str) -> int:
    gap = "[ \t]" if separator == SPACE else f"[{re.escape(separator)}]"
    quoted_cell = re.compile(f"(?:^|{gap}) ?{quote}[^{quote}]*{quote} ?(?:{gap}|$)".encode())
    return sum(1 for line in lines if quoted_cell.search(line))


def without_escapes(data: bytes, dialect: Dialect) -> bytes:
    """Quotes that a backslash escapes as doubled ones, if only that makes sense of the file."""
    backslash, quote = b"\\", dialect.quote.encode()
    # The search for one byte is the quicker, and mostly the only one.
    if backslash not in data or backslash + quote not in data or not dialect.misquoted_line(data):
        return data
    # Most programs escape the backslash too.
    parts = data.split(backslash * 2)
    doubled = backslash.join(part.replace(backslash + quote, quote * 2) for part in parts)
    if not dialect.misquoted_line(doubled):
        return doubled
    # R escapes only quotes.
    doubled = data.replace(backslash + quote, quote * 2)
    return data if dialect.misquoted_line(doubled) else doubled
