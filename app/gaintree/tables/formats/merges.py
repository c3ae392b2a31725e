"""Merged cells. A workbook holds a range's value in its first cell only."""

import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Corners = tuple[tuple[int, int], tuple[int, int]]  # the first and last cell, as row and column


class Merge(NamedTuple):
    rows: range
    columns: range


def merges_within(
    ranges: list[Corners], start: tuple[int, int], end: tuple[int, int]
) -> list[Merge]:
    """The ranges that begin among a sheet's filled cells, counted from the first of those."""
    return [
        Merge(
            range(top - start[0], min(bottom, end[0]) - start[0] + 1),
            range(left - start[1], min(right, end[1]) - start[1] + 1),
        )
        for (top, left), (bottom, right) in ranges
        if start[0] <= top <= min(bottom, end[0]) and start[1] <= left <= min(right, end[1])
    ]


def fill_down(rows: list[list[Any]], merges: list[Merge]) -> None:
    for merge in merges:
        for row in merge.rows:
            rows[row][merge.columns[0]] = rows[merge.rows[0]][merge.columns[0]]


def fill_across(rows: list[list[Any]], merges: list[Merge], first_row: int) -> None:
    """Titles and names stay single, and so does a caption that spans the whole table."""
    for merge in merges:
        if merge.rows[0] >= first_row and len(merge.columns) < len(rows[0]):
            for row in merge.rows:
                for column in merge.columns:
                    rows[row][column] = rows[row][merge.columns[0]]


def ods_ranges(archive: zipfile.ZipFile, sheet: str) -> Iterator[Corners]:
    """calamine tells the merged ranges of every format but this."""
    if b"-spanned" not in archive.read("content.xml"):
        return
    name, row, column = None, 0, 0
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            tag = element.tag.removeprefix(_ODS)
            if event == "start" and tag == "table":
                name, row = element.get(f"{_ODS}name"), 0
            elif event == "end" and tag == "table-row":
                row, column = row + _count(element, "rows-repeated"), 0
                element.clear()
            elif event == "end" and tag in ("table-cell", "covered-table-cell"):
                down, across = _count(element, "rows-spanned"), _count(element, "columns-spanned")
                if name == sheet and down * across > 1:
                    yield (row, column), (row + down - 1, column + across - 1)
                column += _count(element, "columns-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))
