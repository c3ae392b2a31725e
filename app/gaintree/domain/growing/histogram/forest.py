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
    SAMPLES,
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

BAG_SHARE = 0.7  # of the rows, those that each tree is grown on
COLUMN_POWER = 0.65  # a node tries the count of columns to this power
CATEGORY_COST = 0.5  # as in SplitParams, in variances of the target
MANY_COST = 0.3  # likewise
MIN_GAIN = 1e-9  # a node with no more impurity than this is pure, but for rounding
CODES_PER_ROW = 64  # the room that a tree has for its sets of categories
LISTED_CLASSES = 6  # by default, a node keeps the shares of this many of its likeliest
PRIOR_WEIGHTS = (0.3, 3.0, 12.0, 50.0, 200.0)  # the strengths of smoothing that are tried
OOB_CELLS = 60_000  # the rows times outputs on which those are compared
FEWEST_OOB_ROWS = 2000  # however many outputs there are


class BaggedTree(NamedTuple):
    pool: NodePool  # of this tree alone
    rows: Ids  # its bag, sorted by leaf; kept only among over two classes
    left_out: Ints  # the places in `Forest.oob_rows` that are not in its bag
    leaves: NDArray[np.int32]  # where each of those ends


@dataclass(frozen=True, eq=False)
class Forest:
    data: Dataset
    bins: Bins
    targets: Targets
    trees: list[BaggedTree]
    oob_rows: Ints  # an even sample of the rows, for which out-of-bag predictions are made
    times_left_out: Ints  # of each of those
    n_listed: int  # the classes whose shares a node keeps
    prior_weight: float  # how strongly each node is pulled toward its parent

    @unlocked_property
    def values(self) -> list[NodeValues]:
        """The smoothed values of each tree's nodes."""
        if self.data.classes > 2:  # the only case that is enough work for threads
            return in_parallel(self._smoothed_shares, self.trees)
        return [self._smoothed_means(tree) for tree in self.trees]

    def ensembles(self) -> list[BinnedEnsemble]:
        """Each tree as an ensemble of one."""
        return [
            BinnedEnsemble(tree.pool, np.array([0, len(tree.pool.nodes)]), values)
            for tree, values in zip(self.trees, self.values, strict=True)
        ]

    def predict(self, bins: Bins) -> Floats:
        """[rows, outputs]: the trees' mean."""
        totals = np.zeros((bins.by_column.shape[1], outputs_of(self.data.classes)))
        for tree in self.ensembles():
            tree.add_to(totals, bins)
        return self.with_unlisted_classes(totals / len(self.trees))

    @unlocked_property
    def out_of_bag(self) -> Floats:
        """For each of `oob_rows`, the mean of the trees that left it out; NaN if none did."""
        totals = np.zeros((len(self.oob_rows), outputs_of(self.data.classes)))
        for tree, values in zip(self.trees, self.values, strict=True):
            add_values(values, tree.leaves, tree.left_out, totals)
        n_trees = np.where(self.times_left_out > 0, self.times_left_out, np.nan)
        return self.with_unlisted_classes(totals / n_trees[:, None])

    def with_unlisted_classes(self, means: Floats) -> Floats:
        """Share out what the nodes did not list among all the classes, as common as they are."""
        if self.data.classes > self.n_listed:
            counts = self.data.class_counts
            unlisted = (1 - means.sum(axis=1, keepdims=True)).clip(0)
            means += unlisted * (counts / counts.sum())
        return means

    def _smoothed_shares(self, tree: BaggedTree) -> NodeValues:
        classes = self.data.classes
        shape = (len(tree.pool.nodes), min(classes, self.n_listed))
        values = NodeValues(np.empty(shape), np.empty(shape, np.int32))
        sums = np.zeros(classes)
        present = np.empty(classes + 1, np.int64)
        smooth_shares(tree.pool, self.targets, tree.rows, self.prior_weight, values, sums, present)
        return values

    def _smoothed_means(self, tree: BaggedTree) -> NodeValues:
        n_nodes = len(tree.pool.nodes)
        means = np.empty((n_nodes, 1))
        smooth_means(tree.pool, self.prior_weight, means)
        if self.bins.directions.any():
            clip_to_monotone(self.bins, tree.pool, 0, n_nodes, means, np.empty((n_nodes, 2)))
        return every_output(means)


