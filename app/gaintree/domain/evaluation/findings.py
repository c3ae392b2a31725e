"""Notes on a trained model: it is no better than guessing, has a leak, or misses a class."""

import math

import numpy as np

from gaintree.domain.evaluation.profiling import AnswerSample
from gaintree.domain.evaluation.ranking import prevalence_of, recall_at
from gaintree.domain.growing.holdout import FEWEST_ROWS
from gaintree.domain.growing.thresholds import roundest
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.figures import percent
from gaintree.domain.models.model import Model
from gaintree.domain.types import Floats
from gaintree.types.scores import ClassificationScores, Cutoff, RegressionScores, Scores

Z_ONE_SIDED_95 = 1.645
CLEAR_ACCURACY_GAIN = 0.1  # over the baseline; this much counts however few the rows
CLEAR_LOG_LOSS_RATIO = 0.98  # to the baseline's; under this, the probabilities say something
SELDOM = 0.1  # the recall under which a threshold is proposed
# A leak is one column that has this much of the importance, in a model that is nearly always right.
LEAK_IMPORTANCE_IN_TREE = 0.97
LEAK_IMPORTANCE_IN_ENSEMBLE = 0.7  # its trees are made to try other columns too
LEAK_UNEXPLAINED = 0.04


def findings(model: Model, answers: AnswerSample) -> list[str]:
    """What the figures say, in plain words. `answers` are on rows like the training rows."""
    scores = model.evaluation
    if scores is None:
        notes = [_leak(model, None), _missed_classes(model, None, answers)]
    elif "accuracy" in scores:
        notes = [
            _no_better_than_commonest_class(scores) if len(model.classes) > 1 else None,
            _leak(model, scores),
            _missed_classes(model, scores, answers),
        ]
    else:
        notes = [_no_better_than_mean(scores), _leak(model, scores)]
    return [note for note in notes if note]


def _no_better_than_mean(scores: RegressionScores) -> str | None:
    r2_by_chance = 1 / math.sqrt(scores["rows"])
    if scores["r2"] is None or scores["r2"] > r2_by_chance:
        return None
    return (
        "The model is no better than the baseline of always answering the mean: "
        f"R² is {scores['r2']:.2f} on unseen rows."
    )


def _no_better_than_commonest_class(scores: ClassificationScores) -> str | None:
    baseline = scores["baseline"]
    standard_error = math.sqrt(baseline * (1 - baseline) / scores["rows"])
    if scores["accuracy"] > baseline + min(Z_ONE_SIDED_95 * standard_error, CLEAR_ACCURACY_GAIN):
        return None
    # With a rare class, a model may rank well and still never beat the baseline's accuracy.
    and_auc = ""
    if scores.get("auc_interval"):
        if _ranks_better_than_chance(scores):
            return None
        and_auc = f", and an AUC of {scores['auc']:.2f} against 0.50"
    elif scores["log_loss"] < CLEAR_LOG_LOSS_RATIO * (scores["baseline_log_loss"] or 0):
        return None
    return (
        "Within the margin of error, the model is no better than the baseline of always answering "
        f"the commonest class: {scores['accuracy']:.1%} right on unseen rows against "
        f"{baseline:.1%}{and_auc}."
    )


def _ranks_better_than_chance(scores: ClassificationScores) -> bool:
    auc_interval = scores.get("auc_interval")
    return auc_interval is not None and auc_interval[0] > 0.5


def _leak(model: Model, scores: Scores | None) -> str | None:
    if not model.required or model.rows < FEWEST_ROWS or len(model.features) == 1:
        return None
    if model.ensemble and scores is None:
        return None
    importances = model.importances
    least_importance = LEAK_IMPORTANCE_IN_ENSEMBLE if model.ensemble else LEAK_IMPORTANCE_IN_TREE
    if importances.max() < least_importance or _unexplained(model, scores) > LEAK_UNEXPLAINED:
        return None
    return (
        f"The column {quote(model.features[importances.argmax()].name)} alone gives the target "
        "away. If it is not known before the target is, it is a leak: leave it out with ignore."
    )


def _unexplained(model: Model, scores: Scores | None) -> float:
    """The share of the baseline's error that is left. Without scores, of the root's impurity."""
    if scores is None:
        tree = model.tree
        impurity = tree.counts.weighted_count * tree.counts.impurity
        return float(impurity[tree.splits.is_leaf].sum() / (impurity[0] or 1))
    if "accuracy" in scores:
        return (1 - scores["accuracy"]) / (1 - scores["baseline"] or 1)
    return 2 * (1 - (scores["r2"] or 0))  # doubled, so that a leak needs an R² of 0.98


