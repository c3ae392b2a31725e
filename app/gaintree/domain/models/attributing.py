"""An ensemble's reasons: what each column added to a row's answer, and one sentence."""

import math
from collections.abc import Callable

from gaintree.domain.messages import joined, quote
from gaintree.domain.models.explaining import shown_value
from gaintree.domain.models.figures import chance_text, short_number
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import NEVER_SEEN
from gaintree.domain.types import Json

MOST_NAMED = 3
LEAST_NAMED = 0.1  # of the greatest contribution


def listed(
    model: Model, row: list[float], cell: Callable[[int], object], added: list[float]
) -> list[Json]:
    """A contribution for each column that some tree tests, the largest first."""
    return [
        {
            "feature": model.features[column].name,
            "value": shown_value(model.features[column], row[column], cell, column),
            "contribution": added[column],
        }
        for column in sorted(model.required, key=lambda column: -abs(added[column]))
    ]


def reason(
    model: Model, value: float, probabilities: list[float], contributions: list[Json]
) -> str:
    if model.classes:
        code = model.decision.positive if model.positive else int(value)
        chance = chance_text(model, model.classes[code], probabilities[code])
        claim, moved = f"{model.classes[int(value)]} ({chance})", "that probability"
    else:
        claim, moved = f"about {short_number(value)}", "it"
    named = contributions[:MOST_NAMED]
    named = [
        c for c in named if abs(c["contribution"]) > LEAST_NAMED * abs(named[0]["contribution"])
    ]
    clauses: list[str] = []
    for rises in dict.fromkeys(c["contribution"] > 0 for c in named):
        facts = [_fact(c) for c in named if (c["contribution"] > 0) == rises]
        verb = "raise" if rises else "lower"
        if len(facts) == 1:
            verb += "s"
        clauses.append(f"{joined(facts)} {verb} {'it' if clauses else moved}")
    because = ", while ".join(clauses) or "no column moved it"
    return f"{model.target.name} is {claim}, mostly because {because}."


def notes(model: Model, row: list[float], cell: Callable[[int], object]) -> list[str]:
    """Values that no tree has learned a way for. A blank is learned where training had some."""
    found = []
    for column in model.required:
        feature, value = model.features[column], row[column]
        if math.isnan(value) and not feature.missing:
            found.append(f"{quote(feature.name)} is unknown, so each tree takes the usual side.")
        elif value == NEVER_SEEN and not feature.is_ordered:
            sent = quote(shown_value(feature, value, cell, column))
            found.append(f"{quote(feature.name)} is {sent}, never seen in training.")
    return found


def _fact(contribution: Json) -> str:
    name, value = contribution["feature"], contribution["value"]
    return f"an unknown {name}" if value is None else f"{name} = {value}"
