"""One tree's predictions. That of a plain row depends only on its leaf, so it is written once."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import orjson

from gaintree.domain.kernels.trees.checking import OUT_OF_RANGE_CELL, UNKNOWN_CELL
from gaintree.domain.kernels.trees.traversal import BLENDED
from gaintree.domain.models.checking import OUT_OF_RANGE, Checker
from gaintree.domain.models.explaining import Explainer, Row
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.trees.traversal import apply
from gaintree.domain.types import Ints, Json
from gaintree.library.replies.writer import (
    CELLS_AT_ONCE,
    Batch,
    Column,
    Openings,
    as_template,
)
from gaintree.tables.writing import Labels

_KEPT_BYTES = 4 * 2**20  # at most this much of ready-made replies is kept, plain and explained each


class _Explained(NamedTuple):
    template: bytes  # with a place for the row's value at each step
    columns: list[int]  # of those steps


class TreeWriter:
    def __init__(self, model: Model, checker: Checker) -> None:
        self.model, self.tree, self.checker = model, model.tree, checker
        self.reason_columns = ["reason", "leaf"]
        self._openings, self._explainer = Openings(model), Explainer(model)
        self._depth, self._may_blend = self.tree.splits.depth, self.tree.splits.blends
        self._answer_bytes = 150 + sum(len(label) + 20 for label in model.classes)
        self._plain: dict[int, bytes] = {}
        self._explained: dict[int, _Explained] = {}
        self._explained_bytes = 0

    @property
    def nbytes(self) -> int:
        each = (self._answer_bytes, 2000 + 300 * self._depth)
        return sum(min(_KEPT_BYTES, len(self.tree) * size) for size in each)

    def work(self, batch: Batch, explain: bool) -> float:
        rows, odd = batch.values.shape[1], batch.unusual.counts
        blending = len(self.tree) / 50 if self._may_blend and odd[UNKNOWN_CELL] else 0
        special = min(rows, sum(odd)) * (10 + self._depth * (1 + 3 * explain) + blending)
        return float(special + rows * explain * (2 + self._depth))

    def answers(self, batch: Batch, rows: Ints) -> PredictionArrays:
        return self.model.predictions(self.tree.outputs(batch.values, rows))

    def replies(self, batch: Batch, rows: Ints, explain: bool) -> list[bytes]:
        nodes, flags = self._apply(batch, rows)
        if explain:
            replies = self._explained_replies(batch, rows, nodes.tolist(), flags.tolist())
        else:
            replies = self._plain_replies(nodes.tolist())
        if len(special := flags.nonzero()[0]):
            written = self._special_replies(batch, rows[special], explain)
            for at, reply in zip(special.tolist(), written, strict=True):
                replies[at] = reply
        return replies

    def reasons(self, batch: Batch, rows: Ints) -> Sequence[Column]:
        nodes, flags = self._apply(batch, rows)
        special = flags.nonzero()[0]
        leaves, codes = np.unique(np.where(flags, 0, nodes), return_inverse=True)
        texts = list(map(self._explainer.plain_reason, leaves.tolist()))
        codes[special] = len(texts) + np.arange(len(special))
        for row, answer in self._special_rows(batch, rows[special]):
            texts.append(self._explainer.reason(row, answer.probabilities[0]))
        return Labels(codes, texts), nodes

    def _apply(self, batch: Batch, rows: Ints) -> tuple[Ints, Ints]:
        nodes, flags = apply(self.tree.splits, batch.values, rows)
        if batch.unusual.counts[OUT_OF_RANGE_CELL]:
            flags |= batch.unusual.by_row[rows] & OUT_OF_RANGE
        return nodes, flags

    def _at_nodes(self, nodes: list[int], end: bytes) -> list[bytes]:
        shares = self.tree.probabilities(np.array(nodes)) if self.model.classes else None
        if shares is None:
            return self._openings.of(
                PredictionArrays(self.tree.answers.value[nodes], np.empty(0)), end
            )
        return self._openings.of(PredictionArrays(self.model.decision.answers(shares), shares), end)

    def _plain_replies(self, nodes: list[int]) -> list[bytes]:
        known = self._plain
        try:
            return list(map(known.__getitem__, nodes))
        except KeyError:
            new = list(set(nodes) - known.keys())
        made = dict(zip(new, self._at_nodes(new, b"}"), strict=True))
        if (len(known) + len(made)) * self._answer_bytes <= _KEPT_BYTES:
            known.update(made)
        return [made.get(node) or known[node] for node in nodes]

    def _explained_replies(
        self, batch: Batch, rows: Ints, nodes: list[int], flags: list[int]
    ) -> list[bytes]:
        """Those of marked rows are left empty."""
        features, dumps, replies = self.model.features, orjson.dumps, []
        for row, node, mark in zip(batch.values.T[rows].tolist(), nodes, flags, strict=True):
            if mark:
                replies.append(b"")
                continue
            template, columns = self._explained.get(node) or self._explain(node)
            replies.append(template % tuple([dumps(features[c].show(row[c])) for c in columns]))
        return replies

    def _explain(self, node: int) -> _Explained:
        steps = self._explainer.steps(node)
        path = b",".join(as_template(step)[:-1] + b',"value":%s}' for _, step in steps)
        opening = self._at_nodes([node], b"")[0].replace(b"%", b"%%")
        reason = as_template(self._explainer.plain_reason(node))
        template = b'%s,"path":[%s],"reason":%s,"leaf":%d}' % (opening, path, reason, node)
        found = _Explained(template, [column for column, _ in steps])
        self._explained_bytes += len(template)
        if self._explained_bytes > _KEPT_BYTES:
            self._explained, self._explained_bytes = {}, len(template)
        self._explained[node] = found
        return found

    def _special_rows(self, batch: Batch, rows: Ints) -> Iterator[tuple[Row, PredictionArrays]]:
        size = CELLS_AT_ONCE // (len(self.model.classes) + 1) + 1
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            (nodes, flags), (values, shares) = self._apply(batch, part), self.answers(batch, part)
            for at, index in enumerate(part.tolist()):
                row = Row(
                    batch.values[:, index],
                    partial(batch.cell, index),
                    int(nodes[at]),
                    int(flags[at]),
                )
                yield row, PredictionArrays(values[at : at + 1], shares[at : at + 1])

    def _special_replies(self, batch: Batch, rows: Ints, explain: bool) -> Iterator[bytes]:
        explainer = self._explainer
        for row, answer in self._special_rows(batch, rows):
            rest: Json = {"notes": explainer.notes(row)}
            if row.flags & OUT_OF_RANGE:
                rest["notes"] += self.checker.range_notes(row.values)
            if explain:
                rest["path"] = explainer.path(row)
                rest |= {"reason": explainer.reason(row, answer.probabilities[0]), "leaf": row.node}
            if explain and row.flags & BLENDED:
                rest["branches"] = explainer.branches(row)
            opening = (
                self._openings.of(answer)[0]
                if row.flags & BLENDED
                else self._plain_replies([row.node])[0][:-1]
            )
            yield b"%s,%s" % (opening, orjson.dumps(rest)[1:])
