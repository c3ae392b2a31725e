"""Why a row got its answer."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.trees.traversal import FORKED
from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.schema.features import NEVER_SEEN
from gaintree.domain.schema.text import cell_text
from gaintree.domain.trees.conditions import Bounds, Condition, narrowed
from gaintree.domain.trees.traversal import blends, node_probabilities
from gaintree.domain.types import Floats, Json

MOST_BRANCHES = 20
MOST_LABELS = 8
_CACHED_NODES = 2048


class Row(NamedTuple):
    """One row that has been sent down the tree."""

    values: Floats  # [columns]
    cell: Callable[[int], object]  # what was sent for a column
    node: int
    marks: int


class Explainer:
    """Keeps what it has worked out for each node, since the rows of a batch share their paths."""

    def __init__(self, model: Model) -> None:
        self.model, self.tree = model, model.tree
        remember = lru_cache(_CACHED_NODES)
        self._step, self._tested = remember(self._find_step), remember(self._find_tested)
        self.plain_reason = remember(self._find_plain_reason)

    def notes(self, row: Row) -> list[str]:
        """The unknown and never-seen values that steered the answer."""
        notes: dict[int, str] = {}
        for end in [node for node, _ in self._branches(row)] or [row.node]:
            for column in self._tested(end):
                name = quote(self.model.features[column].name)
                if math.isnan(row.values[column]):
                    did = "blends its branches" if row.marks & FORKED else "takes the usual side"
                    notes[column] = f"{name} is unknown, so the answer {did}."
                elif self._is_never_seen(row, column):
                    notes[column] = f"{name} is {self._sent(row, column)}, never seen in training."
            if self.tree.splits[end] and (column := int(self.tree.column[end])) not in notes:
                notes[column] = (
                    f"{quote(self.model.features[column].name)} is {self._sent(row, column)}, "
                    "which no training row brought this far, so the answer stops there."
                )
        return list(notes.values())

    def path(self, row: Row, end: int | None = None, start: int = 0) -> list[Json]:
        """The steps below `start`, down to `end` or else to where the row's one path ends."""
        steps = []
        for node in self.tree.path_to(row.node if end is None else end):
            if node > start:
                column, _, step = self._step(node)
                steps.append(step | {"value": self._shown(row, column)})
        return steps

    def branches(self, row: Row) -> list[Json]:
        """The heaviest branches of a blended row, each from where the path forks."""
        return [
            {
                "weight": round(weight, 6),
                "node": node,
                "value": self.model.answer(node),
                "path": self.path(row, node, start=row.node),
            }
            for node, weight in self._branches(row)[:MOST_BRANCHES]
        ]

    def reason(self, row: Row, answer: str | float, probability: float) -> str:
        """One sentence. Repeated tests of a column are one range."""
        if not row.marks:
            return self.plain_reason(row.node)
        clauses = []
        for name, bounds in self._bounds(row.node).items():
            column = self._columns[name]
            if math.isnan(row.values[column]):
                clauses.append(f"{name} is unknown")
            else:
                clauses.append(bounds.text(MOST_LABELS, say_unknown=False))
        if not self.tree.splits[row.node]:
            return self._sentence(answer, probability, clauses, row.node)
        column = int(self.tree.column[row.node])
        name = self.model.features[column].name
        if not row.marks & FORKED:
            clauses.append(f"{name} = {self._shown(row, column)} has no branch of its own")
            return self._sentence(answer, probability, clauses, row.node)
        children = sorted(self.tree.children_of(row.node), key=lambda n: -self.tree.unknown[n])
        shares = [
            f"{self._step(child)[1].text(MOST_LABELS)} at {self.tree.unknown[child]:.0%}"
            for child in children[:MOST_LABELS]
        ]
        if len(children) > MOST_LABELS:
            shares.append(f"{len(children) - MOST_LABELS} more")
        clauses.append(f"{name} is unknown, which blends {_joined(shares)}")
        return self._sentence(answer, probability, clauses, row.node)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {self.model.features[column].name: column for column in self.model.required}

    def _find_plain_reason(self, node: int) -> str:
        clauses = [
            x.among_seen().text(MOST_LABELS, say_unknown=False) for x in self._bounds(node).values()
        ]
        probability = node_probabilities(self.tree, np.array([node])).max(initial=0)
        return self._sentence(self.model.answer(node), probability, clauses, node)

    def _sentence(
        self, answer: str | float, probability: float, clauses: list[str], node: int
    ) -> str:
        rows = row_count(round(self.tree.n_samples[node], 1))
        basis = f"{rows:,} training row{'' if rows == 1 else 's'}"
        if isinstance(answer, str):
            claim = f"is {answer} ({percent(probability)}, from {basis})"
        else:
            claim = f"is about {short_number(answer)} (from {basis})"
        because = _joined(clauses) if clauses else "the tree found no column worth testing"
        return f"{self.model.target.name} {claim} because {because}."

    def _bounds(self, end: int) -> dict[str, Bounds]:
        bounds: dict[str, Bounds] = {}
        for node in self.tree.path_to(end)[1:]:
            bounds = narrowed(bounds, self._step(node)[1])
        return bounds

    def _find_step(self, node: int) -> tuple[int, Condition, Json]:
        condition = self.model.condition(node)
        step = {
            "condition": condition.as_json(),
            "node": node,
            "rows": row_count(self.tree.n_samples[node]),
            "distribution": self.model.distribution(node),
        }
        return int(self.tree.column[self.tree.parents[node]]), condition, step

    def _find_tested(self, end: int) -> tuple[int, ...]:
        columns = self.tree.column[self.tree.path_to(end)].tolist()
        return tuple(dict.fromkeys(column for column in columns if column >= 0))

    def _branches(self, row: Row) -> list[tuple[int, float]]:
        if not row.marks & FORKED:
            return []
        values = np.ascontiguousarray(row.values).reshape(-1, 1)
        found = [
            pair
            for _, nodes, weights in blends(self.tree, values, np.array([0]), np.array([row.node]))
            for pair in zip(nodes.tolist(), weights.tolist(), strict=True)
        ]
        return sorted(found, key=lambda pair: (-pair[1], pair[0]))

    def _is_never_seen(self, row: Row, column: int) -> bool:
        return not self.model.features[column].is_ordered and row.values[column] == NEVER_SEEN

    def _shown(self, row: Row, column: int) -> str | float | None:
        if math.isnan(row.values[column]):
            return None
        if self._is_never_seen(row, column):
            cell = row.cell(column)
            return cell_text(cell) if isinstance(cell, str | int | float) else str(cell)
        return self.model.features[column].show(float(row.values[column]))

    def _sent(self, row: Row, column: int) -> str:
        return quote(self._shown(row, column))


def percent(share: float) -> str:
    """A share that rounds to neither all nor nothing unless it is."""
    if 0.995 <= share < 1:
        return "over 99%"
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def short_number(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e15 else f"{number:.4g}"


def _joined(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
