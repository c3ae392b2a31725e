"""From an inference request's bytes to its reply's."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import orjson

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.schema.schema import Names
from gaintree.errors import InvalidInputError
from gaintree.library.predictor import Predictor
from gaintree.server.api.inference.tensors import Cells, InferenceRequest, as_binary, parse_request
from gaintree.tables.options import Limits
from gaintree.types.inference import Datatype, InferenceReply, OutputTensor

JSON_LENGTH = "Inference-Header-Content-Length"
BINARY = "application/octet-stream"


class Reply(NamedTuple):
    body: bytes
    json_length: int | None  # if binary tensors follow the JSON


class _Question(NamedTuple):
    id: str | None
    columns: Sequence[Cells]  # the required ones
    size: int
    is_binary: dict[str, bool]  # for each output that is wanted


def outputs_of(model: Model, rows: int) -> dict[str, OutputTensor]:
    kind: Datatype = "BYTES" if model.classes else "FP64"
    outputs: dict[str, OutputTensor] = {
        "prediction": {"name": "prediction", "datatype": kind, "shape": [rows, 1]}
    }
    if model.classes:
        shape = [rows, len(model.classes)]
        outputs["probabilities"] = {"name": "probabilities", "datatype": "FP64", "shape": shape}
    return outputs


def infer(
    predictor: Predictor, body: bytes, limits: Limits, name: str, json_length: str | None
) -> Reply:
    question = _read(predictor, body, json_length, limits)
    batch = predictor.accept(predictor.encoder.encode_columns(question.columns, question.size))
    return _replies(predictor, name, [question], predictor.answers(batch))[0]


def infer_at_once(
    predictor: Predictor,
    bodies: Sequence[bytes],
    limits: Limits,
    name: str,
    json_length: str | None,
) -> Sequence[Reply | None]:
    """As one batch. None stands for a body that is faulty, or would take a while."""
    read: dict[int, _Question] = {}
    for place, body in enumerate(bodies):
        try:
            read[place] = _read(predictor, body, json_length, limits)
        except InvalidInputError:
            continue
    questions, replies = [*read.values()], {}
    size = sum([question.size for question in questions])
    if questions and size <= predictor.most_at_once(limits):
        columns = questions[0].columns
        if len(questions) > 1:
            parts = zip(*[question.columns for question in questions], strict=True)
            columns = [*map(_joined, parts)]
        with suppress(InvalidInputError):
            encoded = predictor.encoder.encode_columns(columns, size)
            if batch := predictor.accept_if_quick(encoded, explain=False):
                made = _replies(predictor, name, questions, predictor.answers(batch))
                replies = dict(zip(read, made, strict=True))
    return [replies.get(place) for place in range(len(bodies))]


def _joined(parts: Sequence[Cells]) -> Cells:
    joined: list[Any] = []
    for cells in parts:
        joined += cells if type(cells) is list else cells.tolist()  # type: ignore[union-attr]
    return joined


def _read(predictor: Predictor, body: bytes, json_length: str | None, limits: Limits) -> _Question:
    request, tensors = parse_request(body, json_length, limits)
    names, columns, size = _columns(predictor.model, request, tensors)
    limits.check_shape(size, predictor.width)
    known = ("prediction", "probabilities") if predictor.model.classes else ("prediction",)
    is_binary = request.wanted_outputs(known)
    for output in is_binary:
        if output not in known:
            raise InvalidInputError(f"There is no output {quote(output)}, only {', '.join(known)}.")
    return _Question(
        request.id, predictor.encoder.pick_columns(columns, tuple(names)), size, is_binary
    )


def _columns(
    model: Model, request: InferenceRequest, tensors: list[Cells]
) -> tuple[Sequence[str], list[Cells], int]:
    first, size = request.inputs[0], len(tensors[0])
    if len(tensors) == 1 and not (
        first.shape[1:] == [1] and Names([*model.columns]).find(first.name) is not None
    ):
        # A matrix holds the metadata's inputs, or those and the columns that training left out.
        for names in ([feature.name for feature in model.features], model.columns):
            if names and first.shape[1:] == [width := len(names)]:
                return names, [tensors[0][at::width] for at in range(width)], size // width
    shapes = [[size], [size, 1], *([[]] if size == 1 else [])]
    for tensor in request.inputs:
        if tensor.shape not in shapes:
            raise InvalidInputError(
                f"The input {quote(tensor.name)} must have one value for each row, in the shape "
                f"[rows] or [rows, 1]. Or send one input of [rows, {len(model.features)}]."
            )
    return [tensor.name for tensor in request.inputs], tensors, size


def _replies(
    predictor: Predictor, name: str, questions: Sequence[_Question], answers: PredictionArrays
) -> list[Reply]:
    classes, values = predictor.model.classes, answers.values
    labels = classes and [*map(classes.__getitem__, values.astype(np.int64).tolist())]
    shares, width, start, replies = answers.probabilities.ravel(), len(classes), 0, []
    for request_id, _, size, is_binary in questions:
        outputs, tensors, end = outputs_of(predictor.model, size), [], start + size
        for output, wants_binary in is_binary.items():
            data: Any = shares[start * width : end * width]
            if output == "prediction":
                data = (labels if classes else values)[start:end]
            if wants_binary:
                tensors.append(as_binary(data))
                outputs[output]["parameters"] = {"binary_data_size": len(tensors[-1])}
            else:
                outputs[output]["data"] = data
        reply: InferenceReply = {
            "model_name": name,
            "model_version": "1",
            "parameters": {"model_id": predictor.id},
            "outputs": [outputs[output] for output in is_binary],
        }
        if request_id is not None:
            reply["id"] = request_id
        text, start = orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY), end
        replies.append(Reply(b"".join([text, *tensors]), len(text) if tensors else None))
    return replies
