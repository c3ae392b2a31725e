"""What a drawing of a tree shows, whichever format it is drawn in."""

import colorsys
import math
import re
import textwrap
from typing import NamedTuple

import numpy as np

from gaintree.domain.models.figures import (
    MOVED,
    class_figures,
    counted,
    is_moved,
    risk_text,
    row_name,
    short_number,
)
from gaintree.domain.models.model import Model
from gaintree.domain.trees.conditions import Bounds
from gaintree.errors import InvalidInputError

# Without a `depth`, levels are drawn while they stay within both of these.
DEFAULT_NODES = 100
DEFAULT_DEPTH = 12
MOST_NODES = 2_000
MOST_BRANCHES = 50  # of one node
MOST_LABELS = 6  # in one condition

# The page's colours, which a test compares with its style sheet.
CLASS_COLOURS = (
    "#e2793c", "#2f7fc4", "#3ba578", "#b560b0", "#dcb32c", "#58c0d8", "#cf4a5c", "#7c74d8",
)  # fmt: skip
NUMBER_COLOUR = "#13725a"
LINE_COLOUR = "#7b8794"
WHITE = "#ffffff"
_GOLDEN_ANGLE = 137.5  # degrees; hues this far apart never come round to an earlier one
_LIGHTNESSES = (0.42, 0.56, 0.68)
_SATURATION = 0.55

# In characters.
_LONGEST_TEXT = 300
_LONGEST_VALUE = 50  # a longer one is broken between its words
_LINE_WIDTH = 32
_UNDRAWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")


class Box(NamedTuple):
    name: str
    parent: str | None
    condition: list[str]  # the lines on the branch that leads here
    lines: list[str]  # those inside the box
    fill: str = WHITE
    is_folded: bool = False  # it stands for more of the tree than is drawn


class Drawing(NamedTuple):
    title: str
    boxes: list[Box]  # a parent comes before its children


class _Content(NamedTuple):
    lines: list[str]
    fill: str


class _Place(NamedTuple):
    """A node that is drawn, and the branch that leads to it."""

    node: int
    parent: int | None = None
    condition: str = ""
    never_unknown: frozenset[str] = frozenset()  # columns whose unknown values went another way
    n_siblings: int = 0  # with itself, and with those that are not drawn


def drawing_of(model: Model, depth: int | None) -> Drawing:
    splits = model.tree.splits
    levels = _levels(model, depth)
    drawn_depth = len(levels) - 1
    leaves_below = splits.subtree_sums(splits.is_leaf.astype(np.float64))
    boxes, surplus_boxes = [], {}
    for place_depth, level in enumerate(levels):
        for place in level:
            node = place.node
            if not splits.is_split[node]:
                boxes.append(_box(place, _answer_content(model, node)))
            elif place_depth == drawn_depth:
                boxes.append(_folded_box(model, place, int(leaves_below[node])))
            else:
                boxes.append(_box(place, _split_content(model, node)))
            if place.n_siblings > MOST_BRANCHES:
                surplus_boxes[place.parent] = _surplus_box(place)
    return Drawing(_title(model, drawn_depth), [*boxes, *surplus_boxes.values()])


def _title(model: Model, drawn_depth: int) -> str:
    splits = model.tree.splits
    size = "1 leaf" if splits.n_leaves == 1 else f"{splits.n_leaves:,} leaves"
    title = f"{model.title}: {size}"
    if drawn_depth < model.wording.depth:
        title += f", drawn to depth {drawn_depth} of {model.wording.depth}"
    return " ".join(_wrapped(title))


def _levels(model: Model, depth: int | None) -> list[list[_Place]]:
    """The nodes that are drawn, by depth."""
    levels = [[_Place(0)]]
    n_nodes = 1
    for _ in range(DEFAULT_DEPTH if depth is None else depth):
        level = [child for place in levels[-1] for child in _places_under(model, place)]
        n_nodes += len(level)
        if not level or (depth is None and n_nodes > DEFAULT_NODES):
            break
        if n_nodes > MOST_NODES:
            raise InvalidInputError(
                f"To depth {depth} the tree has more nodes than the {MOST_NODES:,} that a drawing "
                f"can hold. Set depth to {len(levels) - 1} or less, or export text; the tree's "
                f"depth is {model.wording.depth}."
            )
        levels.append(level)
    return levels


def _places_under(model: Model, parent: _Place) -> list[_Place]:
    """The heaviest of its branches, in their own order."""
    if not model.tree.splits.is_split[parent.node]:
        return []
    n_samples = model.tree.counts.n_samples
    bands = model.wording.bands(parent.node)
    by_weight = sorted((band.node for band in bands), key=lambda node: -n_samples[node])
    heaviest = set(by_weight[:MOST_BRANCHES])
    places = []
    for node, bounds in bands:
        if node not in heaviest:
            continue
        name, never_unknown = bounds.feature.name, parent.never_unknown
        condition = _condition_text(bounds, say_unknown=name not in never_unknown)
        if not bounds.takes_unknown:
            never_unknown |= {name}
        places.append(_Place(node, parent.node, condition, never_unknown, len(bands)))
    return places


