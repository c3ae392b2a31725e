"""Predicting, evaluating and measuring drift."""

import json
import re
from collections.abc import Callable
from functools import lru_cache, partial

from fastapi import APIRouter, Request, Response

from gaintree.domain.types import Json
from gaintree.library import scoring
from gaintree.library.options import EvaluateOptions, FileOptions, PredictOptions
from gaintree.library.scored_files import OutputFormat
from gaintree.server.api import schemas
from gaintree.server.api.background import while_connected
from gaintree.server.api.bodies import A_DAY, TENNIS, header, table_request
from gaintree.server.api.dependencies import ClaimDep, ServiceDep, model_id_for, predictor_for
from gaintree.server.api.headers import preferences
from gaintree.server.api.replies import json_reply_of, streamed
from gaintree.server.api.requests import read_upload
from gaintree.server.api.schemas import ModelName
from gaintree.types import Drift
from gaintree.types.predictions import COUNT_HEADERS, Predictions
from gaintree.types.scores import Scores

router = APIRouter(tags=["Predictions"])

LONGEST_HEADER = 2000  # a proxy may allow a reply only 4 KB of headers
PREDICT_ROUTE = "/models/{id}/predict"
MEDIA_TYPES: dict[OutputFormat, str] = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}
_QUALITY = re.compile(r";\s*q=([01](?:\.[0-9]*)?)")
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
    model_id = await model_id_for(request, id)
    upload = await read_upload(request, service, claim, may_spool=True)
    predictor = await predictor_for(request, claim, model_id)
    wanted = wanted_output(request.headers.get("accept", "").encode("latin-1"))
    with_cells = "return=minimal" not in preferences(request.headers.getlist("prefer"))
    reply = await while_connected(
        request,
        claim,
        scoring.answer_upload,
        predictor,
        upload,
        wanted,
        service.limits,
        claim.for_table,
        with_cells,
    )
    headers = {COUNT_HEADERS[kind]: str(count) for kind, count in reply.counts.items()}
    never_seen = json.dumps(reply.never_seen)  # escaped to ASCII, as a header must be
    if reply.never_seen and len(never_seen) <= LONGEST_HEADER:
        headers[_NEVER_SEEN] = never_seen
    return await streamed(request, claim, reply.chunks, MEDIA_TYPES[reply.format], headers)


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
    return await _compare_with_table(scoring.evaluate, id, request, service, claim)


@router.post(
    "/models/{id}/drift",
    response_model=Drift,
    responses=schemas.by_a_model(),
    openapi_extra=table_request(FileOptions, TENNIS),
)
async def drift(id: ModelName, request: Request, service: ServiceDep, claim: ClaimDep) -> Response:
    """Compare a table, with or without the target, with the one that the model was trained on."""
    return await _compare_with_table(scoring.measure_drift, id, request, service, claim)


async def _compare_with_table(
    work: Callable[..., Json], name: str, request: Request, service: ServiceDep, claim: ClaimDep
) -> Response:
    model_id = await model_id_for(request, name)
    upload = await read_upload(request, service, claim)
    model = (await predictor_for(request, claim, model_id)).model
    compare = partial(work, model, upload, service.limits, claim.for_table)
    return await json_reply_of(request, claim, compare)


@lru_cache(64)
def wanted_output(accept: bytes) -> OutputFormat | None:
    """Of the forms that `Accept` names outright, the one that it likes best."""
    best: OutputFormat | None = None
    best_quality = 0.0  # a form with q=0 is refused
    for entry in accept.decode("latin-1").lower().split(","):
        media_type = entry.partition(";")[0].strip()
        stated = _QUALITY.search(entry)
        quality = float(stated[1]) if stated else 1.0
        for form in MEDIA_TYPES:
            if media_type.endswith(form) and quality > best_quality:
                best = form
                best_quality = quality
    return best
