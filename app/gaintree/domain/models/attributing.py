"""An ensemble's reasons: what each column added to a row's answer, and one sentence."""

import math
from collections.abc import Callable

from gaintree.domain.messages import joined, quote
from gaintree.domain.models.explaining import shown_value
from gaintree.domain.models.figures import chance_text, short_number
from gaintree.domain.models.model import Model
from gaintree.types.predictions import Contribution

# A reason names at most so many columns, each with over this share of the largest contribution.
_MOST_NAMED = 3
_LEAST_NAMED_SHARE = 0.1


def listed(
    model: Model, row: list[float], cell: Callable[[int], object], added: list[float]
) -> list[Contribution]:
    """A contribution for each column that some tree tests, the largest first.

    `row` and `added` are by column, and `cell` gives what was sent for one.
    """
    return [
        {
            "feature": model.features[column].name,
            "value": shown_value(model.features[column], row[column], cell, column),
            "contribution": added[column],
        }
        for column in sorted(model.required, key=lambda column: -abs(added[column]))
    ]


def reason(
    model: Model, value: float, probabilities: list[float], contributions: list[Contribution]
) -> str:
    """`value` is the answer: a number, or a class's code."""
    if model.classes:
        explained = model.decision.positive if model.positive else int(value)
        chance = chance_text(model, model.classes[explained], probabilities[explained])
        claim = f"{model.classes[int(value)]} ({chance})"
        causes = _causes(contributions, "that probability")
    else:
        claim = f"about {short_number(value)}"
        causes = _causes(contributions, "it")
    return f"{model.target.name} is {claim}, mostly because {causes}."


def notes(model: Model, row: list[float], cell: Callable[[int], object]) -> list[str]:
    """Values that no tree has learned a way for. A blank is learned where training had some."""
    found = []
    for column in model.required:
        feature, value = model.features[column], row[column]
        if feature.is_never_seen(value):
            sent = quote(shown_value(feature, value, cell, column))
            found.append(f"{quote(feature.name)} is {sent}, never seen in training.")
        elif math.isnan(value) and not feature.missing:
            found.append(f"{quote(feature.name)} is unknown, so each tree takes the usual side.")
    return found


def _causes(contributions: list[Contribution], moved: str) -> str:
    """Such as "age = 30 and sex = male lower it, while class = 1 raises it"."""
    largest = contributions[0]["contribution"] if contributions else 0.0
    least = _LEAST_NAMED_SHARE * abs(largest)
    named = contributions[:_MOST_NAMED]
    raising = [_fact(each) for each in named if each["contribution"] > least]
    lowering = [_fact(each) for each in named if each["contribution"] < -least]
    effects = []
    if raising:
        effects.append(_effect(raising, "raise"))
    if lowering:
        effects.append(_effect(lowering, "lower"))
    if largest < 0:  # the largest is named first
        effects.reverse()
    if not effects:
        return "no column moved it"
    if len(effects) == 1:
        return f"{effects[0]} {moved}"
    return f"{effects[0]} {moved}, while {effects[1]} it"


def _effect(facts: list[str], verb: str) -> str:
    return f"{facts[0]} {verb}s" if len(facts) == 1 else f"{joined(facts)} {verb}"


def _fact(contribution: Contribution) -> str:
    name, value = contribution["feature"], contribution["value"]
    return f"an unknown {name}" if value is None else f"{name} = {value}"
