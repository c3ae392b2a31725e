"""Why a row got its answer from a single tree."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.trees.traversal import BLENDED
from gaintree.domain.messages import joined, quote
from gaintree.domain.models.figures import (
    MOVED,
    chance_text,
    class_figures,
    counted,
    is_moved,
    row_name,
    short_number,
)
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.models.wording import Clause
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import cell_text
from gaintree.domain.trees.conditions import Bounds
from gaintree.domain.trees.tree import Blend
from gaintree.domain.types import Floats
from gaintree.types.predictions import Branch, Step

MOST_BRANCHES = 20  # that are listed for a blended row
MOST_LABELS = 8  # in one clause of a reason
_CACHED_NODES = 2048

# A row's categories that no training row at its leaf had, each as its column and its code.
Unseen = tuple[tuple[int, float], ...]


class Row(NamedTuple):
    """One row that has been sent down the tree."""

    values: Floats  # [columns]
    cell: Callable[[int], object]  # what was sent for a column
    node: int  # where its one path ends: at a leaf, where it forks, or where it has no branch
    flags: int  # none unless some value was unusual

    @property
    def is_blended(self) -> bool:
        return bool(self.flags & BLENDED)


class _Edge(NamedTuple):
    """From a node's parent to the node."""

    column: int
    said: Bounds  # as the step's text has it
    step: Step  # its `value` is None, and is filled in for each row


class _Rule(NamedTuple):
    """The reason of a leaf, in parts."""

    claim: str
    clauses: list[Clause]
    texts: list[str]  # of those clauses
    only_seen: list[tuple[int, frozenset[int]]]  # of those that have any, with their columns


