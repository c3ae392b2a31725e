"""One tree's predictions.

A row is *unusual* if a blank or a new category decided its way, or a value is out of range. Any
other row's prediction depends only on its leaf, so that leaf's JSON is written once and kept.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import orjson

from gaintree.domain.kernels.trees.checking import OUT_OF_RANGE_CELL, UNKNOWN_CELL
from gaintree.domain.kernels.trees.traversal import BLENDED
from gaintree.domain.models.explaining import Explainer, Row
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.models.unusual_cells import OUT_OF_RANGE, CellChecker
from gaintree.domain.progress import check_cancelled
from gaintree.domain.trees.traversal import apply
from gaintree.domain.types import Ints, Json
from gaintree.library.replies.writer import (
    CELLS_AT_ONCE,
    AnswerFormatter,
    Batch,
    set_fields,
    with_fields,
)
from gaintree.tables.writing import AddedColumn, Labels
from gaintree.types import Prediction

_CACHE_BYTES = 4 * 2**20  # for the leaves' answers, and as much again for their explanations
_CACHED_PATHS = 2048
_GAP = b"\0"  # stands for a row's value while a template is made; JSON never holds this byte

# Rough sizes in the caches, in bytes.
_ANSWER_BYTES, _CLASS_BYTES = 150, 20
_EXPLANATION_BYTES, _STEP_BYTES = 2000, 300

# Rough costs, in microseconds.
_UNUSUAL_ROW_COST, _UNUSUAL_STEP_COST, _UNUSUAL_EXPLAINED_STEP_COST = 10, 1, 4
_EXPLAINED_ROW_COST, _EXPLAINED_STEP_COST = 2, 1
_BLENDED_NODE_COST = 0.02


class _Template(NamedTuple):
    """A leaf's explained prediction, as JSON."""

    text: bytes  # with a %s for the row's value at each step of the path
    columns: list[int]  # of those steps


