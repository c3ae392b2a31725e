"""Why a row got its answer."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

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

MOST_BRANCHES = 20
MOST_LABELS = 8
_CACHED_NODES = 2048


class Row(NamedTuple):
    """One row that has been sent down the tree."""

    values: Floats  # [columns]
    cell: Callable[[int], object]  # what was sent for a column
    node: int
    flags: int


class _Step(NamedTuple):
    """From a node's parent to the node."""

    column: int
    condition: Condition
    shown: Json  # as a path lists it, less a row's value


class Explainer:
    """Keeps what it has worked out for each node, since the rows of a batch share their paths."""

    def __init__(self, model: Model) -> None:
        self.model, self.tree, self.splits = model, model.tree, model.tree.splits
        remember = lru_cache(_CACHED_NODES)
        self._step, self._tested = remember(self._find_step), remember(self._find_tested)
        self.plain_reason = remember(self._find_plain_reason)

    def notes(self, row: Row) -> list[str]:
        """The unknown and never-seen values that steered the answer."""
        columns, ends, notes = self._tested(row.node), np.array([row.node]), {}
        if row.flags & BLENDED:
            ends, _, tests = self._blend(row)
            columns = tuple(c for c in tests.argsort(kind="stable").tolist() if tests[c] >= 0)
        for column in columns:
            name = quote(self.model.features[column].name)
            if math.isnan(row.values[column]):
                did = "blends its branches" if row.flags & BLENDED else "takes the usual side"
                notes[column] = f"{name} is unknown, so the answer {did}."
            elif self._is_never_seen(row, column):
                notes[column] = f"{name} is {self._sent(row, column)}, never seen in training."
        stopped_at = ends[self.splits.is_split[ends]]
        for column in set(self.splits.column[stopped_at].tolist()) - notes.keys():
            notes[column] = (
                f"{quote(self.model.features[column].name)} is {self._sent(row, column)}, "
                "which no training row brought this far, so the answer stops there."
            )
        return [notes[column] for column in columns if column in notes]

    def steps(self, end: int) -> list[tuple[int, Json]]:
        """The column and the step, less a row's value, of each node down to this one."""
        return [(step.column, step.shown) for step in map(self._step, self.splits.path_to(end)[1:])]

    def path(self, row: Row, end: int | None = None, start: int = 0) -> list[Json]:
        """The steps below `start`, down to `end` or else to where the row's one path ends."""
        steps = []
        for node in self.splits.path_to(row.node if end is None else end):
            if node > start:
                column, _, step = self._step(node)
                steps.append(step | {"value": self._shown(row, column)})
        return steps

    def branches(self, row: Row) -> list[Json]:
        """The heaviest branches of a blended row, each from where the path forks."""
        nodes, weights, _ = self._blend(row)
        heaviest = np.lexsort((nodes, -weights))[:MOST_BRANCHES]
        return [
            {
                "weight": round(weight, 6),
                "node": node,
                "value": self.model.answer(node),
                "path": self.path(row, node, start=row.node),
            }
            for node, weight in zip(
                nodes[heaviest].tolist(), weights[heaviest].tolist(), strict=True
            )
        ]

    def reason(self, row: Row, probabilities: Floats) -> str:
        """One sentence. Repeated tests of a column are one range."""
        if not row.flags:
            return self.plain_reason(row.node)
        clauses = []
        for name, bounds in self._bounds(row.node).items():
            column = self._columns[name]
            if math.isnan(row.values[column]):
                clauses.append(f"{name} is unknown")
            else:
                flag = self.model.features[column].flag
                is_new = self._is_never_seen(row, column) or (
                    flag and row.values[column] not in flag
                )
                clauses.append((bounds if is_new else bounds.plainly()).text(MOST_LABELS, False))
        if not self.splits.is_split[row.node]:
            return self._sentence(row.node, clauses, probabilities)
        column = int(self.splits.column[row.node])
        name = self.model.features[column].name
        if not row.flags & BLENDED:
            clauses.append(f"{name} = {self._shown(row, column)} has no branch of its own")
            return self._sentence(row.node, clauses, probabilities)
        unknown_shares = self.tree.counts.unknown_shares
        children = sorted(self.splits.children_of(row.node), key=lambda n: -unknown_shares[n])
        shares = [
            f"{self._step(child).condition.text(MOST_LABELS)} at {unknown_shares[child]:.0%}"
            for child in children[:MOST_LABELS]
        ]
        if len(children) > MOST_LABELS:
            shares.append(f"{len(children) - MOST_LABELS} more")
        clauses.append(f"{name} is unknown, which blends {joined(shares)}")
        return self._sentence(row.node, clauses, probabilities)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {self.model.features[column].name: column for column in self.model.required}

    def _find_plain_reason(self, node: int) -> str:
        bounds = self._bounds(node).values()
        return self._sentence(node, [each.plainly().text(MOST_LABELS, False) for each in bounds])

    def _sentence(self, node: int, clauses: list[str], probabilities: Floats | None = None) -> str:
        because = joined(clauses) if clauses else "the tree found no column worth testing"
        return f"{self.model.target.name} {self._claim(node, probabilities)} because {because}."

    def _claim(self, node: int, probabilities: Floats | None) -> str:
        model, unit = self.model, row_name(self.model, "training ")
        basis = counted(self.tree.counts.n_samples[node], unit)
        if not model.classes:
            answer, mean = map(short_number, (self.tree.answers.value[node], model.mean(node)))
            if mean != answer:
                basis += f", with a mean of {mean}"
            return f"is about {answer} (from {basis})"
        figures = class_figures(model, node, probabilities)
        if figures.is_unanimous:
            return f"is {figures.answer} (100%, from {basis})"
        return (
            f"is {figures.answer} ({chance_text(model, figures.label, figures.probability)}; "
            f"{figures.counts(unit)} {'was' if figures.class_count == 1 else 'were'} "
            f"{figures.label})"
        )

    def _bounds(self, end: int) -> dict[str, Bounds]:
        return bounds_of(self._step(node).condition for node in self.splits.path_to(end)[1:])

    def _find_step(self, node: int) -> _Step:
        condition = self.model.condition(node)
        step = {
            "condition": condition.as_json(),
            "node": node,
            "rows": row_count(self.tree.counts.n_samples[node]),
            "distribution": self.model.distribution(node),
        }
        return _Step(int(self.splits.column[self.splits.parents[node]]), condition, step)

    def _find_tested(self, end: int) -> tuple[int, ...]:
        columns = self.splits.column[self.splits.path_to(end)].tolist()
        return tuple(dict.fromkeys(column for column in columns if column >= 0))

    def _blend(self, row: Row) -> Blend:
        return self.tree.blend(np.ascontiguousarray(row.values).reshape(-1, 1), 0)

    def _is_never_seen(self, row: Row, column: int) -> bool:
        return not self.model.features[column].is_ordered and row.values[column] == NEVER_SEEN

    def _shown(self, row: Row, column: int) -> str | float | None:
        return shown_value(self.model.features[column], float(row.values[column]), row.cell, column)

    def _sent(self, row: Row, column: int) -> str:
        return quote(self._shown(row, column))


def shown_value(
    feature: Feature, value: float, cell: Callable[[int], object], column: int
) -> str | float | None:
    """An encoded value in the user's terms. One that was never seen is shown as it was sent."""
    if math.isnan(value):
        return None
    if value == NEVER_SEEN and not feature.is_ordered:
        return cell_text(cell(column))
    return feature.show(value)