def _missed_classes(
    model: Model, scores: ClassificationScores | None, answers: AnswerSample
) -> str | None:
    if not model.classes:
        return None
    predicted = _predicted_classes(model, answers.values)
    never = [label for label in model.classes if label not in predicted]
    if model.positive and never in ([], [model.positive]):
        return _missed_positive(model, model.positive, bool(never), scores, risks=answers)
    if not never:
        return None
    if model.positive:
        return _missed_negative(model, never[0])
    names = quote_all(never)
    subject = f"class {names} is" if len(never) == 1 else f"classes {names} are"
    return f"The {subject} never predicted. If rare classes matter, try class_weight=balanced."


def _predicted_classes(model: Model, answers: Floats) -> set[str]:
    """Those at a tree's leaves, or among an ensemble's usual answers."""
    if not model.ensemble:
        codes = model.node_answers[model.tree.splits.is_leaf]
    elif model.positive:  # the answers are the probabilities of that class
        by_class = (1 - answers, answers) if model.decision.positive else (answers, 1 - answers)
        codes = model.decision.answers(np.column_stack(by_class))
    else:
        codes = answers
    return {model.classes[int(code)] for code in np.unique(codes)}


def _missed_negative(model: Model, negative: str) -> str:
    note = f"The class {quote(negative)} is never predicted"
    if model.decision.threshold is not None:
        return f"{note}, as every row is at or over the threshold."
    note += ", as it is never the likelier."
    if not model.required:  # no threshold tells one row from another
        return note
    return f"{note} To look for it, set positive to it, and threshold to where you would act."


def _missed_positive(
    model: Model,
    positive: str,
    is_never: bool,
    scores: ClassificationScores | None,
    risks: AnswerSample,
) -> str | None:
    """Says so if the positive class is seldom or never predicted, and proposes a threshold."""
    has_threshold = model.decision.threshold is not None
    is_seldom = scores is not None and scores["per_class"][positive]["recall"] < SELDOM
    if not is_never and (has_threshold or not is_seldom):
        return None
    bar = "at the threshold" if has_threshold else "the likelier"
    how_often = "never" if is_never else "seldom"
    note = f"The class {quote(positive)} is {how_often} predicted, as it is {how_often} {bar}."
    if np.ptp(risks.values) == 0:  # no threshold tells one row from another
        return note
    if model.decision.is_arbitrary:
        return f"{note} To look for it, set positive to it, and threshold to where you would act."
    if scores is None or not (cutoffs := scores.get("cutoffs")):
        return f"{note} Set threshold to the probability at which you would act."
    if not _ranks_better_than_chance(scores):
        return note
    return f"{note} {_proposed_threshold(model, positive, cutoffs, risks)}"


def _proposed_threshold(
    model: Model, positive: str, cutoffs: list[Cutoff], risks: AnswerSample
) -> str:
    """The one with the best F1.

    The folds' probabilities are not quite this model's. So each of its own thresholds is judged by
    the share of rows that it flags, and what flagging as many caught on unseen rows.
    """
    levels, level_of_row = np.unique(risks.values, return_inverse=True)
    counts = np.bincount(level_of_row, risks.weights)
    # A threshold between each level and the next flags the rows of all higher levels.
    flagged = 1 - counts.cumsum()[:-1] / counts.sum()
    recall = recall_at(cutoffs, flagged)
    prevalence = prevalence_of(cutoffs)
    best = int((recall / (flagged + prevalence)).argmax())  # the ratio is in proportion to F1
    low, high = levels[best], levels[best + 1]
    if model.ensemble:  # its levels lie close, and a round number near one flags about as many
        low, high = 0.96 * low, 1.04 * high
    clear_of_low = 0.9 * low + 0.1 * high  # a threshold at `low` itself would flag its rows too
    threshold = roundest(float(clear_of_low), float(high))
    precision = min(1.0, recall[best] * prevalence / flagged[best])
    return (
        f"With threshold={threshold} it would flag about {percent(flagged[best])} of "
        f"rows and catch {percent(recall[best])} of {quote(positive)}; {percent(precision)} of "
        "those flagged would be right. evaluation.cutoffs has the other choices."
    )
