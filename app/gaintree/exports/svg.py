"""The tree as a picture.

It is laid out here, since Graphviz's wheel needs system libraries that a server often lacks. Each
level is a band: a horizontal bar that joins siblings, then their conditions, then their boxes.
"""

import unicodedata
from collections import defaultdict
from typing import NamedTuple
from xml.sax.saxutils import escape

from gaintree.domain.models.model import Model
from gaintree.exports.drawing import LINE_COLOUR, WHITE, Box, drawing_of

# In pixels.
_FONT_SIZE = 12
_LINE_HEIGHT = 16
_PADDING = 7  # inside a box
_GAP = 12  # between subtrees
_DROP = 14  # from a box down to a bar, and again around the conditions
_MARGIN = 16
_BACKDROP_WIDTH = 4  # hides the line behind a condition

_TITLE_STYLE = ' font-size="14" font-weight="bold"'
_TITLE_SCALE = 1.2  # its width, against that of the same text in a box

# The left and the right edge of a subtree at each of its levels, from the top down.
_Outline = list[tuple[float, float]]


class _Band(NamedTuple):
    bar: float  # from the top of the picture
    box_top: float


class _Layout(NamedTuple):
    width: float
    height: float
    centres: dict[str, float]  # by box, from the left of the picture
    bands: dict[str, _Band]  # by box


def as_svg(model: Model, depth: int | None = None) -> str:
    title, boxes = drawing_of(model, depth)
    layout = _layout(title, boxes)
    shapes = [_text([title], layout.centres[boxes[0].name], _MARGIN / 2, _TITLE_STYLE)]
    for box in boxes:
        shapes += _shapes(box, layout.centres[box.name], layout.bands[box.name].box_top)
    width, height = round(layout.width), round(layout.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
            f'font-size="{_FONT_SIZE}" text-anchor="middle" fill="#1f2933" xml:space="preserve">',
            f'<rect width="100%" height="100%" fill="{WHITE}"/>',
            f'<path fill="none" stroke="{LINE_COLOUR}" d="{_branch_path(boxes, layout)}"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _layout(title: str, boxes: list[Box]) -> _Layout:
    offsets, outline = _offsets_from_parents(boxes)
    half_title = _width([title]) * _TITLE_SCALE / 2
    left = min(-half_title, *(edge for edge, _ in outline)) - _MARGIN
    right = max(half_title, *(edge for _, edge in outline)) + _MARGIN

    centres: dict[str, float] = {}
    depths: dict[str, int] = {}
    levels: list[list[Box]] = [[] for _ in outline]
    for box in boxes:
        if box.parent:
            centres[box.name] = centres[box.parent] + offsets[box.name]
            depths[box.name] = depths[box.parent] + 1
        else:
            centres[box.name] = -left
            depths[box.name] = 0
        levels[depths[box.name]].append(box)

    bands: dict[str, _Band] = {}
    bottom: float = _MARGIN + _LINE_HEIGHT  # of the title, and then of each level
    for depth, level in enumerate(levels):
        bar = box_top = bottom + _DROP
        if depth > 0:
            box_top += _DROP + max(len(box.condition) for box in level) * _LINE_HEIGHT
        bands |= dict.fromkeys((box.name for box in level), _Band(bar, box_top))
        bottom = box_top + max(map(_height, level))
    return _Layout(right - left, bottom + _MARGIN, centres, bands)


def _offsets_from_parents(boxes: list[Box]) -> tuple[dict[str, float], _Outline]:
    """How far each box is to the right of its parent, and the outline of the whole tree.

    Subtrees are as close as their outlines allow. A parent is midway between its outer children.
    """
    children: dict[str | None, list[str]] = defaultdict(list)
    for box in boxes:
        children[box.parent].append(box.name)
    offsets: dict[str, float] = {}
    outlines: dict[str, _Outline] = {}
    for box in reversed(boxes):
        below: _Outline = []
        from_first_child = 0.0
        for child in children[box.name]:
            outline = outlines.pop(child)
            from_first_child = _clearance(below, outline)
            offsets[child] = from_first_child
            below = _merged(below, _shifted(outline, from_first_child))
        middle = from_first_child / 2
        for child in children[box.name]:
            offsets[child] -= middle
        half_width = _width(box.lines + box.condition) / 2
        outlines[box.name] = [(-half_width, half_width), *_shifted(below, -middle)]
    return offsets, outlines[boxes[0].name]


def _clearance(placed: _Outline, new: _Outline) -> float:
    """How far the new outline must move to be on the right of what is placed, at every level."""
    levels = zip(placed, new, strict=False)
    return max((right - left + _GAP for (_, right), (left, _) in levels), default=0.0)


def _shifted(outline: _Outline, distance: float) -> _Outline:
    return [(left + distance, right + distance) for left, right in outline]


def _merged(on_left: _Outline, on_right: _Outline) -> _Outline:
    shared = [(left, right) for (left, _), (_, right) in zip(on_left, on_right, strict=False)]
    deeper = max(on_left, on_right, key=len)
    return shared + deeper[len(shared) :]


def _width(lines: list[str]) -> float:
    return max(sum(map(_ems, line)) for line in lines) * _FONT_SIZE + 2 * _PADDING


def _ems(letter: str) -> float:
    """A generous width, since the viewer picks the font."""
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@%":
        return 1.0
    return 0.58 if letter.isascii() and not letter.isupper() else 0.76


def _height(box: Box) -> float:
    return len(box.lines) * _LINE_HEIGHT + 2 * _PADDING


def _branch_path(boxes: list[Box], layout: _Layout) -> str:
    """To each box from its parent: down to the bar, along it, and down again."""
    centres, bands = layout.centres, layout.bands
    bottoms = {box.name: bands[box.name].box_top + _height(box) for box in boxes}
    return "".join(
        f"M{centres[box.parent]:.0f} {bottoms[box.parent]:.0f}V{bands[box.name].bar:.0f}"
        f"H{centres[box.name]:.0f}V{bands[box.name].box_top:.0f}"
        for box in boxes
        if box.parent
    )


def _shapes(box: Box, centre: float, top: float) -> list[str]:
    """The box with its text, and the condition above it."""
    shapes = []
    if box.parent:
        height = len(box.condition) * _LINE_HEIGHT
        condition_top = top - _DROP / 2 - height
        shapes.append(_rectangle(centre, condition_top, _BACKDROP_WIDTH, height, f'fill="{WHITE}"'))
        shapes.append(_text(box.condition, centre, condition_top, ' fill="#3e4c59"'))
    style = f'rx="6" fill="{box.fill}" stroke="{LINE_COLOUR}"'
    if box.is_folded:
        style += ' stroke-dasharray="4 3"'
    shapes.append(_rectangle(centre, top, _width(box.lines), _height(box), style))
    shapes.append(_text(box.lines, centre, top + _PADDING))
    return shapes


def _rectangle(centre: float, top: float, width: float, height: float, style: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return f'<rect x="{centre - width / 2:.0f}" y="{top:.0f}" {size} {style}/>'


def _text(lines: list[str], centre: float, top: float, style: str = "") -> str:
    elements = []
    for number, line in enumerate(lines):
        baseline = top + _FONT_SIZE + number * _LINE_HEIGHT
        elements.append(f'<text x="{centre:.0f}" y="{baseline:.0f}"{style}>{escape(line)}</text>')
    return "".join(elements)
