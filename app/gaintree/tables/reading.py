"""From the bytes that were sent to a table, whatever the format."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import chardet
import polars as pl

from gaintree.domain.messages import quote
from gaintree.errors import InvalidInputError
from gaintree.tables.formats import FORMATS, READERS
from gaintree.tables.formats.header import no_rows, unnamed
from gaintree.tables.formats.records import Records, read_records
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Table

_USUAL_PACKING = 20  # gzip shrinks few tables by more than this
# With a second single-byte encoding here, short Western tables are often taken for it.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "gb18030", "cp932", "cp949"),
)


def read_table(sent: bytes | Records, options: ReadOptions, limits: Limits) -> Table:
    with _readable():
        if isinstance(sent, Records):
            table = read_records(sent, options, limits)
        else:
            table = _read_file(sent, options, limits)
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


def _check_options_apply(options: ReadOptions, format_name: str) -> None:
    for option in dict.fromkeys(option for reader in READERS for option in reader.options):
        if getattr(options, option) is not None and option not in FORMATS[format_name].options:
            raise InvalidInputError(
                f"{option} does not apply: the table was sent as {format_name}. Leave it out."
            )


def _read_file(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    reading: dict[str, Any] = {}
    if data.startswith(b"\x1f\x8b"):
        data, reading["compression"] = _unpacked(data, limits), "gzip"
    reader = next((r for r in READERS if not r.is_text and r.recognises(data)), None)
    if reader is None:
        data, reading["encoding"] = _as_utf8(data, options.encoding)
        reader = next(r for r in READERS if r.is_text and r.recognises(data))
    table = reader.read(data, options, limits)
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
