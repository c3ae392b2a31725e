"""The records that the histogram kernels read and fill.

A tree predicts some *outputs*: one for regression, one for the second of two classes, and otherwise
one for each class. A row has a weight, and for each output that weight times its target.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.types import Flags, Floats, Ids, Ints

NO_COLUMN = -1  # a leaf's
ANY_CUT = -2  # a node's column is given, and its cut is to be found
ALL_KNOWN = 1 << 20  # the cut that parts known values from unknown ones

# Bins up to `cut` go to the first child, or for categories those in the node's set.
NODE = np.dtype(
    [
        *[(name, np.int32) for name in ("column", "cut", "set_start", "set_end")],
        *[(name, np.int32) for name in ("unknown_first", "first_child", "parent", "depth")],
        *[(name, np.int32) for name in ("start", "end")],  # its part of the list of rows
        *[
            (name, np.float64)
            for name in ("gain", "weight", "total", "impurity", "error", "n_samples")
        ],
    ]
)
Node = Any  # one record of that type

NODES, CODES, WORK = range(3)  # the entries of `Trees.used`
SAMPLES, WEIGHT, SUMS = range(3)  # the channels of a bin; each output's sum follows the first


class Bins(NamedTuple):
    by_column: NDArray[np.uint16]  # [columns, rows]
    counts: Ints  # [columns] the bins of known values; the next stands for unknown
    is_categorical: Flags
    directions: Ints  # 1 or -1 where the one output may only rise or fall with the column


class Trees(NamedTuple):
    """Two-way trees. Children lie together, after their parent, and a tree's nodes in one run."""

    nodes: NDArray[Any]
    codes: NDArray[np.uint16]  # the sets of categories, each ascending
    used: Ints  # how much of each is filled, and about how many nanoseconds that took


class Values(NamedTuple):
    """What each node adds to the outputs."""

    values: Floats  # [nodes, listed]
    outputs: NDArray[np.int32]  # [nodes, listed]; empty if every node lists all, in order


class SplitParams(NamedTuple):
    is_entropy: bool  # or else squared error, which on classes is Gini
    l2: float  # added to each side's weight
    min_samples_leaf: float
    category_cost: float  # taken off a gain for each category past two: what chance would give
    category_prior: float  # the weight that pulls a category's mean toward the node's


class Groups(NamedTuple):
    """One column's occupied bins at one node. Rows of `sums` are as wide as the node needs."""

    sums: Floats  # [groups × channels]
    bins: Ints  # [groups] ascending
    total: Floats  # [channels] over the node
    left: Floats  # the rest is scratch
    order: Ints
    keys: Floats
    chosen: Ints  # the best split so far: its first side's categories


class Sorter(NamedTuple):
    """Scratch for partitioning."""

    rows: Ids
    spare: Ids
    is_listed: NDArray[np.uint8]  # [bins] zero between nodes
    spans: Ints  # [nodes, 2]
