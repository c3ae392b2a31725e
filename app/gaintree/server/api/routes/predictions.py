"""Predicting and evaluating."""

import re
from functools import lru_cache

from fastapi import APIRouter, Request, Response

from gaintree.library import scoring
from gaintree.library.options import FileOptions, PredictOptions
from gaintree.library.scoring import Output
from gaintree.library.shapes import Evaluation
from gaintree.server.api import schemas
from gaintree.server.api.bodies import A_DAY, TENNIS, table_request
from gaintree.server.api.replies import json_reply, streamed
from gaintree.server.api.requests import (
    ClaimDep,
    ServiceDep,
    predictor_for,
    read_upload,
    while_connected,
)
from gaintree.server.api.schemas import ModelName

router = APIRouter(tags=["Predictions"])

PREDICT_ROUTE = "/models/{id}/predict"
MEDIA_TYPES: dict[Output, str] = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}


@router.post(
    PREDICT_ROUTE,
    response_model=schemas.Predictions,
    responses={200: {"content": {MEDIA_TYPES["csv"]: {}, MEDIA_TYPES["parquet"]: {}}}},
    openapi_extra=table_request(PredictOptions, {"rows": [A_DAY]}),
)
async def predict(
    id: ModelName, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """JSON rows get JSON. A file comes back as CSV with the answers added, or as `Accept` asks."""
    predictor = await predictor_for(service, id)
    upload = await read_upload(request, service, claim)
    wanted = wanted_output(request.headers.get("accept", "").encode("latin-1"))
    output, chunks = await while_connected(
        request,
        claim,
        scoring.answer_upload,
        predictor,
        upload,
        wanted,
        service.limits,
        claim.for_table,
    )
    return await streamed(chunks, MEDIA_TYPES[output])


@router.post(
    "/models/{id}/evaluate",
    response_model=Evaluation,
    openapi_extra=table_request(FileOptions, TENNIS),
)
async def evaluate(
    id: ModelName, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """Score the model on a table that holds the true answers."""
    model = (await predictor_for(service, id)).model
    upload = await read_upload(request, service, claim)
    return json_reply(
        await while_connected(
            request, claim, scoring.evaluate, model, upload, service.limits, claim.for_table
        )
    )


@lru_cache(64)
def wanted_output(accept: bytes) -> Output | None:
    """Of the forms that `Accept` names outright, the one that it likes best."""
    liked: list[tuple[float, Output]] = []
    for part in accept.decode("latin-1").lower().split(","):
        quality = re.search(r";\s*q=([01](?:\.[0-9]*)?)", part)
        named = (form for form in MEDIA_TYPES if part.partition(";")[0].strip().endswith(form))
        liked += [(float(quality[1]) if quality else 1.0, form) for form in named]
    best = max(liked, key=lambda pair: pair[0], default=None)
    return best[1] if best and best[0] > 0 else None
