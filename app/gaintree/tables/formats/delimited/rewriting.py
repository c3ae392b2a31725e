"""Tables that are drawn or typed in ways that Polars cannot read, written again as plain CSV.

Every row stays on its line, so that a message names the line of the file that was sent.
"""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from gaintree.tables.formats.delimited.dialect import (
    SAMPLE_BYTES,
    SPACE,
    Dialect,
    find_dialect,
    regularity,
    sample_of,
)
from gaintree.tables.formats.header import HEAD_RECORDS
from gaintree.tables.options import ReadOptions

_BAR = "|"
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
# The line below the names: |---|:-:| in Markdown, ---+--- from psql, +---+---+ from MySQL.
_RULE_CELL = re.compile(r"\s*:?(?:-+|=+):?\s*")
_EMPHASIS = re.compile(r"(\*\*|`)([^*`]+)\1")
_BACKTICKS = b"```"
_SEARCHED_FOR_FENCE = 2**11  # bytes
_FENCE = re.compile(rb"^ {0,3}`{3,}[\w-]*[ \t]*\r?$", re.MULTILINE)

_UNIT_SEPARATOR = "\x1f"  # stands for the gaps between cells, since no text has one


class _FullWidthGap(NamedTuple):
    pattern: str
    separator: str  # its usual form


# Each is tried alone, and then among its usual form, since a typist switches between the two.
_FULL_WIDTH_GAPS = (
    _FullWidthGap("，", ","),
    _FullWidthGap("[，,]", ","),
    _FullWidthGap("；", ";"),
    _FullWidthGap("[；;]", ";"),
    _FullWidthGap("\u3000+", SPACE),
    _FullWidthGap("[\u3000 \t]+", SPACE),
)
_FULL_WIDTH_CHARACTERS = tuple(character.encode() for character in "，；\u3000")


def as_plain_csv(data: bytes, options: ReadOptions) -> tuple[bytes, Dialect]:
    """The file and its dialect. One that is plain already is returned as it is."""
    data = _without_fence(data)
    if options.separator in (None, _BAR) and (rule := _find_rule(data)) is not None:
        return _without_drawing(data, rule), Dialect(_BAR)
    dialect = find_dialect(data, options)
    if options.separator is None and (gap := _find_full_width_gap(data, dialect)):
        return _with_usual_separator(data, gap), Dialect(gap.separator)
    return data, dialect


def _without_fence(data: bytes) -> bytes:
    """What is inside a text's one block of code. After a quote, backticks may be part of a cell."""
    if data.find(_BACKTICKS, 0, _SEARCHED_FOR_FENCE) < 0:
        return data
    fences = list(islice(_FENCE.finditer(data), 3))
    if len(fences) != 2:
        return data
    opening, closing = fences
    above = data[: opening.start()]
    if b'"' in above:
        return data
    return b"\n" * above.count(b"\n") + data[opening.end() : closing.start()]


def _find_rule(data: bytes) -> int | None:
    """The index of the line that is drawn below a line of names, if the table has one."""
    if data.find(_BAR.encode(), 0, SAMPLE_BYTES) < 0:
        return None
    lines = _LINE_BREAK.split(sample_of(data).decode(), HEAD_RECORDS)[:HEAD_RECORDS]
    first = next((i for i, line in enumerate(lines) if _BAR in line and _is_names(lines, i)), None)
    if first is None:
        return None
    # Further down in a file that bars part, such a line is a row of dashes.
    width = len(_drawn_cells(lines[first]))
    is_row = first > 0 and _BAR in lines[first - 1] and len(_drawn_cells(lines[first - 1])) == width
    return None if is_row else first + 1


def _is_names(lines: list[str], index: int) -> bool:
    """Whether the next line is a rule with as many cells as this one."""
    below = lines[index + 1].strip() if index + 1 < len(lines) else ""
    return _is_rule(below) and len(_rule_cells(below)) == len(_drawn_cells(lines[index]))


def _rule_cells(line: str) -> list[str]:
    return _drawn_cells(line.replace("+", _BAR))


def _is_rule(line: str) -> bool:
    """A lone dash in each cell is more likely a row of blanks, unless the line is framed."""
    if not (line.startswith(_BAR) or any(mark in line for mark in ("--", "==", ":-", "-:"))):
        return False
    return all(map(_RULE_CELL.fullmatch, _rule_cells(line)))


def _drawn_cells(line: str, is_framed: bool = True) -> list[str]:
    """In a table that `is_framed`, a bar at either end of the line parts no cells."""
    cells = _UNESCAPED_BAR.split(line.strip())
    if is_framed and len(cells) > 1:
        start = 0 if cells[0] else 1
        cells = cells[start:] if cells[-1] else cells[start:-1]
    return [_without_markup(cell.strip()) for cell in cells]


def _without_markup(cell: str) -> str:
    if emphasised := _EMPHASIS.fullmatch(cell):
        cell = emphasised[2]
    return cell.replace("\\|", _BAR)


def _without_drawing(data: bytes, rule: int) -> bytes:
    """The names take the place of the rule. Text above and below the table is left out."""
    lines = _LINE_BREAK.split(data.decode())
    header, body = lines[rule - 1], lines[rule + 1 :]
    while body and _BAR not in body[-1]:
        body.pop()
    width = len(_drawn_cells(header))
    rows: list[list[str]] = [[] for _ in range(rule)]
    rows.append(_drawn_cells(header))
    for line in body:
        is_border = line.lstrip().startswith("+") and _is_rule(line)
        if is_border or not line.strip():
            rows.append([])
            continue
        # With no frame, a bar at the end of a line stands beside an empty cell.
        cells = _drawn_cells(line, is_framed=False)
        rows.append(cells if len(cells) == width else _drawn_cells(line))
    return _as_csv(rows, _BAR)


def _find_full_width_gap(data: bytes, dialect: Dialect) -> _FullWidthGap | None:
    """These characters occur in any Chinese or Japanese text, so they must part it more evenly."""
    sample = sample_of(data)
    if sample.isascii() or not any(character in sample for character in _FULL_WIDTH_CHARACTERS):
        return None
    usual_share = regularity(sample, dialect).share
    if usual_share == 1:
        return None
    lines = _LINE_BREAK.split(sample.decode(), HEAD_RECORDS)[:HEAD_RECORDS]
    head = "\n".join(lines).encode()
    shares = {
        gap: regularity(_with_gaps_marked(head, gap), Dialect(_UNIT_SEPARATOR)).share
        for gap in _FULL_WIDTH_GAPS
    }
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] == 1 or usual_share <= 0.5 < shares[best] else None


def _with_gaps_marked(data: bytes, gap: _FullWidthGap) -> bytes:
    """A gap inside quotes is part of its cell. Spaces at the ends of a line part nothing."""
    text = data.decode()
    if gap.separator == SPACE:
        text = "\n".join(line.strip("\u3000 \t") for line in _LINE_BREAK.split(text))
    quoted_or_gap = re.compile(f'("[^"]*")|{gap.pattern}')
    return quoted_or_gap.sub(lambda found: found[1] or _UNIT_SEPARATOR, text).encode()


def _with_usual_separator(data: bytes, gap: _FullWidthGap) -> bytes:
    records = Dialect(_UNIT_SEPARATOR).records(_with_gaps_marked(data, gap))
    return _as_csv((cells for _, _, cells in records), gap.separator)


def _as_csv(rows: Iterable[list[str]], separator: str) -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue().encode()
