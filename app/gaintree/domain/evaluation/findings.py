"""What a user should know of a model's scores."""

import math

import numpy as np

from gaintree.domain.evaluation.ranking import caught_at
from gaintree.domain.growing.holdout import FEWEST_ROWS
from gaintree.domain.growing.thresholds import roundest
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.figures import percent
from gaintree.domain.models.model import Model
from gaintree.domain.trees.ensemble import every_class
from gaintree.domain.types import Floats

SELDOM = 0.1  # the recall under which a threshold is proposed


def findings(model: Model, answers: Floats) -> list[str]:
    """What the figures say, in plain words. `answers` are its usual ones."""
    found = [_no_better(model), _giveaway(model), _never_predicted(model, answers)]
    return [finding for finding in found if finding]


def _no_better(model: Model) -> str | None:
    scores = model.evaluation
    if not scores or len(model.classes) == 1:
        return None
    if not model.classes:
        if scores["r2"] is None or scores["r2"] > 1 / math.sqrt(scores["rows"]):
            return None
        return (
            "The model is no better than the baseline of always answering the mean: "
            f"R² is {scores['r2']:.2f} on unseen rows."
        )
    error = math.sqrt(scores["baseline"] * (1 - scores["baseline"]) / scores["rows"])
    is_accurate = scores["accuracy"] > scores["baseline"] + min(1.645 * error, 0.1)
    if scores.get("auc_interval"):
        ranks_well = scores["auc_interval"][0] > 0.5
        also = f", and an AUC of {scores['auc']:.2f} against 0.50"
    else:
        ranks_well, also = scores["log_loss"] < 0.98 * scores["baseline_log_loss"], ""
    if is_accurate or ranks_well:
        return None
    return (
        "Within the margin of error, the model is no better than the baseline of always answering "
        f"the commonest class: {scores['accuracy']:.1%} right on unseen rows against "
        f"{scores['baseline']:.1%}{also}."
    )


def _giveaway(model: Model) -> str | None:
    if not model.required or model.rows < FEWEST_ROWS or (model.ensemble and not model.evaluation):
        return None
    importances = model.estimator.importances(len(model.features))
    if not (scores := model.evaluation):
        tree = model.tree
        unexplained = float((tree.weighted_count * tree.impurity)[~tree.splits].sum())
        unexplained /= tree.weighted_count[0] * tree.impurity[0] or 1
    elif model.classes:
        unexplained = (1 - scores["accuracy"]) / (1 - scores["baseline"] or 1)
    else:
        unexplained = 2 * (1 - (scores["r2"] or 0))
    if (
        importances.max() < (0.7 if model.ensemble else 0.97)
        or unexplained > 0.04
        or len(model.features) == 1
    ):
        return None
    return (
        f"The column {quote(model.features[importances.argmax()].name)} alone gives the target "
        "away. If it is not known before the target is, it is a leak: leave it out with ignore."
    )


def _never_predicted(model: Model, answers: Floats) -> str | None:
    if not model.classes:
        return None
    if not model.ensemble:
        codes = model.node_answers[~model.tree.splits]
    else:
        shares = every_class(answers[:, None])[:, :: 1 if model.decision.positive else -1]
        codes = model.decision.answers(shares) if model.positive else answers
    given = {model.classes[int(code)] for code in np.unique(codes)}
    if model.positive:
        return _better_threshold(model, model.positive, model.positive not in given, answers)
    if not (never := [label for label in model.classes if label not in given]):
        return None
    subject = "class {} is" if len(never) == 1 else "classes {} are"
    return (
        f"The {subject.format(quote_all(never))} never predicted. "
        "If rare classes matter, try class_weight=balanced."
    )


def _better_threshold(model: Model, positive: str, is_never: bool, risks: Floats) -> str | None:
    scores = model.evaluation or {}
    recall = scores["per_class"][positive]["recall"] if scores else 1.0
    if not (is_never or (recall < SELDOM and model.decision.threshold is None)):
        return None
    bar = "the likelier" if model.decision.threshold is None else "at the threshold"
    how_often = "never" if is_never else "seldom"
    finding = f"The class {quote(positive)} is {how_often} predicted, as it is {how_often} {bar}."
    levels, counts = np.unique(risks, return_counts=True)
    if len(levels) == 1 or (scores.get("cutoffs") and scores["auc_interval"][0] <= 0.5):
        return finding
    if not scores.get("cutoffs"):
        return f"{finding} Set threshold to the probability at which you would act."
    # The folds' probabilities are not quite this model's. So each of its own thresholds is judged
    # by the share of rows that it flags, and what flagging as many caught on unseen rows.
    flagged = counts[::-1].cumsum()[::-1][1:] / len(risks)
    caught, prevalence = caught_at(scores["cutoffs"], flagged), scores["cutoffs"][-1]["precision"]
    best = int((caught / (flagged + prevalence)).argmax())  # by F1
    low, high = levels[best], levels[best + 1]
    if model.ensemble:  # its levels lie close, and a round number near one flags about as many
        low, high = 0.96 * low, 1.04 * high
    threshold = roundest(float(0.9 * low + 0.1 * high), float(high))
    precision = min(1.0, caught[best] * prevalence / flagged[best])
    return (
        f"{finding} With threshold={threshold} it would flag about {percent(flagged[best])} of "
        f"rows and catch {percent(caught[best])} of {quote(positive)}; {percent(precision)} of "
        "those flagged would be right. evaluation.cutoffs has the other choices."
    )
