"""Probes and metrics."""

from fastapi import APIRouter, Response

from gaintree.server.api import schemas
from gaintree.server.api.requests import ServiceDep
from gaintree.server.services import metrics

router = APIRouter(tags=["Operations"])


@router.get("/health/live")
async def live() -> schemas.Health:
    """The process answers."""
    return schemas.Health(status="ok")


@router.get("/health/ready")
def ready(service: ServiceDep) -> schemas.Health:
    """The kernels are loaded and the database answers."""
    service.registry.refresh()
    return schemas.Health(status="ok")


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def prometheus_metrics(service: ServiceDep) -> Response:
    return Response(metrics.exposition(service.catalog.ids()), media_type=metrics.CONTENT_TYPE)
