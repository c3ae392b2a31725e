"""Finding a table's header among the first lines of a file or a sheet."""

from collections import Counter
from collections.abc import Sequence

from gaintree.domain.messages import quote
from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError
from gaintree.tables.options import ReadOptions

MOST_TITLE_LINES = 30


def no_rows() -> InvalidInputError:
    return InvalidInputError(
        "The table has no rows. Send a line of column names and then a line for each row."
    )


def find_header(head: Sequence[Sequence[str]], options: ReadOptions) -> int:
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
