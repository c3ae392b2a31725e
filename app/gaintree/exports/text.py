"""The tree as indented text, and as one rule for each leaf."""

from collections.abc import Iterator

from gaintree.domain.models.figures import (
    chance_text,
    class_figures,
    counted,
    risk_text,
    row_name,
)
from gaintree.domain.models.members import MemberModel
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.trees.conditions import Bounds, narrowed

DEEPEST_INDENT = 40  # further down, a line states its depth, or a long chain would be all bars


def as_text(model: Model) -> str:
    """A leaf shows its risk, or else its training rows and how many of them it gets wrong."""
    tree = model.tree
    if len(tree) == 1:
        return f"{_one_line(_leaf(model, 0))}\n"
    lines = []
    pending = [(child, frozenset[str]()) for child in reversed(tree.splits.children_of(0))]
    while pending:
        node, known = pending.pop()  # `known`: the columns whose unknown values went elsewhere
        condition = model.condition(node)
        name = condition.feature.name
        depth = int(tree.splits.depths[node]) - 1
        indent = "|   " * min(depth, DEEPEST_INDENT) + f"[{depth}] " * (depth > DEEPEST_INDENT)
        line = indent + condition.text(say_unknown=name not in known)
        lines.append(
            _one_line(line if tree.splits.is_split[node] else f"{line}: {_leaf(model, node)}")
        )
        known = known if condition.unknown or name in known else known | {name}
        pending += [(child, known) for child in reversed(tree.splits.children_of(node))]
    return "\n".join(lines) + "\n"


def as_rules(model: Model) -> str:
    """The rules that cover most rows come first."""
    tree = model.tree
    rules = sorted(_leaf_tests(model), key=lambda rule: -tree.counts.n_samples[rule[0]])
    lines = (
        f"IF {tests or 'true'} THEN {model.target.name} = {_answer(model, leaf)} "
        f"({_support(model, leaf)})"
        for leaf, tests in rules
    )
    return "\n".join(map(_one_line, lines)) + "\n"


def _support(model: Model, leaf: int) -> str:
    unit = row_name(model)
    basis = counted(model.tree.counts.n_samples[leaf], unit)
    if isinstance(model, MemberModel):
        return basis
    if not model.classes:
        mean, spread = model.mean(leaf), model.tree.counts.impurity[leaf] ** 0.5
        own = f", mean {mean:.4g}" * (f"{mean:.4g}" != f"{model.answer(leaf):.4g}")
        return f"{basis}{own}, spread {spread:.4g}"
    figures = class_figures(model, leaf)
    if figures.is_unanimous:
        return f"{basis}, confidence 100%"
    return f"{chance_text(model, figures.label, figures.probability)}; {figures.counts(unit)}"


def _leaf_tests(model: Model) -> Iterator[tuple[int, str]]:
    pending: list[tuple[int, dict[str, Bounds], dict[str, str]]] = [(0, {}, {})]
    while pending:
        node, bounds, tests = pending.pop()
        if not model.tree.splits.is_split[node]:
            yield node, " AND ".join(tests.values())
        for child in reversed(model.tree.splits.children_of(node)):
            condition = model.condition(child)
            name, own = condition.feature.name, narrowed(bounds, condition)
            pending.append((child, own, tests | {name: own[name].plainly().text()}))


def _answer(model: Model, node: int) -> str:
    answer = model.answer(node)
    if isinstance(answer, str):
        return answer
    is_own_mean = model.mean(node) == answer and not isinstance(model, MemberModel)
    return f"{answer:.{10 if is_own_mean else 6}g}"


def _leaf(model: Model, node: int) -> str:
    if model.leads_with_risk:
        figures = class_figures(model, node)
        return f"{risk_text(model, figures)} ({figures.counts(row_name(model))}) → {figures.answer}"
    rows = float(model.tree.counts.n_samples[node])
    right = (model.distribution(node) or {}).get(_answer(model, node), 0) if model.classes else rows
    counts = [row_count(round(count, 2)) for count in (rows, rows - right)]
    return f"{_answer(model, node)} ({counts[0]}{f'/{counts[1]}' if counts[1] else ''})"


def _one_line(text: str) -> str:
    """Line breaks and terminal codes in a label are shown, not obeyed."""
    if text.isprintable():
        return text
    return "".join(repr(c)[1:-1] if c < " " or "\x7f" <= c <= "\x9f" else c for c in text)
