"""The model as an ONNX graph."""

from gaintree.domain.models.model import Model
from gaintree.exports.runnable import base_of, check_size

MOST_VALUES = 5_000_000


def as_onnx(model: Model) -> bytes:
    check_size(model, "onnx", MOST_VALUES, per_leaf=len(base_of(model)))
    from gaintree.exports.onnx.model import onnx_model  # the onnx package is slow to import

    written: bytes = onnx_model(model).SerializeToString()
    return written
