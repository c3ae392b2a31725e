"""The graph: a loop that moves each row one step down every tree, and the outputs.

The loop looks nodes up in tables. Unlike the TreeEnsemble operators, it lets a row stop at a split
that has no branch for its category, and needs only what every runtime has in double precision.
"""

import json
import math
from collections import defaultdict

import numpy as np
from onnx import ModelProto, TensorProto, helper

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.errors import InvalidInputError
from gaintree.exports.onnx.cells import encoded
from gaintree.exports.onnx.graph import ML, OPSETS, Graph
from gaintree.exports.parts import STEPS, base_of, parts_of, scale_of, tested_features

_OUTPUTS = ("prediction", "probabilities")
_DOUBLE, _STRING, _INT = TensorProto.DOUBLE, TensorProto.STRING, TensorProto.INT64
_tensor = helper.make_tensor_value_info


class _Tables:
    """All the trees' nodes, numbered through. A row stays at a node that leads to itself."""

    def __init__(self, model: Model) -> None:
        parts, features = parts_of(model), tested_features(model)
        starts = np.cumsum([0, *(len(part.splits) for part in parts)])
        self.roots, blended = starts[:-1], int(starts[-1])  # a last node, which has no answer
        self.depth = model.estimator.splits.depth
        self.column, self.threshold = np.zeros(blended + 1, np.int64), np.full(blended + 1, np.inf)
        self.above, self.otherwise, self.unknown = (np.arange(blended + 1) for _ in range(3))
        self.values = np.zeros((blended + 1, len(base_of(model))))
        self.values[blended] = np.nan
        self.listed: dict[int, int] = {}  # by node * stride + code
        self.stride = 1 + max((len(feature.categories) for feature in features), default=0)
        self.tested: dict[str, set[str]] = defaultdict(set)
        places = {feature.name: place for place, feature in enumerate(features)}
        codes = {f.name: {label: n for n, label in enumerate(f.categories)} for f in features}
        for root, part in zip(self.roots.tolist(), parts, strict=True):
            self.values[root : root + len(part.splits), part.outputs] = part.values
            for node in np.flatnonzero(part.splits.is_split).tolist():
                split, at = part.split(node), root + node
                name, (taker, *others) = split.feature.name, split.unknown
                self.column[at], self.threshold[at] = places[name], split.threshold
                self.above[at], self.otherwise[at] = root + split.above, root + split.otherwise
                self.unknown[at] = blended if others else root + taker
                self.tested[name].update(split.listed)
                for label, child in split.listed.items():
                    self.listed[at * self.stride + codes[name][label]] = root + child


def onnx_model(model: Model) -> ModelProto:
    features, tables = tested_features(model), _Tables(model)
    for name in (feature.name for feature in features if feature.name in _OUTPUTS):
        raise InvalidInputError(
            f"The column {quote(name)} has the name of an output of the onnx export. Rename it."
        )
    graph = Graph.avoiding({feature.name for feature in features})
    columns = [encoded(graph, feature, tables.tested[feature.name]) for feature in features]
    cells = graph("Concat", *columns, axis=1) if columns else graph.constant([[0.0]])
    added = graph("Gather", tables.values, _ends(graph, tables, cells))
    totals = graph("Add", graph("ReduceSum", added, [1], keepdims=0), base_of(model))
    totals = graph("Where", _any(graph, graph("IsInf", cells)), math.nan, totals)
    if model.classes:
        _classify(graph, model, totals)
        outputs = [
            _tensor("prediction", _STRING, ["n"]),
            _tensor("probabilities", _DOUBLE, ["n", len(model.classes)]),
        ]
    else:
        graph("Squeeze", totals, [1], name="prediction")
        outputs = [_tensor("prediction", _DOUBLE, ["n"])]
    inputs = [_tensor(f.name, _DOUBLE if f.is_ordered else _STRING, ["n", 1]) for f in features]
    opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
    written = helper.make_model(
        helper.make_graph(graph.nodes, model.algorithm, inputs, outputs),
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets),
        producer_name="Gaintree",
    )
    helper.set_model_props(written, {"classes": json.dumps(model.classes)})
    return written


def _ends(graph: Graph, tables: _Tables, cells: str) -> str:
    """[rows, trees]: the node at which each row ends."""
    shape = graph("Concat", graph("Shape", cells, end=1), [len(tables.roots)], axis=0)
    roots = graph("Expand", tables.roots, shape)
    step = Graph(graph.names)
    turn, going, nodes = (next(graph.names) for _ in range(3))

    def of_node(table: object) -> str:
        return step("Gather", graph.constant(table), nodes)

    value = step("GatherElements", cells, of_node(tables.column), axis=1)
    is_above = step("Greater", value, of_node(tables.threshold))
    child = step("Where", is_above, of_node(tables.above), of_node(tables.otherwise))
    if tables.listed:
        # Any value but a code gets the last place of its node, where nothing is listed.
        last = float(tables.stride - 1)
        is_code = step("And", step("GreaterOrEqual", value, 0.0), step("Less", value, last))
        code = step("Cast", step("Where", is_code, value, last), to=_INT)
        listed = step(
            "LabelEncoder",
            step("Add", step("Mul", nodes, tables.stride), code),
            domain=ML,
            keys_int64s=list(tables.listed),
            values_int64s=list(tables.listed.values()),
            default_int64=-1,
        )
        child = step("Where", step("Less", listed, 0), child, listed)
    child = step("Where", step("IsNaN", value), of_node(tables.unknown), child)
    body = helper.make_graph(
        [*step.nodes, helper.make_node("Identity", [going], [goes_on := next(graph.names)])],
        "step",
        [_tensor(turn, _INT, []), _tensor(going, TensorProto.BOOL, []), _tensor(nodes, _INT, None)],
        [_tensor(goes_on, TensorProto.BOOL, []), _tensor(child, _INT, ["n", len(tables.roots)])],
    )
    return graph("Loop", tables.depth, True, roots, body=body)


def _classify(graph: Graph, model: Model, totals: str) -> None:
    has_no_answer = _any(graph, graph("IsNaN", totals))
    is_second_alone = len(base_of(model)) < len(model.classes)
    if scale_of(model) == "log_odds":
        scores = graph("Mul", totals, [0.0, 1.0]) if is_second_alone else totals
        shares = graph("Softmax", scores, axis=1)
    else:
        shares = graph("Clip", totals, 0.0, 1.0)
        if is_second_alone:
            shares = graph("Concat", graph("Sub", 1.0, shares), shares, axis=1)
    shares = graph("Div", graph("Round", graph("Mul", shares, STEPS)), STEPS)
    graph("Where", has_no_answer, math.nan, shares, name="probabilities")
    positive, threshold = model.decision
    if threshold is None:
        chosen = graph("ArgMax", shares, axis=1)
    else:
        risk = graph("Gather", shares, [positive], axis=1)
        is_positive = graph("GreaterOrEqual", risk, float(threshold))
        chosen = graph("Where", is_positive, positive, 1 - positive)
    chosen = graph("Squeeze", graph("Where", has_no_answer, len(model.classes), chosen), [1])
    graph("Gather", np.array([*model.classes, ""], object), chosen, name="prediction")


def _any(graph: Graph, flags: str) -> str:
    """From [rows, columns] to [rows, 1]."""
    return graph("Greater", graph("ReduceSum", graph("Cast", flags, to=_DOUBLE), [1]), 0.0)
