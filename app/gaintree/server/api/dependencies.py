"""What a route is given: the service, a claim on its capacity, the model, and the caller."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Request

from gaintree.library.predictor import Predictor
from gaintree.server.services.capacity import Claim
from gaintree.server.services.keys import Caller
from gaintree.server.services.service import Service

# Keys of a request's ASGI scope, by which the gateway and the routes tell each other.
CALLER = "gaintree.caller"
MODEL_ID = "gaintree.model_id"


async def _service(request: Request) -> Service:
    """Asynchronous, or the framework would spend a thread on it."""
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
