"""Validating a learner on held-out rows, and fitting it on them all."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.evaluation.cross_validation import Validation, cross_validate, validation_for
from gaintree.domain.evaluation.metrics import Outcomes
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import Estimator
from gaintree.domain.types import Json
from gaintree.library.options import TrainOptions
from gaintree.library.training.learners import decision_for, hyperparameters_for
from gaintree.library.training.training_set import TrainingSet


class Evaluation(NamedTuple):
    scores: Json
    held_out: Outcomes  # each held-out row's prediction


class Fitter:
    """One learner with its settings, on one training set."""

    def __init__(
        self, training_set: TrainingSet, options: TrainOptions, progress: Progress
    ) -> None:
        self.training_set = training_set
        self.options = options
        self.decision = decision_for(training_set, options)
        self.params = hyperparameters_for(training_set, options, self.decision)
        self._validation = Validation(method="", folds=[])
        if options.evaluate:
            self._validation = validation_for(
                training_set.data, training_set.group_name, training_set.time_name
            )
        share_of_one_fit = 1 / (len(self._validation.folds) + 1)
        self._fit_progress = progress.part(share_of_one_fit)
        self._validation_progress = progress.part(1 - share_of_one_fit)
        self._estimator: Estimator | None = None

    def validate(self) -> Evaluation | None:
        """None if the caller wants no evaluation, or if no rows can be held out."""
        data, learner = self.training_set.data, self.training_set.learner
        if not self.options.evaluate:
            return None
        if not self._validation.folds:
            unit = "row" if len(data) == 1 else "group or time"
            self.training_set.notes.append(f"With one {unit} there is nothing left to evaluate on.")
            return None
        # A search keeps only one thread busy, so its final fit runs beside the folds.
        meanwhile = [self.fit] if learner.compare else []
        scores, held_out = cross_validate(
            data,
            self._validation,
            learner,
            self.params,
            self.training_set.target.categories,
            self._validation_progress,
            self.decision,
            meanwhile,
        )
        return Evaluation(scores, held_out)

    def fit(self) -> Estimator:
        """Fit on every row, unless `validate` has done so already."""
        if self._estimator is None:
            data, learner = self.training_set.data, self.training_set.learner
            rows = np.arange(len(data))
            self._estimator = learner.fit(data, rows, self.params, self._fit_progress)
        return self._estimator