class Explainer:
    """Keeps what it has worked out for each node, since the rows of a batch share their paths."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._splits = model.tree.splits
        self._counts = model.tree.counts
        self._wording = model.wording
        self._clauses = lru_cache(_CACHED_NODES)(self._wording.rule)
        self._edge = lru_cache(_CACHED_NODES)(self._find_edge)
        self._tested_columns = lru_cache(_CACHED_NODES)(self._find_tested_columns)
        self._rule = lru_cache(_CACHED_NODES)(self._find_rule)
        self.shared_reason = lru_cache(_CACHED_NODES)(self._find_shared_reason)

    def only_seen(self, leaf: int) -> list[tuple[int, frozenset[int]]]:
        """The columns in which a row may be `unseen_among` a leaf's categories, with those."""
        return self._rule(leaf).only_seen

    def notes(self, row: Row) -> list[str]:
        """The unknown and never-seen values that decided the row's way, from the root down."""
        if row.is_blended:
            ends, _, first_tests = self._blend(row)
            in_order = first_tests.argsort(kind="stable").tolist()
            columns = tuple(column for column in in_order if first_tests[column] >= 0)
        else:
            ends = np.array([row.node])
            columns = self._tested_columns(row.node)
        stopping_columns = set(self._splits.column[ends].tolist())  # a leaf's is -1
        notes = []
        for column in columns:
            if self._is_never_seen(row, column):
                remark = f"{quote(self._shown(row, column))}, never seen in training"
            elif math.isnan(row.values[column]):
                way = "blends its branches" if row.is_blended else "takes the usual side"
                remark = f"unknown, so the answer {way}"
            elif column in stopping_columns:
                remark = (
                    f"{quote(self._shown(row, column))}, which no training row brought this far, "
                    "so the answer stops there"
                )
            else:
                continue
            notes.append(f"{quote(self._model.features[column].name)} is {remark}.")
        return notes

    def step(self, node: int) -> Step:
        """The one that leads to a node, with no value."""
        return self._edge(node).step

    def steps(self, leaf: int, unseen: Unseen) -> list[tuple[int, Step]]:
        """Of rows with no unusual value, each with the column whose value is to be filled in."""
        values = dict(unseen)
        steps = []
        node = leaf
        while node:
            column, said, step = self._edge(node)
            if column in values:
                step = _with_own_text(step, said, values[column])
            steps.append((column, step))
            node = self._splits.parents.item(node)
        return steps[::-1]

    def path(self, row: Row) -> list[Step]:
        """The steps from the root to where the row's one path ends."""
        return self._steps_for(row, self._splits.path_to(row.node)[1:])

    def branches(self, row: Row) -> list[Branch]:
        """The heaviest branches of a blended row, each from where its path forks."""
        ends, weights, _ = self._blend(row)
        heaviest = np.lexsort((ends, -weights))[:MOST_BRANCHES]
        branches: list[Branch] = []
        for end, weight in zip(ends[heaviest].tolist(), weights[heaviest].tolist(), strict=True):
            below_fork = [node for node in self._splits.path_to(end) if node > row.node]
            branches.append(
                {
                    "weight": round(weight, 6),
                    "node": end,
                    "value": self._model.answer(end),
                    "path": self._steps_for(row, below_fork),
                }
            )
        return branches

    def reason(self, row: Row, probabilities: Floats) -> str:
        """One sentence. Repeated tests of a column are one range."""
        clauses = [self._clause_text(row, clause) for clause in self._clauses(row.node)]
        if self._splits.is_split[row.node]:
            clauses.append(self._fork_clause(row) if row.is_blended else self._stop_clause(row))
        return _sentence(self._claim(row.node, probabilities), clauses)

    def _find_shared_reason(self, leaf: int, unseen: Unseen) -> str:
        """The reason of every row that reaches this leaf with no unusual value."""
        rule, values = self._rule(leaf), dict(unseen)
        if not unseen:
            return _sentence(rule.claim, rule.texts)
        texts = rule.texts.copy()
        for place, clause in enumerate(rule.clauses):
            if clause.column in values and _is_left_out(clause.said, values[clause.column]):
                texts[place] = _left_out_clause(clause.said.feature, values[clause.column])
        return _sentence(rule.claim, texts)

    def _find_rule(self, leaf: int) -> _Rule:
        clauses = self._clauses(leaf)
        texts = [each.said.text(MOST_LABELS, say_unknown=False) for each in clauses]
        only_seen = [(c.column, c.only_seen) for c in clauses if c.only_seen is not None]
        return _Rule(self._claim(leaf), clauses, texts, only_seen)

    def _clause_text(self, row: Row, clause: Clause) -> str:
        column, feature = clause.column, clause.said.feature
        value = row.values.item(column)
        if math.isnan(value):
            return self._unknown_clause(row, column)
        if _is_left_out(clause.said, value):
            return _left_out_clause(feature, value)
        is_new_to_flag = bool(feature.flag) and value not in feature.flag
        is_new = is_new_to_flag or self._is_never_seen(row, column)
        bounds = clause.general if is_new else clause.said
        return bounds.text(MOST_LABELS, say_unknown=False)

    def _unknown_clause(self, row: Row, column: int) -> str:
        """An ordered category that was never seen has no place, so it counts as unknown."""
        name = self._model.features[column].name
        if self._is_never_seen(row, column):
            return f"{name} = {self._shown(row, column)} (never seen in training) counts as unknown"
        return f"{name} is unknown"

    def _stop_clause(self, row: Row) -> str:
        column = int(self._splits.column[row.node])
        name = self._model.features[column].name
        return f"{name} = {self._shown(row, column)} has no branch of its own"

    def _fork_clause(self, row: Row) -> str:
        shares = self._counts.unknown_shares
        children = sorted(self._splits.children_of(row.node), key=lambda child: -shares[child])
        parts = [
            f"{self._edge(child).said.text(MOST_LABELS)} at {shares[child]:.0%}"
            for child in children[:MOST_LABELS]
        ]
        if len(children) > MOST_LABELS:
            parts.append(f"{len(children) - MOST_LABELS} more")
        unknown = self._unknown_clause(row, int(self._splits.column[row.node]))
        return f"{unknown}, which blends {joined(parts)}"

    def _claim(self, node: int, probabilities: Floats | None = None) -> str:
        if self._model.classes:
            answer, basis = self._class_claim(node, probabilities)
        else:
            answer, basis = self._number_claim(node)
        if is_moved(self._model, node):
            basis += f"; {MOVED}"
        return f"{self._model.target.name} is {answer} ({basis})"

    def _class_claim(self, node: int, probabilities: Floats | None) -> tuple[str, str]:
        """The answer, and what it rests on."""
        figures = class_figures(self._model, node, probabilities)
        if figures.is_unanimous:
            return figures.answer, f"100%, from {self._training_rows(node)}"
        chance = chance_text(self._model, figures.label, figures.probability)
        rows = figures.counts(row_name(self._model, "training row"))
        verb = "was" if figures.class_count == 1 else "were"
        return figures.answer, f"{chance}; {rows} {verb} {figures.label}"

    def _number_claim(self, node: int) -> tuple[str, str]:
        answer = short_number(self._model.tree.answers.value[node])
        mean = short_number(self._model.mean(node))
        basis = self._training_rows(node)
        if mean != answer:
            basis += f", with a mean of {mean}"
        return f"about {answer}", f"from {basis}"

    def _training_rows(self, node: int) -> str:
        return counted(self._counts.n_samples[node], row_name(self._model, "training row"))

    def _steps_for(self, row: Row, nodes: list[int]) -> list[Step]:
        return [self._step_for(row, self._edge(node)) for node in nodes]

    def _step_for(self, row: Row, edge: _Edge) -> Step:
        step = edge.step | {"value": self._shown(row, edge.column)}
        return _with_own_text(step, edge.said, row.values.item(edge.column))

    def _find_edge(self, node: int) -> _Edge:
        said = self._wording.step(node)
        step: Step = {
            "condition": self._wording.as_json(node, said),
            "node": node,
            "rows": row_count(self._counts.n_samples.item(node)),
            "distribution": self._model.distribution(node),
            "value": None,
        }
        column = self._splits.column.item(self._splits.parents.item(node))
        return _Edge(column, said, step)

    def _find_tested_columns(self, end: int) -> tuple[int, ...]:
        """On the way to this node and at it, each once."""
        columns = self._splits.column[self._splits.path_to(end)].tolist()
        return tuple(dict.fromkeys(column for column in columns if column >= 0))

    def _blend(self, row: Row) -> Blend:
        as_table = np.ascontiguousarray(row.values).reshape(-1, 1)
        return self._model.tree.blend(as_table, row=0)

    def _is_never_seen(self, row: Row, column: int) -> bool:
        value = row.values.item(column)
        return not value >= 0 and self._model.features[column].is_never_seen(value)

    def _shown(self, row: Row, column: int) -> str | float | None:
        feature = self._model.features[column]
        return shown_value(feature, row.values.item(column), row.cell, column)


