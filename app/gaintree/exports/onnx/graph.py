"""Writing a graph one operator at a time."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import NodeProto, helper, numpy_helper

ML_DOMAIN = "ai.onnx.ml"
OPSETS = {"": 20, ML_DOMAIN: 2}  # RegexFullMatch came with 20


class Graph:
    """A tensor is passed around as its name."""

    def __init__(self, unused_names: Iterator[str]) -> None:
        self._unused_names = unused_names
        self.nodes: list[NodeProto] = []

    @classmethod
    def with_inputs(cls, inputs: set[str]) -> "Graph":
        names = (f"v{number}" for number in itertools.count())
        return cls(name for name in names if name not in inputs)

    def subgraph(self) -> "Graph":
        """It can read this graph's tensors, so the two share their names."""
        return Graph(self._unused_names)

    def new_name(self) -> str:
        return next(self._unused_names)

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add an operator, and return its output. An input that is no name is a constant."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        name = name or self.new_name()
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        return self("Constant", value=numpy_helper.from_array(np.asarray(value)))
