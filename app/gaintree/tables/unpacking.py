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
from gaintree.types.tables import Compression

# How such files start.
GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"

_USUAL_RATIO = 20  # gzip shrinks few tables by more than this
_CHUNK_BYTES = 2**20
_ENCRYPTED_FLAG = 1
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_ARCHIVE = "zip archive, or xlsx or ODS workbook,"


def unpacked(data: bytes, limits: Limits) -> tuple[bytes, Compression | None]:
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
    """The one file in an archive, or None if the archive is a workbook."""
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
        if files[0].flag_bits & _ENCRYPTED_FLAG:
            raise InvalidInputError("The zip archive has a password. Send the table without one.")
        return archive.read(files[0])


def _gunzipped(data: bytes, limits: Limits) -> bytes:
    """A file that swells more than is usual is measured first, without being kept."""
    usual_size = min(_USUAL_RATIO * len(data) + _CHUNK_BYTES, limits.max_bytes)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            inner = stream.read(usual_size + 1)
            if len(inner) <= usual_size:
                return inner
            size = len(inner)
            del inner
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(chunk)
                limits.check_bytes(size)
            limits.check_bytes(size)
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error):
        raise InvalidInputError("The gzip file is damaged or cut short.") from None
