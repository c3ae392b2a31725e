"""The tree as indented text, and as one rule for each leaf."""

import re
from typing import NamedTuple

from gaintree.domain.models.figures import (
    MOVED,
    chance_text,
    class_figures,
    counted,
    is_moved,
    risk_text,
    row_name,
    short_count,
)
from gaintree.domain.models.members import MemberModel
from gaintree.domain.models.model import Model
from gaintree.domain.models.wording import Band
from gaintree.domain.trees.conditions import Bounds, narrowed

DEEPEST_INDENT = 40  # further down, a line states its depth, or a long chain would be all bars
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f]")


class _Line(NamedTuple):
    band: Band
    depth: int
    never_unknown: frozenset[str]  # the columns whose unknown values took another branch above


class _Path(NamedTuple):
    """From the root to a node. The rest are by column."""

    node: int
    bounds: dict[str, Bounds]
    first_tests: dict[str, int]
    clauses: dict[str, str | None]  # None for categories, which are worded at the leaf


def as_text(model: Model) -> str:
    """A line for each branch, depth first."""
    splits = model.tree.splits
    if len(splits) == 1:
        return _joined_lines([_leaf_text(model, 0) + _remark(model, 0)])
    lines = []
    pending = _lines_under(model, 0, depth=0, never_unknown=frozenset())
    while pending:
        (node, bounds), depth, never_unknown = pending.pop()
        name = bounds.feature.name
        line = _indent(depth) + bounds.text(say_unknown=name not in never_unknown)
        if not splits.is_split[node]:
            lines.append(f"{line}: {_leaf_text(model, node)}{_remark(model, node)}")
            continue
        lines.append(line)
        if not bounds.takes_unknown:
            never_unknown |= {name}
        pending += _lines_under(model, node, depth + 1, never_unknown)
    return _joined_lines(lines)


def as_rules(model: Model) -> str:
    """The rules that cover most rows come first."""
    premises, n_samples = _premises(model), model.tree.counts.n_samples.tolist()
    rules = [
        f"IF {premises[leaf]} THEN {model.target.name} = {_answer_text(model, leaf)} "
        f"({_support_text(model, leaf)}){_remark(model, leaf)}"
        for leaf in sorted(premises, key=lambda leaf: -n_samples[leaf])
    ]
    return _joined_lines(rules)


def _lines_under(
    model: Model, split: int, depth: int, never_unknown: frozenset[str]
) -> list[_Line]:
    """The last first, for a stack."""
    return [_Line(band, depth, never_unknown) for band in reversed(model.wording.bands(split))]


def _remark(model: Model, leaf: int) -> str:
    return f" [{MOVED}]" if is_moved(model, leaf) else ""


def _indent(depth: int) -> str:
    if depth <= DEEPEST_INDENT:
        return "|   " * depth
    return "|   " * DEEPEST_INDENT + f"[{depth}] "


def _leaf_text(model: Model, leaf: int) -> str:
    """Its risk; or else its answer, its training rows and how many of them it gets wrong."""
    if model.leads_with_risk:
        figures = class_figures(model, leaf)
        return f"{risk_text(model, figures)} ({figures.counts(row_name(model))}) → {figures.answer}"
    answer = _answer_text(model, leaf)
    n_samples = model.tree.counts.n_samples.item(leaf)
    distribution = model.distribution(leaf)
    n_wrong = 0 if distribution is None else short_count(n_samples - distribution.get(answer, 0))
    if n_wrong:
        return f"{answer} ({short_count(n_samples)}/{n_wrong})"
    return f"{answer} ({short_count(n_samples)})"


def _answer_text(model: Model, leaf: int) -> str:
    answer = model.answer(leaf)
    if isinstance(answer, str):
        return answer
    # A mean can be checked against the table, so it keeps more digits than an estimate does.
    is_own_mean = model.mean(leaf) == answer and not isinstance(model, MemberModel)
    return f"{answer:.10g}" if is_own_mean else f"{answer:.6g}"


def _premises(model: Model) -> dict[int, str]:
    """By leaf, depth first: all that its path asks, in one clause for each column."""
    splits = model.tree.splits
    if len(splits) == 1:
        return {0: "true"}
    premises = {}
    pending = [_Path(0, {}, {}, {})]
    while pending:
        path = pending.pop()
        if not splits.is_split[path.node]:
            premises[path.node] = _premise(model, path)
            continue
        name, first_tests = model.tested_feature(path.node).name, path.first_tests
        if name not in first_tests:
            first_tests = first_tests | {name: path.node}
        for child in reversed(splits.children_of(path.node)):
            bounds = narrowed(path.bounds, model.wording.condition(child))
            clause = None if bounds[name].lists_labels else bounds[name].simplified().text()
            pending.append(_Path(child, bounds, first_tests, path.clauses | {name: clause}))
    return premises


def _premise(model: Model, path: _Path) -> str:
    clauses = []
    for name, clause in path.clauses.items():
        if clause is None:
            said = model.wording.simplified(path.bounds[name], path.first_tests[name], path.node)
            clause = said.text()
        clauses.append(clause)
    return " AND ".join(clauses)


def _support_text(model: Model, leaf: int) -> str:
    """The training rows behind a rule, and how well they agree."""
    counts, unit = model.tree.counts, row_name(model)
    if model.classes and not isinstance(model, MemberModel):
        figures = class_figures(model, leaf)
        if figures.is_unanimous:
            return f"{counted(figures.n_samples, unit)}, confidence 100%"
        return f"{chance_text(model, figures.label, figures.probability)}; {figures.counts(unit)}"
    rows = counted(counts.n_samples.item(leaf), unit)
    if isinstance(model, MemberModel):
        return rows
    mean, answer = model.mean(leaf), model.answer(leaf)
    spread = f"{counts.impurity.item(leaf) ** 0.5:.4g}"
    if mean == answer or f"{mean:.4g}" == f"{answer:.4g}":
        return f"{rows}, spread {spread}"
    return f"{rows}, mean {mean:.4g}, spread {spread}"


def _joined_lines(lines: list[str]) -> str:
    return "\n".join(map(_escaped, lines)) + "\n"


def _escaped(line: str) -> str:
    """Line breaks and terminal codes in a label are shown, not obeyed."""
    if line.isprintable():
        return line
    return _CONTROL_CHARACTER.sub(lambda found: found[0].encode("unicode_escape").decode(), line)
