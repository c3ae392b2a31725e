"""Finding a table's header among the first lines of a file or a sheet."""

from collections import Counter
from collections.abc import Sequence

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.dates import read_date
from gaintree.domain.schema.numbers import read_number
from gaintree.domain.schema.text import UNKNOWN, UNKNOWN_AMONG_NUMBERS, tidy
from gaintree.domain.schema.times import read_time
from gaintree.errors import InvalidInputError
from gaintree.tables.options import ReadOptions

HEAD_RECORDS = 60  # that are looked at to find a file's dialect and header
_MOST_TITLE_LINES = 30
_FEWEST_ROWS_OF_WORDS = 6  # among fewer, one may differ from them all by chance

Record = Sequence[str]


def no_rows() -> InvalidInputError:
    return InvalidInputError(
        "The table has no rows. Send a line of column names and then a line for each row."
    )


def no_header(names: Sequence[str]) -> InvalidInputError:
    return InvalidInputError(
        f"The table seems to have no header: its first line looks like a row of data, with "
        f"{quote_all(names)}. Add a line of names, or set header=false to have the columns "
        "numbered, or header=true if these are the names, or skip if they stand further down."
    )


def column_names(cells: Sequence[str]) -> list[str]:
    names = [tidy(cell) or unnamed(index) for index, cell in enumerate(cells)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InvalidInputError(
            f"Two columns have the name {quote(repeated[0])}. Give each its own name, or set "
            "header=false if the first line holds no names."
        )
    return names


def unnamed(index: int) -> str:
    return f"column_{index + 1}"


def find_header(head: Sequence[Record], lines: Sequence[int], options: ReadOptions) -> int:
    """The index of the header among a table's first records, which start on these lines.

    With `header=false` it is that of the first row.
    """
    records = [[tidy(cell) for cell in record] for record in head]
    start = _first_below_titles(head, records, options)
    if options.header is False:
        return start
    indexes = [index for index in range(start, len(records)) if any(records[index])]
    rows = [records[index] for index in indexes]
    while options.skip is None and len(rows) > 1:
        if not _second_is_header(rows, lines[indexes[0]], lines[indexes[1]], options):
            break
        del indexes[0], rows[0]
    if options.header is None:
        _check_repeated_names_are_no_row(rows[0], rows[1:])
    return indexes[0]


def _first_below_titles(
    head: Sequence[Record], records: Sequence[Record], options: ReadOptions
) -> int:
    """The first record that is not a title, a comment or a detail about the export.

    `records` are those of `head`, tidied.
    """
    spans = [_span(record) for record in records]
    filled = [index for index in range(options.skip or 0, len(records)) if spans[index]]
    if not filled:
        raise no_rows()
    if options.skip is not None:
        return filled[0]
    # On a tie the widest wins, so that a short table outvotes the titles above it.
    votes = Counter(span for span in spans if span > 1)
    width = max(votes, key=lambda span: (votes[span], span), default=1)
    end = min(len(records) - 1, filled[0] + _MOST_TITLE_LINES)
    for index in filled:
        if index >= end:
            break
        if options.header is False and len(records[index]) >= width:
            return index
        is_comment = head[index][0].startswith("#") and spans[index] != width
        if not (
            is_comment
            or _is_title(records[index], width)
            or _names_column_groups(records[index], records[index + 1], width)
            or _starts_details(spans[index:], width)
        ):
            return index
    return filled[0]


def _span(record: Record) -> int:
    """How many cells it has, up to the last that is filled."""
    for span in range(len(record), 0, -1):
        if record[span - 1]:
            return span
    return 0


def _count_filled(cells: Record) -> int:
    return len(cells) - cells.count("")


def _is_title(record: Record, width: int) -> bool:
    span = _span(record)
    return span < width and (_count_filled(record) == 1 or span <= width / 2)


def _names_column_groups(record: Record, below: Record, width: int) -> bool:
    """Such names leave gaps, and have a whole line of names below them."""
    filled = _count_filled(record)
    return filled < width - 1 and filled <= (width + 1) / 2 and _count_filled(below) == width


def _starts_details(spans: list[int], width: int) -> bool:
    """Whether these start with narrow records, which an empty one parts from what is below."""
    if 0 not in spans[:-1]:
        return False
    return max(spans[: spans.index(0)]) < width


def _second_is_header(
    rows: Sequence[Record], first_line: int, second_line: int, options: ReadOptions
) -> bool:
    """Whether the first row is to be skipped for the second. If both could be, it is refused."""
    first, second = rows[:2]
    expected = {name.lower() for name in options.expected_columns}
    in_first = sum(cell.lower() in expected for cell in first)
    in_second = sum(cell.lower() in expected for cell in second)
    if in_first != in_second:
        return in_second > in_first
    if not _second_holds_names(rows, options):
        return False
    if _is_unlike_names(first, second) and all(second[1:]):
        return True
    if options.header:
        return False
    raise InvalidInputError(
        f"Lines {first_line} and {second_line} both look like column names: the "
        f"second has {quote_all(second)}. Set skip={second_line - 1} if it is the "
        "header, or header=true if it is a row. If it holds units, remove it."
    )


def _second_holds_names(rows: Sequence[Record], options: ReadOptions) -> bool:
    """Whether the second row is all words that occur nowhere below, over columns of other cells."""
    first, second, *rest = rows
    unknown = {*UNKNOWN, *UNKNOWN_AMONG_NUMBERS, *options.blanks}
    words = [cell for cell in second if cell.lower() not in unknown]
    if len(second) < 2 or not words or any(map(_is_value, words)):
        return False

    is_over_values = False
    columns_that_repeat = 0
    for word, cells in zip(second, _columns(rest, len(second)), strict=True):
        if word.lower() in unknown:
            continue
        below = [cell.lower() for cell in cells if cell.lower() not in unknown]
        if word.lower() in below:
            return False
        if len(below) > 1 and word[0].isalpha() and all(map(_is_value, below)):
            is_over_values = True
        if below and len(set(below)) <= len(below) / 2:
            columns_that_repeat += 1

    if is_over_values:
        return True
    if len(words) < len(second):
        return False
    if _has_gaps(first, second) and any(map(_is_value, first)):
        return True
    if _is_unlike_names(first, second):
        return columns_that_repeat > 0
    all_repeat = columns_that_repeat == len(second)
    return all_repeat and len(second) > 2 and len(rest) >= _FEWEST_ROWS_OF_WORDS


def _check_repeated_names_are_no_row(header: Record, rows: Sequence[Record]) -> None:
    """If names repeat and most look like cells, the fault to name is the missing header."""
    names = [name for name in header if name]
    if len(set(names)) == len(names):
        return
    columns = zip(header, _columns(rows, len(header)), strict=True)
    suspects = [name for name, cells in columns if name in cells or _is_value(name)]
    if len(suspects) > len(names) / 2:
        raise no_header(suspects)


def _is_value(text: str) -> bool:
    """Whether it is a number, a date or a time."""
    number = read_number(text)
    if number and not number.has_word:
        return True
    return read_date(text) is not None or read_time(text) is not None


def _columns(rows: Sequence[Record], width: int) -> list[list[str]]:
    """The filled cells of each column."""
    return [
        [row[index] for row in rows if index < len(row) and row[index]] for index in range(width)
    ]


def _has_gaps(record: Record, below: Record) -> bool:
    """Only the first column, that of row names, often goes without a name."""
    return _count_filled(record[1:]) < len(below) - 1


def _is_unlike_names(record: Record, below: Record) -> bool:
    return _has_gaps(record, below) or any(map(_is_value, record))
