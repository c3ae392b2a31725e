"""Probes, metrics, and checking a key."""

from fastapi import APIRouter, Request, Response

from gaintree.server.api import schemas
from gaintree.server.api.dependencies import ServiceDep, caller_of
from gaintree.server.services import metrics
from gaintree.types.operations import Health, Key

router = APIRouter(tags=["Operations"])


@router.get("/health/live")
async def live() -> Health:
    """The process answers."""
    return Health(status="ok")


@router.get("/health/ready")
def ready(service: ServiceDep) -> Health:
    """The kernels are loaded and the database answers."""
    service.registry.refresh()
    return Health(status="ok")


@router.get("/key")
async def get_key(request: Request) -> Key:
    """What the key that was sent may do. A server without keys lets its own machine do all."""
    caller = caller_of(request)
    return Key(name=caller.name, scope=caller.scope)


@router.get(
    "/metrics",
    response_class=Response,
    response_description="In Prometheus' text format. The example is a part.",
    responses={200: {"content": schemas.content("text/plain")}},
)
def prometheus_metrics(service: ServiceDep) -> Response:
    """Counts and times of requests, and counts of each model's predictions and odd values."""
    return Response(metrics.exposition(service.catalog.ids()), media_type=metrics.CONTENT_TYPE)
