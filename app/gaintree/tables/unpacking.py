"""Taking a file out of gzip or zip."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from gaintree.domain.messages import quote_all
from gaintree.errors import InvalidInputError
from gaintree.tables.decoding import damaged, decode
from gaintree.tables.options import Limits

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_USUAL_PACKING = 20  # gzip shrinks few tables by more than this
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_ARCHIVE = "zip archive, or xlsx or ODS workbook,"


def unpacked(data: bytes, limits: Limits) -> tuple[bytes, str | None]:
    """The file inside, and how it was packed. A workbook is a zip archive that stays whole."""
    if data.startswith(GZIP):
        return _gunzipped(data, limits), "gzip"
    if data.startswith(ZIP) and (inner := decode(_ARCHIVE, _only_file, data, limits)) is not None:
        return inner, "zip"
    return data, None


@contextmanager
def opened_zip(data: bytes, limits: Limits) -> Iterator[zipfile.ZipFile]:
    """For a decoder's process: an archive's list of files alone can fill the memory."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            yield archive
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise damaged(_ARCHIVE, error) from None


def workbook_format(archive: zipfile.ZipFile) -> str | None:
    names = {name.lower().replace("\\", "/") for name in archive.namelist()}
    return next((form for part, form in _WORKBOOK_PARTS.items() if part in names), None)


def _only_file(data: bytes, limits: Limits) -> bytes | None:
    with opened_zip(data, limits) as archive:
        if workbook_format(archive):
            return None
        # macOS adds a hidden twin of each file.
        files = [
            member
            for member in archive.infolist()
            if not (member.is_dir() or PurePosixPath(member.filename).name.startswith("."))
        ]
        if len(files) != 1:
            names = quote_all([member.filename for member in files]) or "none"
            raise InvalidInputError(
                f"The zip archive is no workbook, and holds {len(files)} files: {names}. Send the "
                "table alone."
            )
        if files[0].flag_bits & 1:
            raise InvalidInputError("The zip archive has a password. Send the table without one.")
        return archive.read(files[0])


def _gunzipped(data: bytes, limits: Limits) -> bytes:
    usual = min(_USUAL_PACKING * len(data) + 2**20, limits.max_bytes)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            inner = stream.read(usual + 1)
            if len(inner) <= usual:
                return inner
            del inner
            size = usual + 1
            while chunk := stream.read(1 << 20):  # measure it without keeping it
                size += len(chunk)
                limits.check_bytes(size)
            limits.check_bytes(size)
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error):
        raise InvalidInputError("The gzip file is damaged or cut short.") from None
