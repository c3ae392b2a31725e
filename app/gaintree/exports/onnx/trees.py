"""The trees, as a loop that moves each row one step down all of them.

The loop looks nodes up in tables. Unlike the TreeEnsemble operators, it lets a row stop at a split
that has no branch for its category, and needs only what every runtime has in double precision.
"""

from collections import defaultdict

import numpy as np
from onnx import TensorProto
from onnx.helper import make_graph, make_tensor_value_info

from gaintree.domain.models.model import Model
from gaintree.domain.types import Floats, Ints
from gaintree.exports.onnx.graph import ML_DOMAIN, Graph
from gaintree.exports.runnable import RunnableTree, base_of, runnable_trees


class NodeTables:
    """The `UniformSplit` of each node, in arrays over all the trees, one after another.

    A leaf leads to itself, so a row stays there. One more node at the end, whose values are NaN,
    takes the rows that the engine would blend.
    """

    def __init__(self, model: Model) -> None:
        trees, features = runnable_trees(model), model.required_features
        starts = np.cumsum([0, *(len(tree.splits) for tree in trees)])
        self.roots = starts[:-1]
        self.depth = model.estimator.splits.depth
        self._blended = int(starts[-1])
        n_nodes = self._blended + 1

        self.column = np.zeros(n_nodes, np.int64)  # among the graph's inputs
        self.threshold = np.full(n_nodes, np.inf)
        self.above = np.arange(n_nodes)
        self.otherwise = np.arange(n_nodes)
        self.unknown = np.arange(n_nodes)
        self.values = np.zeros((n_nodes, len(base_of(model))))
        self.values[self._blended] = np.nan
        # A category's child is found under `node * stride + code`. Each node has one spare key.
        self.listed: dict[int, int] = {}
        self.stride = 1 + max((len(feature.categories) for feature in features), default=0)
        self.listed_labels: dict[str, set[str]] = defaultdict(set)  # by feature

        self._columns = {feature.name: column for column, feature in enumerate(features)}
        self._codes = {
            feature.name: {label: code for code, label in enumerate(feature.categories)}
            for feature in features
        }
        for root, tree in zip(self.roots.tolist(), trees, strict=True):
            self._add(tree, root)

    def _add(self, tree: RunnableTree, root: int) -> None:
        self.values[root : root + len(tree.splits), tree.outputs] = tree.values
        for node_in_tree in tree.split_nodes:
            split = tree.uniform_split(node_in_tree)
            node = root + node_in_tree
            name = split.feature.name
            self.column[node] = self._columns[name]
            self.threshold[node] = split.threshold
            self.above[node] = root + split.above
            self.otherwise[node] = root + split.otherwise
            takers = list(split.unknown_shares)
            self.unknown[node] = root + takers[0] if len(takers) == 1 else self._blended
            self.listed_labels[name].update(split.listed)
            for label, child in split.listed.items():
                self.listed[node * self.stride + self._codes[name][label]] = root + child


def end_nodes(graph: Graph, tables: NodeTables, cells: str) -> str:
    """From [rows, columns] to [rows, trees]: the node at which each row ends."""
    n_trees = len(tables.roots)
    shape = graph("Concat", graph("Shape", cells, end=1), [n_trees], axis=0)
    roots = graph("Expand", tables.roots, shape)

    # The body of a Loop is given a counter and a condition, and must give a condition back.
    step = graph.subgraph()
    counter, condition, nodes = graph.new_name(), graph.new_name(), graph.new_name()
    children = _next_nodes(graph, step, tables, cells, nodes)
    next_condition = step("Identity", condition)
    inputs = [
        make_tensor_value_info(counter, TensorProto.INT64, []),
        make_tensor_value_info(condition, TensorProto.BOOL, []),
        make_tensor_value_info(nodes, TensorProto.INT64, None),
    ]
    outputs = [
        make_tensor_value_info(next_condition, TensorProto.BOOL, []),
        make_tensor_value_info(children, TensorProto.INT64, ["n", n_trees]),
    ]
    body = make_graph(step.nodes, "step", inputs, outputs)
    return graph("Loop", tables.depth, True, roots, body=body)


def _next_nodes(graph: Graph, step: Graph, tables: NodeTables, cells: str, nodes: str) -> str:
    """The operators go into `step`, and the tables into the `graph` around it."""

    def look_up(table: Ints | Floats) -> str:
        return step("Gather", graph.constant(table), nodes)

    value = step("GatherElements", cells, look_up(tables.column), axis=1)
    is_above = step("Greater", value, look_up(tables.threshold))
    child = step("Where", is_above, look_up(tables.above), look_up(tables.otherwise))
    if tables.listed:
        listed_child = _listed_child(step, tables, nodes, value)
        child = step("Where", step("Less", listed_child, 0), child, listed_child)
    return step("Where", step("IsNaN", value), look_up(tables.unknown), child)


def _listed_child(step: Graph, tables: NodeTables, nodes: str, value: str) -> str:
    """-1 unless the node lists this value as a category."""
    spare_code = float(tables.stride - 1)  # stands for any value that is no code
    is_code = step("And", step("GreaterOrEqual", value, 0.0), step("Less", value, spare_code))
    code = step("Cast", step("Where", is_code, value, spare_code), to=TensorProto.INT64)
    key = step("Add", step("Mul", nodes, tables.stride), code)
    return step(
        "LabelEncoder",
        key,
        domain=ML_DOMAIN,
        keys_int64s=list(tables.listed),
        values_int64s=list(tables.listed.values()),
        default_int64=-1,
    )
