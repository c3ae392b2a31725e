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


class _Choice(NamedTuple):
    """The candidates at a split."""

    chosen: Json
    others: list[Json]  # the greatest gain first
    margin: float  # within which two gains are equal


def why_leaf(model: Model, node: int) -> str:
    tree = model.tree
    if tree.counts.impurity[node] == 0:
        said = "Its own rows all agree, so no split of them has anything to gain."
    else:
        said = (
            "Its rows differ, but no further split was kept: none was possible, a size limit "
            "forbade it, or it was judged not to hold on new rows."
        )
    if len(tree) > 1 and not tree.method.answers_from_own_rows:
        said += " The answer also draws on similar rows, so it can differ from what these show."
    return said


def why_split(model: Model, node: int, candidates: list[Json]) -> str:
    tree = model.tree
    name = model.features[tree.splits.column[node]].name
    chosen = next((each for each in candidates if each["feature"] == name), None)
    if chosen is None:
        return f"{name} is tested here. No gain is on record for it."
    others = [each for each in candidates if each is not chosen]
    if not others:
        return f"{name} wins as the only column with a usable split here."
    scale = 1.0 if model.criterion == "entropy" else float(tree.counts.impurity[node])
    choice = _Choice(chosen, others, margin=1e-9 * scale)
    if tree.method.splits == "searched":
        return _by_search(model, choice)
    if model.algorithm == "c45":
        return _by_gain_ratio(model, choice)
    return _by_gain(model, choice)


def _by_search(model: Model, choice: _Choice) -> str:
    chosen, best = choice.chosen, choice.others[0]
    article = "an" if model.criterion == "entropy" else "a"
    return (
        f"This test of {chosen['feature']} has {article} {_MEASURES[model.criterion]} of "
        f"{_shown(model, chosen['gain'])}; the best of any other column is "
        f"{_shown(model, best['gain'])}, for {best['feature']}. {_SEARCHED}"
    )


def _by_gain(model: Model, choice: _Choice) -> str:
    chosen, others, margin = choice
    best, measure, gain = others[0], _MEASURES[model.criterion], _shown(model, chosen["gain"])
    if best["gain"] > chosen["gain"] + margin:
        said = f"{chosen['feature']} is tested though {best['feature']} gains more on these rows."
        if model.algorithm == "id3" and model.options.get("prune"):
            said += f" That happens when {_RAISED}."
        return said
    if tied := [each for each in others if each["gain"] >= chosen["gain"] - margin]:
        return _tie(model, chosen, tied, f"{measure}, {gain}")
    return (
        f"{chosen['feature']} wins with the greatest {measure}: {gain}, "
        f"against {_shown(model, best['gain'])} for {best['feature']}."
    )


def _by_gain_ratio(model: Model, choice: _Choice) -> str:
    chosen, others, margin = choice
    least_gain = sum(each["gain"] for each in (chosen, *others)) / (len(others) + 1) - AVERAGE_SLACK
    ratio = _ratio(chosen)
    higher = [each for each in others if _ratio(each) > ratio + margin]
    if chosen["gain"] < least_gain or any(each["gain"] >= least_gain for each in higher):
        other_cause = _RAISED if model.options.get("prune") else "it was a near tie"
        return (
            "C4.5 takes the greatest gain ratio among the columns of at least average gain. By "
            f"these figures that is not {chosen['feature']}: either a column with very many values "
            f"was left out of the average, or {other_cause}."
        )
    measure = f"gain ratio, {_shown(model, ratio)}, among the columns of at least average gain"
    eligible = [each for each in others if each["gain"] >= least_gain]
    if tied := [each for each in eligible if _ratio(each) >= ratio - margin]:
        return _tie(model, chosen, tied, measure)
    said = f"{chosen['feature']} wins with the greatest {measure}."
    if higher:
        said += f" The ratio is higher for {_names(higher)}, but the gain is below average."
    return said


def _ratio(candidate: Json) -> float:
    return candidate["gain_ratio"] or 0.0


def _tie(model: Model, chosen: Json, tied: list[Json], measure: str) -> str:
    name, names = chosen["feature"], [feature.name for feature in model.features]
    is_leftmost = all(names.index(each["feature"]) > names.index(name) for each in tied)
    ending = ", and wins as the leftmost column" if is_leftmost else ""
    return f"{name} ties with {_names(tied)} for the greatest {measure}{ending}."


def _names(candidates: list[Json]) -> str:
    names = [each["feature"] for each in candidates[:MOST_NAMES]]
    if len(candidates) > MOST_NAMES:
        names.append(f"{len(candidates) - MOST_NAMES} more")
    return joined(names)


def _shown(model: Model, gain: float) -> str:
    if model.criterion == "squared_error":
        return f"{gain:,.0f}" if 1e3 <= gain < 1e12 else f"{gain:.4g}"
    return f"{gain:.2g}" if 1e-9 < gain < 5e-4 else f"{gain:.3f}"