def _box(place: _Place, content: _Content, is_folded: bool = False) -> Box:
    lines = [line for text in content.lines for line in _wrapped(text)]
    parent = None if place.parent is None else str(place.parent)
    return Box(str(place.node), parent, _wrapped(place.condition), lines, content.fill, is_folded)


def _folded_box(model: Model, place: _Place, n_leaves: int) -> Box:
    """A split at the bottom of the drawing is shown as a leaf would be."""
    lines, fill = _answer_content(model, place.node)
    content = _Content([*lines, f"{n_leaves:,} leaves folded"], fill)
    return _box(place, content, is_folded=True)


def _surplus_box(place: _Place) -> Box:
    """Stands for those of its siblings that are not drawn."""
    lines = [f"{place.n_siblings - MOST_BRANCHES:,} more branches"]
    return Box(f"more{place.parent}", str(place.parent), [], lines, is_folded=True)


def _split_content(model: Model, node: int) -> _Content:
    name = model.tested_feature(node).name
    if model.leads_with_risk:
        figures = class_figures(model, node)
        return _Content([name, risk_text(model, figures), figures.counts(row_name(model))], WHITE)
    return _Content([name, _rows_text(model, node)], WHITE)


def _answer_content(model: Model, node: int) -> _Content:
    lines, fill = _class_content(model, node) if model.classes else _number_content(model, node)
    return _Content([*lines, MOVED] if is_moved(model, node) else lines, fill)


def _class_content(model: Model, node: int) -> _Content:
    figures = class_figures(model, node)
    evidence = [risk_text(model, figures), figures.counts(row_name(model))]
    if model.leads_with_risk:
        # The square root lets small risks be told apart.
        fill = _tint(_class_colour(model.decision.positive), figures.probability**0.5)
        return _Content([*evidence, f"→ {model.answer(node)}"], fill)
    if figures.is_unanimous:
        evidence = [f"100%, {_rows_text(model, node)}"]
    fill = _tint(_class_colour(model.classes.index(figures.answer)), figures.probability)
    return _Content([figures.answer, *evidence], fill)


def _number_content(model: Model, node: int) -> _Content:
    """The greater the answer among the tree's, the stronger the colour."""
    values = model.tree.answers.value
    spread = np.ptp(values)
    strength = (values[node] - values.min()) / spread if spread else 0.0
    answer = model.answer(node)
    text = answer if isinstance(answer, str) else short_number(answer)
    return _Content([text, _rows_text(model, node)], _tint(NUMBER_COLOUR, strength))


def _rows_text(model: Model, node: int) -> str:
    return counted(model.tree.counts.n_samples[node], row_name(model))


def _condition_text(bounds: Bounds, say_unknown: bool) -> str:
    """Without its column, which the box above it names, unless that stands between two bounds."""
    feature = bounds.feature
    text = bounds.text(MOST_LABELS, say_unknown)
    if not feature.has_labels and -math.inf < bounds.above < bounds.up_to < math.inf:
        return text
    text = text.removeprefix(f"{feature.name} ")
    return text.removeprefix("= ") if feature.has_labels else text


def _class_colour(code: int) -> str:
    if code < len(CLASS_COLOURS):
        return CLASS_COLOURS[code]
    hue = (code * _GOLDEN_ANGLE / 360) % 1
    lightness = _LIGHTNESSES[code % len(_LIGHTNESSES)]
    channels = colorsys.hls_to_rgb(hue, lightness, _SATURATION)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _tint(colour: str, strength: float) -> str:
    """The colour over white. Even at a strength of 1 it is pale enough for dark text."""
    opacity = 0.05 + 0.45 * strength
    channels = bytes.fromhex(colour.removeprefix("#"))
    return "#" + bytes(round(255 - opacity * (255 - channel)) for channel in channels).hex()


def _wrapped(text: str) -> list[str]:
    """Lines break between the values of a set, and inside a value only if it is long."""
    if len(text) > _LONGEST_TEXT:
        text = text[:_LONGEST_TEXT] + "…"
    lines: list[str] = []
    for value in re.split("(?<=,) ", _UNDRAWABLE.sub("\ufffd", text)):
        parts = textwrap.wrap(value, _LONGEST_VALUE, break_long_words=False, break_on_hyphens=False)
        for part in parts:
            if lines and len(lines[-1]) + len(part) < _LINE_WIDTH:
                lines[-1] += f" {part}"
            else:
                lines.append(part)
    return lines
