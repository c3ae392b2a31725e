"""From the bytes that were sent to a table, whatever the format."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager

import chardet
import polars as pl

from gaintree.domain.messages import quote
from gaintree.errors import InvalidInputError
from gaintree.tables.formats import FORMATS, READERS, Reader
from gaintree.tables.formats.header import no_rows, unnamed
from gaintree.tables.formats.records import Records, read_records
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Column, Table
from gaintree.tables.unpacking import unpacked

_WHAT_TO_SEND = "Send CSV, an Excel or ODS workbook, Parquet, ARFF, JSON or JSON Lines."
# How the files start that callers may well send, but that are not read.
_UNSUPPORTED = {
    rb"\$FL[23]@": "an SPSS data file",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0": "a Stata data file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": "a SAS data file",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file",
    rb"ARROW1\0": "an Arrow or Feather file",
    rb"SQLite format 3\0": "an SQLite database",
    rb"%PDF-": "a PDF document",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": (
        "packed by other means than gzip or zip"
    ),
}
# With a second single-byte encoding here, short Western tables are often taken for it.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "gb18030", "cp932", "cp949"),
)
_SEARCHED_FOR_NUL = 1024  # bytes; UTF-16 of ASCII letters has one in every other


def read_table(sent: bytes | Records, options: ReadOptions, limits: Limits) -> Table:
    with readable():
        if isinstance(sent, Records):
            table = read_records(sent, options, limits)
        else:
            table = _read_file(sent, options, limits)
    return finished(table, options)


def finished(table: Table, options: ReadOptions) -> Table:
    """The last steps, which are the same for every format."""
    _check_options_apply(options, table.source.reading["format"])
    if options.header is not False:
        table.columns = [
            column
            for index, column in enumerate(table.columns)
            if not _is_unnamed_and_blank(column, index)
        ]
    return table


def recognise(data: bytes, options: ReadOptions) -> tuple[Reader, bytes, str | None]:
    """A file's reader and what to give it. Text is given as UTF-8, with the encoding it had."""
    for reader in READERS:
        if not reader.is_text and reader.recognises(data):
            return reader, data, None
    _check_is_supported(data)
    text, encoding = _as_utf8(data, options.encoding)
    reader = next(reader for reader in READERS if reader.is_text and reader.recognises(text))
    return reader, text, encoding


@contextmanager
def readable() -> Iterator[None]:
    """Turns a failure of Polars into a refusal of the file."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInputError(f"The file cannot be read: {quote(cause)}.") from None


def _is_unnamed_and_blank(column: Column, index: int) -> bool:
    """A separator at the end of every line makes such a column."""
    if column.name != unnamed(index) or column.plain_count:
        return False
    return not any(text.strip() for text in column.raw_texts)


def _check_options_apply(options: ReadOptions, format_name: str) -> None:
    for reader in READERS:
        for option in reader.options:
            if getattr(options, option) is not None and option not in FORMATS[format_name].options:
                raise InvalidInputError(
                    f"{option} does not apply: the table was sent as {format_name}. Leave it out."
                )


def _read_file(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    data, compression = unpacked(data, limits)
    reader, data, encoding = recognise(data, options)
    table = reader.read(data, options, limits)
    if compression:
        table.source.reading["compression"] = compression
    if encoding:
        table.source.reading["encoding"] = encoding
        if not options.encoding and not encoding.startswith("utf"):
            table.notes.append(
                f"The file is not Unicode, and was read as {encoding}. "
                "If its letters look wrong, set encoding."
            )
    return table


def _check_is_supported(data: bytes) -> None:
    for opening, kind in _UNSUPPORTED.items():
        if re.match(opening, data):
            raise InvalidInputError(f"The file is {kind}, which is not read. {_WHAT_TO_SEND}")


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    if not data:
        raise no_rows()
    if encoding is None and data.isascii() and b"\0" not in data[:_SEARCHED_FOR_NUL]:
        return data, "utf-8"  # ASCII is its own UTF-8, so there is nothing to decode
    encoding = encoding or _detect_encoding(data)
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except (UnicodeError, LookupError, ValueError) as error:
        raise InvalidInputError(
            f"The file cannot be read as {quote(encoding)} ({str(error)[:200]}). Set encoding to "
            "the one that it was saved in, such as utf-8, cp1252 or gb18030."
        ) from None


def _detect_encoding(data: bytes) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InvalidInputError(
            f"The file is not a table: it holds binary data, as a picture does. {_WHAT_TO_SEND}"
        )
    return encoding
