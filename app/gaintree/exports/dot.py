"""The tree as a Graphviz graph."""

from gaintree.domain.models.model import Model
from gaintree.exports.drawing import LINE_COLOUR, drawing_of


def as_dot(model: Model, depth: int | None = None) -> str:
    title, boxes = drawing_of(model, depth)
    lines = [
        "digraph tree {",
        f"graph [label={_label([title])}, labelloc=t, fontname=Helvetica, ordering=out]",
        f'node [shape=box, color="{LINE_COLOUR}", fontname=Helvetica, fontsize=11]',
        f'edge [color="{LINE_COLOUR}", arrowsize=0.6, fontname=Helvetica, fontsize=10]',
    ]
    for box in boxes:
        style = "rounded,filled,dashed" if box.is_folded else "rounded,filled"
        lines.append(
            f'{box.name} [label={_label(box.lines)}, fillcolor="{box.fill}", style="{style}"]'
        )
        if box.parent:
            lines.append(f"{box.parent} -> {box.name} [label={_label(box.condition)}]")
    lines.append("}")
    return "\n".join(lines) + "\n"


def _label(lines: list[str]) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a label."""
    escaped = (
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + "\\n".join(escaped) + '"'
