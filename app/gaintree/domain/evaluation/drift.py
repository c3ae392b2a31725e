"""How far a table has moved from the one that a model was trained on."""

from dataclasses import replace

import numpy as np

from gaintree.domain.evaluation.metrics import Outcomes
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.checking import KINDS, Checker
from gaintree.domain.models.figures import percent
from gaintree.domain.models.model import Model
from gaintree.domain.schema.profiles import Profile, flag_values, sampled_rows
from gaintree.domain.types import Floats, Json

SHIFTED, MUCH_SHIFTED = 0.1, 0.25  # the usual readings of the population stability index
NOTABLE_SHARE = 0.01
MOST_NOTES = 20
_CELLS_AT_ONCE, _ENSEMBLE_ROWS = 2_000_000, 5000


def usual_answers(model: Model, values: Floats, held_out: Outcomes | None) -> Floats:
    """Its `_answers` for a sample of these training rows.

    An ensemble is surer of its own rows than of any to come, so for it held-out rows are better.
    """
    if model.ensemble and held_out:
        return held_out.risk if model.positive else held_out.predicted
    rows = sampled_rows(values.shape[1])
    if model.ensemble:  # each row takes a hundred times as long
        rows = rows[:: 1 + len(rows) // _ENSEMBLE_ROWS]
    return _answers(model, values.take(rows, axis=1))


def with_profiles(model: Model, values: Floats, answers: Floats) -> Model:
    """The model with the distribution of each feature, and of its answers, on these rows."""
    profiles = [
        Profile.of(cells, f.is_ordered) for f, cells in zip(model.features, values, strict=True)
    ]
    features = tuple(
        replace(feature, flag=flag_values(cells, profile)) if feature.type == "numeric" else feature
        for feature, cells, profile in zip(model.features, values, profiles, strict=True)
    )
    profiles.append(Profile.of(answers, is_ordered=len(model.classes) <= 2))
    return replace(model, features=features, profiles=tuple(profiles))


def drift(model: Model, values: Floats, columns: list[int]) -> Json:
    """`values` is [features, rows], filled for these `columns`, among which are the required."""
    size, features, notes = values.shape[1], [], []
    for column in columns:
        found = [count / size for count in Checker(model, [column]).check(values).counts]
        psi, chance = model.profiles[column].psi(values[column])
        shares = dict(zip(KINDS, found, strict=True))
        features.append({"name": model.features[column].name, "psi": psi} | shares)
        notes += [(psi, note) for note in _feature_notes(model, column, psi, chance, shares)]
    psi, chance = model.profiles[-1].psi(_answers(model, values))
    ordered = [note for _, note in sorted(notes, key=lambda pair: -pair[0])][:MOST_NOTES]
    if shift := _shift(psi, chance):
        ordered.insert(
            0, f"The predictions have {shift}. Evaluate on recent rows with true answers."
        )
    if absent := [model.features[c].name for c in sorted({*range(len(values))} - {*columns})]:
        ordered.append(f"Not in the table, and not needed to predict: {quote_all(absent)}.")
    return {
        "rows": size,
        "prediction_psi": psi,
        "features": sorted(features, key=lambda feature: -feature["psi"]),
        "notes": ordered,
    }


def _shift(psi: float, chance: float) -> str | None:
    if psi < max(SHIFTED, chance):
        return None
    return f"shifted{' much' * (psi >= MUCH_SHIFTED)} since training (PSI {psi:.2f})"


def _feature_notes(model: Model, column: int, psi: float, chance: float, shares: Json) -> list[str]:
    feature, profile = model.features[column], model.profiles[column]
    name, notes = quote(feature.name), []
    if shift := _shift(psi, chance):
        notes.append(
            f"{name} has {shift}{'' if column in model.required else ', but is not tested'}."
        )
    if shares["never_seen"] >= NOTABLE_SHARE:
        notes.append(
            f"{name} has a value never seen in training in {percent(shares['never_seen'])} of rows."
        )
    if shares["out_of_range"] >= NOTABLE_SHARE:
        notes.append(
            f"{name} is far outside the training range, {feature.show(profile.low)} to "
            f"{feature.show(profile.high)}, in {percent(shares['out_of_range'])} of rows."
        )
    if shift and shares["unknown"] > 2 * (before := feature.missing / model.rows) + NOTABLE_SHARE:
        notes.append(
            f"{name} is unknown in {percent(shares['unknown'])} of rows; it was in "
            f"{percent(before)}."
        )
    return notes


def _answers(model: Model, values: Floats) -> Floats:
    """Each row's number, its probability of the positive class, or among more classes its class."""
    step, parts = _CELLS_AT_ONCE // max(10, len(model.classes), len(values)), []
    for start in range(0, values.shape[1], step):
        found = model.outputs(np.ascontiguousarray(values[:, start : start + step]))
        if len(model.classes) > 2:
            parts.append(model.decision.answers(found))
        else:
            parts.append(found[:, model.decision.positive if model.positive else 0])
    return np.concatenate(parts)
