"""The replies of the Open Inference Protocol, under /v2."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from gaintree.types.base import Json

Datatype = Literal[
    "BOOL", "UINT8", "UINT16", "UINT32", "UINT64", "INT8", "INT16", "INT32", "INT64",
    "FP16", "FP32", "FP64", "BYTES",
]  # fmt: skip


class ProtocolError(TypedDict):
    error: str
    """What is wrong, where, and what to send instead."""


class ServerMetadata(TypedDict):
    """What the server is, and can do."""

    name: str
    """Always `gaintree`."""
    version: str
    """Gaintree's version."""
    extensions: list[str]
    """The protocol's extensions that it serves."""


class Live(TypedDict):
    """The process answers."""

    live: bool
    """Always true."""


class Ready(TypedDict):
    """It can answer now."""

    ready: bool
    """Always true: otherwise the reply is an error."""


class ModelReady(Ready):
    """The model is loaded."""

    name: str
    """The id or alias that was asked for."""


class TensorMetadata(TypedDict):
    name: str
    """A column's name, or an output's."""
    datatype: Datatype
    """The type of its values. Text is `BYTES`."""
    shape: list[int]
    """Rows and columns; -1 is any number of rows."""


class OutputTensor(TensorMetadata):
    parameters: NotRequired[Json | None]
    """`binary_data_size`: its length in bytes, if it follows the JSON."""
    data: NotRequired[list[Any] | None]
    """Row by row; absent if binary."""


class ModelMetadata(TypedDict):
    """A model's inputs and outputs."""

    name: str
    """The id or alias that was asked for."""
    versions: list[str]
    """Always only `1`."""
    platform: str
    """Always `gaintree`."""
    inputs: list[TensorMetadata]
    """One for each feature."""
    outputs: list[TensorMetadata]
    """`prediction` and, for classes, `probabilities`."""
    parameters: Json
    """`model_id`, and the `classes` in the order of `probabilities`."""


class InferenceReply(TypedDict):
    """The answers. Any binary outputs follow the JSON, in order."""

    model_name: str
    """The id or alias that was asked for."""
    model_version: str
    """Always `1`."""
    id: NotRequired[str | None]
    """The request's, if it had one."""
    parameters: Json
    """`model_id`: the model that answered."""
    outputs: list[OutputTensor]
    """Those that were asked for, or else all."""
