"""What a drawing of a tree shows, whichever format it is drawn in."""

import colorsys
import re
import textwrap
from typing import NamedTuple

import numpy as np

from gaintree.domain.models.figures import (
    class_figures,
    counted,
    risk_text,
    row_name,
    short_number,
)
from gaintree.domain.models.model import Model
from gaintree.errors import InvalidInputError

USUAL_NODES = 100  # without a `depth`, levels are drawn while they fit in this many nodes
USUAL_DEPTH = 12
MOST_NODES = 2_000
MOST_BRANCHES = 50
MOST_LABELS = 6
# The page's colours, which a test compares with its style sheet.
CLASS_COLOURS = (
    *("#e2793c", "#2f7fc4", "#3ba578", "#b560b0"),
    *("#dcb32c", "#58c0d8", "#cf4a5c", "#7c74d8"),
)
NUMBER_COLOUR, GOLDEN_ANGLE = "#13725a", 137.5
WHITE, LINE = "#ffffff", "#7b8794"
_UNDRAWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")


class Box(NamedTuple):
    name: str
    parent: str | None
    branch: list[str]  # the lines of the condition that leads here
    lines: list[str]
    fill: str = WHITE
    is_folded: bool = False


class Drawing(NamedTuple):
    title: str
    boxes: list[Box]  # a parent comes before its children


def drawing_of(model: Model, depth: int | None) -> Drawing:
    tree, levels = model.tree, _levels(model, depth)
    leaves = tree.splits.subtree_sums((tree.splits.is_leaf).astype(np.float64)).astype(np.int64)
    title = f"{model.title}: {tree.n_leaves:,} lea{'f' if tree.n_leaves == 1 else 'ves'}"
    if len(levels) <= tree.splits.depth:
        title += f", drawn to depth {len(levels) - 1} of {tree.splits.depth}"
    boxes, beyond = [], []
    for level in levels:
        for node in level:
            is_open = bool(tree.splits.is_split[node]) and level is not levels[-1]
            boxes.append(_box(model, node, is_open, leaves[node]))
            if is_open and (rest := tree.splits.n_children[node] - MOST_BRANCHES) > 0:
                lines = [f"{rest:,} more branches"]
                beyond.append(Box(f"more{node}", str(node), [], lines, is_folded=True))
    return Drawing(" ".join(_wrapped(title)), boxes + beyond)


def _levels(model: Model, depth: int | None) -> list[list[int]]:
    tree, levels, drawn = model.tree, [[0]], 1
    while len(levels) <= (USUAL_DEPTH if depth is None else depth):
        level = [child for node in levels[-1] for child in _heaviest_children(model, node)]
        drawn += len(level)
        if not level or (depth is None and drawn > USUAL_NODES):
            break
        if drawn > MOST_NODES:
            raise InvalidInputError(
                f"To depth {depth} the tree has more nodes than the {MOST_NODES:,} that a drawing "
                f"can hold. Set depth to {len(levels) - 1} or less, or export text; the tree's "
                f"depth is {tree.splits.depth}."
            )
        levels.append(level)
    return levels


def _heaviest_children(model: Model, node: int) -> list[int]:
    by_weight = sorted(
        model.tree.splits.children_of(node), key=lambda child: -model.tree.counts.n_samples[child]
    )
    return sorted(by_weight[:MOST_BRANCHES])


def _box(model: Model, node: int, is_open: bool, leaves: int) -> Box:
    tree, answer = model.tree, model.answer(node)
    rows = counted(tree.counts.n_samples[node], row_name(model))
    if is_open:
        lines, fill = [model.features[tree.splits.column[node]].name, rows], WHITE
        if model.leads_with_risk:
            figures = class_figures(model, node)
            lines[1:] = [risk_text(model, figures), figures.counts(row_name(model))]
    elif model.classes:
        figures = class_figures(model, node)
        lines = [risk_text(model, figures), figures.counts(row_name(model))]
        if model.leads_with_risk:
            colour = _class_colour(model.decision.positive)
            lines, fill = [*lines, f"→ {answer}"], _tint(colour, figures.probability**0.5)
        else:
            lines = [figures.answer, *([f"100%, {rows}"] if figures.is_unanimous else lines)]
            fill = _tint(_class_colour(model.classes.index(figures.answer)), figures.probability)
    else:
        strength = (tree.answers.value[node] - tree.answers.value.min()) / (
            np.ptp(tree.answers.value) or 1.0
        )
        lines = [answer if isinstance(answer, str) else short_number(answer), rows]
        fill = _tint(NUMBER_COLOUR, strength)
    is_folded = bool(tree.splits.is_split[node]) and not is_open
    lines += [f"{leaves:,} leaves folded"] * is_folded
    parent, branch = (str(tree.splits.parents[node]), _branch(model, node)) if node else (None, "")
    return Box(str(node), parent, _wrapped(branch), _wrapped(*lines), fill, is_folded)


def _class_colour(code: int) -> str:
    if code < len(CLASS_COLOURS):
        return CLASS_COLOURS[code]
    parts = colorsys.hls_to_rgb(code * GOLDEN_ANGLE / 360 % 1, (0.42, 0.56, 0.68)[code % 3], 0.55)
    return f"#{bytes(round(255 * part) for part in parts).hex()}"


def _tint(colour: str, strength: float) -> str:
    """The colour over white, pale enough for dark text."""
    share = 0.05 + 0.45 * strength
    return f"#{bytes(round(255 - share * (255 - x)) for x in bytes.fromhex(colour[1:])).hex()}"


def _branch(model: Model, node: int) -> str:
    """The condition without its column, which the node above it names."""
    *above, condition = (model.condition(step) for step in model.tree.splits.path_to(node)[1:])
    may_be_unknown = all(step.unknown for step in above if step.feature is condition.feature)
    text = condition.text(MOST_LABELS, may_be_unknown).removeprefix(f"{condition.feature.name} ")
    return text if condition.feature.is_ordered else text.removeprefix("= ")


def _wrapped(*texts: str) -> list[str]:
    """Lines break between the values of a set, and inside a value only if it is long."""
    lines: list[str] = []
    for text in texts:
        first = len(lines)
        text = _UNDRAWABLE.sub("\ufffd", text if len(text) <= 300 else text[:300] + "…")
        for value in re.split("(?<=,) ", text):
            for part in textwrap.wrap(value, 50, break_long_words=False, break_on_hyphens=False):
                if len(lines) > first and len(lines[-1]) + len(part) < 32:
                    lines[-1] += f" {part}"
                else:
                    lines.append(part)
    return lines
