"""Validating a learner on held-out rows, and fitting it on them all."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.evaluation.cross_validation import fit_and_validate, validation_for
from gaintree.domain.evaluation.metrics import Outcomes
from gaintree.domain.growing.copies import as_observations
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import Estimator
from gaintree.library.options import TrainOptions
from gaintree.library.sources import ReserveBytes, reserve_nothing
from gaintree.library.training.learners import decision_for, hyperparameters_for
from gaintree.library.training.memory import peak_bytes
from gaintree.library.training.training_set import TrainingSet
from gaintree.types.scores import Scores

_SETTLING_SHARE = 0.1  # of the progress


class Evaluation(NamedTuple):
    scores: Scores
    held_out: Outcomes  # each held-out row's prediction


class Fitter:
    """One learner with its settings, on one training set."""

    def __init__(self, training_set: TrainingSet, options: TrainOptions) -> None:
        self.training_set = training_set
        self.options = options
        self.decision = decision_for(training_set, options)
        self.params = hyperparameters_for(training_set, options, self.decision)

    def fit(
        self, progress: Progress, reserve: ReserveBytes = reserve_nothing
    ) -> tuple[Estimator, Evaluation | None]:
        """There is no evaluation if the caller wants none, or if no rows can be held out."""
        training_set, learner, params = self.training_set, self.training_set.learner, self.params
        data = self._observations()
        if learner.check_limits:
            learner.check_limits(data, params)
        if learner.settle:
            reserve(peak_bytes(data, learner, params, is_evaluated=False))
            params = learner.settle(data, params, progress.part(_SETTLING_SHARE))
        reserve(peak_bytes(data, learner, params, self.options.evaluate))
        progress = progress.part(1 - progress.done)
        if self.options.evaluate:
            validation = validation_for(data, training_set.group_name, training_set.time_name)
            if validation.folds:
                classes = training_set.target.categories
                estimator, scores, held_out = fit_and_validate(
                    data, validation, learner, params, classes, progress, self.decision
                )
                return estimator, Evaluation(scores, held_out)
            unit = "row" if len(data) == 1 else "group or time"
            training_set.notes.append(f"With one {unit} there is nothing left to evaluate on.")
        return learner.fit(data, np.arange(len(data)), params, progress), None

    def _observations(self) -> Dataset:
        """Copies and counts matter only where rows are held out."""
        learner, table = self.training_set.learner, self.training_set.data
        is_plain_tree = "prune" in learner.options and not self.params.prune
        if (learner.is_textbook or is_plain_tree) and not self.options.evaluate:
            return table
        data, n_copies = as_observations(table)
        if n_copies:
            self.training_set.notes.append(
                f"{n_copies:,} of the {len(table):,} rows are copies of others, far more than "
                "chance would give. Copies keep their weight, but count once as evidence and are "
                "held out together."
            )
        return data
