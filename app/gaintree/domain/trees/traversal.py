"""The one traversal: from encoded rows to the nodes that they reach."""

import numpy as np

from gaintree.domain.kernels.trees.traversal import descend
from gaintree.domain.threads import in_slices
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats, Ints

_USUAL_DEPTH = 10  # for judging whether threads are worth starting


def apply(
    splits: Splits, values: Floats, rows: Ints | None = None, starts: Ints | None = None
) -> tuple[Ints, Ints]:
    """The node at which each row's one path ends, and its flags, MET_UNKNOWN and BLENDED.

    `values` is [columns, rows]. Each row sets out from the root, or from its node in `starts`.
    """
    rows = np.arange(values.shape[1]) if rows is None else rows
    nodes = np.zeros(len(rows), np.int64) if starts is None else starts.copy()
    flags = np.empty(len(rows), np.int64)
    routes = splits.routes

    def move(start: int, stop: int) -> None:
        descend(routes, values, rows[start:stop], nodes[start:stop], flags[start:stop])

    in_slices(move, len(rows), _USUAL_DEPTH * len(rows))
    return nodes, flags
