"""The tree as a Graphviz graph."""

from gaintree.domain.models.model import Model
from gaintree.exports.drawing import LINE, drawing_of


def as_dot(model: Model, depth: int | None = None) -> str:
    title, boxes = drawing_of(model, depth)
    lines = [
        "digraph tree {",
        f"graph [label={_quoted([title])}, labelloc=t, fontname=Helvetica, ordering=out]",
        f'node [shape=box, color="{LINE}", fontname=Helvetica, fontsize=11]',
        f'edge [color="{LINE}", arrowsize=0.6, fontname=Helvetica, fontsize=10]',
    ]
    for box in boxes:
        style = "rounded,filled" + ",dashed" * box.is_folded
        lines.append(
            f'{box.name} [label={_quoted(box.lines)}, fillcolor="{box.fill}", style="{style}"]'
        )
        if box.parent:
            lines.append(f"{box.parent} -> {box.name} [label={_quoted(box.branch)}]")
    return "\n".join([*lines, "}\n"])


def _quoted(lines: list[str]) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a label."""
    escaped = (x.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for x in lines)
    return '"' + "\\n".join(escaped) + '"'
