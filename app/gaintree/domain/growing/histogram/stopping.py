"""Choosing how many rounds to boost, by early stopping on held-out rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.boosting import Booster
from gaintree.domain.growing.histogram.ensemble import BinnedEnsemble, outputs_of
from gaintree.domain.growing.holdout import Fold
from gaintree.domain.kernels.histogram.best_first import BoostParams
from gaintree.domain.kernels.histogram.layout import Bins
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_parallel
from gaintree.domain.trees.ensemble import from_log_odds
from gaintree.domain.types import Floats, Ints

STEP = 10  # rounds between looks at the loss
PATIENCE = 3.0  # divided by the learning rate: the rounds over which the loss must keep falling
LEAST_FALL = 0.002  # by how much it must: a share of the least loss plus the starting one


class Boosted(NamedTuple):
    """A model for each fold, all stopped at the round at which they did best together."""

    classes: int
    models: list[BinnedEnsemble]
    folds: list[Fold]
    rounds: int
    loss: float  # on the held-out rows

    def predict(self, bins: Bins) -> Floats:
        """[rows, outputs]: what the models say together."""
        return self._mean_of(self.models, bins)

    def held_out(self, bins: Bins, rows: Ints) -> Floats:
        """For each of these rows, what the model that did not see it says; NaN if all did."""
        found = np.full((len(rows), outputs_of(self.classes)), np.nan)
        for model, fold in zip(self.models, self.folds, strict=True):
            is_held = np.isin(rows, fold.test)
            held_bins = bins._replace(by_column=bins.by_column.take(rows[is_held], axis=1))
            found[is_held] = self._mean_of([model], held_bins)
        return found

    def _mean_of(self, models: list[BinnedEnsemble], bins: Bins) -> Floats:
        totals = np.zeros((bins.by_column.shape[1], outputs_of(self.classes)))
        for model in models:
            model.add_to(totals, bins)
        totals /= len(models)
        return from_log_odds(totals) if self.classes else totals


def boost_folds(
    data: Dataset,
    bins: Bins,
    folds: list[Fold],
    params: BoostParams,
    max_rounds: int,
    progress: Progress,
) -> Boosted:
    """Boost on all the folds in step, until their summed loss stops falling."""
    boosters = [
        Booster(data, bins, fold, params._replace(seed=number), max_rounds)
        for number, fold in enumerate(folds)
    ]
    patience = round(PATIENCE / params.learning_rate)
    for done in range(0, max_rounds, STEP):
        in_parallel(partial(Booster.advance, rounds=min(STEP, max_rounds - done)), boosters)
        progress.advance(STEP / max_rounds)
        if _has_stalled(_summed_losses(boosters), patience):
            break
    progress.finish()
    losses = _summed_losses(boosters)
    rounds = int(losses.argmin())
    models = [booster.ensemble(rounds) for booster in boosters]
    return Boosted(data.classes, models, folds, rounds, float(losses.min()))


def _summed_losses(boosters: list[Booster]) -> Floats:
    losses: Floats = np.sum([booster.losses for booster in boosters], axis=0)
    return losses


def _has_stalled(losses: Floats, patience: int) -> bool:
    """Whether the last `patience` rounds have hardly lowered the least loss."""
    fall = losses[:-patience].min(initial=np.inf) - losses.min()
    return bool(fall < LEAST_FALL * (losses.min() + losses[0]))
