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
    first_row, first_column = start
    last_row, last_column = end
    merges = []
    for (top, left), (bottom, right) in ranges:
        rows = range(top - first_row, min(bottom, last_row) - first_row + 1)
        columns = range(left - first_column, min(right, last_column) - first_column + 1)
        if rows and columns and rows[0] >= 0 and columns[0] >= 0:
            merges.append(Merge(rows, columns))
    return merges


def fill_down(rows: list[list[Any]], merges: list[Merge]) -> None:
    for merge in merges:
        top, left = merge.rows[0], merge.columns[0]
        for row in merge.rows:
            rows[row][left] = rows[top][left]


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
    name = None
    row = column = 0
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            tag = element.tag.removeprefix(_ODS)
            if event == "start" and tag == "table":
                name = element.get(f"{_ODS}name")
                row = 0
            elif event == "end" and tag == "table-row":
                row += _count(element, "rows-repeated")
                column = 0
                element.clear()
            elif event == "end" and tag in ("table-cell", "covered-table-cell"):
                down, across = _count(element, "rows-spanned"), _count(element, "columns-spanned")
                if name == sheet and down * across > 1:
                    yield (row, column), (row + down - 1, column + across - 1)
                column += _count(element, "columns-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))
