"""Predicting and evaluating."""

import re
from functools import lru_cache

from fastapi import APIRouter, Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from app.api import schemas
from app.api.access import Headers
from app.api.bodies import A_DAY, TENNIS, table_request
from app.api.replies import json_reply, streamed
from app.api.requests import ClaimDep, ServiceDep, in_background, predictor_for, read_upload
from app.api.schemas import ModelName
from app.services import scoring
from app.services.options import FileOptions, PredictOptions
from app.services.scoring import Output
from app.services.service import Service
from app.services.shapes import Evaluation

router = APIRouter(tags=["Predictions"])

PREDICT_ROUTE = "/models/{id}/predict"
MEDIA_TYPES: dict[Output, str] = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}
_DIRECT_BYTES = 2**20
_PREDICT_PATH = re.compile(r"/models/([^/]+)/predict")
_JSON_TYPE = (b"content-type", b"application/json")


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
    wanted = _wanted(request.headers.get("accept", "").encode("latin-1"))
    output, chunks = await in_background(
        scoring.answer_upload, predictor, upload, wanted, service.limits, claim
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
    return json_reply(await in_background(scoring.evaluate, model, upload, service.limits, claim))


async def answer_directly(
    service: Service, scope: Scope, headers: Headers, receive: Receive, send: Send
) -> Receive | None:
    """Answer a few JSON rows for a cached model, past the router and without a thread.

    Either would take longer than the prediction. For any other request, returns the means to read
    its body, which `predict` then answers.
    """
    found = _PREDICT_PATH.fullmatch(scope["path"])
    predictor = service.registry.cached(found[1]) if found else None
    size = int(headers.get(b"content-length", 0))
    is_small = 0 < size <= min(_DIRECT_BYTES, service.limits.max_bytes)
    wanted = _wanted(headers.get(b"accept", b""))
    if not (predictor and is_small) or scope["query_string"] or wanted not in (None, "json"):
        return receive
    body, has_more = b"", True
    while has_more:
        message = await receive()
        if message["type"] != "http.request":
            raise ClientDisconnect
        body, has_more = body + message["body"], message["more_body"]
    reply = scoring.answer_at_once(predictor, body, service.limits)
    if reply is None:
        return _replaying(body, receive)
    length = (b"content-length", b"%d" % len(reply))
    await send({"type": "http.response.start", "status": 200, "headers": [_JSON_TYPE, length]})
    await send({"type": "http.response.body", "body": reply})
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    read: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return read.pop() if read else await receive()

    return replay


@lru_cache(64)
def _wanted(accept: bytes) -> Output | None:
    """Of the forms that `Accept` names outright, the one that it likes best."""
    liked: list[tuple[float, Output]] = []
    for part in accept.decode("latin-1").lower().split(","):
        quality = re.search(r";\s*q=([01](?:\.[0-9]*)?)", part)
        named = (form for form in MEDIA_TYPES if part.partition(";")[0].strip().endswith(form))
        liked += [(float(quality[1]) if quality else 1.0, form) for form in named]
    best = max(liked, key=lambda pair: pair[0], default=None)
    return best[1] if best and best[0] > 0 else None
