"""Excel and OpenDocument workbooks."""

import io
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetVisibleEnum,
)

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.schema import Names
from gaintree.domain.schema.text import cell_text
from gaintree.domain.types import Ints
from gaintree.errors import GaintreeError, InvalidInputError, SheetError, TooLargeError
from gaintree.tables.decoding import damaged, decode
from gaintree.tables.formats import merges
from gaintree.tables.formats.header import HEAD_RECORDS, column_names, find_header, no_rows
from gaintree.tables.formats.records import frame_of, transposed
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.table import Source, Table
from gaintree.tables.unpacking import ZIP, opened_zip, workbook_format

WORKBOOKS = ("xlsx", "xlsb", "xls", "ods")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # what an xls workbook is kept in
_CELL_BYTES = 32  # what calamine spends on every cell of a sheet's rectangle, empty or not


def looks_like_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, _COMPOUND_FILE))


def read_workbook(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    return load(decode("workbook", _source, data, limits, options, states_its_size=False), options)


def _source(data: bytes, limits: Limits, options: ReadOptions) -> Source:
    form = _format(data, limits)
    try:
        sheets, sheet, rows, ranges = _read_sheet(data, form, limits, options.sheet)
    except PasswordError:
        raise InvalidInputError("The workbook has a password. Save it without one.") from None
    except (GaintreeError, MemoryError):
        raise
    except BaseException as error:  # calamine may panic, which is no Exception and leaves no trace
        if "limit exceeded" in str(error):  # its own, on the cells of a sheet
            raise TooLargeError(
                f"The sheet's used range is too large for any GAINTREE_MAX_BYTES ({quote(error)}). "
                "Clear any cell far outside the table."
            ) from None
        raise damaged(f"{form} workbook", error) from None
    if not (sheet.start and sheet.end):
        raise no_rows()
    merged = merges.merges_within(ranges, sheet.start, sheet.end)
    merges.fill_down(rows, merged)
    above = sheet.start[0]
    padded: list[list[Any]] = [[] for _ in range(min(above, options.skip or 0))]
    head = padded + rows[: HEAD_RECORDS + (options.skip or 0)]
    lines = range(above - len(padded) + 1, above + len(head) + 1)
    at = find_header([[_name(cell) for cell in row] for row in head], lines, options) - len(padded)
    first = at if options.header is False else at + 1
    merges.fill_across(rows, merged, first)
    header = [""] * sheet.width if options.header is False else [_name(cell) for cell in rows[at]]
    kept = [row for row in range(first, len(rows)) if rows[row].count(None) < sheet.width]
    names = column_names(header)
    return Source(
        names,
        frame_of(names, transposed([rows[row] for row in kept], sheet.width)),
        len(kept),
        {"format": form, "sheet": sheet.name, "lines_skipped": above + at},
        partial(_in_sheet, np.array(kept, np.int64) + above + 1),
        names_are_certain=options.header is not None,
        sheets=tuple(sheets),
    )


def _format(data: bytes, limits: Limits) -> str:
    if data.startswith(_COMPOUND_FILE):
        return "xls"
    with opened_zip(data, limits) as archive:
        if form := workbook_format(archive):
            return form
    raise InvalidInputError("The file is an archive inside an archive. Send the inner one.")


def _read_sheet(
    data: bytes, form: str, limits: Limits, wanted: str | None
) -> tuple[list[str], CalamineSheet, list[list[Any]], list[merges.Corners]]:
    with _open(data, form) as workbook:
        sheet = _choose_sheet(workbook, wanted, with_merges=form != "ods")
        names = workbook.sheet_names
    limits.check_bytes(sheet.height * sheet.width * _CELL_BYTES, "The sheet's used range needs")
    limits.check_shape(sheet.height, sheet.width)
    rows: list[list[Any]] = sheet.to_python(empty_as_none=True)
    if form != "ods":
        return names, sheet, rows, sheet.merged_cell_ranges
    with opened_zip(data, limits) as archive:
        return names, sheet, rows, list(merges.ods_ranges(archive, sheet.name))


def _open(data: bytes, form: str) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        # It has tried every format, and tells what is wrong only if a file's name picks one.
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"workbook.{form}")
            path.write_bytes(data)
            CalamineWorkbook.from_path(path).close()
        raise


def _in_sheet(numbers: Ints, row: int) -> str:
    return f"row {numbers[row]} of the sheet"


def _name(cell: object) -> str:
    return "" if cell is None else cell_text(cell)


def _choose_sheet(
    workbook: CalamineWorkbook, wanted: str | None, with_merges: bool
) -> CalamineSheet:
    names = workbook.sheet_names
    if wanted is not None:
        place = Names(names).find(wanted)
        if place is None and wanted in map(str, range(1, len(names) + 1)):
            place = int(wanted) - 1
        if place is None:
            fault = f"There is no sheet {quote(wanted)}, only {quote_all(names)}."
            raise SheetError(fault).among(names)
        return workbook.get_sheet_by_index(place, load_merged_cells=with_merges)
    visible = (s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=with_merges) for name in visible)
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if len(tables) > 1:
        found = quote_all([sheet.name for sheet in tables])
        fault = f"Several sheets hold a table: {found}. Set sheet to one of them."
        raise SheetError(fault).among(names)
    if not tables:
        raise no_rows()
    return tables[0]