def grow_forest(
    data: Dataset,
    bins: Bins,
    n_trees: int,
    min_leaf: int,
    max_depth: int,
    progress: Progress,
    *,
    n_samples: Floats | None = None,
    min_gain: float = 0.0,
    n_listed: int = LISTED_CLASSES,
) -> Forest:
    """A regression target should have a mean of 0 and a variance of 1.

    `n_samples` is what each row counts for toward `min_leaf`, if not for one.
    """
    targets = _targets(data)
    if n_samples is not None:
        targets.stats[:, SAMPLES] = n_samples
    min_gain = max(min_gain, MIN_GAIN)
    params = _split_params(data, min_leaf)
    max_columns = round(len(data.values) ** COLUMN_POWER)
    bags = data.holdout.bags(n_trees, BAG_SHARE)
    oob_rows = _oob_rows(data)
    is_left_out = ~bags.take(oob_rows, axis=1)
    grown: dict[int, BaggedTree] = {}

    def grow(first: int, last: int) -> None:
        grower = Grower(bins, targets, params)
        room = new_node_pool(2 * len(data), min(most_bins(bins), CODES_PER_ROW) * len(data))
        for number in range(first, last):
            room.used[:] = 0
            rows = np.flatnonzero(bags[number]).astype(np.uint32)
            grower.grow(room, rows, GrowthParams(max_depth, max_columns, min_gain, seed=number))
            pool = trimmed(room)
            left_out = np.flatnonzero(is_left_out[number])
            leaves = grower.leaves_of(pool, oob_rows.take(left_out).astype(np.uint32))
            kept_rows = rows if data.classes > 2 else np.empty(0, np.uint32)
            grown[number] = BaggedTree(pool, kept_rows, left_out, leaves)
            progress.advance(1 / n_trees)

    in_slices(grow, n_trees, n_trees * data.values.size)
    trees = [grown[number] for number in range(n_trees)]
    times_left_out = is_left_out.sum(axis=0)
    forest = Forest(data, bins, targets, trees, oob_rows, times_left_out, n_listed, 0.0)
    return _best_smoothed(forest)


def _targets(data: Dataset) -> Targets:
    weights = data.row_weights
    if data.classes > 2:  # a row lists its own class, with all its weight
        classes = data.target.astype(np.int64)
        return targets_of(weights[:, None], classes[:, None], weights, data, is_entropy=False)
    return targets_of((weights * data.target)[:, None], None, weights, data, is_entropy=False)


def _split_params(data: Dataset, min_leaf: int) -> SplitParams:
    if data.classes > 2:  # the Gini impurity, which is the sum of the classes' variances
        variance = 1 - np.square(data.class_counts / data.row_weights.sum()).sum()
    else:
        variance = data.target.var()
    return SplitParams(
        criterion=SQUARED_ERROR,
        l2=0.0,
        min_samples_leaf=float(min_leaf),
        category_cost=CATEGORY_COST * variance,
        many_cost=MANY_COST * variance,
        category_prior=1.0,
    )


def _oob_rows(data: Dataset) -> Ints:
    if data.classes == 2:  # one of the two may be rare
        most = MOST_ROWS
    else:
        most = max(FEWEST_OOB_ROWS, OOB_CELLS // outputs_of(data.classes))
    return np.linspace(0, len(data) - 1, min(most, len(data))).round().astype(np.int64)


def _best_smoothed(forest: Forest) -> Forest:
    """Smooth more strongly for as long as the out-of-bag squared error falls."""
    data = forest.data
    truth = targets_as_outputs(data.target[forest.oob_rows], data.classes)
    weights = data.row_weights[forest.oob_rows]
    best = forest
    best_loss = np.inf
    for prior_weight in PRIOR_WEIGHTS:
        smoothed = replace(forest, prior_weight=prior_weight)
        loss = np.nansum(np.square(smoothed.out_of_bag - truth).sum(axis=1) * weights)
        if loss >= best_loss:
            break
        best = smoothed
        best_loss = loss
    return best
