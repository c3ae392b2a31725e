"""Writing a graph one operator at a time."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import NodeProto, helper, numpy_helper

ML = "ai.onnx.ml"
OPSETS = {"": 20, ML: 2}  # RegexFullMatch came with 20


class Graph:
    def __init__(self, names: Iterator[str]) -> None:
        self.names = names
        self.nodes: list[NodeProto] = []

    @classmethod
    def avoiding(cls, taken: set[str]) -> "Graph":
        return cls(name for n in itertools.count() if (name := f"v{n}") not in taken)

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add an operator, and return its output. An input that is no name is a constant."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        name = name or next(self.names)
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        return self("Constant", value=numpy_helper.from_array(np.asarray(value)))
