"""Why a row got its answer from a single tree."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np

from gaintree.domain.kernels.trees.traversal import BLENDED
from gaintree.domain.messages import joined, quote
from gaintree.domain.models.figures import (
    chance_text,
    class_figures,
    counted,
    row_name,
    short_number,
)
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.schema.features import NEVER_SEEN, Feature
from gaintree.domain.schema.text import cell_text
from gaintree.domain.trees.conditions import Bounds, Condition, bounds_of
from gaintree.domain.trees.tree import Blend
from gaintree.domain.types import Floats, Json
from gaintree.types.predictions import Branch, Step

MOST_BRANCHES = 20  # that are listed for a blended row
MOST_LABELS = 8  # in one clause of a reason
_CACHED_NODES = 2048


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
    condition: Condition
    step: Step  # its `value` is None, and is filled in for each row


class Explainer:
    """Keeps what it has worked out for each node, since the rows of a batch share their paths."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._splits = model.tree.splits
        self._counts = model.tree.counts
        self._edge = lru_cache(_CACHED_NODES)(self._find_edge)
        self._tested_columns = lru_cache(_CACHED_NODES)(self._find_tested_columns)
        self.plain_reason = lru_cache(_CACHED_NODES)(self._find_plain_reason)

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
            if math.isnan(row.values[column]):
                way = "blends its branches" if row.is_blended else "takes the usual side"
                remark = f"unknown, so the answer {way}"
            elif self._is_never_seen(row, column):
                remark = f"{quote(self._shown(row, column))}, never seen in training"
            elif column in stopping_columns:
                remark = (
                    f"{quote(self._shown(row, column))}, which no training row brought this far, "
                    "so the answer stops there"
                )
            else:
                continue
            notes.append(f"{quote(self._model.features[column].name)} is {remark}.")
        return notes

    # RENAME: this and `path` give `Step`s. Say so, with no cast, once the replies take those.
    def steps(self, end: int) -> list[tuple[int, Json]]:
        """The steps down to a node, each with the column whose value is to be filled in."""
        steps = [(edge.column, edge.step) for edge in self._edges_to(end)]
        return cast("list[tuple[int, Json]]", steps)

    def path(self, row: Row) -> list[Json]:
        """The steps from the root to where the row's one path ends."""
        return cast("list[Json]", self._steps_for(row, self._splits.path_to(row.node)[1:]))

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
        if not row.flags:
            return self.plain_reason(row.node)
        clauses = [self._clause(row, bounds) for bounds in self._bounds_to(row.node)]
        if self._splits.is_split[row.node]:
            clauses.append(self._fork_clause(row) if row.is_blended else self._stop_clause(row))
        return self._sentence(row.node, clauses, probabilities)

    def _find_plain_reason(self, node: int) -> str:
        """The reason of every row that reaches this node with no unusual value."""
        clauses = [
            bounds.simplified().text(MOST_LABELS, say_unknown=False)
            for bounds in self._bounds_to(node)
        ]
        return self._sentence(node, clauses)

    def _clause(self, row: Row, bounds: Bounds) -> str:
        feature = bounds.feature
        column = self._column_by_name[feature.name]
        value = row.values[column]
        if math.isnan(value):
            return f"{feature.name} is unknown"
        # The simpler wording is true only of values that training saw.
        is_new_to_flag = bool(feature.flag) and value not in feature.flag
        if not is_new_to_flag and not self._is_never_seen(row, column):
            bounds = bounds.simplified()
        return bounds.text(MOST_LABELS, say_unknown=False)

    def _stop_clause(self, row: Row) -> str:
        column = int(self._splits.column[row.node])
        name = self._model.features[column].name
        return f"{name} = {self._shown(row, column)} has no branch of its own"

    def _fork_clause(self, row: Row) -> str:
        shares = self._counts.unknown_shares
        children = sorted(self._splits.children_of(row.node), key=lambda child: -shares[child])
        parts = [
            f"{self._edge(child).condition.text(MOST_LABELS)} at {shares[child]:.0%}"
            for child in children[:MOST_LABELS]
        ]
        if len(children) > MOST_LABELS:
            parts.append(f"{len(children) - MOST_LABELS} more")
        name = self._model.features[self._splits.column[row.node]].name
        return f"{name} is unknown, which blends {joined(parts)}"

    def _sentence(self, node: int, clauses: list[str], probabilities: Floats | None = None) -> str:
        if self._model.classes:
            claim = self._class_claim(node, probabilities)
        else:
            claim = self._number_claim(node)
        because = joined(clauses) if clauses else "the tree found no column worth testing"
        return f"{self._model.target.name} is {claim} because {because}."

    def _class_claim(self, node: int, probabilities: Floats | None) -> str:
        figures = class_figures(self._model, node, probabilities)
        if figures.is_unanimous:
            return f"{figures.answer} (100%, from {self._training_rows(node)})"
        chance = chance_text(self._model, figures.label, figures.probability)
        rows = figures.counts(row_name(self._model, "training row"))
        verb = "was" if figures.class_count == 1 else "were"
        return f"{figures.answer} ({chance}; {rows} {verb} {figures.label})"

    def _number_claim(self, node: int) -> str:
        answer = short_number(self._model.tree.answers.value[node])
        mean = short_number(self._model.mean(node))
        basis = self._training_rows(node)
        if mean != answer:
            basis += f", with a mean of {mean}"
        return f"about {answer} (from {basis})"

    def _training_rows(self, node: int) -> str:
        return counted(self._counts.n_samples[node], row_name(self._model, "training row"))

    @cached_property
    def _column_by_name(self) -> dict[str, int]:
        return {self._model.features[column].name: column for column in self._model.required}

    def _steps_for(self, row: Row, nodes: list[int]) -> list[Step]:
        edges = map(self._edge, nodes)
        return [edge.step | {"value": self._shown(row, edge.column)} for edge in edges]

    def _edges_to(self, end: int) -> list[_Edge]:
        return list(map(self._edge, self._splits.path_to(end)[1:]))

    def _bounds_to(self, end: int) -> list[Bounds]:
        return list(bounds_of([edge.condition for edge in self._edges_to(end)]).values())

    def _find_edge(self, node: int) -> _Edge:
        condition = self._model.condition(node)
        step: Step = {
            "condition": condition.as_json(),
            "node": node,
            "rows": row_count(self._counts.n_samples[node]),
            "distribution": self._model.distribution(node),
            "value": None,
        }
        column = int(self._splits.column[self._splits.parents[node]])
        return _Edge(column, condition, step)

    def _find_tested_columns(self, end: int) -> tuple[int, ...]:
        """On the way to this node and at it, each once."""
        columns = self._splits.column[self._splits.path_to(end)].tolist()
        return tuple(dict.fromkeys(column for column in columns if column >= 0))

    def _blend(self, row: Row) -> Blend:
        as_table = np.ascontiguousarray(row.values).reshape(-1, 1)
        return self._model.tree.blend(as_table, row=0)

    def _is_never_seen(self, row: Row, column: int) -> bool:
        return not self._model.features[column].is_ordered and row.values[column] == NEVER_SEEN

    def _shown(self, row: Row, column: int) -> str | float | None:
        feature = self._model.features[column]
        return shown_value(feature, float(row.values[column]), row.cell, column)


def shown_value(
    feature: Feature, value: float, cell: Callable[[int], object], column: int
) -> str | float | None:
    """An encoded value in the user's terms. One that was never seen is shown as it was sent."""
    if math.isnan(value):
        return None
    if value == NEVER_SEEN and not feature.is_ordered:
        return cell_text(cell(column))
    return feature.show(value)
