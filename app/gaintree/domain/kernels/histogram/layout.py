"""The records that the histogram kernels read and fill.

A tree predicts some *outputs*: one for regression, one for the second of two classes, and otherwise
one for each class. A row has a weight, and for each output that weight times its target.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.types import Bytes, Flags, Floats, Ids, Ints

NO_COLUMN = -1  # a leaf's
ANY_CUT = -2  # a node's column is given, and its cut is to be found
SIGNS = -1  # the criterion that parts the rows whose one output is positive from the others
MANY_CATEGORIES = 16  # among more, a lucky split gains enough to crowd out a true one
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

NODES, CODES, WORK = range(3)  # the entries of `NodePool.used`
SAMPLES, WEIGHT, SUMS = range(3)  # the channels of a bin; each output's sum follows the first


class Bins(NamedTuple):
    # [columns + wide columns, rows]. A column is wide if its bins do not fit in a byte.
    by_column: Bytes
    high_bytes: Ints  # [columns] a wide column's second row in `by_column`; or else 0
    counts: Ints  # [columns] the bins of known values; the next stands for unknown
    is_categorical: Flags
    directions: Ints  # 1 or -1 where the one output may only rise or fall with the column


class NodePool(NamedTuple):
    """Two-way trees. Children lie together, after their parent, and a tree's nodes in one run."""

    nodes: NDArray[Any]
    codes: NDArray[np.uint16]  # the sets of categories, each ascending
    used: Ints  # how much of each is filled, and about how many nanoseconds that took


class NodeValues(NamedTuple):
    """What each node adds to the outputs."""

    values: Floats  # [nodes, listed]
    outputs: NDArray[np.int32]  # [nodes, listed]; empty if every node lists all, in order


class Targets(NamedTuple):
    """What each row teaches. With many outputs a row lists only the few that it has."""

    stats: Floats  # [rows, 4] its SAMPLES (0 if made up), WEIGHT, sum of one output, and purity
    outputs: NDArray[np.int32]  # [rows, listed]; empty for one output
    sums: Floats  # [rows, listed]
    classes: NDArray[np.int32]  # [real rows] a leaf answers only a class that it holds; or empty


class SplitParams(NamedTuple):
    criterion: int  # ENTROPY, SQUARED_ERROR (which on classes is Gini), or SIGNS
    l2: float  # added to each side's weight
    min_samples_leaf: float
    category_cost: float  # taken off a gain for each category past two: what chance would give
    many_cost: float  # and for each past MANY_CATEGORIES
    category_prior: float  # the weight that pulls a category's mean toward the node's


class ColumnHistogram(NamedTuple):
    """One column's occupied bins at one node. Rows of `sums` are as wide as the node needs."""

    sums: Floats  # [groups × channels]
    bins: Ints  # [groups] ascending
    total: Floats  # [channels] over the node
    left: Floats  # the rest is scratch
    order: Ints
    keys: Floats
    chosen: Ints  # the best split so far: its first side's categories


class PartitionBuffers(NamedTuple):
    """Scratch for partitioning."""

    rows: Ids
    spare: Ids
    is_listed: Bytes  # [bins] zero between nodes
    spans: Ints  # [nodes, 2]
