"""Open Inference Protocol tensors: a request's as columns of cells, a reply's as bytes."""

import math
import re
from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, ValidationError

from gaintree.domain.messages import quote
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError
from gaintree.library.shapes import Shape
from gaintree.tables.formats.json_text import parse_rows
from gaintree.tables.options import Limits

Datatype = Literal[
    "BOOL", "UINT8", "UINT16", "UINT32", "UINT64", "INT8", "INT16", "INT32", "INT64",
    "FP16", "FP32", "FP64", "BYTES",
]  # fmt: skip

_TEXT_OR_NAN = re.compile(rb'("(?:[^"\\]|\\.)*+"?)|NaN')


class Tensor(Shape):
    name: str
    shape: list[NonNegativeInt] = Field(max_length=2)
    datatype: Datatype
    parameters: dict[str, Any] | None = None
    data: list[Any] | None = Field(None, description="Absent if the tensor is sent as binary.")


class OutputParameters(Shape):
    binary_data: bool | None = None


class WantedOutput(Shape):
    name: str
    parameters: OutputParameters | None = None


class RequestParameters(Shape):
    binary_data_output: bool | None = Field(None, description="For outputs that do not say.")


class InferenceRequest(Shape):
    id: str | None = None
    parameters: RequestParameters | None = None
    inputs: list[Tensor] = Field(min_length=1)
    outputs: list[WantedOutput] | None = None

    def wants_binary(self, output: WantedOutput) -> bool:
        if output.parameters and output.parameters.binary_data is not None:
            return output.parameters.binary_data
        return bool(self.parameters and self.parameters.binary_data_output)


def parse_request(
    body: bytes, json_length: str | None, limits: Limits
) -> tuple[InferenceRequest, list[list[Any]]]:
    """The request, and each input's cells. Binary tensors follow the JSON, in order."""
    if json_length is not None and not (json_length.isdecimal() and len(json_length) < 15):
        raise InvalidInputError("Inference-Header-Content-Length must be a number of bytes.")
    at = len(body) if json_length is None else int(json_length)
    try:
        request = InferenceRequest.model_validate(parse_rows(_nan_as_null(body[:at]), limits))
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = quote(".".join(map(str, fault["loc"])))
        raise InvalidInputError(f"The request is not valid at {where}: {fault['msg']}.") from None
    columns = []
    for tensor in request.inputs:
        size = (tensor.parameters or {}).get("binary_data_size")
        if size is None:
            cells = _flat(tensor.data or [])
        elif type(size) is int and 0 <= size <= len(body) - at:
            cells, at = _from_binary(tensor, body[at : at + size]), at + size
        else:
            raise InvalidInputError(f"The binary data of {quote(tensor.name)} is cut short.")
        if len(cells) != math.prod(tensor.shape):
            raise InvalidInputError(
                f"{quote(tensor.name)} has {len(cells)} values, but its shape is "
                f"{quote(tensor.shape)}."
            )
        columns.append(cells)
    return request, columns


def as_binary(data: list[str] | Floats) -> bytes:
    if isinstance(data, list):
        return b"".join(len(text).to_bytes(4, "little") + text for text in map(str.encode, data))
    return data.astype("<f8").tobytes()


def _nan_as_null(text: bytes) -> bytes:
    """JSON has no NaN, but the protocol's clients write one for a float that is unknown."""
    return _TEXT_OR_NAN.sub(lambda found: found[1] or b"null", text) if b"NaN" in text else text


def _flat(data: list[Any]) -> list[Any]:
    if data and isinstance(data[0], list):
        return [cell for row in data for cell in (row if isinstance(row, list) else [row])]
    return data


def _from_binary(tensor: Tensor, data: bytes) -> list[Any]:
    try:
        if tensor.datatype == "BYTES":
            return _texts(data)
        kind = np.dtype(tensor.datatype.lower().replace("fp", "float")).newbyteorder("<")
        values = np.frombuffer(data, kind)
    except ValueError:
        raise InvalidInputError(
            f"The binary data of {quote(tensor.name)} is not {tensor.datatype}. Text must be UTF-8."
        ) from None
    if tensor.datatype in ("FP16", "FP32"):  # through text, 0.1 stays the 0.1 that was meant
        values = values.astype(str).astype(np.float64)
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise InvalidInputError(f"{quote(tensor.name)} holds an infinity. Send NaN for unknown.")
    cells: list[Any] = values.tolist()
    return cells


def _texts(data: bytes) -> list[str]:
    """Each is its length in four bytes, then its bytes."""
    texts, at = [], 0
    while at < len(data):
        start = at + 4
        at = start + int.from_bytes(data[at:start], "little")
        if at > len(data):
            raise ValueError("cut short")
        texts.append(data[start:at].decode())
    return texts
