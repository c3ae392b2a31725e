"""From an inference request's bytes to its reply's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.schema.schema import Names
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError
from gaintree.library.predictor import Predictor
from gaintree.server.api.inference.tensors import (
    Cells,
    InferenceRequest,
    Tensor,
    as_binary,
    parse_request,
)
from gaintree.tables.options import Limits
from gaintree.types.inference import Datatype, InferenceReply, OutputTensor

JSON_LENGTH = "Inference-Header-Content-Length"
BINARY = "application/octet-stream"


class Reply(NamedTuple):
    body: bytes
    json_length: int | None  # if binary tensors follow the JSON


class _Question(NamedTuple):
    """A request that has been read and checked."""

    id: str | None
    columns: Sequence[Cells]  # the required ones
    size: int  # in rows
    is_binary: dict[str, bool]  # for each output that is wanted


def outputs_of(model: Model, rows: int) -> dict[str, OutputTensor]:
    """By name, without their data."""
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
    by_place: dict[int, _Question] = {}
    for place, body in enumerate(bodies):
        try:
            by_place[place] = _read(predictor, body, json_length, limits)
        except InvalidInputError:
            continue
    replies: list[Reply | None] = [None] * len(bodies)
    questions = [*by_place.values()]
    size = sum([question.size for question in questions])
    if not questions or size > predictor.most_at_once(limits):
        return replies
    try:
        encoded = predictor.encoder.encode_columns(_joined_columns(questions), size)
    except InvalidInputError:  # each is answered alone, so that only the faulty one is refused
        return replies
    if batch := predictor.accept_if_quick(encoded, explain=False):
        answered = _replies(predictor, name, questions, predictor.answers(batch))
        for place, reply in zip(by_place, answered, strict=True):
            replies[place] = reply
    return replies


def _joined_columns(questions: Sequence[_Question]) -> Sequence[Cells]:
    """The rows of all the questions, as one table."""
    if len(questions) == 1:
        return questions[0].columns
    columns: list[Cells] = []
    for parts in zip(*[question.columns for question in questions], strict=True):
        joined: list[Any] = []
        for cells in parts:
            joined += cells if isinstance(cells, list) else cells.tolist()
        columns.append(joined)
    return columns


def _read(predictor: Predictor, body: bytes, json_length: str | None, limits: Limits) -> _Question:
    request, tensors = parse_request(body, json_length, limits)
    names, columns, size = _columns(predictor.model, request, tensors)
    limits.check_shape(size, predictor.width)
    known = ("prediction", "probabilities") if predictor.model.classes else ("prediction",)
    is_binary = request.wanted_outputs(known)
    for output in is_binary:
        if output not in known:
            raise InvalidInputError(f"There is no output {quote(output)}, only {', '.join(known)}.")
    required = predictor.encoder.pick_columns(columns, tuple(names))
    return _Question(request.id, required, size, is_binary)


def _columns(
    model: Model, request: InferenceRequest, tensors: list[Cells]
) -> tuple[Sequence[str], list[Cells], int]:
    """The names of the columns, their cells, and the number of rows."""
    size = len(tensors[0])
    if len(tensors) == 1 and (names := _matrix_columns(model, request.inputs[0])):
        width = len(names)
        return names, [tensors[0][column::width] for column in range(width)], size // width
    shapes = [[size], [size, 1]]
    if size == 1:
        shapes.append([])  # a scalar
    for tensor in request.inputs:
        if tensor.shape not in shapes:
            raise InvalidInputError(
                f"The input {quote(tensor.name)} must have one value for each row, in the shape "
                f"[rows] or [rows, 1]. Or send one input of [rows, {len(model.features)}]."
            )
    return [tensor.name for tensor in request.inputs], tensors, size


def _matrix_columns(model: Model, tensor: Tensor) -> Sequence[str] | None:
    """The names of its columns, if a request's only tensor is a matrix of the whole table."""
    if len(tensor.shape) != 2:
        return None
    width = tensor.shape[1]
    if width == 1 and Names([*model.columns]).find(tensor.name) is not None:
        return None  # it is that one column
    # A matrix holds the metadata's inputs, or those and the columns that training left out.
    if model.features and width == len(model.features):
        return [feature.name for feature in model.features]
    return model.columns if width == len(model.columns) else None


def _replies(
    predictor: Predictor, name: str, questions: Sequence[_Question], answers: PredictionArrays
) -> list[Reply]:
    """`answers` has the rows of all the questions, in order."""
    classes = predictor.model.classes
    predictions: list[str] | Floats = answers.values
    if classes:
        predictions = [classes[code] for code in answers.values.astype(np.int64).tolist()]
    probabilities = answers.probabilities.ravel()
    width = len(classes)
    replies = []
    start = 0
    for request_id, _, size, is_binary in questions:
        end = start + size
        outputs = outputs_of(predictor.model, size)
        tensors = []
        for output, wants_binary in is_binary.items():
            data: Any
            if output == "prediction":
                data = predictions[start:end]
            else:
                data = probabilities[start * width : end * width]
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
        text = orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
        replies.append(Reply(b"".join([text, *tensors]), len(text) if tensors else None))
        start = end
    return replies
