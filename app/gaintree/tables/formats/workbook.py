"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.schema import Names
from gaintree.domain.schema.text import cell_text
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.header import column_names, find_header, no_rows
from gaintree.tables.formats.records import frame_of, transposed
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.table import Source, Table

_HEAD_ROWS = 60
_CELL_BYTES = 32  # what the reader spends on every cell of a sheet's rectangle, empty or not
_FAR_COLUMN = re.compile(rb""" r=["']([A-Z]{2,3})[0-9][^/>]*>\s*<(?!/)""")  # of a cell with content
_ROW = re.compile(rb"""row [^>]*?\br=["']([0-9]+)""")


def looks_like_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_workbook(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    try:
        _check_size(data, limits)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            sheet = _choose_sheet(workbook, options.sheet)
            limits.check_shape(sheet.height, sheet.width)
            rows = sheet.to_python(empty_as_none=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInputError(
            f"The file is a zip archive but no readable xlsx workbook ({quote(error)}). "
            "Send the table itself, or pack it with gzip."
        ) from None
    above = sheet.start[0] if sheet.start else 0
    padded: list[list[Any]] = [[] for _ in range(min(above, options.skip or 0))]
    head = padded + rows[: _HEAD_ROWS + (options.skip or 0)]
    at = find_header([[_name(cell) for cell in row] for row in head], options) - len(padded)
    first = at if options.header is False else at + 1
    header = [""] * sheet.width if options.header is False else [_name(cell) for cell in rows[at]]
    kept = [row for row in range(first, len(rows)) if rows[row].count(None) < sheet.width]
    names = column_names(header)
    source = Source(
        names,
        frame_of(names, transposed([rows[row] for row in kept], sheet.width)),
        len(kept),
        {"format": "xlsx", "sheet": sheet.name, "lines_skipped": above + at},
        lambda row: f"row {above + kept[row] + 1} of the sheet",
        names_are_certain=options.header is not None,
    )
    return load(source, options)


def _name(cell: object) -> str:
    return cell_text(cell) if isinstance(cell, str | int | float) else str(cell or "")


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    names = workbook.sheet_names
    if wanted is not None:
        place = Names(names).find(wanted)
        if place is None and wanted in map(str, range(1, len(names) + 1)):
            place = int(wanted) - 1
        if place is None:
            raise InvalidInputError(f"There is no sheet {quote(wanted)}, only {quote_all(names)}.")
        return workbook.get_sheet_by_index(place, load_merged_cells=False)
    visible = (s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if len(tables) > 1:
        found = quote_all([sheet.name for sheet in tables])
        raise InvalidInputError(f"Several sheets hold a table: {found}. Set sheet to one of them.")
    if not tables:
        raise no_rows()
    return tables[0]


def _check_size(data: bytes, limits: Limits) -> None:
    """Refuse too much XML, or a stray cell so far out that the sheet's rectangle is huge."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if "worksheets/" not in member.filename:
                continue
            rows, columns = 0, 26
            with archive.open(member) as xml:
                tail = b""
                while chunk := xml.read(1 << 20):
                    text, tail = tail + chunk, chunk[-4096:]
                    # Up to the last value: formatting alone takes no room.
                    filled = text[: max(text.rfind(b"v>"), text.rfind(b"is>")) + 1]
                    last_row = _ROW.search(filled, max(0, filled.rfind(b"row r=")))
                    rows = max(rows, int(last_row[1][:12]) if last_row else 0)
                    for letters in set(_FAR_COLUMN.findall(text)):
                        number = sum(26**i * (code - 64) for i, code in enumerate(letters[::-1]))
                        columns = max(columns, number)
            limits.check_bytes(rows * columns * _CELL_BYTES, "The sheet's used range needs")
