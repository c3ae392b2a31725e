"""Predicting, evaluating and measuring drift."""

import json
import re
from collections.abc import Callable
from functools import lru_cache

from fastapi import APIRouter, Request, Response

from gaintree.domain.types import Json
from gaintree.library import scoring
from gaintree.library.options import EvaluateOptions, FileOptions, PredictOptions
from gaintree.library.scored_files import Output
from gaintree.server.api import schemas
from gaintree.server.api.bodies import A_DAY, TENNIS, header, table_request
from gaintree.server.api.headers import preferences
from gaintree.server.api.replies import json_reply, streamed
from gaintree.server.api.requests import (
    ClaimDep,
    ServiceDep,
    predictor_for,
    read_upload,
    while_connected,
)
from gaintree.server.api.schemas import ModelName
from gaintree.types import Drift
from gaintree.types.predictions import COUNT_HEADERS, Predictions
from gaintree.types.scores import Scores

router = APIRouter(tags=["Predictions"])

LONGEST_HEADER = 2000  # a proxy may allow a reply only 4 KB of headers
PREDICT_ROUTE = "/models/{id}/predict"
MEDIA_TYPES: dict[Output, str] = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}
_PREFER = header("Prefer", "`return=minimal` gives a file's answers without its own columns.")
_NEVER_SEEN = "Gaintree-Never-Seen-Values"
_FILE_HEADERS = {
    COUNT_HEADERS["rows"]: "Of a file: how many rows were scored.",
    COUNT_HEADERS["unknown"]: "Of those, how many have a blank in a required column.",
    COUNT_HEADERS["never_seen"]: "How many have a category that training never saw.",
    COUNT_HEADERS["out_of_range"]: "How many have a number or date far outside the training range.",
    _NEVER_SEEN: "Some of the categories that training never saw, by column, as JSON.",
}


@router.post(
    PREDICT_ROUTE,
    response_model=Predictions,
    responses=schemas.by_a_model(MEDIA_TYPES["csv"], MEDIA_TYPES["parquet"], headers=_FILE_HEADERS),
    openapi_extra=table_request(PredictOptions, {"rows": [A_DAY]}, _PREFER),
)
async def predict(
    id: ModelName, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """JSON rows get JSON. A file comes back as CSV with the answers added, or as `Accept` asks."""
    predictor = await predictor_for(request, id)
    upload = await read_upload(request, service, claim, may_spool=True)
    wanted = wanted_output(request.headers.get("accept", "").encode("latin-1"))
    output, chunks, counts, never_seen = await while_connected(
        request,
        claim,
        scoring.answer_upload,
        predictor,
        upload,
        wanted,
        service.limits,
        claim.for_table,
        "return=minimal" not in preferences(request.headers.getlist("prefer")),
    )
    headers = {COUNT_HEADERS[kind]: str(count) for kind, count in counts.items()}
    if never_seen and len(listed := json.dumps(never_seen)) <= LONGEST_HEADER:  # escaped to ASCII
        headers[_NEVER_SEEN] = listed
    return await streamed(chunks, MEDIA_TYPES[output], headers)


@router.post(
    "/models/{id}/evaluate",
    response_model=Scores,
    response_description="The scores: of classes, or of regression.",
    responses=schemas.by_a_model(),
    openapi_extra=table_request(EvaluateOptions, TENNIS),
)
async def evaluate(
    id: ModelName, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    """Score the model on a table that holds the true answers."""
    return await _of_table(scoring.evaluate, id, request, service, claim)


@router.post(
    "/models/{id}/drift",
    response_model=Drift,
    responses=schemas.by_a_model(),
    openapi_extra=table_request(FileOptions, TENNIS),
)
async def drift(id: ModelName, request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Compare a table, with or without the target, with the one that the model was trained on."""
    return await _of_table(scoring.measure_drift, id, request, service, claim)


async def _of_table(
    work: Callable[..., Json], name: str, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    model = (await predictor_for(request, name)).model
    upload = await read_upload(request, service, claim)
    given = (model, upload, service.limits, claim.for_table)
    return json_reply(await while_connected(request, claim, work, *given))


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
