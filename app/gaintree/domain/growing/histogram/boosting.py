"""Gradient boosting: squared error for a number, and log loss for classes."""

import numpy as np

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
from gaintree.domain.kernels.histogram.best_first import BoostParams, Histograms
from gaintree.domain.kernels.histogram.boosting import GROW, STAGES, UPDATE, VALUE, Rounds, boost
from gaintree.domain.kernels.histogram.gradients import BLOCK_ROWS, Scores
from gaintree.domain.kernels.histogram.layout import NO_COLUMN, NODES, Bins
from gaintree.domain.kernels.histogram.sampling import Sample
from gaintree.domain.threads import in_slices, is_alone
from gaintree.domain.types import Floats

_MOST_CODES = 50_000_000


def sample_rows(size: int) -> float:
    """How many rows choose a tree's splits: half, and of a large table as many as are plenty."""
    return float(min(0.5 * size, 140 * size**0.5))


def round_work(data: Dataset, bins: Bins, leaves: int) -> float:
    """About how many nanoseconds a round takes."""
    outputs, columns = outputs_of(data.classes), len(data.values)
    by_rows = len(data) * (10 + 7 * outputs) + sample_rows(len(data)) * columns * (1 + outputs / 6)
    return by_rows + leaves * float(bins.counts.sum() + 20 * columns) * (1.5 + outputs)


def boost_params(
    learning_rate: float, max_leaves: int, sample_rows: float, l2: float = 3.0
) -> BoostParams:
    """With the usual values for the rest."""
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


class Booster:
    """One boosted model. Given a fold, it learns from some rows and is scored on the others."""

    def __init__(
        self, data: Dataset, bins: Bins, fold: Fold | None, params: BoostParams, max_rounds: int
    ) -> None:
        self.bins, self.params, self.rounds = bins, params, 0
        size, outputs, nodes = len(data), outputs_of(data.classes), 2 * params.max_leaves - 1
        self.blocks = -(-size // BLOCK_ROWS)
        weights, held_weights = data.row_weights, np.zeros(size)
        if fold:
            held_weights[fold.test] = weights[fold.test]
            weights = sum_by(fold.train, weights[fold.train], size)
        self.state = Scores(
            is_logistic=data.classes > 0,
            target=data.target,
            weights=weights,
            held_weights=held_weights,
            scores=np.zeros((size, outputs)),
            residuals=np.empty((size, outputs), np.float32),
            magnitudes=np.empty(size, np.float32),
            leaves=np.zeros(size, np.int32),
            block_magnitudes=np.empty(self.blocks),
            leaf_sums=np.empty((self.blocks, nodes, outputs, 2)),
            leaf_weights=np.empty((self.blocks, nodes)),
        )
        room = 1 + max_rounds * nodes
        self.model = Rounds(
            new_node_pool(room, min(room * most_bins(bins), _MOST_CODES)),
            roots=np.zeros(max_rounds + 2, np.int64),
            values=np.empty((room, outputs)),
            losses=np.empty((max_rounds + 1, self.blocks)),
            bounds=np.empty((nodes, 2)),
        )
        sample = _sample(bins, outputs, self.blocks, params)
        self._scratch = (
            sample,
            new_column_histogram(bins, outputs),
            _histograms(bins, sample, params),
        )
        self._partitioning = new_partition_buffers(
            bins, max(BLOCK_ROWS, len(sample.gradients)), nodes
        )
        start = self.model.pool.nodes[:1]
        start[:], start["column"], start["parent"] = 0, NO_COLUMN, -1
        self.model.values[0] = _starting_scores(data, weights)
        self.model.pool.used[NODES] = self.model.roots[1] = 1
        self._run(UPDATE, 0, 1)

    @property
    def losses(self) -> Floats:
        """The held-out rows' summed loss after 0, 1, 2, … rounds."""
        losses: Floats = self.model.losses[: self.rounds + 1].sum(axis=1)
        return losses

    def advance(self, rounds: int) -> None:
        first, last = self.rounds + 1, self.rounds + 1 + rounds
        self.rounds += rounds
        if self.blocks < 4 or is_alone():
            self._run(sum(STAGES), first, last)
            return
        for number in range(first, last):
            for stage in STAGES:
                self._run(stage, number, number + 1)

    def ensemble(self, rounds: int) -> BinnedEnsemble:
        """The first rounds. Its totals are log odds, or the number."""
        pool, roots, values, *_ = self.model
        return BinnedEnsemble(pool, roots[: rounds + 2], every_output(values))

    def _run(self, stages: int, first: int, last: int) -> None:
        given = (self.state, self.bins, self.model, self.params, *self._scratch)

        def on_blocks(start: int, stop: int) -> None:
            partitioning = new_partition_buffers(self.bins, BLOCK_ROWS, len(self.model.bounds))
            boost(*given, partitioning, stages, (first, last), (start, stop))

        if stages & (GROW | VALUE):
            boost(*given, self._partitioning, stages, (first, last), (0, self.blocks))
        else:
            in_slices(on_blocks, self.blocks, 4 * self.state.scores.size)


def _starting_scores(data: Dataset, weights: Floats) -> Floats:
    if not data.classes:
        return np.array([dot(weights, data.target) / weights.sum()])
    counts = np.log(np.bincount(data.target.astype(np.int64), weights, max(2, data.classes)) + 0.1)
    scores: Floats = counts - counts.mean() if data.classes > 2 else counts[1:] - counts[0]
    return scores


def _sample(bins: Bins, outputs: int, blocks: int, params: BoostParams) -> Sample:
    """With more room than a sample all but ever needs."""
    size = min(bins.by_column.shape[1], int(1.1 * params.sample_rows) + 1000)
    narrow = np.flatnonzero(bins.high_bytes == 0)
    return Sample(
        by_column=np.empty((len(bins.by_column), size), np.uint8),
        by_row=np.empty((size, len(narrow)), np.uint8),
        narrow=narrow,
        gradients=np.zeros((size, 2 if outputs == 1 else 8 * (outputs // 8 + 1)), np.int32),
        block_sums=np.empty((blocks, 4)),
    )


def _histograms(bins: Bins, sample: Sample, params: BoostParams) -> Histograms:
    starts, (size, lanes) = starts_of(bins.counts + 1), sample.gradients.shape
    return Histograms(
        wide=np.flatnonzero(bins.high_bytes),
        starts=starts,
        narrow_starts=starts[sample.narrow],
        cells=np.empty((params.max_leaves, starts[-1] * lanes), np.int32),
        slots=np.empty(2 * params.max_leaves, np.int64),
        columns=np.empty(2 * params.max_leaves, np.int64),
        rows=np.empty(size, np.uint32),
    )
