"""The ensemble that teaches the tree: a random forest and boosting, blended by validation."""

from dataclasses import dataclass

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.binning import Binning
from gaintree.domain.growing.histogram.boosting import boost_params, sample_rows
from gaintree.domain.growing.histogram.ensemble import outputs_of, targets_as_outputs
from gaintree.domain.growing.histogram.forest import Forest, grow_forest
from gaintree.domain.growing.histogram.sampling import Drawn, binning_for, draw_sample
from gaintree.domain.growing.histogram.stopping import Boosted, boost_folds
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.learners.auto import settings
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import every_class
from gaintree.domain.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Teacher:
    drawn: Drawn  # the rows that it learned from
    binning: Binning
    forest: Forest  # its `data` are those rows, standardised
    boosted: Boosted | None
    forest_share: float
    error: float  # on held-out rows: the share that it gets wrong, or of the variance that is left

    def predict(self, bins: Bins) -> Floats:
        """[rows, outputs]; a number is standardised."""
        found = self.forest.predict(bins)
        if self.boosted:
            found = self.forest_share * found + (1 - self.forest_share) * self.boosted.predict(bins)
        return found

    def in_target_units(self, numbers: Floats) -> Floats:
        target = self.drawn.data.target
        return float(target.mean()) + float(target.std()) * numbers

    def outputs(self, values: Floats, class_weights: Floats) -> Floats:
        """From [columns, rows] to [rows, classes] probabilities, or to [rows, 1] numbers."""
        found = self.predict(self.binning.bins(values))
        if not self.forest.data.classes:
            return self.in_target_units(found)
        weighted = every_class(found) * class_weights
        probabilities: Floats = weighted / weighted.sum(axis=1, keepdims=True)
        return probabilities


def fit_teacher(
    table: Dataset, directions: Ints | None, progress: Progress, is_quick: bool = False
) -> Teacher:
    """A quick one is as small as that of a large table."""
    drawn = draw_sample(table)
    data = drawn.data.standardised()
    binning = binning_for(data, directions)
    bins = binning.bins(data.values)
    cells = len(data) * (len(data.values) + outputs_of(data.classes))
    affordable = 1 if is_quick else settings.TEACHER_CELLS // cells
    n_trees = int(np.clip(round(affordable, -1), 10, 40))  # bags are dealt out in tens
    forest = grow_forest(data, bins, n_trees, 1, NO_LIMIT, progress.part(0.4))
    boosted = _boosted(forest, int(np.clip(affordable, 1, 5)), progress.part(0.6))

    rows, by_forest = forest.oob_rows, forest.out_of_bag
    by_boosting = boosted.held_out(bins, rows) if boosted else by_forest
    is_held = ~np.isnan(by_forest[:, 0] + by_boosting[:, 0])
    rows, by_forest, by_boosting = rows[is_held], by_forest[is_held], by_boosting[is_held]
    share = _forest_share(data, rows, by_forest, by_boosting)
    error = _error(data, rows, share * by_forest + (1 - share) * by_boosting)
    return Teacher(drawn, binning, forest, boosted, share, error)


def _boosted(forest: Forest, n_models: int, progress: Progress) -> Boosted | None:
    """Each model holds out a fifth of the rows, or a lone one a tenth."""
    data = forest.data
    folds = data.holdout.folds(np.arange(len(data)), 5 if n_models > 1 else 10, n_models)
    n_scores = len(data) * outputs_of(data.classes)
    if not folds or data.classes > settings.MANY_CLASSES or n_scores > 2 * settings.TEACHER_CELLS:
        return None
    root_of_rows, n_sampled = len(data) ** 0.5, sample_rows(len(data))
    if forest.prior_weight > 10:  # it wanted much smoothing, so the target is noisy
        leaves = int(np.clip(root_of_rows / 14, 5, 48))
        params = boost_params(settings.NOISY_RATE, leaves, n_sampled)
    else:
        leaves = int(np.clip(root_of_rows / 4, 12, 96))
        params = boost_params(settings.CLEAN_RATE, leaves, n_sampled, l2=1.0)
    return boost_folds(data, forest.bins, folds, params, settings.BOOSTING_ROUNDS, progress)


def _forest_share(data: Dataset, rows: Ints, by_forest: Floats, by_boosting: Floats) -> float:
    """That with the least squared error on held-out rows. Each model keeps a small say."""
    truth, weights = targets_as_outputs(data.target[rows], data.classes), data.row_weights[rows]
    gap = by_forest - by_boosting
    share = dot(weights, ((truth - by_boosting) * gap).sum(axis=1))
    share /= dot(weights, np.square(gap).sum(axis=1)) or 1.0
    return 0.05 + 0.9 * float(np.clip(share, 0, 1))


def _error(data: Dataset, rows: Ints, held_out: Floats) -> float:
    if len(rows) == 0:
        return 1.0
    if data.classes:
        misses = every_class(held_out).argmax(axis=1) != data.target[rows]
    else:
        misses = np.square(held_out[:, 0] - data.target[rows])
    return float(np.average(misses, weights=data.row_weights[rows]))
