"""Taking a table and its options out of a request."""

import io
import logging
import shutil
import tempfile
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from gaintree.domain.messages import quote
from gaintree.errors import DiskFullError, InvalidInputError
from gaintree.library.options import LISTS
from gaintree.library.uploads import LONG_FILE_BYTES, Upload
from gaintree.server.api.background import while_connected
from gaintree.server.api.headers import decompressed, is_compressed
from gaintree.server.services.capacity import Claim
from gaintree.server.services.service import Service

Body = TypeVar("Body", bound=BaseModel)

_SMALL_JSON_BYTES = 2**16
_WRITE_BYTES = 2**20  # each write to disk is a trip to another thread
_BODY = "The request's body is"

log = logging.getLogger(__name__)


async def read_json(
    shape: type[Body], request: Request, service: Service, claim: Claim, hint: str
) -> Body:
    """Read here and not by the framework, since `curl -d` labels JSON as a form."""
    body = await read_body(request, service, claim)
    if len(body) <= _SMALL_JSON_BYTES:
        with suppress(ValidationError):
            return shape.model_validate_json(body)
    raise InvalidInputError(f"Send the JSON {hint}, and nothing else.")


async def read_body(request: Request, service: Service, claim: Claim) -> bytes:
    compressed = is_compressed(request.headers)
    body = io.BytesIO()
    async for chunk in _chunks_within_limits(request, service, claim):
        body.write(chunk)
    if not compressed:
        return body.getvalue()

    def check_size(size: int) -> None:
        service.limits.check_bytes(size, "Decompressed, the request's body is")
        claim.for_upload(size)

    return await while_connected(request, claim, decompressed, body.getvalue(), check_size)


async def read_upload(
    request: Request, service: Service, claim: Claim, may_spool: bool = False
) -> Upload:
    """curl labels JSON and files alike as forms, so only a multipart type is taken at its word.

    With `may_spool`, a long file goes to a nameless temporary one, which ends with the claim.
    """
    query = options_of(request.query_params.multi_items())
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    says_json = media_type == "application/json"
    compressed = is_compressed(request.headers)
    spools = may_spool and not (says_json or compressed) and _should_spool(request, service)
    if media_type == "multipart/form-data":
        file, fields = await _read_form(request, service, claim, spools)
        upload = Upload(b"", [query, fields], is_attached=True)
    elif spools:
        file = await _spooled_body(request, service, claim)
        upload = Upload(b"", [query])
    else:
        return Upload(await read_body(request, service, claim), [query], says_json=says_json)
    if spools and (file.size or 0) > LONG_FILE_BYTES:
        upload.file = file.file
    else:
        upload.data = await file.read()
        await file.close()
    return upload


async def _spooled_body(request: Request, service: Service, claim: Claim) -> UploadFile:
    spool: Any = claim.files.enter_context(tempfile.SpooledTemporaryFile(LONG_FILE_BYTES))  # noqa: SIM115
    file = UploadFile(spool, size=0)
    waiting = bytearray()
    with _room_on_disk():
        async for chunk in _chunks_within_limits(request, service, claim):
            waiting += chunk
            if len(waiting) >= _WRITE_BYTES:
                await file.write(bytes(waiting))
                waiting.clear()
        await file.write(bytes(waiting))
        await file.seek(0)
    return file


def _should_spool(request: Request, service: Service) -> bool:
    """Where the disk has no room, or takes no files, the upload stays in memory."""
    size = _content_length(request, default=service.limits.max_bytes)
    if size <= LONG_FILE_BYTES:
        return False
    try:
        return shutil.disk_usage(tempfile.gettempdir()).free > 2 * size
    except OSError:
        return False


def _content_length(request: Request, default: int) -> int:
    stated = request.headers.get("content-length", "")
    return int(stated) if stated.isdecimal() else default


@contextmanager
def _room_on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning("An upload could not be written to a temporary file: %s", error)
        raise DiskFullError(
            "The server's disk for temporary files (TMPDIR) has no room for this file. Try again "
            "shortly, or send fewer rows."
        ) from None


async def _read_form(
    request: Request, service: Service, claim: Claim, spools: bool
) -> tuple[UploadFile, dict[str, Any]]:
    try:
        parser = MultiPartParser(
            request.headers, _chunks_within_limits(request, service, claim), max_files=4
        )
        parser.spool_max_size = LONG_FILE_BYTES if spools else 0  # 0 is never to disk
        with _room_on_disk():
            form = await parser.parse()
    except (MultiPartException, ValueError, LookupError) as error:
        raise InvalidInputError(f"The form cannot be read: {quote(error)}.") from None
    files = [part for _, part in form.multi_items() if isinstance(part, UploadFile)]
    for file in files:
        claim.files.enter_context(file.file)
    if len(files) != 1:
        raise InvalidInputError(
            f"The form has {len(files)} files. Send one, as in: curl -F file=@table.csv"
        )
    fields = ((name, part) for name, part in form.multi_items() if isinstance(part, str))
    return files[0], options_of(fields)


async def _chunks_within_limits(
    request: Request, service: Service, claim: Claim
) -> AsyncGenerator[bytes]:
    service.limits.check_bytes(_content_length(request, default=0), _BODY)
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        service.limits.check_bytes(size, _BODY)
        claim.for_upload(size)
        yield chunk


def options_of(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A list option is repeated. One that is left empty, as web forms send it, is not given."""
    options: dict[str, Any] = {}
    for name, value in pairs:
        if not value:
            options.setdefault(name, None)
        elif name in LISTS:
            if options.get(name) is None:
                options[name] = []
            options[name].append(value)
        elif options.get(name) in (None, value):
            options[name] = value
        else:
            raise InvalidInputError(f"{quote(name)} is given twice, with different values.")
    return options
