"""About how much memory a fit takes. The figures are measured by `scripts/benchmark memory`."""

import math
from typing import NamedTuple

from gaintree.domain.growing.dataset import Dataset

_LIST_BYTES = 5  # a cell's place in its column's sorted list
# What a fully grown tree takes for each row. For a number, nearly every row gets a leaf.
_NUMBER_TREE_BYTES = 620
_TREE_BYTES_PER_BIT = 230  # for classes it goes by their count's logarithm
_TREE_NODE_LETTERS = 60  # in a document


class FitMemory(NamedTuple):
    """In bytes, beside the table itself."""

    fitting: float  # the peak of one fit
    document: float  # the length of its model's JSON


def grown_tree_bytes(data: Dataset) -> float:
    """What the exact grower takes for each row of a tree that it grows in full."""
    nodes: float = _NUMBER_TREE_BYTES
    if data.classes:
        nodes = _TREE_BYTES_PER_BIT * math.log2(max(2, data.classes))
    return nodes + _LIST_BYTES * len(data.values)


def exact_tree_memory(data: Dataset, grown_rows: float, is_pruned: bool) -> FitMemory:
    """`grown_rows` are those of all the trees that are held together."""
    nodes_per_row = 0.5 if data.classes == 2 else 2.0
    document = 0.0 if is_pruned else _TREE_NODE_LETTERS * nodes_per_row * len(data)
    return FitMemory(grown_rows * grown_tree_bytes(data), document)
