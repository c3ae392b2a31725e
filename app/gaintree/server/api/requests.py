"""Taking a table and its options out of a request, and working on it off the event loop."""

import asyncio
import io
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from gaintree.domain.messages import quote
from gaintree.domain.threads import give_way
from gaintree.errors import CancelledError, InvalidInputError
from gaintree.library.options import LISTS
from gaintree.library.predictor import Predictor
from gaintree.library.uploads import Upload
from gaintree.server.api.headers import COMPRESSIONS, decompressed
from gaintree.server.services.capacity import Claim
from gaintree.server.services.keys import Caller
from gaintree.server.services.service import Service

Result = TypeVar("Result")
Body = TypeVar("Body", bound=BaseModel)

# Keys of a request's ASGI scope, by which the gateway and the routes tell each other.
CALLER, MODEL_ID = "gaintree.caller", "gaintree.model_id"

_SMALL_JSON_BYTES = 2**16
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
    if request.headers.get("content-encoding", "").lower() not in COMPRESSIONS:
        return body.getvalue()

    def check_size(size: int) -> None:
        service.limits.check_bytes(size, "Decompressed, the request's body is")
        claim.for_upload(size)

    return await while_connected(request, claim, decompressed, body.getvalue(), check_size)


async def read_upload(request: Request, service: Service, claim: Claim) -> Upload:
    """curl labels JSON and files alike as forms, so only a multipart type is taken at its word."""
    query = options_of(request.query_params.multi_items())
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "multipart/form-data":
        data = await read_body(request, service, claim)
        return Upload(data, [query], says_json=media_type == "application/json")
    try:
        parser = MultiPartParser(request.headers, _bounded(request, service, claim), max_files=4)
        parser.spool_max_size = 0  # never to disk, which may be full: it is read whole anyway
        form = await parser.parse()
    except (MultiPartException, ValueError, LookupError) as error:
        raise InvalidInputError(f"The form cannot be read: {quote(error)}.") from None
    try:
        files = [part for _, part in form.multi_items() if isinstance(part, UploadFile)]
        if len(files) != 1:
            raise InvalidInputError(
                f"The form has {len(files)} files. Send one, as in: curl -F file=@table.csv"
            )
        fields = options_of(
            (name, part) for name, part in form.multi_items() if isinstance(part, str)
        )
        return Upload(await files[0].read(), [query, fields], is_attached=True)
    finally:
        await form.close()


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
