"""The ensemble that teaches the tree: a random forest and boosting, blended by validation."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.boosting import boost_params, round_work, sample_rows
from gaintree.domain.growing.histogram.ensemble import targets_as_outputs
from gaintree.domain.growing.histogram.forest import Forest, grow_forest
from gaintree.domain.growing.histogram.stopping import Boosted, boost_folds
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.progress import Progress
from gaintree.domain.types import Floats, Ints

FEWEST_TREES, MOST_TREES = 10, 40
FOLDS = 5
FEWEST_ROUNDS, USUAL_ROUNDS, MOST_ROUNDS = 25, 80, 250
FOREST_WORK = 0.3  # of the teacher's
# Standard errors by which the teacher must beat a constant answer. They are more than the usual
# two because rows predict each other, and one fewer where a few rows agree perfectly.
SIGNIFICANT = 4.0
NOISY = 10.0  # a forest that wants more smoothing than this has a noisy target


class Teacher(NamedTuple):
    forest: Forest
    boosted: Boosted | None  # None where too few rounds would fit in the time
    forest_share: float
    rows: Ints  # some that it was not fitted on,
    held_out: Floats  # and its [rows, outputs] predictions for them

    def predict(self, bins: Bins) -> Floats:
        """[rows, outputs]"""
        found = self.forest.predict(bins)
        if self.boosted:
            found = self.forest_share * found + (1 - self.forest_share) * self.boosted.predict(bins)
        return found

    def evidence(self) -> float:
        """That the target can be predicted at all. Over 0 is significant."""
        data, found = self.forest.data, _evidence(self.forest.data, self.rows, self.held_out)
        if data.classes != 2:
            return found
        # Boosting holds out few rows of a rare class. The forest leaves out each of them, and
        # its ranks are steadier than its probabilities.
        rows, risks = self.forest.oob_rows, self.forest.out_of_bag[:, 0]
        is_held = ~np.isnan(risks)
        _, places, counts = np.unique(risks[is_held], return_inverse=True, return_counts=True)
        ranks = (counts.cumsum() - counts / 2)[places, None]
        return max(found, _evidence(data, rows[is_held], ranks))


def _evidence(data: Dataset, rows: Ints, held_out: Floats) -> float:
    """How far held-out predictions go with the target: the squared standard errors beyond those
    that chance may give."""
    weights = data.row_weights[rows]
    if len(weights) == 0:
        return 0.0
    truth = targets_as_outputs(data.target[rows], data.classes)
    truth, found = (a - np.average(a, axis=0, weights=weights) for a in (truth, held_out))
    products = weights * (truth * found).sum(axis=1)
    # Shuffled rows would give this variance. It suits a few positive rows that are all found,
    # and the products' own variance suits one lucky hit, so we take the mean of the two.
    # A weight is shuffled with its target, since a sampled table's weights go by the class.
    found_variances = np.average(np.square(found), axis=0, weights=weights)
    shuffled = dot(np.square(weights), (np.square(truth) * found_variances).sum(axis=1))
    if (clusters := data.holdout.clusters(rows)) is not None:
        products, shuffled = np.bincount(clusters, products), 0.0
    variance = products.var() * len(products)
    spread = ((variance + shuffled) / 2 if shuffled else variance) ** 0.5
    truth_size, found_size = (dot(weights, np.square(a).sum(axis=1)) for a in (truth, found))
    correlation = products.sum() / ((truth_size * found_size) ** 0.5 + 1e-9)
    errors = max(products.sum(), 0.0) / (spread + 1e-9)
    return float(errors**2 - (SIGNIFICANT - correlation) ** 2)


def fit_teacher(data: Dataset, bins: Bins, work: float, progress: Progress) -> Teacher:
    """`work` is about how many nanoseconds it may take. A number should be standardised."""
    tree_work = len(data) * (150 + 20 * len(data.values) ** 0.65 * np.log2(len(data)) ** 0.5)
    size = int(np.clip(round(FOREST_WORK * work / tree_work, -1), FEWEST_TREES, MOST_TREES))
    forest = grow_forest(data, bins, size, 1, NO_LIMIT, progress.part(FOREST_WORK))
    is_noisy, boosting = forest.prior_weight > NOISY, progress.part(1 - FOREST_WORK)
    boosted = _boosted(data, bins, is_noisy, (1 - FOREST_WORK) * work, boosting)

    rows, by_forest = forest.oob_rows, forest.out_of_bag
    by_boosting = boosted.held_out(bins, rows) if boosted else by_forest
    is_held = ~np.isnan(by_forest[:, 0] + by_boosting[:, 0])
    rows, by_forest, by_boosting = rows[is_held], by_forest[is_held], by_boosting[is_held]
    truth, weights = targets_as_outputs(data.target[rows], data.classes), data.row_weights[rows]
    gap = by_forest - by_boosting
    fitted = dot(weights, ((truth - by_boosting) * gap).sum(axis=1))
    fitted /= dot(weights, np.square(gap).sum(axis=1)) or 1.0
    share = 0.05 + 0.9 * float(np.clip(fitted, 0, 1))
    return Teacher(forest, boosted, share, rows, by_boosting + share * gap)


def _boosted(
    data: Dataset, bins: Bins, is_noisy: bool, work: float, progress: Progress
) -> Boosted | None:
    size = len(data)
    leaves = int(np.clip(size**0.5 / 14, 5, 48) if is_noisy else np.clip(size**0.5 / 4, 12, 96))
    rounds = work / round_work(data, bins, leaves)
    used = int(np.clip(rounds // USUAL_ROUNDS, 1, FOLDS))
    folds = data.holdout.folds(np.arange(size), FOLDS if used > 1 else 2 * FOLDS, used)
    if rounds < FEWEST_ROUNDS or not folds:
        return None
    rounds = int(min(rounds / used, MOST_ROUNDS))
    learning_rate = float(np.clip((10 if is_noisy else 30) / rounds, 0.12, 0.4))
    params = boost_params(learning_rate, leaves, sample_rows(size), l2=3.0 if is_noisy else 1.0)
    return boost_folds(data, bins, folds, params, rounds, progress)
