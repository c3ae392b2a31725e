"""Taking a table and its options out of a request, and working on it off the event loop."""

import asyncio
import io
import logging
import shutil
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from gaintree.domain.messages import quote
from gaintree.domain.threads import give_way
from gaintree.errors import CancelledError, DiskFullError, InvalidInputError
from gaintree.library.options import LISTS
from gaintree.library.predictor import Predictor
from gaintree.library.uploads import LONG_FILE_BYTES, Upload
from gaintree.server.api.headers import COMPRESSIONS, decompressed
from gaintree.server.services.capacity import Claim
from gaintree.server.services.keys import Caller
from gaintree.server.services.service import Service

Result = TypeVar("Result")
Body = TypeVar("Body", bound=BaseModel)

# Keys of a request's ASGI scope, by which the gateway and the routes tell each other.
CALLER, MODEL_ID = "gaintree.caller", "gaintree.model_id"

_SMALL_JSON_BYTES = 2**16
_WRITE_BYTES = 2**20  # each write to disk is a trip to another thread
_BODY = "The request's body is"
# Apart from the framework's threads, so that heavy work cannot crowd out quick queries.
_heavy = ThreadPoolExecutor(32, "heavy", give_way)

log = logging.getLogger(__name__)


async def in_background(work: Callable[..., Result], *arguments: Any) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_heavy, work, *arguments)


async def while_connected(
    request: Request, claim: Claim, work: Callable[..., Result], *arguments: Any
) -> Result:
    """Work in the background that stops if its caller leaves. The body must have been read."""

    async def cancel_on_disconnect() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        claim.progress.cancel()

    watching = asyncio.create_task(cancel_on_disconnect())
    try:
        result = await in_background(work, *arguments)
        claim.progress.advance(0)  # the caller may have left after the work's last step
    except CancelledError:
        log.info("A caller left, so its work was stopped at %d%%.", 100 * claim.progress.done)
        raise ClientDisconnect from None
    finally:
        watching.cancel()
    return result


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(_service)]


async def _claim(service: ServiceDep) -> AsyncIterator[Claim]:
    with service.capacity.claim() as claim:
        yield claim


ClaimDep = Annotated[Claim, Depends(_claim)]


async def predictor_for(request: Request, name: str) -> Predictor:
    """The model that answers this request. The reply and the log line will name it."""
    registry = (await _service(request)).registry
    predictor = registry.cached(name) or await asyncio.to_thread(registry.load, name)
    request.scope[MODEL_ID] = predictor.id
    return predictor


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope[CALLER]
    return caller


async def read_json(
    kind: type[Body], request: Request, service: Service, claim: Claim, hint: str
) -> Body:
    """Read here and not by the framework, since `curl -d` labels JSON as a form."""
    body = await read_body(request, service, claim)
    if len(body) <= _SMALL_JSON_BYTES:
        with suppress(ValidationError):
            return kind.model_validate_json(body)
    raise InvalidInputError(f"Send the JSON {hint}, and nothing else.")


async def read_body(request: Request, service: Service, claim: Claim) -> bytes:
    body = io.BytesIO()
    async for chunk in _bounded(request, service, claim):
        body.write(chunk)
    if not _is_compressed(request):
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
    spools = may_spool and not says_json and _should_spool(request, service)
    if media_type == "multipart/form-data":
        file, fields = await _read_form(request, service, claim, spools)
        upload = Upload(b"", [query, fields], is_attached=True)
    elif spools:
        file, upload = await _spooled_body(request, service, claim), Upload(b"", [query])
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
    file, waiting = UploadFile(spool, size=0), bytearray()
    with _room_on_disk():
        async for chunk in _bounded(request, service, claim):
            waiting += chunk
            if len(waiting) >= _WRITE_BYTES:
                await file.write(bytes(waiting))
                waiting.clear()
        await file.write(bytes(waiting))
        await file.seek(0)
    return file


def _should_spool(request: Request, service: Service) -> bool:
    """Where the disk has no room, or takes no files, the upload stays in memory."""
    promised = request.headers.get("content-length", "")
    size = int(promised) if promised.isdecimal() else service.limits.max_bytes
    if size <= LONG_FILE_BYTES or _is_compressed(request):
        return False
    try:
        return shutil.disk_usage(tempfile.gettempdir()).free > 2 * size
    except OSError:
        return False


def _is_compressed(request: Request) -> bool:
    return request.headers.get("content-encoding", "").lower() in COMPRESSIONS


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
        parser = MultiPartParser(request.headers, _bounded(request, service, claim), max_files=4)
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


async def _bounded(request: Request, service: Service, claim: Claim) -> AsyncGenerator[bytes]:
    promised = request.headers.get("content-length", "")
    service.limits.check_bytes(int(promised) if promised.isdecimal() else 0, _BODY)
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
            options[name] = options.get(name) or []
            options[name].append(value)
        elif options.get(name) in (None, value):
            options[name] = value
        else:
            raise InvalidInputError(f"{quote(name)} is given twice, with different values.")
    return options
