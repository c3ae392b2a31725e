"""What a user should know of a model's scores."""

import math

from gaintree.domain.growing.holdout import FEWEST_ROWS
from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.model import Model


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
            "The tree is no better than the baseline of always answering the mean: "
            f"R² is {scores['r2']:.2f} on unseen rows."
        )
    error = math.sqrt(scores["baseline"] * (1 - scores["baseline"]) / scores["rows"])
    if scores["accuracy"] > scores["baseline"] + min(1.645 * error, 0.1):
        return None
    return (
        "Within the margin of error, the tree is no better than the baseline of always answering "
        f"the commonest class: {scores['accuracy']:.1%} right on unseen rows against "
        f"{scores['baseline']:.1%}."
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
    answered = set(model.tree.value[~model.tree.splits].tolist())
    never = [label for code, label in enumerate(model.classes) if code not in answered]
    if not never:
        return None
    subject = "class {} is" if len(never) == 1 else "classes {} are"
    return (
        f"The {subject.format(quote_all(never))} never predicted. "
        "If rare classes matter, try class_weight=balanced."
    )
