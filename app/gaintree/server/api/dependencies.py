"""What a route is given: the service, a claim on its capacity, the model, and the caller."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated
from weakref import WeakValueDictionary

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from gaintree.library.predictor import Predictor
from gaintree.server.api.background import in_background, while_connected
from gaintree.server.services.capacity import Claim
from gaintree.server.services.keys import Caller
from gaintree.server.services.service import Service

# Keys of a request's ASGI scope, by which the gateway and the routes tell each other.
CALLER = "gaintree.caller"
MODEL_ID = "gaintree.model_id"

# By model id. The callers of one model wait for one load, and hold no thread while they do.
_loading = WeakValueDictionary[str, asyncio.Lock]()
# Models whose last load was stopped. The next goes on to the end whatever its caller does, or a
# caller whose timeout is shorter than the load would never be answered.
_abandoned: set[str] = set()


async def _service(request: Request) -> Service:
    """Asynchronous, or the framework would spend a thread on it."""
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(_service)]


async def _claim(service: ServiceDep) -> AsyncIterator[Claim]:
    with service.capacity.claim() as claim:
        yield claim


ClaimDep = Annotated[Claim, Depends(_claim)]


async def model_id_for(request: Request, name: str) -> str:
    """Of the model that answers this request. The reply and the log line will name it."""
    registry = (await _service(request)).registry
    predictor = registry.cached(name)
    model_id = predictor.id if predictor else await asyncio.to_thread(registry.find, name)
    request.scope[MODEL_ID] = model_id
    return model_id


async def predictor_for(request: Request, claim: Claim, name: str) -> Predictor:
    """That model, loaded. As for `while_connected`, the request's body must have been read."""
    registry = (await _service(request)).registry
    model_id = await model_id_for(request, name)
    async with _loading.setdefault(model_id, asyncio.Lock()):
        if predictor := registry.cached(model_id):
            return predictor
        if model_id in _abandoned:
            _abandoned.remove(model_id)
            return await in_background(registry.load, model_id)
        try:
            return await while_connected(request, claim, registry.load, model_id)
        except ClientDisconnect:
            _abandoned.add(model_id)
            raise


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope[CALLER]
    return caller
