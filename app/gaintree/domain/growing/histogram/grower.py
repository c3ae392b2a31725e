"""Growing whole trees on bins."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.buffers import (
    most_bins,
    new_column_histogram,
    new_node_pool,
    new_partition_buffers,
)
from gaintree.domain.kernels.histogram.growing import GrowthBuffers, GrowthParams, grow_tree
from gaintree.domain.kernels.histogram.layout import (
    NO_COLUMN,
    NODE,
    NODES,
    SUMS,
    WORK,
    Bins,
    NodePool,
    SplitParams,
    Targets,
)
from gaintree.domain.kernels.histogram.partitioning import find_leaves
from gaintree.domain.kernels.histogram.templates import Template
from gaintree.domain.types import Floats, Ids, Ints

Record = tuple[Any, ...]  # a node's fields
LEAF: Record = (NO_COLUMN, *[0] * (len(NODE.names or ()) - 1))
_CALL_WORK = 20_000  # nanoseconds
_NONE = np.empty(0, np.int64)
NO_TEMPLATE = Template(new_node_pool(0, 0), np.empty((0, 0)), _NONE, np.empty(0), _NONE)


def targets_of(
    sums: Floats, outputs: Ints | None, weights: Floats, real: Dataset, is_entropy: bool
) -> Targets:
    """`sums` is [rows, listed], the largest first, of these `outputs` or else of the only one.

    The `real` rows come first, and any others are made up.
    """
    parts = sums if outputs is not None or not is_entropy else np.c_[sums, weights - sums[:, 0]]
    if is_entropy:
        purity = (parts * np.log((parts / weights[:, None]).clip(1e-300))).sum(axis=1)
    else:
        purity = np.square(parts).sum(axis=1) / weights
    is_real = np.arange(len(weights)) < len(real)
    stats = np.stack((is_real, weights, sums[:, 0] * (outputs is None), purity), axis=1)
    listed = np.empty((0, 1)) if outputs is None else outputs
    classes = real.target[: len(real) if real.classes else 0].astype(np.int32)
    return Targets(stats, listed.astype(np.int32), np.ascontiguousarray(sums), classes)


class Grower:
    """It is for one thread."""

    def __init__(self, bins: Bins, targets: Targets, params: SplitParams) -> None:
        self.bins, self.targets, self.params = bins, targets, params
        size, outputs = len(targets.stats), int(targets.outputs.max(initial=0)) + 1
        self.groups, self.partitioning = (
            new_column_histogram(bins, outputs),
            new_partition_buffers(bins, size, 2 * size),
        )
        self.space = GrowthBuffers(
            histogram=np.zeros(most_bins(bins) * (SUMS + outputs + 1)),
            stats=np.zeros((size, 4)),
            entries=np.empty((targets.outputs.size, 2), np.int64),
            sums=np.empty(targets.outputs.size),
            # A real row's class is looked up too, and may be one that no row lists.
            channel_of=np.zeros(max(outputs, targets.classes.max(initial=0) + 1), np.int64),
            output_of=np.empty(SUMS + outputs, np.int64),
            occupied=np.zeros(most_bins(bins) // 64 + 1, np.int64),
            columns=np.empty(len(bins.counts), np.int64),
            gains=np.empty(len(bins.counts)),
        )

    def grow(
        self,
        pool: NodePool,
        rows: Ids,
        growth: GrowthParams,
        like: Record = LEAF,
        template: Template = NO_TEMPLATE,
    ) -> int:
        """Add a tree of these rows, which are reordered, and return its root.

        The root takes the depth of the node that it is `like`, and any split or column that it has.
        """
        root = int(pool.used[NODES])
        pool.nodes[root] = like
        node = pool.nodes[root]
        node["parent"], node["start"], node["end"] = -1, 0, len(rows)
        pool.used[NODES] += 1
        pool.used[WORK] += _CALL_WORK
        scratch = (self.groups, self.partitioning, self.space)
        grow_tree(self.bins, self.targets, rows, self.params, growth, template, pool, *scratch)
        return root

    def leaves_of(self, tree: NodePool, rows: Ids | None = None) -> NDArray[np.int32]:
        """The node at which each of these rows ends; by default, every row."""
        leaves = np.empty(len(self.targets.stats), np.int32)
        given = np.arange(len(leaves), dtype=np.uint32) if rows is None else rows
        find_leaves(self.bins, tree, given, self.partitioning, leaves)
        return leaves if rows is None else leaves.take(rows)
