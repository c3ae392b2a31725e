"""Trees on bins whose leaves' values are added up."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import sizes_of
from gaintree.domain.growing.histogram.buffers import new_partition_buffers
from gaintree.domain.kernels.histogram.layout import Bins, NodePool, NodeValues
from gaintree.domain.kernels.histogram.partitioning import add_outputs
from gaintree.domain.threads import in_slices
from gaintree.domain.types import Floats, Ints

_CELLS_AT_ONCE = 1 << 16  # of the totals, which then stay in the cache
_FEWEST_ROWS_AT_ONCE = 4096  # with fewer, visiting every node costs more than the cache saves


class BinnedEnsemble(NamedTuple):
    pool: NodePool
    roots: Ints  # [trees + 1] the last is where the last tree ends
    values: NodeValues

    def add_to(self, totals: Floats, bins: Bins) -> None:
        """Add each row's values to its `totals`, which are [rows, outputs]."""
        n_rows, n_outputs = totals.shape
        step = max(_FEWEST_ROWS_AT_ONCE, _CELLS_AT_ONCE // n_outputs)
        most_nodes = int(sizes_of(self.roots).max())

        def add(first: int, last: int) -> None:
            buffers = new_partition_buffers(bins, step, most_nodes)
            for start in range(first, last, step):
                stop = min(start + step, last)
                add_outputs(bins, self.pool, self.roots, self.values, start, stop, buffers, totals)

        in_slices(add, n_rows, n_rows * len(self.roots))


def every_output(values: Floats) -> NodeValues:
    """From [nodes, outputs], for nodes that list all the outputs."""
    return NodeValues(values, np.empty((0, 0), np.int32))


def outputs_of(classes: int) -> int:
    """One output is enough for a number, and for two classes."""
    return classes if classes > 2 else 1


def targets_as_outputs(target: Floats, classes: int) -> Floats:
    """[rows, outputs]: what a model that is always right would give."""
    if classes > 2:
        return np.equal(target[:, None], np.arange(classes)).astype(np.float64)
    return target[:, None]
