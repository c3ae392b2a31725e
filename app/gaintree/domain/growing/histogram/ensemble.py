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


class BinnedEnsemble(NamedTuple):
    pool: NodePool
    roots: Ints  # [trees + 1]
    values: NodeValues

    def add_to(self, totals: Floats, bins: Bins) -> None:
        """Add each row's values to its `totals`, which are [rows, outputs]."""
        size, step = len(totals), max(4096, _CELLS_AT_ONCE // totals.shape[1])

        def add(first: int, last: int) -> None:
            partitioning = new_partition_buffers(bins, step, int(sizes_of(self.roots).max()))
            for start in range(first, last, step):
                stop = min(start + step, last)
                add_outputs(
                    bins, self.pool, self.roots, self.values, start, stop, partitioning, totals
                )

        in_slices(add, size, size * len(self.roots))


def every_output(values: Floats) -> NodeValues:
    return NodeValues(values, np.empty((0, 0), np.int32))


def outputs_of(classes: int) -> int:
    return classes if classes > 2 else 1


def targets_as_outputs(target: Floats, classes: int) -> Floats:
    """[rows, outputs]: what a model that is always right would give."""
    return np.equal(target[:, None], np.arange(classes)) * 1.0 if classes > 2 else target[:, None]
