"""The whole graph: its inputs, the sum of its trees, and its outputs."""

import json
import math

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto, helper

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import Feature
from gaintree.errors import InvalidInputError
from gaintree.exports.onnx.cells import encoded
from gaintree.exports.onnx.graph import OPSETS, Graph
from gaintree.exports.onnx.trees import NodeTables, end_nodes
from gaintree.exports.runnable import ROUNDING_FACTOR, base_of, scale_of

_PREDICTION = "prediction"
_PROBABILITIES = "probabilities"


def onnx_model(model: Model) -> ModelProto:
    features = model.required_features
    for feature in features:
        if feature.name in (_PREDICTION, _PROBABILITIES):
            raise InvalidInputError(
                f"The column {quote(feature.name)} has the name of an output of the onnx export. "
                "Rename it."
            )
    graph = Graph.with_inputs({feature.name for feature in features})
    totals = _totals(graph, model)
    if model.classes:
        outputs = _class_outputs(graph, model, totals)
    else:
        outputs = _number_outputs(graph, totals)
    inputs = [_input(feature) for feature in features]
    opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    written = helper.make_model(
        helper.make_graph(graph.nodes, model.algorithm, inputs, outputs),
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets),
        producer_name="Gaintree",
    )
    helper.set_model_props(written, {"classes": json.dumps(model.classes)})
    return written


def _input(feature: Feature) -> ValueInfoProto:
    data_type = TensorProto.STRING if feature.has_labels else TensorProto.DOUBLE
    return helper.make_tensor_value_info(feature.name, data_type, ["n", 1])


def _totals(graph: Graph, model: Model) -> str:
    """[rows, outputs]: the base plus the trees' values, or NaN for a row that gets no answer."""
    tables = NodeTables(model)
    columns = [
        encoded(graph, feature, tables.listed_labels[feature.name])
        for feature in model.required_features
    ]
    cells = graph("Concat", *columns, axis=1) if columns else graph.constant([[0.0]])
    by_tree = graph("Gather", tables.values, end_nodes(graph, tables, cells))
    totals = graph("Add", graph("ReduceSum", by_tree, [1], keepdims=0), base_of(model))
    is_doubtful = _any_in_row(graph, graph("IsInf", cells))
    return graph("Where", is_doubtful, math.nan, totals)


def _number_outputs(graph: Graph, totals: str) -> list[ValueInfoProto]:
    graph("Squeeze", totals, [1], name=_PREDICTION)
    return [helper.make_tensor_value_info(_PREDICTION, TensorProto.DOUBLE, ["n"])]


def _class_outputs(graph: Graph, model: Model, totals: str) -> list[ValueInfoProto]:
    n_classes = len(model.classes)
    has_no_answer = _any_in_row(graph, graph("IsNaN", totals))
    probabilities = _probabilities(graph, model, totals)
    graph("Where", has_no_answer, math.nan, probabilities, name=_PROBABILITIES)
    # A row with no answer gets the empty label that follows the classes.
    labels = np.array([*model.classes, ""], object)
    code = graph("Where", has_no_answer, n_classes, _class_code(graph, model, probabilities))
    graph("Gather", labels, graph("Squeeze", code, [1]), name=_PREDICTION)
    return [
        helper.make_tensor_value_info(_PREDICTION, TensorProto.STRING, ["n"]),
        helper.make_tensor_value_info(_PROBABILITIES, TensorProto.DOUBLE, ["n", n_classes]),
    ]


def _probabilities(graph: Graph, model: Model, totals: str) -> str:
    has_only_second_class = len(base_of(model)) < len(model.classes)
    if scale_of(model) == "log_odds":
        scores = graph("Mul", totals, [0.0, 1.0]) if has_only_second_class else totals
        shares = graph("Softmax", scores, axis=1)
    else:
        shares = graph("Clip", totals, 0.0, 1.0)
        if has_only_second_class:
            shares = graph("Concat", graph("Sub", 1.0, shares), shares, axis=1)
    return graph("Div", graph("Round", graph("Mul", shares, ROUNDING_FACTOR)), ROUNDING_FACTOR)


def _class_code(graph: Graph, model: Model, probabilities: str) -> str:
    positive, threshold = model.decision
    if threshold is None:
        return graph("ArgMax", probabilities, axis=1)
    risk = graph("Gather", probabilities, [positive], axis=1)
    is_positive = graph("GreaterOrEqual", risk, float(threshold))
    return graph("Where", is_positive, positive, 1 - positive)


def _any_in_row(graph: Graph, flags: str) -> str:
    """From [rows, columns] to [rows, 1]."""
    count = graph("ReduceSum", graph("Cast", flags, to=TensorProto.DOUBLE), [1])
    return graph("Greater", count, 0.0)