def unseen_among(only_seen: list[tuple[int, frozenset[int]]], cells: list[float]) -> Unseen:
    """Of a row with no unusual value."""
    unseen: Unseen = ()
    for column, codes in only_seen:
        if cells[column] not in codes:
            unseen += ((column, cells[column]),)
    return unseen


def _sentence(claim: str, clauses: list[str]) -> str:
    because = joined(clauses) if clauses else "the tree found no column worth testing"
    return f"{claim} because {because}."


def _is_left_out(said: Bounds, value: float) -> bool:
    """Whether the value is a category of the training table that these words do not cover."""
    if not (said.lists_labels and value >= 0):
        return False
    label = said.feature.categories[int(value)]
    if said.allowed is None:
        return not said.takes_known or label in said.excluded
    return not said.takes_known or label not in said.allowed


def _left_out_clause(feature: Feature, value: float) -> str:
    return f"{feature.name} = {feature.show(value)} (which no training row here had)"


def _with_own_text(step: Step, said: Bounds, value: float) -> Step:
    """The step, naming the row's own category if its text leaves that out."""
    if not _is_left_out(said, value):
        return step
    text = f"{said.feature.name} = {said.feature.show(value)}"
    return step | {"condition": step["condition"] | {"text": text}}


def shown_value(
    feature: Feature, value: float, cell: Callable[[int], object], column: int
) -> str | float | None:
    """An encoded value in the user's terms. One that was never seen is shown as it was sent."""
    if value >= 0:  # nearly all are, and this is quick to ask
        return feature.show(value)
    if feature.is_never_seen(value):
        return cell_text(cell(column))
    return None if math.isnan(value) else feature.show(value)
