"""Choosing how many rounds to boost, by validation."""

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
LEAST_FALL = 0.002  # of the loss now, and of the loss at the start


class Boosted(NamedTuple):
    """A model for each fold, all stopped at the round at which they did best together."""

    classes: int
    members: list[BinnedEnsemble]
    folds: list[Fold]
    rounds: int
    loss: float  # on the held-out rows

    def predict(self, bins: Bins) -> Floats:
        """[rows, outputs]: the members' mean."""
        totals = np.zeros((bins.by_column.shape[1], outputs_of(self.classes)))
        for member in self.members:
            member.add_to(totals, bins)
        totals /= len(self.members)
        return from_log_odds(totals) if self.classes else totals

    def held_out(self, bins: Bins, rows: Ints) -> Floats:
        """For each of these rows, what the member that did not see it says; NaN if all did."""
        found = np.full((len(rows), outputs_of(self.classes)), np.nan)
        for member, fold in zip(self.members, self.folds, strict=True):
            is_held = np.isin(rows, fold.test)
            own = bins._replace(by_column=bins.by_column.take(rows[is_held], axis=1))
            found[is_held] = self._replace(members=[member]).predict(own)
        return found


def boost_folds(
    data: Dataset,
    bins: Bins,
    folds: list[Fold],
    params: BoostParams,
    max_rounds: int,
    progress: Progress,
) -> Boosted:
    boosters = [
        Booster(data, bins, fold, params._replace(seed=number), max_rounds)
        for number, fold in enumerate(folds)
    ]
    patience, losses = round(PATIENCE / params.learning_rate), sum(b.losses for b in boosters)
    while (left := max_rounds - boosters[0].rounds) > 0:
        in_parallel(lambda booster: booster.advance(min(STEP, left)), boosters)
        progress.advance(STEP / max_rounds)
        losses = np.sum([booster.losses for booster in boosters], axis=0)
        fall = losses[:-patience].min(initial=np.inf) - losses.min()
        if fall < LEAST_FALL * (losses.min() + losses[0]):
            break
    progress.finish()
    rounds = int(np.argmin(losses))
    members = [booster.ensemble(rounds) for booster in boosters]
    return Boosted(data.classes, members, folds, rounds, float(np.min(losses)))
