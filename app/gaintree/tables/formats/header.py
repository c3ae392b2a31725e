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

HEAD_RECORDS = 60
MOST_TITLE_LINES = 30
_FEWEST_ALIKE = 6  # rows of words, below which one may differ from them all by chance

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


def find_header(head: Sequence[Record], lines: Sequence[int], options: ReadOptions) -> int:
    """The place of the header among a table's first records, which start on these lines."""
    at = _below_titles(head, options)
    if options.header is False:
        return at
    records = {n: [tidy(cell) for cell in head[n]] for n in range(at, len(head))}
    places = [place for place, record in records.items() if any(record)]
    rows = [records[place] for place in places]
    wanted = {name.lower() for name in options.expected_columns}
    while options.skip is None and len(rows) > 1:
        ours, theirs = (sum(cell.lower() in wanted for cell in row) for row in rows[:2])
        if ours > theirs or not (theirs > ours or _second_holds_names(rows, options)):
            break
        if theirs == ours and not (_is_unlike_names(rows[0], rows[1]) and all(rows[1][1:])):
            if options.header:
                break
            raise InvalidInputError(
                f"Lines {lines[places[0]]} and {lines[places[1]]} both look like column names: the "
                f"second has {quote_all(rows[1])}. Set skip={lines[places[1]] - 1} if it is the "
                "header, or header=true if it is a row. If it holds units, remove it."
            )
        del places[0], rows[0]
    names = [name for name in rows[0] if name]
    if options.header is None and len(set(names)) < len(names):
        columns = zip(rows[0], _columns(rows[1:], len(rows[0])), strict=True)
        alike = [name for name, cells in columns if name in cells or _is_value(name)]
        if 2 * len(alike) > len(names):
            raise no_header(alike)
    return places[0]


def _is_value(text: str) -> bool:
    number = read_number(text)
    return (
        bool(number and not number.has_word) or bool(read_date(text)) or read_time(text) is not None
    )


def _columns(rows: Sequence[Record], width: int) -> list[list[str]]:
    return [[row[at] for row in rows if at < len(row) and row[at]] for at in range(width)]


def _has_gaps(record: Record, below: Record) -> bool:
    """Only the first column, that of row names, often goes without a name."""
    return sum(map(bool, record[1:])) < len(below) - 1


def _is_unlike_names(record: Record, below: Record) -> bool:
    return _has_gaps(record, below) or any(map(_is_value, record))


def _second_holds_names(rows: Sequence[Record], options: ReadOptions) -> bool:
    """Whether the second row is all words that occur nowhere below, over columns of other cells."""
    first, second, *rest = rows
    unknown = {*UNKNOWN, *UNKNOWN_AMONG_NUMBERS, *options.blanks}
    words = [cell for cell in second if cell.lower() not in unknown]
    if len(second) < 2 or not words or any(map(_is_value, words)):
        return False
    over_values = over_repeats = 0
    for word, cells in zip(second, _columns(rest, len(second)), strict=True):
        if word.lower() in unknown:
            continue
        known = [cell.lower() for cell in cells if cell.lower() not in unknown]
        if word.lower() in known:
            return False
        over_values += len(known) > 1 and word[0].isalpha() and all(map(_is_value, known))
        over_repeats += len(known) >= 2 * len(set(known)) > 0
    if over_values:
        return True
    if len(words) < len(second):
        return False
    if _has_gaps(first, second) and any(map(_is_value, first)):
        return True
    if _is_unlike_names(first, second):
        return over_repeats > 0
    return over_repeats == len(second) > 2 and len(rest) >= _FEWEST_ALIKE


def _below_titles(head: Sequence[Record], options: ReadOptions) -> int:
    """The first record that is not a title, a comment or a detail about the export."""
    filled = [[at for at, cell in enumerate(record) if tidy(cell)] for record in head]
    first = next((at for at in range(options.skip or 0, len(head)) if filled[at]), None)
    if first is None:
        raise no_rows()
    if options.skip is not None:
        return first
    # On a tie the widest wins, so that a short table outvotes the titles above it.
    spans = Counter(cells[-1] + 1 for cells in filled if cells)
    width = max((span for span in spans if span > 1), key=lambda s: (spans[s], s), default=1)
    for at in range(first, min(len(head) - 1, first + MOST_TITLE_LINES)):
        cells = filled[at]
        if not cells:
            continue
        if options.header is False and len(head[at]) >= width:
            return at
        span = cells[-1] + 1
        is_title = span < width and (len(cells) == 1 or 2 * span <= width)
        is_comment = head[at][0].startswith("#") and span != width
        # Names of groups of columns leave gaps, and have a whole line of names below them.
        is_grouping = len(cells) + 1 < width and 2 * len(cells) <= width + 1
        is_grouping = is_grouping and len(filled[at + 1]) == width
        gap = next((end for end in range(at, len(head)) if not filled[end]), at)
        is_detail = at < gap < len(head) - 1 and all(row[-1] + 1 < width for row in filled[at:gap])
        if not (is_title or is_comment or is_grouping or is_detail):
            return at
    return first


def column_names(cells: Sequence[str]) -> list[str]:
    names = [tidy(cell) or unnamed(place) for place, cell in enumerate(cells)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InvalidInputError(
            f"Two columns have the name {quote(repeated[0])}. Give each its own name, or set "
            "header=false if the first line holds no names."
        )
    return names


def unnamed(place: int) -> str:
    return f"column_{place + 1}"
