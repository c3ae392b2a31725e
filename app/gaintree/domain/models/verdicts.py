"""Why a node tests the column that it does, or none, as far as the figures bear it out."""

from typing import NamedTuple

from gaintree.domain.messages import joined
from gaintree.domain.models.model import Model
from gaintree.domain.types import Json

AVERAGE_SLACK = 1e-3  # as C4.5 allows
MOST_NAMES = 4
_RAISED = "pruning raised a subtree, whose test was chosen further down on fewer rows"
_SEARCHED = (
    "Auto searches for the whole tree that answers most as an ensemble does, so a test is chosen "
    "for what it and the tests below it do together, and need not gain the most on these rows."
)
_MEASURES = {
    "entropy": "information gain",
    "gini": "drop in Gini impurity",
    "squared_error": "drop in squared error",
}


class _Contest(NamedTuple):
    model: Model
    winner: Json
    rivals: list[Json]  # the greatest gain first
    margin: float  # within which two gains are equal


def leaf_verdict(model: Model, node: int) -> str:
    if model.tree.impurity[node] == 0:
        said = "Its own rows all agree, so no split of them has anything to gain."
    else:
        said = (
            "Its rows differ, but no further split was kept: none was possible, a size limit "
            "forbade it, or it was judged not to hold on new rows."
        )
    if len(model.tree.probabilities) or len(model.tree.mean) or (model.tree.shrinkage != 1).any():
        said += " The answer also draws on similar rows, so it can differ from what these show."
    return said


def split_verdict(model: Model, node: int, candidates: list[Json]) -> str:
    name = model.features[model.tree.column[node]].name
    winner = next((each for each in candidates if each["feature"] == name), None)
    if winner is None:
        return f"{name} is tested here. No gain is on record for it."
    if not (rivals := [each for each in candidates if each is not winner]):
        return f"{name} wins as the only column with a usable split here."
    scale = 1.0 if model.criterion == "entropy" else float(model.tree.impurity[node])
    contest = _Contest(model, winner, rivals, 1e-9 * scale)
    if model.algorithm == "c45":
        return _by_gain_ratio(contest)
    # Only the search gives its nodes answers of their own. On a few rows, auto grows greedily.
    is_searched = len(model.tree.probabilities) or len(model.tree.mean)
    return _by_search(contest) if model.algorithm == "auto" and is_searched else _by_gain(contest)


def _by_search(contest: _Contest) -> str:
    model, winner, (best, *_), _ = contest
    return (
        f"This test of {winner['feature']} has {'an' if model.classes else 'a'} "
        f"{_MEASURES[model.criterion]} of {_shown(model, winner['gain'])}; the best of any other "
        f"column is {_shown(model, best['gain'])}, for {best['feature']}. {_SEARCHED}"
    )


def _by_gain(contest: _Contest) -> str:
    model, winner, rivals, margin = contest
    best, measure, gain = rivals[0], _MEASURES[model.criterion], _shown(model, winner["gain"])
    if best["gain"] > winner["gain"] + margin:
        was_raised = model.algorithm == "id3" and model.options.get("prune")
        return (
            f"{winner['feature']} is tested though {best['feature']} gains more on these rows."
            + (f" That happens when {_RAISED}." if was_raised else "")
        )
    if tied := [each for each in rivals if each["gain"] >= winner["gain"] - margin]:
        return _tie(contest, tied, f"{measure}, {gain}")
    return (
        f"{winner['feature']} wins with the greatest {measure}: {gain}, "
        f"against {_shown(model, best['gain'])} for {best['feature']}."
    )


def _by_gain_ratio(contest: _Contest) -> str:
    model, winner, rivals, margin = contest
    least = sum(each["gain"] for each in (winner, *rivals)) / (len(rivals) + 1) - AVERAGE_SLACK
    ratio = winner["gain_ratio"] or 0.0
    higher = [each for each in rivals if (each["gain_ratio"] or 0) > ratio + margin]
    if winner["gain"] < least or any(each["gain"] >= least for each in higher):
        return (
            "C4.5 takes the greatest gain ratio among the columns of at least average gain. By "
            f"these figures that is not {winner['feature']}: either a column with very many values "
            "was left out of the average, or "
            f"{_RAISED if model.options.get('prune') else 'it was a near tie'}."
        )
    measure = f"gain ratio, {_shown(model, ratio)}, among the columns of at least average gain"
    if tied := [
        each
        for each in rivals
        if each["gain"] >= least and (each["gain_ratio"] or 0) >= ratio - margin
    ]:
        return _tie(contest, tied, measure)
    said = f"{winner['feature']} wins with the greatest {measure}."
    if higher:
        said += f" The ratio is higher for {_names(higher)}, but the gain is below average."
    return said


def _tie(contest: _Contest, tied: list[Json], measure: str) -> str:
    name, places = contest.winner["feature"], [each.name for each in contest.model.features]
    is_leftmost = all(places.index(each["feature"]) > places.index(name) for each in tied)
    ending = ", and wins as the leftmost column" if is_leftmost else ""
    return f"{name} ties with {_names(tied)} for the greatest {measure}{ending}."


def _names(candidates: list[Json]) -> str:
    rest = len(candidates) - MOST_NAMES
    return joined(
        [each["feature"] for each in candidates[:MOST_NAMES]] + [f"{rest} more"][: rest > 0]
    )


def _shown(model: Model, gain: float) -> str:
    if model.criterion == "squared_error":
        return f"{gain:,.0f}" if 1e3 <= gain < 1e12 else f"{gain:.4g}"
    return f"{gain:.2g}" if 1e-9 < gain < 5e-4 else f"{gain:.3f}"
