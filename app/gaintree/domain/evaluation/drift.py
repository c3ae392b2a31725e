"""How far a table has moved from the one that a model was trained on."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.evaluation.profiling import answers_of
from gaintree.domain.evaluation.significance import beta_binomial_tail, g_test
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.figures import percent
from gaintree.domain.models.model import Model
from gaintree.domain.models.unusual_cells import KINDS, CellChecker
from gaintree.domain.schema.profiles import Profile, effective_rows
from gaintree.domain.types import Floats
from gaintree.types.drift import Drift, FeatureDrift

# The usual readings of the population stability index (PSI).
SHIFTED = 0.1
MUCH_SHIFTED = 0.25
NOTABLE_SHARE = 0.01
FALSE_ALARMS = 0.02  # of unchanged tables; under the 5% promised, as the tests are approximate
MOST_NOTES = 20


class _Shift(NamedTuple):
    psi: float
    is_significant: bool  # chance does not explain it

    @property
    def in_words(self) -> str | None:
        if self.psi < SHIFTED or not self.is_significant:
            return None
        shifted = "shifted much" if self.psi >= MUCH_SHIFTED else "shifted"
        return f"{shifted} since training (PSI {self.psi:.2f})"


class _ComparedFeature(NamedTuple):
    column: int
    figures: FeatureDrift
    shift: _Shift
    has_new_values: bool  # never seen or out of range, in more rows than chance explains


def compare_with_training(
    model: Model, values: Floats, columns: list[int], weights: Floats | None = None
) -> Drift:
    """`values` is [features, rows], filled for these `columns`, among which are the required."""
    level = FALSE_ALARMS / (len(columns) + 1)  # Bonferroni's, over the columns and the answers
    compared = [_compare_feature(model, values, column, weights, level) for column in columns]
    compared.sort(key=lambda each: -each.shift.psi)
    notes = [note for each in compared for note in _feature_notes(model, each)][:MOST_NOTES]

    of_answers = _shift(model.profiles[-1], answers_of(model, values), weights, level)
    if of_answers.in_words and _inputs_bear_out(model, compared):
        notes.insert(
            0,
            f"The predictions have {of_answers.in_words}. Evaluate on recent rows with true "
            "answers.",
        )
    sent = set(columns)
    absent = [feature.name for column, feature in enumerate(model.features) if column not in sent]
    if absent:
        notes.append(f"Not in the table, and not needed to predict: {quote_all(absent)}.")
    return Drift(
        rows=values.shape[1],
        prediction_psi=of_answers.psi,
        features=[each.figures for each in compared],
        notes=notes,
    )


def _inputs_bear_out(model: Model, compared: list[_ComparedFeature]) -> bool:
    """How an ensemble answers on new rows is known only roughly, from the ensembles of its folds.

    So a shift in its answers counts only if some column that it tests has moved, however little.
    """
    if not model.ensemble:
        return True
    required = set(model.required)
    return any(each.shift.is_significant for each in compared if each.column in required)


def _shift(profile: Profile, values: Floats, weights: Floats | None, level: float) -> _Shift:
    """From the training rows, or from the held-out rows if those are nearer."""
    counts = profile.counts_of(values, weights)
    references = [np.array(each) for each in (profile.counts, profile.held_out_counts) if each]
    nearest = min(references, key=lambda reference: _psi(reference, counts))
    return _Shift(_psi(nearest, counts), g_test(nearest, counts) < level)


def _psi(trained: Floats, counted: Floats) -> float:
    is_used = trained + counted > 0
    # Half a row in each bin keeps the logarithm finite.
    before, now = trained[is_used] + 0.5, counted[is_used] + 0.5
    expected, actual = before / before.sum(), now / now.sum()
    return float((actual - expected) @ np.log(actual / expected))


def _compare_feature(
    model: Model, values: Floats, column: int, weights: Floats | None, level: float
) -> _ComparedFeature:
    feature, profile = model.features[column], model.profiles[column]
    kinds_by_row = CellChecker(model, [column]).check(values).by_row
    unknown, never_seen, out_of_range = (
        float(np.average(kinds_by_row == 1 << kind, weights=weights)) for kind in range(len(KINDS))
    )
    shift = _shift(profile, values[column], weights, level)
    figures = FeatureDrift(
        name=feature.name,
        psi=shift.psi,
        unknown=unknown,
        never_seen=never_seen,
        out_of_range=out_of_range,
    )

    # Unchanged rows bring new values too: a category about as often as training had a rare one
    # (Good and Turing), and a number past all others about once in as many rows as training had.
    new_share = never_seen if feature.has_labels else out_of_range
    new_in_training = profile.rare_categories if feature.has_labels else 1
    rows = values.shape[1] if weights is None else round(effective_rows(weights))
    chance = beta_binomial_tail(round(new_share * rows), rows, new_in_training, model.rows)
    return _ComparedFeature(column, figures, shift, new_share >= NOTABLE_SHARE and chance < level)


def _feature_notes(model: Model, compared: _ComparedFeature) -> list[str]:
    column, figures, shift, has_new_values = compared
    feature, profile = model.features[column], model.profiles[column]
    name = quote(feature.name)
    notes = []
    if shift.in_words:
        but = "" if column in model.required else ", but is not tested"
        notes.append(f"{name} has {shift.in_words}{but}.")
    if has_new_values and feature.has_labels:
        share = percent(figures["never_seen"])
        notes.append(f"{name} has a value never seen in training in {share} of rows.")
    elif has_new_values:
        notes.append(
            f"{name} is far outside the training range, {feature.show(profile.low)} to "
            f"{feature.show(profile.high)}, in {percent(figures['out_of_range'])} of rows."
        )
    if shift.in_words and figures["unknown"] > 2 * profile.unknown_share + NOTABLE_SHARE:
        notes.append(
            f"{name} is unknown in {percent(figures['unknown'])} of rows; it was in "
            f"{percent(profile.unknown_share)}."
        )
    return notes
