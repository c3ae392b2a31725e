"""Training in the background."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response

from gaintree.library.options import TrainOptions
from gaintree.server.api import schemas
from gaintree.server.api.background import in_background
from gaintree.server.api.bodies import NAMED_TENNIS, table_request
from gaintree.server.api.dependencies import ClaimDep, ServiceDep
from gaintree.server.api.replies import json_reply
from gaintree.server.api.requests import read_upload
from gaintree.server.api.storing import IDEMPOTENCY_KEY, STORED_HEADERS, store_once
from gaintree.server.services.idempotency import Created, Record
from gaintree.server.services.names import EXAMPLE
from gaintree.types.jobs import Job, JobPage

router = APIRouter(tags=["Jobs"])

QUEUED = {
    "description": "The job is queued. Follow it at its `Location`.",
    "headers": schemas.reply_headers(STORED_HEADERS | {"Preference-Applied": "`respond-async`."}),
}
JobId = Annotated[
    str,
    Path(
        description="A job's id, or `example` for the newest job that trains a model of that name.",
        openapi_examples=schemas.example(EXAMPLE),
    ),
]


@router.post(
    "/jobs",
    status_code=202,
    response_model=Job,
    responses={202: QUEUED},
    openapi_extra=table_request(TrainOptions, NAMED_TENNIS, IDEMPOTENCY_KEY),
)
async def submit_job(request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """The same as `POST /models` with the header `Prefer: respond-async`."""
    upload = await read_upload(request, service, claim)

    async def submit(record: Record) -> Created:
        return await in_background(service.jobs.submit, upload, service.limits, record)

    return await store_once(request, service, "submit", upload, submit)


@router.get("/jobs", response_model=JobPage)
def list_jobs(service: ServiceDep, page: Annotated[schemas.PageQuery, Query()]) -> Response:
    """Newest first. A job that has ended is kept for 30 days."""
    return json_reply(service.jobs.page(page.limit, page.cursor))


@router.get("/jobs/{id}", response_model=Job)
def get_job(id: JobId, service: ServiceDep) -> Response:
    """How far a job has come. Ask again until it has ended."""
    return json_reply(service.jobs.get(id))


@router.delete("/jobs/{id}", response_model=Job)
def cancel_job(id: JobId, service: ServiceDep) -> Response:
    """Cancel a job and return it. One that has ended stays as it is."""
    return json_reply(service.jobs.cancel(id))
