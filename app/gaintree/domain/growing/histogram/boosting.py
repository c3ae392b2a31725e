"""Gradient boosting: squared error for a number, and log loss for classes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.arrays import dot, starts_of, sum_by
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.buffers import (
    most_bins,
    new_column_histogram,
    new_node_pool,
    new_partition_buffers,
)
from gaintree.domain.growing.histogram.ensemble import BinnedEnsemble, every_output, outputs_of
from gaintree.domain.growing.holdout import Fold
from gaintree.domain.kernels.histogram.best_first import BoostParams, HistogramPool
from gaintree.domain.kernels.histogram.boosting import (
    COPY,
    DRAW,
    GROW,
    STAGES,
    SUM,
    UPDATE,
    VALUE,
    Rounds,
    boost,
)
from gaintree.domain.kernels.histogram.gradients import BLOCK_ROWS, Scores
from gaintree.domain.kernels.histogram.layout import (
    NO_COLUMN,
    NO_PARENT,
    NODES,
    Bins,
    PartitionBuffers,
)
from gaintree.domain.kernels.histogram.sampling import Sample
from gaintree.domain.threads import in_slices, must_work_alone
from gaintree.domain.types import Floats

_MOST_CODES = 50_000_000  # the room for all the trees' sets of categories
_FEWEST_SHARED_BLOCKS = 4  # with fewer, handing each stage to threads costs more than it saves
_CELLS_PER_SCORE = 4  # a stage's work for each score, in the cells that `in_slices` counts
_PRIOR_COUNT = 0.1  # added to each class's weight, so that an absent one has finite log odds


def sample_rows(n_rows: int) -> float:
    """How many rows choose a tree's splits: half, and of a large table as many as are plenty."""
    return float(min(0.5 * n_rows, 140 * n_rows**0.5))


def round_work(data: Dataset, bins: Bins, leaves: int) -> float:
    """About how many nanoseconds a round takes."""
    outputs = outputs_of(data.classes)
    columns = len(data.values)
    scoring = len(data) * (10 + 7 * outputs)
    summing = sample_rows(len(data)) * columns * (1 + outputs / 6)
    splitting = leaves * float(bins.counts.sum() + 20 * columns) * (1.5 + outputs)
    return scoring + summing + splitting


def boost_params(
    learning_rate: float, max_leaves: int, sample_rows: float, l2: float = 3.0
) -> BoostParams:
    """These settings, with the usual values for the rest."""
    return BoostParams(
        learning_rate=learning_rate,
        max_leaves=max_leaves,
        max_depth=max_leaves,
        min_samples_leaf=2.0,
        l2=l2,
        sample_rows=sample_rows,
        sample_floor=0.02,
        column_share=0.5,
        noise=6.0,
        min_gain=0.0,
        category_cost=0.5,
        many_cost=0.5,
        category_prior=2.0,
        seed=0,
    )


class LeastLeaf(NamedTuple):
    """What a leaf's rows must weigh together. The kernels only count them."""

    weight: float
    row_weights: Floats

    def is_met(self, leaves: NDArray[np.int32]) -> bool:
        """`leaves` is where each row ends. A tree of one leaf can do no better."""
        weights = np.bincount(leaves - leaves.min(), self.row_weights)
        return len(weights) == 1 or bool(weights[weights > 0].min() >= self.weight)


