"""Why a node tests the column that it does, or none, as far as the figures bear it out."""

from typing import NamedTuple

from gaintree.domain.messages import joined
from gaintree.domain.models.figures import MOVED, is_moved
from gaintree.domain.models.model import Model
from gaintree.types.trees import Candidate

_AVERAGE_SLACK = 1e-3  # as in C4.5, a gain this far below the average still counts as average
_TIE_MARGIN = 1e-9
_MOST_NAMES = 4
_RAISED = "pruning raised a subtree, whose test was chosen further down on fewer rows"
_SEARCHED = (
    "Auto searches for the whole tree that answers most as an ensemble does, so a test is chosen "
    "for what it and the tests below it do together, and need not gain the most on these rows."
)
_GAIN_NAMES = {
    "entropy": "information gain",
    "gini": "drop in Gini impurity",
    "squared_error": "drop in squared error",
}


class _Choice(NamedTuple):
    """The candidates at a split."""

    chosen: Candidate
    others: list[Candidate]  # the greatest gain first
    margin: float  # within which two gains are equal


def why_leaf(model: Model, node: int) -> str:
    tree = model.tree
    if tree.counts.impurity[node] == 0:
        text = "Its own rows all agree, so no split of them has anything to gain."
    else:
        text = (
            "Its rows differ, but no further split was kept: none was possible, a size limit "
            "forbade it, or it was judged not to hold on new rows."
        )
    if is_moved(model, node):
        text += (
            f" Its answer was {MOVED}, beyond what these rows show: it is pooled with that of "
            "others, which would otherwise be out of order with it."
        )
    elif len(tree) > 1 and not tree.method.answers_from_own_rows:
        text += " The answer also draws on similar rows, so it can differ from what these show."
    return text


def why_split(model: Model, node: int, candidates: list[Candidate]) -> str:
    tree = model.tree
    name = model.tested_feature(node).name
    chosen = next((each for each in candidates if each["feature"] == name), None)
    if chosen is None:
        return f"{name} is tested here. No gain is on record for it."
    others = [each for each in candidates if each is not chosen]
    if not others:
        return f"{name} wins as the only column with a usable split here."
    # Entropy is in bits. The other gains are as large or as small as the node's impurity.
    scale = 1.0 if model.criterion == "entropy" else float(tree.counts.impurity[node])
    choice = _Choice(chosen, others, margin=_TIE_MARGIN * scale)
    if tree.method.splits == "searched":
        return _by_search(model, choice)
    if model.algorithm == "c45":
        return _by_gain_ratio(model, choice)
    return _by_gain(model, choice)


def _by_search(model: Model, choice: _Choice) -> str:
    chosen, best = choice.chosen, choice.others[0]
    article = "an" if model.criterion == "entropy" else "a"
    return (
        f"This test of {chosen['feature']} has {article} {_GAIN_NAMES[model.criterion]} of "
        f"{_gain_text(model, chosen['gain'])}; the best of any other column is "
        f"{_gain_text(model, best['gain'])}, for {best['feature']}. {_SEARCHED}"
    )


def _by_gain(model: Model, choice: _Choice) -> str:
    chosen, others, margin = choice
    best = others[0]
    if best["gain"] > chosen["gain"] + margin:
        text = f"{chosen['feature']} is tested though {best['feature']} gains more on these rows."
        if model.algorithm == "id3" and model.options.get("prune"):
            text += f" That happens when {_RAISED}."
        return text
    measure = _GAIN_NAMES[model.criterion]
    gain = _gain_text(model, chosen["gain"])
    if tied := [each for each in others if each["gain"] >= chosen["gain"] - margin]:
        return _tie(model, chosen, tied, f"{measure}, {gain}")
    return (
        f"{chosen['feature']} wins with the greatest {measure}: {gain}, "
        f"against {_gain_text(model, best['gain'])} for {best['feature']}."
    )


def _by_gain_ratio(model: Model, choice: _Choice) -> str:
    chosen, others, margin = choice
    gains = [each["gain"] for each in (chosen, *others)]
    least_gain = sum(gains) / len(gains) - _AVERAGE_SLACK
    ratio = _ratio(chosen)
    higher = [each for each in others if _ratio(each) > ratio + margin]
    if chosen["gain"] < least_gain or any(each["gain"] >= least_gain for each in higher):
        other_cause = _RAISED if model.options.get("prune") else "it was a near tie"
        return (
            "C4.5 takes the greatest gain ratio among the columns of at least average gain. By "
            f"these figures that is not {chosen['feature']}: either a column with very many values "
            f"was left out of the average, or {other_cause}."
        )
    measure = f"gain ratio, {_gain_text(model, ratio)}, among the columns of at least average gain"
    eligible = [each for each in others if each["gain"] >= least_gain]
    if tied := [each for each in eligible if _ratio(each) >= ratio - margin]:
        return _tie(model, chosen, tied, measure)
    text = f"{chosen['feature']} wins with the greatest {measure}."
    if higher:
        text += f" The ratio is higher for {_names(higher)}, but the gain is below average."
    return text


def _ratio(candidate: Candidate) -> float:
    return candidate["gain_ratio"] or 0.0


def _tie(model: Model, chosen: Candidate, tied: list[Candidate], measure: str) -> str:
    name = chosen["feature"]
    names = [feature.name for feature in model.features]
    is_leftmost = all(names.index(each["feature"]) > names.index(name) for each in tied)
    ending = ", and wins as the leftmost column" if is_leftmost else ""
    return f"{name} ties with {_names(tied)} for the greatest {measure}{ending}."


def _names(candidates: list[Candidate]) -> str:
    names = [each["feature"] for each in candidates[:_MOST_NAMES]]
    if len(candidates) > _MOST_NAMES:
        names.append(f"{len(candidates) - _MOST_NAMES} more")
    return joined(names)


def _gain_text(model: Model, gain: float) -> str:
    if model.criterion == "squared_error":  # of any size, since it has the target's unit
        return f"{gain:,.0f}" if 1e3 <= gain < 1e12 else f"{gain:.4g}"
    would_show_as_zero = _TIE_MARGIN < gain < 0.0005
    return f"{gain:.2g}" if would_show_as_zero else f"{gain:.3f}"