class TreeWriter:
    def __init__(self, model: Model, checker: CellChecker) -> None:
        self.model = model
        self.tree = model.tree
        self.checker = checker
        self.explanation_names = ["reason", "leaf"]
        self._formatter = AnswerFormatter(model.classes)
        self._explainer = Explainer(model)
        self._steps_to = lru_cache(_CACHED_PATHS)(self._explainer.steps)
        self._depth = self.tree.splits.depth
        self._may_blend = self.tree.splits.blends
        self._answer_bytes = _ANSWER_BYTES + sum(len(c) + _CLASS_BYTES for c in model.classes)
        self._cached_answers: dict[int, bytes] = {}
        self._templates: dict[int, _Template] = {}
        self._templates_bytes = 0

    @property
    def nbytes(self) -> int:
        answers = len(self.tree) * self._answer_bytes
        explanations = len(self.tree) * (_EXPLANATION_BYTES + _STEP_BYTES * self._depth)
        return min(answers, _CACHE_BYTES) + min(explanations, _CACHE_BYTES)

    def microseconds(self, batch: Batch, explain: bool) -> float:
        n_rows = batch.values.shape[1]
        step_cost = _UNUSUAL_EXPLAINED_STEP_COST if explain else _UNUSUAL_STEP_COST
        unusual_cost: float = _UNUSUAL_ROW_COST + step_cost * self._depth
        if self._may_blend and batch.unusual.counts[UNKNOWN_CELL]:
            unusual_cost += _BLENDED_NODE_COST * len(self.tree)
        cost = min(n_rows, sum(batch.unusual.counts)) * unusual_cost
        if explain:
            cost += n_rows * (_EXPLAINED_ROW_COST + _EXPLAINED_STEP_COST * self._depth)
        return cost

    def answers(self, batch: Batch, rows: Ints) -> PredictionArrays:
        return self.model.predictions(self.tree.outputs(batch.values, rows))

    def as_json(self, batch: Batch, rows: Ints, explain: bool) -> list[bytes]:
        nodes, flags = self._apply(batch, rows, explain)
        if explain:
            predictions = self._filled_templates(batch, rows, nodes.tolist(), flags.tolist())
        else:
            predictions = self._answers_as_json(nodes.tolist())
        if len(flags.nonzero()[0]) == 0:
            return predictions
        for place, row, answer in self._unusual_rows(batch, rows, nodes, flags):
            if row.flags & BLENDED:  # a blend is no one node's answer
                (written,) = self._formatter.as_json(answer)
            else:
                (written,) = self._answers_as_json([row.node])
            predictions[place] = with_fields(written, self._unusual_details(row, answer, explain))
        return predictions

    def as_objects(self, batch: Batch, rows: Ints, explain: bool) -> list[Prediction]:
        nodes, flags = self._apply(batch, rows, explain)
        predictions = self._formatter.as_objects(self.answers(batch, rows))
        if explain:
            self._explain_usual(predictions, batch, rows, nodes.tolist(), flags.tolist())
        for place, row, answer in self._unusual_rows(batch, rows, nodes, flags):
            details = self._unusual_details(row, answer, explain)
            if explain:
                _copy_paths(details)
            set_fields(predictions[place], details)
        return predictions

    def explanation_columns(self, batch: Batch, rows: Ints) -> Sequence[AddedColumn]:
        nodes, flags = self._apply(batch, rows, explain=True)
        # The rows of a leaf share one reason. An unusual row's own is put after all of those.
        leaves, codes = np.unique(np.where(flags, 0, nodes), return_inverse=True)
        reasons = [self._explainer.plain_reason(leaf) for leaf in leaves.tolist()]
        for place, row, answer in self._unusual_rows(batch, rows, nodes, flags):
            codes[place] = len(reasons)
            reasons.append(self._explainer.reason(row, answer.probabilities[0]))
        return [Labels(codes, reasons), nodes]

    def _apply(self, batch: Batch, rows: Ints, explain: bool) -> tuple[Ints, Ints]:
        """Where each row ends, and its flags. Only an unusual row has any."""
        nodes, flags = apply(self.tree.splits, batch.values, rows)
        if batch.unusual.counts[OUT_OF_RANGE_CELL]:
            flags |= batch.unusual.by_row[rows] & OUT_OF_RANGE
        if explain:
            flags |= self._explainer.flags(batch.values, rows, nodes)
        return nodes, flags

    def _unusual_rows(
        self, batch: Batch, rows: Ints, nodes: Ints, flags: Ints
    ) -> Iterator[tuple[int, Row, PredictionArrays]]:
        """Each with its place in `rows` and its own answer. Parts bound the answers' memory."""
        unusual = flags.nonzero()[0]
        size = CELLS_AT_ONCE // (len(self.model.classes) + 1) + 1
        for start in range(0, len(unusual), size):
            places = unusual[start : start + size]
            values, probabilities = self.answers(batch, rows[places])
            for number, place in enumerate(places.tolist()):
                check_cancelled()
                index = int(rows[place])
                as_sent = partial(batch.cell, index)
                row = Row(batch.values[:, index], as_sent, int(nodes[place]), int(flags[place]))
                own = slice(number, number + 1)
                yield place, row, PredictionArrays(values[own], probabilities[own])

    def _unusual_details(self, row: Row, answer: PredictionArrays, explain: bool) -> Json:
        explainer = self._explainer
        details: Json = {"notes": explainer.notes(row)}
        if row.flags & OUT_OF_RANGE:
            details["notes"] += self.checker.range_notes(row.values)
        if not details["notes"]:
            del details["notes"]
        if explain:
            reason = explainer.reason(row, answer.probabilities[0])
            details |= _explanation(explainer.path(row), reason, row.node)
            if row.flags & BLENDED:
                details["branches"] = explainer.branches(row)
        return details

    def _explain_usual(
        self,
        predictions: list[Prediction],
        batch: Batch,
        rows: Ints,
        nodes: list[int],
        flags: list[int],
    ) -> None:
        features = self.model.features
        by_row = batch.values.T[rows].tolist()
        for prediction, cells, leaf, flag in zip(predictions, by_row, nodes, flags, strict=True):
            if flag:
                continue
            path = [
                _copy_step(step, features[column].show(cells[column]))
                for column, step in self._steps_to(leaf)
            ]
            set_fields(prediction, _explanation(path, self._explainer.plain_reason(leaf), leaf))

    def _answers_as_json(self, nodes: list[int]) -> list[bytes]:
        cached = self._cached_answers
        try:
            return list(map(cached.__getitem__, nodes))
        except KeyError:
            new = list(set(nodes) - cached.keys())
        written = dict(zip(new, self._formatter.as_json(self._answers_at(new)), strict=True))
        if (len(cached) + len(written)) * self._answer_bytes <= _CACHE_BYTES:
            cached.update(written)
        return [written[node] if node in written else cached[node] for node in nodes]

    def _answers_at(self, nodes: list[int]) -> PredictionArrays:
        if not self.model.classes:
            return PredictionArrays(self.tree.answers.value[nodes], np.empty((len(nodes), 0)))
        return self.model.predictions(self.tree.probabilities(np.array(nodes)))

    def _filled_templates(
        self, batch: Batch, rows: Ints, nodes: list[int], flags: list[int]
    ) -> list[bytes]:
        """Explained predictions. Those of unusual rows are left empty."""
        features = self.model.features
        predictions = []
        for cells, node, flag in zip(batch.values.T[rows].tolist(), nodes, flags, strict=True):
            if flag:
                predictions.append(b"")
                continue
            text, columns = self._templates.get(node) or self._add_template(node)
            values = [orjson.dumps(features[column].show(cells[column])) for column in columns]
            predictions.append(text % tuple(values))
        return predictions

    def _add_template(self, leaf: int) -> _Template:
        steps = self._explainer.steps(leaf)
        path = [step | {"value": orjson.Fragment(_GAP)} for _, step in steps]
        (answer,) = self._formatter.as_json(self._answers_at([leaf]))
        text = with_fields(answer, _explanation(path, self._explainer.plain_reason(leaf), leaf))
        text = text.replace(b"%", b"%%").replace(_GAP, b"%s")
        if self._templates_bytes + len(text) > _CACHE_BYTES:
            self._templates = {}
            self._templates_bytes = 0
        template = _Template(text, [column for column, _ in steps])
        self._templates[leaf] = template
        self._templates_bytes += len(text)
        return template


def _explanation(path: list[Json], reason: str, leaf: int) -> Json:
    return {"path": path, "reason": reason, "leaf": leaf}


def _copy_paths(details: Json) -> None:
    """Give an explanation and its branches paths of their own, which a caller may change."""
    for holder in (details, *details.get("branches", ())):
        holder["path"] = [_copy_step(step, step["value"]) for step in holder["path"]]


def _copy_step(step: Json, value: object) -> Json:
    """The step with a row's value, and with none of the parts that the explainer keeps."""
    copy = step.copy()
    condition = copy["condition"] = step["condition"].copy()
    if isinstance(condition["value"], list):
        condition["value"] = condition["value"].copy()
    if step["distribution"] is not None:
        copy["distribution"] = step["distribution"].copy()
    copy["value"] = value
    return copy
