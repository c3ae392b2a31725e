"""The one prediction path: a loaded model, ready to answer encoded rows."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import orjson

from gaintree.domain.kernels.trees.traversal import FORKED
from gaintree.domain.models.explaining import Explainer, Row
from gaintree.domain.models.model import Model
from gaintree.domain.schema.rows import Encoded, RowEncoder
from gaintree.domain.trees.traversal import Answers, apply, node_probabilities, predict
from gaintree.domain.types import Ints, Json
from gaintree.tables.formats.typed_rows import TypedRows

_REPLY_BYTES = 4 * 2**20  # at most this much of ready-made answers is kept for a model
_CELLS_AT_ONCE = 100_000
_QUICK_STEPS = 3_000


class Predictor:
    def __init__(self, model_id: str, model: Model) -> None:
        self.id, self.model = model_id, model
        self.encoder = RowEncoder(model.schema)
        self.width = max(len(model.features), len(model.classes), 1)  # cells of work for a row
        self.may_blend_widely = len(model.tree) > 200 and bool((model.tree.unknown % 1).any())
        self._answer_bytes = 150 + sum(len(label) + 20 for label in model.classes)
        self._replies: dict[int, bytes] = {}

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

    def observe(self, encoded: Encoded) -> None:
        """Told of rows that are about to be answered. A server counts them."""

    def answers(self, encoded: Encoded, rows: Ints | None = None) -> Answers:
        return predict(self.model.tree, encoded.values, rows)

    def reasons(self, encoded: Encoded, rows: Ints, answers: Answers) -> list[str]:
        explainer = Explainer(self.model)
        found = zip(rows.tolist(), answers.nodes.tolist(), answers.marks.tolist(), strict=True)
        return [
            self._reason(explainer, _row(encoded, row, node, marks), answers, at)
            if marks
            else explainer.plain_reason(node)
            for at, (row, node, marks) in enumerate(found)
        ]

    def predictions(self, encoded: Encoded, explain: bool, rows: Ints | None = None) -> list[bytes]:
        """A JSON object for each row. Those of plain rows depend only on the leaf, and are kept."""
        return self._assembled(
            encoded, explain, rows, *apply(self.model.tree, encoded.values, rows)
        )

    def quick_predictions(self, encoded: Encoded, requests: int) -> list[bytes] | None:
        """None if there are too many notes to write or branches to blend for an instant reply."""
        nodes, marks = apply(self.model.tree, encoded.values)
        if special := np.count_nonzero(marks):
            walked = len(self.model.tree) if (marks & FORKED).any() else self.model.tree.depths[-1]
            if special * (50 + walked) > _QUICK_STEPS * requests:
                return None
        return self._assembled(encoded, False, None, nodes, marks)

    def _assembled(
        self, encoded: Encoded, explain: bool, rows: Ints | None, nodes: Ints, marks: Ints
    ) -> list[bytes]:
        if explain:
            replies, special = [b""] * len(nodes), np.arange(len(nodes))
        else:
            replies, special = self._plain_replies(nodes.tolist()), marks.nonzero()[0]
        if len(special):
            chosen = special if rows is None else rows[special]
            for at, reply in zip(
                special.tolist(), self._full(encoded, chosen, explain), strict=True
            ):
                replies[at] = reply
        return replies

    def _plain_replies(self, nodes: list[int]) -> list[bytes]:
        known = self._replies
        try:
            return list(map(known.__getitem__, nodes))
        except KeyError:
            new = list(set(nodes) - known.keys())
        shares = node_probabilities(self.model.tree, np.array(new, np.int64))
        made = {
            node: orjson.dumps(self._answer(self.model.tree.value[node], row))
            for node, row in zip(new, shares.tolist(), strict=True)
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

    def _full(self, encoded: Encoded, rows: Ints, explain: bool) -> Iterator[bytes]:
        explainer = Explainer(self.model)
        size = _CELLS_AT_ONCE // (len(self.model.classes) + 1) + 1
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            answers = self.answers(encoded, part)
            found = zip(part.tolist(), answers.nodes.tolist(), answers.marks.tolist(), strict=True)
            for at, (index, node, marks) in enumerate(found):
                row = _row(encoded, index, node, marks)
                reply = self._answer(answers.values[at], answers.probabilities[at].tolist())
                if marks:
                    reply["notes"] = explainer.notes(row)
                if explain:
                    reply["path"] = explainer.path(row)
                    reply["reason"] = self._reason(explainer, row, answers, at)
                if explain and marks & FORKED:
                    reply["branches"] = explainer.branches(row)
                yield orjson.dumps(reply)

    def _reason(self, explainer: Explainer, row: Row, answers: Answers, at: int) -> str:
        value, classes = float(answers.values[at]), self.model.classes
        if not classes:
            return explainer.reason(row, value, 0.0)
        return explainer.reason(row, classes[int(value)], answers.probabilities[at, int(value)])


def _row(encoded: Encoded, index: int, node: int, marks: int) -> Row:
    return Row(encoded.values[:, index], partial(encoded.cell, index), node, marks)
