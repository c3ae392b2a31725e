"""Making a model of what was fitted: with its options, scores, profiles and findings."""

from dataclasses import replace

import numpy as np

from gaintree.domain.evaluation.findings import findings
from gaintree.domain.evaluation.profiling import held_out_answers, training_answers, with_profiles
from gaintree.domain.evaluation.ranking import leaf_cutoffs
from gaintree.domain.models.model import Model
from gaintree.domain.trees.decision import Decision
from gaintree.domain.trees.ensemble import Estimator
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Json
from gaintree.library.training.fitting import Evaluation, Fitter
from gaintree.types.scores import Scores


def describe(
    estimator: Estimator, evaluation: Evaluation | None, fitter: Fitter, data_sha256: str | None
) -> Model:
    training_set = fitter.training_set
    data, learner = training_set.data, training_set.learner
    scores = None
    if evaluation:
        scores = _with_leaf_cutoffs(evaluation.scores, estimator, fitter.decision)
    if isinstance(estimator, Tree):
        estimator = estimator.with_seen_categories(data.values)
    model = Model(
        estimator=estimator,
        features=training_set.features,
        target=training_set.target,
        columns=training_set.columns,
        algorithm=learner.name,
        task=data.task,
        criterion=learner.criteria[data.task],
        name=fitter.options.name,
        options=_options_in_effect(fitter),
        ignored=training_set.ignored,
        reading=training_set.reading,
        evaluation=scores,
        rows=len(data),
        decision=fitter.decision,
        is_textbook=learner.is_textbook,
        data_sha256=data_sha256,
    )
    answers = training_answers(model, data.values, data.weights)
    held_out = None
    if model.ensemble and evaluation:  # it is surer of its own rows than of any to come
        held_out = held_out_answers(model, evaluation.held_out)
    notes = (*training_set.notes, *findings(model, held_out or answers))
    return replace(with_profiles(model, data.values, data.weights, answers, held_out), notes=notes)


def _with_leaf_cutoffs(scores: Scores, estimator: Estimator, decision: Decision) -> Scores:
    """Adds the cut-offs that fall between a single tree's own leaves."""
    if "accuracy" not in scores or not isinstance(estimator, Tree):
        return scores
    if not (held_out_cutoffs := scores.get("cutoffs")):
        return scores
    leaves = np.flatnonzero(estimator.splits.is_leaf)
    risks = estimator.probabilities(leaves)[:, decision.positive]
    cutoffs = leaf_cutoffs(held_out_cutoffs, risks, estimator.counts.n_samples[leaves])
    return scores | {"leaf_cutoffs": cutoffs}


def _options_in_effect(fitter: Fitter) -> Json:
    """Those that have a value, and those that the table or the learner settled."""
    options = {name: value for name, value in fitter.options if value not in (None, [])}
    options.pop("name", None)
    options["target"] = fitter.training_set.target.name
    options["task"] = fitter.training_set.data.task
    if fitter.training_set.weight_name:
        options["weight"] = fitter.training_set.weight_name
    if "prune" in fitter.training_set.learner.options:
        options["prune"] = fitter.params.prune
    return options
