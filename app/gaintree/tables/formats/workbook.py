"""Excel and OpenDocument workbooks."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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


class _Sheet(NamedTuple):
    """The rectangle of a sheet that has cells."""

    name: str
    rows: list[list[Any]]
    rows_above: int  # empty ones
    width: int
    merged: list[merges.Merge]
    all_names: tuple[str, ...]  # of its workbook's sheets


def looks_like_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, _COMPOUND_FILE))


def read_workbook(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    return load(decode("workbook", _source, data, limits, options, states_its_size=False), options)


def _source(data: bytes, limits: Limits, options: ReadOptions) -> Source:
    format_name = _format(data, limits)
    with _refusing_failures(format_name):
        sheet = _read_sheet(data, format_name, limits, options.sheet)
    rows = sheet.rows
    merges.fill_down(rows, sheet.merged)
    header_row = _find_header_row(sheet, options)
    if options.header is False:
        names = column_names([""] * sheet.width)
        first_row = header_row
    else:
        names = column_names([_text(cell) for cell in rows[header_row]])
        first_row = header_row + 1
    merges.fill_across(rows, sheet.merged, first_row)
    filled = [row for row in range(first_row, len(rows)) if rows[row].count(None) < sheet.width]
    row_numbers = np.array(filled, np.int64) + sheet.rows_above + 1
    lines_skipped = sheet.rows_above + header_row
    return Source(
        names,
        frame_of(names, transposed([rows[row] for row in filled], sheet.width)),
        len(filled),
        {"format": format_name, "sheet": sheet.name, "lines_skipped": lines_skipped},
        partial(_locate, row_numbers),
        names_are_certain=options.header is not None,
        sheets=sheet.all_names,
    )


def _find_header_row(sheet: _Sheet, options: ReadOptions) -> int:
    """An index into `sheet.rows`. `skip` also counts the empty rows above those."""
    skip = options.skip or 0
    empty_rows = min(sheet.rows_above, skip)
    head: list[list[str]] = [[] for _ in range(empty_rows)]
    head += [[_text(cell) for cell in row] for row in sheet.rows[: HEAD_RECORDS + skip]]
    first_line = sheet.rows_above - empty_rows + 1
    return find_header(head, range(first_line, first_line + len(head)), options) - empty_rows


@contextmanager
def _refusing_failures(format_name: str) -> Iterator[None]:
    try:
        yield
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
        raise damaged(f"{format_name} workbook", error) from None


def _format(data: bytes, limits: Limits) -> str:
    if data.startswith(_COMPOUND_FILE):
        return "xls"
    with opened_zip(data, limits) as archive:
        if format_name := workbook_format(archive):
            return format_name
    raise InvalidInputError("The file is an archive inside an archive. Send the inner one.")


def _read_sheet(data: bytes, format_name: str, limits: Limits, wanted: str | None) -> _Sheet:
    is_ods = format_name == "ods"
    with _open(data, format_name) as workbook:
        sheet = _choose_sheet(workbook, wanted, with_merges=not is_ods)
        all_names = tuple(workbook.sheet_names)
    limits.check_bytes(sheet.height * sheet.width * _CELL_BYTES, "The sheet's used range needs")
    limits.check_shape(sheet.height, sheet.width)
    rows: list[list[Any]] = sheet.to_python(empty_as_none=True)
    if is_ods:
        with opened_zip(data, limits) as archive:
            ranges = list(merges.ods_ranges(archive, sheet.name))
    else:
        ranges = sheet.merged_cell_ranges
    if not (sheet.start and sheet.end):
        raise no_rows()
    merged = merges.merges_within(ranges, sheet.start, sheet.end)
    return _Sheet(sheet.name, rows, sheet.start[0], sheet.width, merged, all_names)


def _open(data: bytes, format_name: str) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        # It has tried every format, and tells what is wrong only if a file's name picks one.
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"workbook.{format_name}")
            path.write_bytes(data)
            CalamineWorkbook.from_path(path).close()
        raise


def _locate(row_numbers: Ints, row: int) -> str:
    return f"row {row_numbers[row]} of the sheet"


def _text(cell: object) -> str:
    return "" if cell is None else cell_text(cell)


def _choose_sheet(
    workbook: CalamineWorkbook, wanted: str | None, with_merges: bool
) -> CalamineSheet:
    names = workbook.sheet_names
    if wanted is not None:
        index = Names(names).find(wanted)
        if index is None and wanted in map(str, range(1, len(names) + 1)):
            index = int(wanted) - 1
        if index is None:
            fault = f"There is no sheet {quote(wanted)}, only {quote_all(names)}."
            raise SheetError(fault).among(names)
        return workbook.get_sheet_by_index(index, load_merged_cells=with_merges)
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
