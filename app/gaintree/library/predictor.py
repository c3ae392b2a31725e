"""The one prediction path: a loaded model, ready to answer encoded rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import orjson

from gaintree.domain.kernels.trees.checking import OUT_OF_RANGE_CELL
from gaintree.domain.kernels.trees.traversal import FORKED
from gaintree.domain.models.checking import OUT_OF_RANGE, Checker, Oddities
from gaintree.domain.models.explaining import Explainer, Row
from gaintree.domain.models.model import Model
from gaintree.domain.schema.rows import Encoded, RowEncoder
from gaintree.domain.trees.traversal import Answers, apply, node_probabilities, predict
from gaintree.domain.types import Floats, Ints, Json
from gaintree.tables.formats.typed_rows import TypedRows

_REPLY_BYTES = 4 * 2**20  # at most this much of ready-made answers is kept for a model
_CELLS_AT_ONCE = 100_000
_QUICK_STEPS = 3_000


class Batch(NamedTuple):
    """Encoded rows that have been checked against training."""

    values: Floats  # [features, rows]
    cell: Callable[[int, int], object]  # what was sent in a row for a feature
    oddities: Oddities


class Predictor:
    def __init__(self, model_id: str, model: Model) -> None:
        self.id, self.model = model_id, model
        self.encoder = RowEncoder(model.schema)
        self.width = max(len(model.features), len(model.classes), 1)  # cells of work for a row
        self.may_blend_widely = len(model.tree) > 200 and bool((model.tree.unknown % 1).any())
        self._answer_bytes = 150 + sum(len(label) + 20 for label in model.classes)
        self._replies: dict[int, bytes] = {}
        self._checker = Checker(model, model.required)
        self._with_other_threshold: Predictor | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.id, self.model)  # without the caches

    @cached_property
    def nbytes(self) -> int:
        """Roughly the memory that it holds once its caches have filled."""
        model = self.model
        labels = sum(
            400 + 4 * len(x) for f in (*model.features, model.target) for x in f.categories
        )
        replies = min(_REPLY_BYTES, len(model.tree) * self._answer_bytes)
        matrix = 8 * len(model.classes) ** 2
        return (
            2 * model.tree.nbytes + labels + replies + matrix + 1000 * len(model.columns) + 20_000
        )

    @cached_property
    def typed_rows(self) -> TypedRows:
        return TypedRows(self.model.schema)

    def deciding_at(self, threshold: float | None) -> "Predictor":
        """One with another threshold. Callers mostly keep to theirs, so the last is kept."""
        if threshold is None or threshold == self.model.decision.threshold:
            return self
        other = self._with_other_threshold
        if other is None or other.model.decision.threshold != threshold:
            other = self._with_other_threshold = type(self)(
                self.id, self.model.deciding_at(threshold)
            )
        return other

    def checked(self, encoded: Encoded) -> Batch:
        return Batch(*encoded, self._checker.check(encoded.values))

    def observe(self, batch: Batch) -> None:
        """Told of rows that are about to be answered. A server counts them."""

    def accept(self, encoded: Encoded) -> Batch:
        batch = self.checked(encoded)
        self.observe(batch)
        return batch

    def answers(self, batch: Batch, rows: Ints | None = None) -> Answers:
        answers = predict(self.model.tree, batch.values, rows, self.model.decision)
        _mark_out_of_range(batch, rows, answers.marks)
        return answers

    def reasons(self, batch: Batch, rows: Ints, answers: Answers) -> list[str]:
        explainer = Explainer(self.model)
        found = zip(rows.tolist(), answers.nodes.tolist(), answers.marks.tolist(), strict=True)
        return [
            explainer.reason(_row(batch, row, node, marks), answers.probabilities[at])
            if marks
            else explainer.plain_reason(node)
            for at, (row, node, marks) in enumerate(found)
        ]

    def predictions(self, batch: Batch, explain: bool, rows: Ints | None = None) -> list[bytes]:
        """A JSON object for each row. Those of plain rows depend only on the leaf, and are kept."""
        return self._assembled(batch, explain, rows, *self._apply(batch, rows))

    def quick_predictions(self, batch: Batch, requests: int) -> list[bytes] | None:
        """None if there are too many notes to write or branches to blend for an instant reply."""
        nodes, marks = self._apply(batch, None)
        if special := np.count_nonzero(marks):
            walked = (
                len(self.model.tree) // 20 if (marks & FORKED).any() else self.model.tree.depths[-1]
            )
            if special * (50 + walked) > _QUICK_STEPS * requests:
                return None
        return self._assembled(batch, False, None, nodes, marks)

    def _apply(self, batch: Batch, rows: Ints | None) -> tuple[Ints, Ints]:
        nodes, marks = apply(self.model.tree, batch.values, rows)
        _mark_out_of_range(batch, rows, marks)
        return nodes, marks

    def _assembled(
        self, batch: Batch, explain: bool, rows: Ints | None, nodes: Ints, marks: Ints
    ) -> list[bytes]:
        if explain:
            replies, special = [b""] * len(nodes), np.arange(len(nodes))
        else:
            replies, special = self._plain_replies(nodes.tolist()), marks.nonzero()[0]
        if len(special):
            chosen = special if rows is None else rows[special]
            for at, reply in zip(special.tolist(), self._full(batch, chosen, explain), strict=True):
                replies[at] = reply
        return replies

    def _plain_replies(self, nodes: list[int]) -> list[bytes]:
        known = self._replies
        try:
            return list(map(known.__getitem__, nodes))
        except KeyError:
            new = list(set(nodes) - known.keys())
        shares = node_probabilities(self.model.tree, np.array(new, np.int64))
        values = (
            self.model.decision.answers(shares)
            if self.model.classes
            else self.model.tree.value[new]
        )
        made = {
            node: orjson.dumps(self._answer(value, row))
            for node, value, row in zip(new, values.tolist(), shares.tolist(), strict=True)
        }
        if (len(known) + len(made)) * self._answer_bytes <= _REPLY_BYTES:
            known.update(made)
        return [made.get(node) or known[node] for node in nodes]

    def _answer(self, value: float, probabilities: Sequence[float]) -> Json:
        classes = self.model.classes
        if not classes:
            return {"value": float(value)}
        shares = dict(zip(classes, probabilities, strict=True))
        return {"value": classes[int(value)], "probabilities": shares}

    def _full(self, batch: Batch, rows: Ints, explain: bool) -> Iterator[bytes]:
        explainer = Explainer(self.model)
        size = _CELLS_AT_ONCE // (len(self.model.classes) + 1) + 1
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            answers = self.answers(batch, part)
            found = zip(part.tolist(), answers.nodes.tolist(), answers.marks.tolist(), strict=True)
            for at, (index, node, marks) in enumerate(found):
                row = _row(batch, index, node, marks)
                reply = self._answer(answers.values[at], answers.probabilities[at].tolist())
                if marks:
                    reply["notes"] = explainer.notes(row) + self._checker.range_notes(row.values)
                if explain:
                    reply["path"] = explainer.path(row)
                    reply["reason"] = explainer.reason(row, answers.probabilities[at])
                if explain and marks & FORKED:
                    reply["branches"] = explainer.branches(row)
                yield orjson.dumps(reply)


def _mark_out_of_range(batch: Batch, rows: Ints | None, marks: Ints) -> None:
    if batch.oddities.counts[OUT_OF_RANGE_CELL]:
        odd = batch.oddities.by_row
        marks |= (odd if rows is None else odd[rows]) & OUT_OF_RANGE


def _row(batch: Batch, index: int, node: int, marks: int) -> Row:
    return Row(batch.values[:, index], partial(batch.cell, index), node, marks)