class Booster:
    """One boosted model. Given a fold, it learns from some rows and is scored on the others."""

    def __init__(
        self, data: Dataset, bins: Bins, fold: Fold | None, params: BoostParams, max_rounds: int
    ) -> None:
        self.rounds = 0  # so far
        self._bins = bins
        self._params = params
        self._n_blocks = math.ceil(len(data) / BLOCK_ROWS)
        self._tree_nodes = 2 * params.max_leaves - 1
        n_outputs = outputs_of(data.classes)
        self._state = _new_scores(data, fold, self._n_blocks, self._tree_nodes)
        self._model = self._new_model(_starting_scores(data, self._state.weights), max_rounds)
        self._sample = _new_sample(bins, n_outputs, self._n_blocks, params)
        self._histogram = new_column_histogram(bins, n_outputs)
        self._histograms = _new_histogram_pool(bins, self._sample, params.max_leaves)
        most_rows = max(BLOCK_ROWS, len(self._sample.gradients))
        self._partitioning = new_partition_buffers(bins, most_rows, self._tree_nodes)
        self._run(UPDATE, 0, 1)

    @property
    def losses(self) -> Floats:
        """The held-out rows' summed loss after 0, 1, 2, … rounds."""
        losses: Floats = self._model.losses[: self.rounds + 1].sum(axis=1)
        return losses

    def advance(self, rounds: int, least_leaf: LeastLeaf | None = None) -> None:
        """Add this many trees."""
        first = self.rounds + 1
        last = first + rounds
        self.rounds += rounds
        if least_leaf:
            for number in range(first, last):
                self._add_tree_of_heavy_leaves(number, least_leaf)
            return
        if self._n_blocks < _FEWEST_SHARED_BLOCKS or must_work_alone():
            self._run(sum(STAGES), first, last)
            return
        for number in range(first, last):
            for stage in STAGES:
                self._run(stage, number, number + 1)

    def ensemble(self, rounds: int) -> BinnedEnsemble:
        """The starting leaf and the first rounds. Its totals are log odds, or the number."""
        model = self._model
        return BinnedEnsemble(model.pool, model.roots[: rounds + 2], every_output(model.values))

    def _add_tree_of_heavy_leaves(self, number: int, least_leaf: LeastLeaf) -> None:
        """While some leaf is too light, the tree is grown again with twice the rows in each."""
        usual, pool = self._params, self._model.pool
        used = pool.used.copy()
        while True:
            for stage in (DRAW, COPY, GROW, SUM):
                self._run(stage, number, number + 1)
            if least_leaf.is_met(self._state.leaves):
                break
            pool.used[:] = used
            self._params = usual._replace(min_samples_leaf=2 * self._params.min_samples_leaf)
        self._params = usual
        for stage in (VALUE, UPDATE):
            self._run(stage, number, number + 1)

    def _new_model(self, starting_scores: Floats, max_rounds: int) -> Rounds:
        """A model of just round 0, with room for the others."""
        n_nodes = 1 + max_rounds * self._tree_nodes
        pool = new_node_pool(n_nodes, min(n_nodes * most_bins(self._bins), _MOST_CODES))
        pool.nodes[0] = 0
        pool.nodes["column"][0] = NO_COLUMN
        pool.nodes["parent"][0] = NO_PARENT
        pool.used[NODES] = 1
        model = Rounds(
            pool=pool,
            roots=np.zeros(max_rounds + 2, np.int64),
            values=np.empty((n_nodes, len(starting_scores))),
            losses=np.empty((max_rounds + 1, self._n_blocks)),
            bounds=np.empty((self._tree_nodes, 2)),
        )
        model.roots[1] = 1
        model.values[0] = starting_scores
        return model

    def _run(self, stages: int, first: int, last: int) -> None:
        """Run these stages of the rounds from `first` up to `last`, on threads if they allow it."""

        def on_blocks(start: int, stop: int) -> None:
            partitioning = new_partition_buffers(self._bins, BLOCK_ROWS, self._tree_nodes)
            self._boost(partitioning, stages, (first, last), (start, stop))

        if stages & (GROW | VALUE):
            self._boost(self._partitioning, stages, (first, last), (0, self._n_blocks))
        else:
            in_slices(on_blocks, self._n_blocks, _CELLS_PER_SCORE * self._state.scores.size)

    def _boost(
        self,
        partitioning: PartitionBuffers,
        stages: int,
        rounds: tuple[int, int],
        blocks: tuple[int, int],
    ) -> None:
        boost(
            self._state,
            self._bins,
            self._model,
            self._params,
            self._sample,
            self._histogram,
            self._histograms,
            partitioning,
            stages,
            rounds,
            blocks,
        )


def _new_scores(data: Dataset, fold: Fold | None, n_blocks: int, tree_nodes: int) -> Scores:
    n_rows = len(data)
    n_outputs = outputs_of(data.classes)
    weights = data.row_weights
    validation_weights = np.zeros(n_rows)
    if fold is not None:
        validation_weights[fold.test] = weights[fold.test]
        weights = sum_by(fold.train, weights[fold.train], n_rows)
    return Scores(
        is_logistic=data.classes > 0,
        target=data.target,
        weights=weights,
        validation_weights=validation_weights,
        scores=np.zeros((n_rows, n_outputs)),
        residuals=np.empty((n_rows, n_outputs), np.float32),
        magnitudes=np.empty(n_rows, np.float32),
        leaves=np.zeros(n_rows, np.int32),
        block_magnitudes=np.empty(n_blocks),
        leaf_sums=np.empty((n_blocks, tree_nodes, n_outputs, 2)),
        leaf_weights=np.empty((n_blocks, tree_nodes)),
    )


def _starting_scores(data: Dataset, weights: Floats) -> Floats:
    """[outputs]: the mean, or the log odds of the classes."""
    if not data.classes:
        return np.array([dot(weights, data.target) / weights.sum()])
    counts = np.bincount(data.target.astype(np.int64), weights, max(2, data.classes))
    logs = np.log(counts + _PRIOR_COUNT)
    scores: Floats = logs - logs.mean() if data.classes > 2 else logs[1:] - logs[0]
    return scores


def _new_sample(bins: Bins, n_outputs: int, n_blocks: int, params: BoostParams) -> Sample:
    # A sample's size is random, and is almost never this far over its mean.
    n_rows = min(bins.by_column.shape[1], int(1.1 * params.sample_rows) + 1000)
    narrow_columns = np.flatnonzero(bins.high_bytes == 0)
    lanes = 2 if n_outputs == 1 else 8 * math.ceil((1 + n_outputs) / 8)
    return Sample(
        by_column=np.empty((len(bins.by_column), n_rows), np.uint8),
        by_row=np.empty((n_rows, len(narrow_columns)), np.uint8),
        narrow_columns=narrow_columns,
        gradients=np.zeros((n_rows, lanes), np.int32),
        block_sums=np.empty((n_blocks, 4)),
    )


def _new_histogram_pool(bins: Bins, sample: Sample, max_leaves: int) -> HistogramPool:
    starts = starts_of(bins.counts + 1)
    n_rows, lanes = sample.gradients.shape
    return HistogramPool(
        wide_columns=np.flatnonzero(bins.high_bytes),
        starts=starts,
        narrow_starts=starts[sample.narrow_columns],
        cells=np.empty((max_leaves, starts[-1] * lanes), np.int32),
        slots=np.empty(2 * max_leaves, np.int64),
        best_columns=np.empty(2 * max_leaves, np.int64),
        rows=np.empty(n_rows, np.uint32),
    )
