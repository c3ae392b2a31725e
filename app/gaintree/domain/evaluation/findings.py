"""What a user should know of a model's scores."""

import math

from gaintree.domain.growing.holdout import FEWEST_ROWS
from gaintree.domain.growing.thresholds import roundest
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.figures import percent
from gaintree.domain.models.model import Model
from gaintree.domain.types import Json

SELDOM = 0.1  # the recall under which a threshold is proposed


def findings(model: Model) -> list[str]:
    """What the figures say, in plain words."""
    found = [_no_better(model), _giveaway(model), _never_predicted(model)]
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
    tree = model.tree
    if len(tree) == 1 or tree.n_samples[0] < FEWEST_ROWS:
        return None
    importances = tree.importances(len(model.features))
    if not (scores := model.evaluation):
        unexplained = float((tree.weighted_count * tree.impurity)[~tree.splits].sum())
        unexplained /= tree.weighted_count[0] * tree.impurity[0] or 1
    elif model.classes:
        unexplained = (1 - scores["accuracy"]) / (1 - scores["baseline"] or 1)
    else:
        unexplained = 2 * (1 - (scores["r2"] or 0))
    if importances.max() < 0.97 or unexplained > 0.04 or len(model.features) == 1:
        return None
    return (
        f"The column {quote(model.features[importances.argmax()].name)} alone gives the target "
        "away. If it is not known before the target is, it is a leak: leave it out with ignore."
    )


def _never_predicted(model: Model) -> str | None:
    if model.positive:
        return _better_threshold(model)
    never = [label for label in model.classes if label not in model.answers_given]
    if not never:
        return None
    subject = "class {} is" if len(never) == 1 else "classes {} are"
    return (
        f"The {subject.format(quote_all(never))} never predicted. "
        "If rare classes matter, try class_weight=balanced."
    )


def _better_threshold(model: Model) -> str | None:
    scores, positive = model.evaluation or {}, model.positive or ""
    recall = scores["per_class"][positive]["recall"] if scores else 1.0
    is_never = positive not in model.answers_given
    if not (is_never or (recall < SELDOM and model.decision.threshold is None)):
        return None
    bar = "the likelier" if model.decision.threshold is None else "at the threshold"
    how_often = "never" if is_never else "seldom"
    finding = f"The class {quote(positive)} is {how_often} predicted, as it is {how_often} {bar}."
    if not model.required:
        return finding
    if not scores.get("cutoffs"):
        return f"{finding} Set threshold to the probability at which you would act."
    if scores["auc_interval"][0] <= 0.5:
        return finding
    # The cut-off with the best F1, of those that this model's own probabilities reach.
    reached = [
        c for c in scores["cutoffs"] if c["recall"] and c["threshold"] <= model.greatest_risk
    ]
    best = max(
        reached or scores["cutoffs"][-1:], key=lambda c: 1 / (1 / c["precision"] + 1 / c["recall"])
    )
    return (
        f"{finding} With threshold={_rounded_down(best['threshold'], scores['cutoffs'])} it would "
        f"flag about {percent(best['flagged'])} of rows and catch {percent(best['recall'])} of "
        f"{quote(positive)}; {percent(best['precision'])} of those flagged would be right. "
        "evaluation.cutoffs has the other choices."
    )


def _rounded_down(threshold: float, cutoffs: list[Json]) -> float:
    """The roundest threshold that stays above the next cut-off."""
    lower = max((c["threshold"] for c in cutoffs if c["threshold"] < threshold), default=0.0)
    return 0.0 - roundest(-threshold, -lower) if threshold > lower else threshold
