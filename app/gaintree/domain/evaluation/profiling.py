"""Recording how a model's features and answers were distributed in training."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.evaluation.metrics import Outcomes, batch_size
from gaintree.domain.models.model import Model
from gaintree.domain.schema.profiles import Profile, flag_values, sampled_rows
from gaintree.domain.types import Floats

_ENSEMBLE_ROWS = 5000  # of the sample; each takes an ensemble a hundred times as long as a tree


class AnswerSample(NamedTuple):
    """What a model answered on some rows, in the form of `answers_of`."""

    values: Floats
    weights: Floats | None


def answers_of(model: Model, values: Floats) -> Floats:
    """Each row's number, its probability of the positive class, or among more classes its class."""
    size = batch_size(len(values), len(model.classes))
    parts = []
    for start in range(0, values.shape[1], size):
        outputs = model.outputs(np.ascontiguousarray(values[:, start : start + size]))
        if len(model.classes) > 2:
            parts.append(model.decision.answers(outputs))
        elif model.positive:
            parts.append(outputs[:, model.decision.positive])
        else:
            parts.append(outputs[:, 0])
    return np.concatenate(parts)


def training_answers(model: Model, values: Floats, weights: Floats | None) -> AnswerSample:
    rows = sampled_rows(values.shape[1])
    if model.ensemble:
        step = 1 + len(rows) // _ENSEMBLE_ROWS
        rows = rows[::step]
    answers = answers_of(model, values.take(rows, axis=1))
    return AnswerSample(answers, None if weights is None else weights[rows])


def held_out_answers(model: Model, held_out: Outcomes) -> AnswerSample:
    return AnswerSample(held_out.risk if model.positive else held_out.predicted, held_out.weights)


def with_profiles(
    model: Model,
    values: Floats,
    weights: Floats | None,
    answers: AnswerSample,
    held_out: AnswerSample | None,
) -> Model:
    """The model with the distribution of each feature, and of its answers, on these rows."""
    features = []
    profiles = []
    for feature, cells in zip(model.features, values, strict=True):
        profile = Profile.of(cells, feature.is_ordered, weights)
        if feature.type == "numeric":
            feature = replace(feature, flag=flag_values(cells, profile))
        if feature.has_labels:
            profile = profile.with_rare_categories(cells)
        features.append(feature)
        profiles.append(profile)
    of_answers = Profile.of(answers.values, len(model.classes) <= 2, answers.weights)
    if held_out:
        of_answers = of_answers.with_held_out(held_out.values, held_out.weights)
    return replace(model, features=tuple(features), profiles=(*profiles, of_answers))
