"""The tree as a Graphviz graph, and as the picture that Graphviz makes of it."""

import colorsys
import re
import textwrap
import threading
import unicodedata

import numpy as np

from app.domain.conditions import condition_of
from app.domain.errors import InvalidInputError
from app.domain.explaining import percent, short_number
from app.domain.model import Model, row_count
from app.domain.routing import node_probabilities

USUAL_NODES = 100  # without a `depth`, levels are drawn while they fit in this many nodes
USUAL_DEPTH = 12
MOST_NODES = 2_000
MOST_BRANCHES = 50
MOST_LABELS = 6
_UNDRAWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")
_graphviz = threading.Lock()  # it keeps global state


def as_dot(model: Model, depth: int | None = None) -> str:
    tree = model.tree
    levels = _levels(model, depth)
    leaves = tree.subtree_sums((~tree.splits).astype(np.float64)).astype(np.int64)
    title = f"{model.target.name}: {tree.leaves:,} lea{'f' if tree.leaves == 1 else 'ves'}"
    if len(levels) <= tree.depths[-1]:
        title += f", drawn to depth {len(levels) - 1} of {tree.depths[-1]}"
    lines = [
        "digraph tree {",
        f'graph [label={_quoted(title)}, labelloc=t, fontname="Helvetica", pad=0.2, ordering=out]',
        'node [shape=box, style="rounded,filled", color="#7b8794", fillcolor="#ffffff", '
        'fontname="Helvetica", fontsize=11, margin="0.18,0.08"]',
        'edge [color="#7b8794", arrowsize=0.6, fontname="Helvetica", fontsize=10]',
    ]
    for level in levels:
        for node in level:
            is_open = tree.splits[node] and level is not levels[-1]
            lines.append(f"{node} [{_node(model, node, is_open, leaves[node])}]")
            if node:
                label = _quoted(_branch(model, node), padded=True)
                lines.append(f"{tree.parents[node]} -> {node} [label={label}]")
            if is_open and (rest := tree.children[node] - MOST_BRANCHES) > 0:
                lines.append(f'more{node} [label="{rest:,} more branches", style="rounded,dashed"]')
                lines.append(f"{node} -> more{node}")
    return "\n".join([*lines, "}\n"])


def as_svg(model: Model, depth: int | None = None) -> str:
    import pygraphviz  # slow to load, and seldom needed

    dot = as_dot(model, depth)
    with _graphviz, pygraphviz.AGraph(string=dot) as graph:
        picture: bytes = graph.draw(format="svg", prog="dot")
    return picture.decode()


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
                f"depth is {tree.depths[-1]}."
            )
        levels.append(level)
    return levels


def _heaviest_children(model: Model, node: int) -> list[int]:
    by_weight = sorted(model.tree.children_of(node), key=lambda child: -model.tree.rows[child])
    return sorted(by_weight[:MOST_BRANCHES])


def _node(model: Model, node: int, is_open: bool, leaves: int) -> str:
    tree, answer = model.tree, model.answer(node)
    count = row_count(round(float(tree.rows[node]), 1))
    rows = f"{count:,} row{'' if count == 1 else 's'}"
    if is_open:
        return f"label={_quoted(model.features[tree.column[node]].name, rows)}"
    if isinstance(answer, str):
        share = float(node_probabilities(tree, np.array([node])).max())
        lines, fill = [answer, f"{percent(share)}, {rows}"], _tint(tree.value[node] * 0.382, share)
    else:
        spread = np.ptp(tree.value) or 1.0
        lines, fill = [short_number(answer), rows], _tint(0, (answer - tree.value.min()) / spread)
    if tree.splits[node]:
        label = _quoted(*lines, f"{leaves:,} leaves folded")
        return f'label={label}, fillcolor="{fill}", style="rounded,filled,dashed"'
    return f'label={_quoted(*lines)}, fillcolor="{fill}"'


def _tint(turn: float, strength: float) -> str:
    colour = colorsys.hls_to_rgb((0.58 + turn) % 1, 0.97 - 0.17 * strength, 0.65)
    return "#" + "".join(f"{round(255 * part):02x}" for part in colour)


def _branch(model: Model, node: int) -> str:
    """The condition without its column, which the node above it names."""
    *above, condition = (condition_of(model, step) for step in model.tree.path_to(node)[1:])
    may_be_unknown = all(step.unknown for step in above if step.feature is condition.feature)
    text = condition.text(MOST_LABELS, may_be_unknown).removeprefix(f"{condition.feature.name} ")
    return text.removeprefix("= ") if condition.op in ("=", "in") else text


def _quoted(*lines: str, padded: bool = False) -> str:
    """A label. Graphviz reads both backslash escapes and HTML entities in one."""
    shown = []
    for line in lines:
        line = _UNDRAWABLE.sub("\ufffd", line if len(line) <= 300 else line[:300] + "…")
        for part in textwrap.wrap(line, 40, break_long_words=False, break_on_hyphens=False):
            # Without a font for them, Graphviz takes wide characters for narrow ones.
            wide = sum(unicodedata.east_asian_width(c) in "WF" for c in part)
            pad = " " * (wide + padded)
            part = part.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
            shown.append(f"{pad}{part}{pad}")
    return '"' + "\\n".join(shown) + '"'
