"""Growing whole trees on bins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.buffers import (
    most_bins,
    new_column_histogram,
    new_node_pool,
    new_partition_buffers,
)
from gaintree.domain.kernels.histogram.arithmetic import TINY
from gaintree.domain.kernels.histogram.growing import GrowthBuffers, GrowthParams, grow_tree
from gaintree.domain.kernels.histogram.layout import (
    NO_COLUMN,
    NO_PARENT,
    NODES,
    PURITY,
    SAMPLES,
    STATS_PER_ROW,
    SUMS,
    WEIGHT,
    Bins,
    NodePool,
    SplitParams,
    Targets,
)
from gaintree.domain.kernels.histogram.partitioning import find_leaves
from gaintree.domain.kernels.histogram.templates import Template
from gaintree.domain.types import Floats, Ids, Ints


class Split(NamedTuple):
    """The fields of a node that say where a row goes. By default there is no split."""

    column: int = NO_COLUMN
    cut: int = 0
    set_start: int = 0
    set_end: int = 0
    unknown_first: int = 0

    @classmethod
    def of(cls, pool: NodePool, index: int) -> "Split":
        return cls._make(pool.nodes.item(index)[: len(cls._fields)])  # they come first in NODE


NO_SPLIT = Split()


def new_template(tree: NodePool, losses: Floats, n_rows: int) -> Template:
    """A template for growing on that many rows."""
    return Template(
        pool=tree,
        losses=losses,
        followed=np.zeros(2 * n_rows, np.int64),
        advantages=np.empty(n_rows),
        queue=np.empty(2 * n_rows, np.int64),
    )


NO_TEMPLATE = new_template(new_node_pool(0, 0), np.empty((0, 0)), 0)


def targets_of(
    sums: Floats, outputs: Ints | None, weights: Floats, real: Dataset, is_entropy: bool
) -> Targets:
    """`sums` is [rows, listed], the largest first, of these `outputs` or else of the only one.

    The `real` rows come first, and any others are made up.
    """
    stats = np.zeros((len(weights), STATS_PER_ROW))
    stats[: len(real), SAMPLES] = 1.0
    stats[:, WEIGHT] = weights
    parts = sums
    if outputs is None:
        stats[:, SUMS] = sums[:, 0]
        if is_entropy:  # the rest of a row's weight is the first class
            parts = np.column_stack((sums, weights - sums[:, 0]))
    if is_entropy:
        stats[:, PURITY] = (parts * np.log((parts / weights[:, None]).clip(TINY))).sum(axis=1)
    else:
        stats[:, PURITY] = np.square(parts).sum(axis=1) / weights
    return Targets(
        stats=stats,
        outputs=np.empty((0, 1), np.int32) if outputs is None else outputs.astype(np.int32),
        sums=np.ascontiguousarray(sums),
        classes=real.target.astype(np.int32) if real.classes else np.empty(0, np.int32),
    )


class Grower:
    """Grows trees on one table. It holds scratch, so each thread needs its own."""

    def __init__(self, bins: Bins, targets: Targets, params: SplitParams) -> None:
        self.bins = bins
        self.targets = targets
        self.params = params
        self.n_rows = len(targets.stats)
        self.n_columns = len(bins.counts)
        n_outputs = int(targets.outputs.max(initial=0)) + 1
        self.histogram = new_column_histogram(bins, n_outputs)
        self.partitioning = new_partition_buffers(bins, self.n_rows, 2 * self.n_rows)
        self.buffers = GrowthBuffers(
            all_bins=np.zeros(most_bins(bins) * (SUMS + n_outputs + 1)),
            stats=np.zeros((self.n_rows, STATS_PER_ROW)),
            entries=np.empty((targets.outputs.size, 2), np.int64),
            entry_sums=np.empty(targets.outputs.size),
            channel_of=np.zeros(n_outputs, np.int64),
            output_of=np.empty(SUMS + n_outputs, np.int64),
            occupied=np.zeros(most_bins(bins) // 64 + 1, np.int64),
            columns=np.empty(self.n_columns, np.int64),
            gains=np.empty(self.n_columns),
        )

    def grow(
        self,
        pool: NodePool,
        rows: Ids,
        growth: GrowthParams,
        *,
        depth: int = 0,
        split: Split = NO_SPLIT,
        template: Template = NO_TEMPLATE,
    ) -> int:
        """Add a tree of these rows to the pool, and return its root. The rows are reordered.

        The root stands at `depth`, and takes any `split` that is given. If that has ANY_CUT, the
        root takes the best cut of its column.
        """
        root = int(pool.used[NODES])
        pool.used[NODES] += 1
        pool.nodes[root] = 0
        node = pool.nodes[root]
        for name, value in split._asdict().items():
            node[name] = value
        node["parent"] = NO_PARENT
        node["depth"] = depth
        node["end"] = len(rows)
        grow_tree(
            self.bins,
            self.targets,
            rows,
            self.params,
            growth,
            template,
            pool,
            self.histogram,
            self.partitioning,
            self.buffers,
        )
        return root

    def leaves_of(self, tree: NodePool, rows: Ids | None = None) -> NDArray[np.int32]:
        """The node at which each of these rows ends; by default, every row."""
        leaves = np.empty(self.n_rows, np.int32)
        if rows is None:
            every_row = np.arange(self.n_rows, dtype=np.uint32)
            find_leaves(self.bins, tree, every_row, self.partitioning, leaves)
            return leaves
        find_leaves(self.bins, tree, rows, self.partitioning, leaves)
        return leaves.take(rows)
