"""The tree as a picture.

It is laid out here, since Graphviz's wheel needs system libraries that a server often lacks.
"""

import unicodedata
from collections import defaultdict
from xml.sax.saxutils import escape

from gaintree.domain.models.model import Model
from gaintree.exports.drawing import LINE, WHITE, Box, drawing_of

FONT, LINE_HEIGHT, PADDING, GAP, DROP, MARGIN = 12, 16, 7, 12, 14, 16  # pixels

Outline = list[tuple[float, float]]  # a subtree's left and right edge at each level


def as_svg(model: Model, depth: int | None = None) -> str:
    title, boxes = drawing_of(model, depth)
    offsets, outline = _side_by_side(boxes)
    left = min(-_width([title]) * 0.6, *(edges[0] for edges in outline)) - MARGIN
    right = max(_width([title]) * 0.6, *(edges[1] for edges in outline)) + MARGIN
    centre, level = {boxes[0].name: -left}, {boxes[0].name: 0}
    for box in boxes[1:]:
        centre[box.name] = centre[box.parent or ""] + offsets[box.name]
        level[box.name] = level[box.parent or ""] + 1

    # Each level is a band: the forks, then the conditions, then the boxes.
    band_tops, box_tops, y = [], [], float(MARGIN + LINE_HEIGHT)
    for at in range(len(outline)):
        here = [box for box in boxes if level[box.name] == at]
        band_tops.append(y + DROP)
        box_tops.append(
            y + DROP + (DROP + max(len(box.branch) for box in here) * LINE_HEIGHT) * (at > 0)
        )
        y = box_tops[-1] + max(map(_height, here))

    bottoms = {box.name: box_tops[level[box.name]] + _height(box) for box in boxes}
    edges, shapes = [], [_text([title], -left, MARGIN / 2, ' font-size="14" font-weight="bold"')]
    for box in boxes:
        x, fork, top = centre[box.name], band_tops[level[box.name]], box_tops[level[box.name]]
        if box.parent:
            edges.append(
                f"M{centre[box.parent]:.0f} {bottoms[box.parent]:.0f}V{fork:.0f}H{x:.0f}V{top:.0f}"
            )
            height = len(box.branch) * LINE_HEIGHT
            shapes.append(_rectangle(x, top - DROP / 2 - height, 4, height, f'fill="{WHITE}"'))
            shapes.append(_text(box.branch, x, top - DROP / 2 - height, ' fill="#3e4c59"'))
        style = (
            f'rx="6" fill="{box.fill}" stroke="{LINE}"' + ' stroke-dasharray="4 3"' * box.is_folded
        )
        shapes.append(_rectangle(x, top, _width(box.lines), _height(box), style))
        shapes.append(_text(box.lines, x, top + PADDING))
    width, height = round(right - left), round(y + MARGIN)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
            f'font-size="{FONT}" text-anchor="middle" fill="#1f2933" xml:space="preserve">',
            f'<rect width="100%" height="100%" fill="{WHITE}"/>',
            f'<path fill="none" stroke="{LINE}" d="{"".join(edges)}"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _side_by_side(boxes: list[Box]) -> tuple[dict[str, float], Outline]:
    """Each box's place beside its parent, with subtrees as close as their outlines allow."""
    children: dict[str | None, list[str]] = defaultdict(list)
    for box in boxes:
        children[box.parent].append(box.name)
    offsets: dict[str, float] = {}
    outlines: dict[str, Outline] = {}
    for box in reversed(boxes):
        joined: Outline = []
        shift = 0.0
        for child in children[box.name]:
            own = outlines.pop(child)
            overlaps = (
                taken[1] - edges[0] + GAP for taken, edges in zip(joined, own, strict=False)
            )
            shift = offsets[child] = max(overlaps, default=0.0)
            for at, (left, right) in enumerate(own):
                joined[at : at + 1] = [
                    (joined[at][0] if at < len(joined) else left + shift, right + shift)
                ]
        for child in children[box.name]:
            offsets[child] -= shift / 2
        half = _width(box.lines + box.branch) / 2
        outlines[box.name] = [(-half, half), *((a - shift / 2, b - shift / 2) for a, b in joined)]
    return offsets, outlines[boxes[0].name]


def _width(lines: list[str]) -> float:
    """Generous, since the viewer picks the font."""

    def ems(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@%":
            return 1.0
        return 0.58 if letter.isascii() and not letter.isupper() else 0.76

    return max(sum(map(ems, line)) for line in lines) * FONT + 2 * PADDING


def _height(box: Box) -> float:
    return len(box.lines) * LINE_HEIGHT + 2 * PADDING


def _rectangle(centre: float, top: float, width: float, height: float, style: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return f'<rect x="{centre - width / 2:.0f}" y="{top:.0f}" {size} {style}/>'


def _text(lines: list[str], centre: float, top: float, style: str = "") -> str:
    places = (
        f'x="{centre:.0f}" y="{top + FONT + at * LINE_HEIGHT:.0f}"' for at in range(len(lines))
    )
    return "".join(
        f"<text {at}{style}>{escape(x)}</text>" for at, x in zip(places, lines, strict=True)
    )
