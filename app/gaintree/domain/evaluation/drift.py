"""How far a table has moved from the one that a model was trained on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.evaluation.metrics import Outcomes, batch_size
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.checking import Checker
from gaintree.domain.models.figures import percent
from gaintree.domain.models.model import Model
from gaintree.domain.schema.profiles import Profile, flag_values, sampled_rows
from gaintree.domain.types import Floats
from gaintree.types.drift import Drift, FeatureDrift

# The usual readings of the population stability index (PSI).
SHIFTED = 0.1
MUCH_SHIFTED = 0.25
NOTABLE_SHARE = 0.01
MOST_NOTES = 20
_ENSEMBLE_ROWS = 5000  # of the sample; each takes an ensemble a hundred times as long as a tree


def usual_answers(model: Model, values: Floats, held_out: Outcomes | None) -> Floats:
    """What the model answers on rows like its training rows, in the form of `_answers`.

    An ensemble is surer of its own rows than of any to come, so for it held-out rows are better.
    """
    if model.ensemble and held_out:
        return held_out.risk if model.positive else held_out.predicted
    rows = sampled_rows(values.shape[1])
    if model.ensemble:
        step = 1 + len(rows) // _ENSEMBLE_ROWS
        rows = rows[::step]
    return _answers(model, values.take(rows, axis=1))


def with_profiles(model: Model, values: Floats, answers: Floats) -> Model:
    """The model with the distribution of each feature, and of its answers, on these rows."""
    features = []
    profiles = []
    for feature, cells in zip(model.features, values, strict=True):
        profile = Profile.of(cells, feature.is_ordered)
        if feature.type == "numeric":
            feature = replace(feature, flag=flag_values(cells, profile))
        features.append(feature)
        profiles.append(profile)
    profiles.append(Profile.of(answers, is_ordered=len(model.classes) <= 2))
    return replace(model, features=tuple(features), profiles=tuple(profiles))


def compare_with_training(model: Model, values: Floats, columns: list[int]) -> Drift:
    """`values` is [features, rows], filled for these `columns`, among which are the required."""
    compared = [_compare_feature(model, values, column) for column in columns]
    compared.sort(key=lambda each: -each.figures["psi"])
    notes = [note for each in compared for note in each.notes][:MOST_NOTES]

    psi, psi_by_chance = model.profiles[-1].psi(_answers(model, values))
    if shift := _shift_in_words(psi, psi_by_chance):
        notes.insert(0, f"The predictions have {shift}. Evaluate on recent rows with true answers.")
    sent = set(columns)
    absent = [feature.name for column, feature in enumerate(model.features) if column not in sent]
    if absent:
        notes.append(f"Not in the table, and not needed to predict: {quote_all(absent)}.")
    return Drift(
        rows=values.shape[1],
        prediction_psi=psi,
        features=[each.figures for each in compared],
        notes=notes,
    )


class _ComparedFeature(NamedTuple):
    figures: FeatureDrift
    notes: list[str]


def _compare_feature(model: Model, values: Floats, column: int) -> _ComparedFeature:
    rows = values.shape[1]
    unknown, never_seen, out_of_range = Checker(model, [column]).check(values).counts
    psi, psi_by_chance = model.profiles[column].psi(values[column])
    figures = FeatureDrift(
        name=model.features[column].name,
        psi=psi,
        unknown=unknown / rows,
        never_seen=never_seen / rows,
        out_of_range=out_of_range / rows,
    )
    shift = _shift_in_words(psi, psi_by_chance)
    return _ComparedFeature(figures, _feature_notes(model, column, figures, shift))


def _shift_in_words(psi: float, psi_by_chance: float) -> str | None:
    if psi < max(SHIFTED, psi_by_chance):
        return None
    shifted = "shifted much" if psi >= MUCH_SHIFTED else "shifted"
    return f"{shifted} since training (PSI {psi:.2f})"


def _feature_notes(
    model: Model, column: int, figures: FeatureDrift, shift: str | None
) -> list[str]:
    feature = model.features[column]
    name = quote(feature.name)
    notes = []
    if shift:
        but = "" if column in model.required else ", but is not tested"
        notes.append(f"{name} has {shift}{but}.")
    if figures["never_seen"] >= NOTABLE_SHARE:
        share = percent(figures["never_seen"])
        notes.append(f"{name} has a value never seen in training in {share} of rows.")
    if figures["out_of_range"] >= NOTABLE_SHARE:
        profile = model.profiles[column]
        notes.append(
            f"{name} is far outside the training range, {feature.show(profile.low)} to "
            f"{feature.show(profile.high)}, in {percent(figures['out_of_range'])} of rows."
        )
    unknown_in_training = feature.missing / model.rows
    if shift and figures["unknown"] > 2 * unknown_in_training + NOTABLE_SHARE:
        notes.append(
            f"{name} is unknown in {percent(figures['unknown'])} of rows; it was in "
            f"{percent(unknown_in_training)}."
        )
    return notes


def _answers(model: Model, values: Floats) -> Floats:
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
