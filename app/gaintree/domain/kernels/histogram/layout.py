"""The records that the histogram kernels read and fill.

A tree predicts some *outputs*: one for regression, one for the second of two classes, and otherwise
one for each class. A row has a weight, and for each output that weight times its target.

A bin of a histogram has a few *channels*: its rows, their weight, and their sum of each output.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.types import Bytes, Flags, Floats, Ids, Ints

NO_COLUMN = -1  # the column of a leaf
NO_PARENT = -1  # the parent of a root
ANY_CUT = -2  # the cut of a node whose column is given, and whose cut is yet to be found
ALL_KNOWN = 1 << 20  # the cut that parts known values from unknown ones
SIGNS = -1  # the criterion that parts the rows whose one output is positive from the others
MANY_CATEGORIES = 16  # among more, a lucky split gains enough to crowd out a true one

NODE = np.dtype(
    [
        ("column", np.int32),
        ("cut", np.int32),  # of a number, the bins up to and including it go to the first child
        ("set_start", np.int32),  # of a category, this part of `NodePool.codes` goes there
        ("set_end", np.int32),
        ("unknown_first", np.int32),  # whether unknown values go there
        ("first_child", np.int32),  # the second child follows it
        ("parent", np.int32),
        ("depth", np.int32),
        ("start", np.int32),  # its part of the list of rows that the tree was grown on
        ("end", np.int32),
        ("answer", np.int32),  # the class that it would answer as a leaf
        ("is_by_chance", np.int32),  # as leaves, its children answer alike and hardly differ
        ("gain", np.float64),
        ("weight", np.float64),
        ("total", np.float64),  # its rows' sum of the output, where there is just one
        ("impurity", np.float64),  # summed over its rows, not their mean
        ("error", np.float64),  # the weight that it would get wrong as a leaf
        ("n_samples", np.float64),
    ]
)
Node = Any  # one record of that type

NODES, CODES, CELLS_READ = range(3)  # the entries of `NodePool.used`

SAMPLES, WEIGHT, SUMS = range(3)  # the channels of a bin; each output's sum follows the first
ONE_OUTPUT = SUMS + 1  # how many channels there are with one output
PURITY = 3  # `Targets.stats` has those channels, and then this
STATS_PER_ROW = 4


class Bins(NamedTuple):
    """A table, with each cell replaced by its bin."""

    # [columns + wide columns, rows]. A column is wide if its bins do not fit in a byte.
    by_column: Bytes
    high_bytes: Ints  # [columns] a wide column's second row in `by_column`; or else 0
    counts: Ints  # [columns] the bins of known values; the next stands for unknown
    is_categorical: Flags  # [columns]
    directions: Ints  # [columns] 1 or -1 where the one output may only rise or fall; or else 0


class NodePool(NamedTuple):
    """The nodes of some two-way trees on bins. Each tree's are in one run, parents first."""

    nodes: NDArray[Any]  # of NODE
    codes: NDArray[np.uint16]  # the sets of categories, each ascending
    used: Ints  # how much of each is filled, and how many cells and bins were read for that


class NodeValues(NamedTuple):
    """What each node adds to the outputs."""

    values: Floats  # [nodes, listed]
    outputs: NDArray[np.int32]  # [nodes, listed]; empty if every node lists all, in order


class Targets(NamedTuple):
    """What each row teaches. With many outputs a row lists only the few that it has."""

    # [rows, STATS_PER_ROW] SAMPLES is 0 for a made-up row, and SUMS is 0 with many outputs.
    stats: Floats
    outputs: NDArray[np.int32]  # [rows, listed]; empty for one output
    sums: Floats  # [rows, listed] the largest first
    classes: NDArray[np.int32]  # [real rows] the class of each; none for regression


class SplitParams(NamedTuple):
    criterion: int  # ENTROPY, SQUARED_ERROR (which on classes is Gini), or SIGNS
    l2: float  # added to each side's weight
    min_samples_leaf: float
    category_cost: float  # taken off a gain for each category past two: what chance would give
    many_cost: float  # taken off as well for each past MANY_CATEGORIES
    category_prior: float  # the weight that pulls a category's mean toward the node's


class ColumnHistogram(NamedTuple):
    """One column's histogram at one node. It lists only the bins that hold rows."""

    sums: Floats  # [listed bins × the node's channels]
    bins: Ints  # [listed bins] ascending, so the unknown one is last
    total: Floats  # [channels] over the node
    # The rest is scratch for the search.
    by_channel: Floats  # [2 × channels]
    order: Ints  # [listed bins] their places in the list, in the order of the scan
    keys: Floats  # [bins] what they are sorted by
    best_set: Ints  # the first child's categories under the node's best split so far


class PartitionBuffers(NamedTuple):
    """Scratch for sending rows down a tree."""

    rows: Ids  # [rows] sorted by node
    spare: Ids  # [rows]
    goes_first: Bytes  # [bins] zero between nodes
    spans: Ints  # [nodes, 2] where each node's part of `rows` starts and ends
