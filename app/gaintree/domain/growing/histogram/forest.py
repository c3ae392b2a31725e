"""A random forest, smoothed as much as suits the rows that each tree left out."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.buffers import most_bins, new_node_pool, trimmed
from gaintree.domain.growing.histogram.ensemble import (
    BinnedEnsemble,
    every_output,
    outputs_of,
    targets_as_outputs,
)
from gaintree.domain.growing.histogram.grower import Grower, targets_of
from gaintree.domain.growing.histogram.sampling import MOST_ROWS
from gaintree.domain.kernels.histogram.boosting import clip_to_monotone
from gaintree.domain.kernels.histogram.growing import GrowthParams
from gaintree.domain.kernels.histogram.layout import (
    Bins,
    NodePool,
    NodeValues,
    SplitParams,
    Targets,
)
from gaintree.domain.kernels.histogram.smoothing import add_values, smooth_means, smooth_shares
from gaintree.domain.kernels.layout import SQUARED_ERROR
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_parallel, in_slices, unlocked_property
from gaintree.domain.types import Floats, Ids, Ints

BAG_SHARE = 0.7
COLUMN_POWER = 0.65  # a node tries the count of columns to this power
CATEGORY_COST, MANY_COST = 0.5, 0.3  # in variances; see SplitParams
LISTED_CLASSES = 6  # a node keeps the shares of its likeliest
PRIOR_WEIGHTS = (0.3, 3.0, 12.0, 50.0, 200.0)  # the strengths of smoothing that are tried
CHECKED_CELLS, FEWEST_CHECKED = 60_000, 2000  # of the left-out rows, those that choose among them


class BaggedTree(NamedTuple):
    pool: NodePool  # just one
    rows: Ids  # its bag, sorted by leaf; kept only among over two classes
    left_out: Ints  # places among the forest's checked rows
    leaves: NDArray[np.int32]  # of those


@dataclass(frozen=True, eq=False)
class Forest:
    data: Dataset
    bins: Bins
    targets: Targets
    trees: list[BaggedTree]
    oob_rows: Ints  # an even sample of the rows, on which out-of-bag predictions are compared
    times_left_out: Ints  # of each of those
    prior_weight: float

    @unlocked_property
    def values(self) -> list[NodeValues]:
        if self.data.classes > 2:  # the only case in which that is much work
            return in_parallel(self._smoothed, self.trees)
        return [self._smoothed(tree) for tree in self.trees]

    def ensembles(self) -> list[BinnedEnsemble]:
        return [
            BinnedEnsemble(tree.pool, np.array([0, len(tree.pool.nodes)]), values)
            for tree, values in zip(self.trees, self.values, strict=True)
        ]

    def predict(self, bins: Bins) -> Floats:
        """[rows, outputs]"""
        totals = np.zeros((bins.by_column.shape[1], outputs_of(self.data.classes)))
        for tree in self.ensembles():
            tree.add_to(totals, bins)
        return self._completed(totals / len(self.trees))

    @unlocked_property
    def out_of_bag(self) -> Floats:
        """For each checked row, the mean of the trees that left it out; NaN if none did."""
        times = self.times_left_out
        totals = np.zeros((len(times), outputs_of(self.data.classes)))
        for tree, values in zip(self.trees, self.values, strict=True):
            add_values(values, tree.leaves, tree.left_out, totals)
        return self._completed(totals / np.where(times, times, np.nan)[:, None])

    def _completed(self, means: Floats) -> Floats:
        """Give the share of the classes that nodes did not list to all, as common as they are."""
        if self.data.classes > LISTED_CLASSES:
            counts = self.data.class_counts
            means += (1 - means.sum(axis=1, keepdims=True)).clip(0) * (counts / counts.sum())
        return means

    def _smoothed(self, tree: BaggedTree) -> NodeValues:
        size, classes = len(tree.pool.nodes), self.data.classes
        if classes > 2:
            shape = (size, min(classes, LISTED_CLASSES))
            values = NodeValues(np.empty(shape), np.empty(shape, np.int32))
            scratch = (np.zeros(classes), np.empty(classes + 1, np.int64))
            given = (tree.pool, self.targets, tree.rows, self.prior_weight)
            smooth_shares(*given, values, *scratch)
            return values
        means = np.empty((size, 1))
        smooth_means(tree.pool, self.prior_weight, means)
        if self.bins.directions.any():
            clip_to_monotone(self.bins, tree.pool, 0, size, means, np.empty((size, 2)))
        return every_output(means)


def grow_forest(
    data: Dataset, bins: Bins, size: int, min_leaf: int, max_depth: int, progress: Progress
) -> Forest:
    """A regression target should have a mean of 0 and a variance of 1."""
    weights, is_many = data.row_weights, data.classes > 2
    listed = data.target.astype(np.int64)[:, None] if is_many else None
    sums = weights if is_many else weights * data.target
    targets = targets_of(sums[:, None], listed, weights, data, is_entropy=False)
    spread = data.target.var()
    if is_many:
        spread = 1 - np.square(data.class_counts / weights.sum()).sum()
    costs = (CATEGORY_COST * spread, MANY_COST * spread)
    params = SplitParams(SQUARED_ERROR, 0.0, float(min_leaf), *costs, 1.0)
    columns, bags = round(len(data.values) ** COLUMN_POWER), data.holdout.bags(size, BAG_SHARE)
    most = max(FEWEST_CHECKED, CHECKED_CELLS // outputs_of(data.classes))
    most = MOST_ROWS if data.classes == 2 else most  # one of the two may be rare
    oob_rows = np.linspace(0, len(data) - 1, min(most, len(data))).round().astype(np.int64)
    is_left_out = ~bags.take(oob_rows, axis=1)
    trees: dict[int, BaggedTree] = {}

    def grow(first: int, last: int) -> None:
        grower = Grower(bins, targets, params)
        room = new_node_pool(2 * len(data), min(most_bins(bins), 64) * len(data))
        for number in range(first, last):
            rows, room.used[:] = np.flatnonzero(bags[number]).astype(np.uint32), 0
            grower.grow(room, rows, GrowthParams(max_depth, columns, 1e-9, number))
            pool = trimmed(room)
            left_out = np.flatnonzero(is_left_out[number])
            leaves = grower.leaves_of(pool, oob_rows.take(left_out).astype(np.uint32))
            trees[number] = BaggedTree(pool, rows if is_many else rows[:0].copy(), left_out, leaves)
            progress.advance(1 / size)

    in_slices(grow, size, size * data.values.size)
    ordered = [trees[number] for number in range(size)]
    best = Forest(data, bins, targets, ordered, oob_rows, is_left_out.sum(axis=0), 0.0)
    truth, least = targets_as_outputs(data.target[oob_rows], data.classes), np.inf
    for prior_weight in PRIOR_WEIGHTS:
        forest = replace(best, prior_weight=prior_weight)
        loss = np.nansum(np.square(forest.out_of_bag - truth).sum(axis=1) * weights[oob_rows])
        if loss >= least:
            break
        best, least = forest, loss
    return best
