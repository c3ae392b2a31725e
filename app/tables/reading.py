"""From the bytes that were sent to a table, whatever the format."""

import codecs
import gzip
import io
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import chardet
import polars as pl

from app.domain.errors import InvalidInputError, quote, quote_all
from app.tables.formats.delimited import read_delimited
from app.tables.formats.header import no_rows, unnamed
from app.tables.formats.json_text import Lines, looks_like_json, parse_json
from app.tables.formats.parquet import read_parquet
from app.tables.formats.records import read_records
from app.tables.formats.weka import looks_like_arff, read_arff
from app.tables.formats.workbook import read_workbook
from app.tables.loading import load
from app.tables.options import Limits, ReadOptions
from app.tables.table import Table

_USUAL_PACKING = 20  # gzip shrinks few tables by more than this
# With a second single-byte encoding here, short Western tables are often taken for it.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "gb18030", "cp932", "cp949"),
)
_FORMATS_OF_OPTION = {
    "separator": ("csv",),
    "header": ("csv", "xlsx"),
    "skip": ("csv", "xlsx"),
    "sheet": ("xlsx",),
    "encoding": ("csv", "arff", "json", "jsonl"),
}


@dataclass(frozen=True)
class Records:
    """JSON rows that have been parsed already."""

    rows: Any
    columns: Sequence[str] | None = None
    format: str = "json"
    is_bare: bool = False  # a list with no `rows` around it, as in a file of records


def read_table(
    sent: bytes | Records, options: ReadOptions, limits: Limits, wanted: Collection[str] = ()
) -> Table:
    """`wanted` are column names to expect, which helps with a file of one column."""
    with _readable():
        if isinstance(sent, Records):
            table = load(read_records(sent.rows, sent.columns, limits, sent.format), options)
        else:
            table = _read_file(sent, options, limits, wanted)
    _check_options_apply(options, table.source.reading["format"])
    # A separator at the end of every line makes a column with neither a name nor a value.
    table.columns = [
        column
        for place, column in enumerate(table.columns)
        if column.name != unnamed(place)
        or options.header is False
        or (column.plain_count or any(text.strip() for text in column.spellings))
    ]
    return table


def records_of(parsed: Any) -> Records:
    """The rows in parsed JSON: a list, JSON Lines, one row, or `rows` with perhaps `columns`."""
    if isinstance(parsed, list):
        return Records(parsed, None, "jsonl" if isinstance(parsed, Lines) else "json", is_bare=True)
    if not isinstance(parsed, dict):
        raise InvalidInputError('Send JSON as {"rows": [...]}.')
    if "rows" not in parsed:
        return Records([parsed])
    if extra := sorted(parsed.keys() - {"rows", "columns"}):
        raise InvalidInputError(
            f"Beside rows and columns, the JSON has {quote_all(extra)}. Put options in the query."
        )
    columns = parsed.get("columns")
    if columns is not None and not (
        isinstance(columns, list) and all(isinstance(name, str) for name in columns)
    ):
        raise InvalidInputError("columns must be a list of names.")
    return Records(parsed["rows"], columns)


def _check_options_apply(options: ReadOptions, format_name: str) -> None:
    for option, formats in _FORMATS_OF_OPTION.items():
        if getattr(options, option) is not None and format_name not in formats:
            raise InvalidInputError(
                f"{option} does not apply: the table was sent as {format_name}. Leave it out."
            )


def _read_file(data: bytes, options: ReadOptions, limits: Limits, wanted: Collection[str]) -> Table:
    reading: dict[str, Any] = {}
    if data.startswith(b"\x1f\x8b"):
        data, reading["compression"] = _unpacked(data, limits), "gzip"
    if data.startswith(b"PK\x03\x04"):
        table = load(read_workbook(data, options, limits), options)
    elif data.startswith(b"PAR1") and not data[4:5].isalnum() and data[4:5] not in b",;\t|_":
        table = load(read_parquet(data, limits), options)
    else:
        data, reading["encoding"] = _as_utf8(data, options.encoding)
        if looks_like_json(data):
            table = read_table(records_of(parse_json(data)), options, limits)
        elif looks_like_arff(data):
            table = load(read_arff(data, limits), options)
        else:
            table = read_delimited(data, options, limits, wanted)
    table.source.reading |= reading
    if not (options.encoding or reading.get("encoding", "utf").startswith("utf")):
        table.notes.append(
            f"The file is not Unicode, and was read as {reading['encoding']}. "
            "If its letters look wrong, set encoding."
        )
    return table


def _unpacked(data: bytes, limits: Limits) -> bytes:
    usual = min(_USUAL_PACKING * len(data) + 2**20, limits.max_bytes)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            unpacked = stream.read(usual + 1)
            if len(unpacked) <= usual:
                return unpacked
            del unpacked
            size = usual + 1
            while chunk := stream.read(1 << 20):  # measure it without keeping it
                size += len(chunk)
                limits.check_bytes(size)
            limits.check_bytes(size)
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error):
        raise InvalidInputError("The gzip file is damaged or cut short.") from None


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    if not data:
        raise no_rows()
    if encoding is None and data.isascii() and b"\0" not in data[:1024]:
        return data, "utf-8"  # ASCII is its own UTF-8, so there is nothing to decode
    encoding = (
        encoding
        or chardet.detect(
            data,
            max_bytes=len(data),
            include_encodings=_ENCODINGS,
            prefer_superset=True,
            compat_names=False,
        )["encoding"]
    )
    if encoding is None:
        raise InvalidInputError(
            "The file is not a table: it holds binary data, as a picture or an old .xls workbook "
            "does. Send CSV, xlsx, Parquet, ARFF, JSON or JSON Lines."
        )
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except (UnicodeError, LookupError, ValueError) as error:
        raise InvalidInputError(
            f"The file cannot be read as {quote(encoding)} ({str(error)[:200]}). Set encoding to "
            "the one that it was saved in, such as utf-8, cp1252 or gb18030."
        ) from None


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInputError(f"The file cannot be read: {quote(cause)}.") from None
