"""Open Inference Protocol tensors: a request's as columns of cells, a reply's as bytes."""

import math
import re
import struct
from contextlib import suppress
from typing import Annotated, Any

import msgspec
import numpy as np
import orjson
from msgspec import Meta, Struct

from gaintree.domain.messages import quote
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError
from gaintree.tables.formats.json_text import parse_rows
from gaintree.tables.options import Limits
from gaintree.types.inference import Datatype

_TEXT_OR_NAN = re.compile(rb'("(?:[^"\\]|\\.)*+"?)|NaN')
_DECODED_AT_ONCE = 2**20  # bytes; more could hold the GIL for long, or fill the memory
_PACKED_FROM = 2**13  # bytes
_MOST_LENGTH_DIGITS = 14
_LONGEST_FAULT = 300  # characters, from the end of the message, which says where

Cells = list[Any] | np.ndarray
# Generators of clients skip an operation that has an array without `items`.
_Values = Annotated[list[Any], Meta(extra_json_schema={"items": {}})]


class Tensor(Struct, gc=False):
    name: Annotated[str, Meta(description="A column's name.")]
    shape: Annotated[
        list[Annotated[int, Meta(ge=0)]],
        Meta(max_length=2, description="[rows], or [rows, columns]."),
    ]
    datatype: Annotated[Datatype, Meta(description="The type of its values. Text is `BYTES`.")]
    parameters: Annotated[
        dict[str, Any] | None,
        Meta(description="`binary_data_size`: its length in bytes, if it follows the JSON."),
    ] = None
    data: Annotated[_Values | None, Meta(description="Row by row; absent if binary.")] = None


class OutputParameters(Struct):
    binary_data: Annotated[bool | None, Meta(description="Give it as binary.")] = None


class WantedOutput(Struct):
    name: Annotated[str, Meta(description="`prediction` or `probabilities`.")]
    parameters: Annotated[OutputParameters | None, Meta(description="How to give it.")] = None


class RequestParameters(Struct):
    binary_data_output: Annotated[bool | None, Meta(description="For outputs that do not say.")] = (
        None
    )


class InferenceRequest(Struct):
    inputs: Annotated[
        list[Tensor], Meta(min_length=1, description="One for each column, or one matrix.")
    ]
    id: Annotated[str | None, Meta(description="Any text, which the reply repeats.")] = None
    parameters: Annotated[RequestParameters | None, Meta(description="How to answer.")] = None
    outputs: Annotated[list[WantedOutput] | None, Meta(description="Default: all.")] = None

    def wanted_outputs(self, usual: tuple[str, ...]) -> dict[str, bool]:
        """Their names, and whether each is wanted as binary."""
        default = bool(self.parameters and self.parameters.binary_data_output)
        if not self.outputs:
            return dict.fromkeys(usual, default)
        is_binary = {}
        for output in self.outputs:
            stated = output.parameters.binary_data if output.parameters else None
            is_binary[output.name] = default if stated is None else stated
        return is_binary


_decode = msgspec.json.Decoder(InferenceRequest).decode


def parse_request(
    body: bytes, json_length: str | None, limits: Limits
) -> tuple[InferenceRequest, list[Cells]]:
    """The request, and each input's cells. Binary tensors follow the JSON, in order."""
    json_end = len(body) if json_length is None else _byte_count(json_length)
    request = _parse_json(body[:json_end], limits)
    # Long lists of floats become arrays at once, unless a true or false could pass for a number.
    packs_floats = json_end > _PACKED_FROM and b"true" not in body and b"false" not in body
    offset = json_end  # of the next binary tensor
    columns = []
    for tensor in request.inputs:
        cells: Cells = tensor.data or []
        size = tensor.parameters.get("binary_data_size") if tensor.parameters else None
        if size is not None:
            if not (type(size) is int and 0 <= size <= len(body) - offset):
                raise InvalidInputError(f"The binary data of {quote(tensor.name)} is cut short.")
            cells = _from_binary(tensor, body[offset : offset + size])
            offset += size
        elif cells and type(cells[0]) is list:  # nested by row
            cells = [cell for row in cells for cell in (row if type(row) is list else [row])]
        if packs_floats and type(cells) is list and tensor.datatype.startswith("FP"):
            with suppress(struct.error, OverflowError):  # it holds a null or a text
                cells = np.frombuffer(struct.pack(f"{len(cells)}d", *cells))
        if len(cells) != math.prod(tensor.shape):
            raise InvalidInputError(
                f"{quote(tensor.name)} has {len(cells)} values, but its shape is "
                f"{quote(tensor.shape)}."
            )
        columns.append(cells)
    return request, columns


def _byte_count(header: str) -> int:
    if not header.isdecimal() or len(header) > _MOST_LENGTH_DIGITS:
        raise InvalidInputError("Inference-Header-Content-Length must be a number of bytes.")
    return int(header)


def _parse_json(text: bytes, limits: Limits) -> InferenceRequest:
    if len(text) <= _DECODED_AT_ONCE:
        try:
            return _decode(text)
        except (msgspec.MsgspecError, RecursionError, UnicodeError):
            pass  # it has a NaN, or a fault that is named below
    parsed = parse_rows(_nan_as_null(text), limits)
    try:
        return msgspec.convert(parsed, InferenceRequest, strict=False)
    except msgspec.ValidationError as error:
        fault = str(error)[-_LONGEST_FAULT:]
        raise InvalidInputError(f"The request is not valid: {fault}.") from None


def as_binary(data: list[str] | Floats) -> bytes:
    if isinstance(data, list):
        texts = {label: label.encode() for label in set(data)}
        packed = {label: len(text).to_bytes(4, "little") + text for label, text in texts.items()}
        return b"".join(map(packed.__getitem__, data))
    return data.astype("<f8").tobytes()


def _nan_as_null(text: bytes) -> bytes:
    """JSON has no NaN, but the protocol's clients write one for a float that is unknown."""
    if b"NaN" not in text:
        return text
    return _TEXT_OR_NAN.sub(lambda found: found[1] or b"null", text)  # a string stays as it is


def _from_binary(tensor: Tensor, data: bytes) -> Cells:
    try:
        if tensor.datatype == "BYTES":
            return _texts(data)
        kind = np.dtype(tensor.datatype.lower().replace("fp", "float")).newbyteorder("<")
        values = np.frombuffer(data, kind)
    except ValueError:
        raise InvalidInputError(
            f"The binary data of {quote(tensor.name)} is not {tensor.datatype}. Text must be UTF-8."
        ) from None
    if values.dtype.kind != "f":
        cells: list[Any] = values.tolist()
        return cells
    if np.isinf(values).any():
        raise InvalidInputError(f"{quote(tensor.name)} holds an infinity. Send NaN for unknown.")
    # Through text, 0.1 stays the 0.1 that was meant.
    if tensor.datatype == "FP32":
        text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)
        return np.array(orjson.loads(text), np.float64)
    if tensor.datatype == "FP16":
        return values.astype(str).astype(np.float64)
    return values


def _texts(data: bytes) -> list[str]:
    """Each is its length in four bytes, then its bytes."""
    texts = []
    end = 0
    while end < len(data):
        start = end + 4
        end = start + int.from_bytes(data[end:start], "little")
        if end > len(data):
            raise ValueError("cut short")
        texts.append(data[start:end].decode())
    return texts
