"""One tree's predictions.

A row is *unusual* if a blank or a new category decided its way, or a value is out of range. Any
other row's prediction depends only on its leaf, so that leaf's JSON is written once and kept. Only
some words of its explanation differ, if it has a category that no training row at the leaf had.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import orjson

from gaintree.domain.kernels.trees.checking import OUT_OF_RANGE_CELL, UNKNOWN_CELL
from gaintree.domain.kernels.trees.traversal import BLENDED
from gaintree.domain.models.explaining import Explainer, Row, Unseen, unseen_among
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
from gaintree.types.predictions import Step

_CACHE_BYTES = 4 * 2**20  # for the leaves' answers, and as much again for their explanations
_CACHED_PATHS = 2048
_GAP = b"\0"  # stands for a %s while a template is made; JSON never holds this byte

# Rough sizes in the caches, in bytes.
_ANSWER_BYTES, _CLASS_BYTES = 150, 20
_EXPLANATION_BYTES, _STEP_BYTES = 2000, 300

# Rough costs, in microseconds.
_UNUSUAL_ROW_COST, _UNUSUAL_STEP_COST, _UNUSUAL_EXPLAINED_STEP_COST = 10, 1, 4
_EXPLAINED_ROW_COST, _EXPLAINED_STEP_COST = 2, 1
_UNSEEN_ROW_COST = 10  # of wording a row that has a category that its leaf lacks
_BLENDED_NODE_COST = 0.02


class _Template(NamedTuple):
    """A leaf's explained prediction, as JSON."""

    text: bytes  # with a %s for each step's value, each set's text and the reason
    columns: list[int]  # that the path tests, each once
    words: list[bytes]  # those texts and the reason, for most rows
    fill: Callable[[list[bytes]], object]  # from the words and then those columns' values
    only_seen: list[tuple[int, frozenset[int]]]


class TreeWriter:
    def __init__(self, model: Model, checker: CellChecker) -> None:
        self.model = model
        self.tree = model.tree
        self.checker = checker
        self.explanation_names = ["reason", "leaf"]
        self._formatter = AnswerFormatter(model.classes)
        self._explainer = Explainer(model)
        self._steps_to = lru_cache(_CACHED_PATHS)(self._explainer.steps)
        self._own_words = lru_cache(_CACHED_PATHS)(self._find_own_words)
        self._step_with_gaps = lru_cache(_CACHED_PATHS)(self._find_step_with_gaps)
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
            if self.tree.seen_categories is not None:  # which rows are unseen is not known yet
                cost += n_rows * _UNSEEN_ROW_COST
        return cost

    def answers(self, batch: Batch, rows: Ints) -> PredictionArrays:
        return self.model.predictions(self.tree.outputs(batch.values, rows))

    def as_json(self, batch: Batch, rows: Ints, explain: bool) -> list[bytes]:
        nodes, flags = self._apply(batch, rows)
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
        nodes, flags = self._apply(batch, rows)
        is_all_usual = len(flags.nonzero()[0]) == 0
        answers = self._answers_at(nodes) if is_all_usual else self.answers(batch, rows)
        predictions = self._formatter.as_objects(answers)
        if explain:
            self._explain_usual(predictions, batch, rows, nodes.tolist(), flags.tolist())
        if is_all_usual:
            return predictions
        for place, row, answer in self._unusual_rows(batch, rows, nodes, flags):
            details = self._unusual_details(row, answer, explain)
            if explain:
                _copy_paths(details)
            set_fields(predictions[place], details)
        return predictions

    def explanation_columns(self, batch: Batch, rows: Ints) -> Sequence[AddedColumn]:
        nodes, flags = self._apply(batch, rows)
        # Most rows of a leaf share one reason. Any other row's is put after all of those.
        leaves, codes = np.unique(np.where(flags, 0, nodes), return_inverse=True)
        reasons = [self._explainer.shared_reason(leaf, ()) for leaf in leaves.tolist()]
        has_unseen = self.model.wording.has_unseen(batch.values, rows, nodes)
        for place in np.flatnonzero(has_unseen & (flags == 0)).tolist():
            check_cancelled()
            leaf, cells = nodes.item(place), batch.values[:, rows[place]].tolist()
            unseen = unseen_among(self._explainer.only_seen(leaf), cells)
            codes[place] = len(reasons)
            reasons.append(self._explainer.shared_reason(leaf, unseen))
        for place, row, answer in self._unusual_rows(batch, rows, nodes, flags):
            codes[place] = len(reasons)
            reasons.append(self._explainer.reason(row, answer.probabilities[0]))
        return [Labels(codes, reasons), nodes]

    def _apply(self, batch: Batch, rows: Ints) -> tuple[Ints, Ints]:
        """Where each row ends, and its flags. Only an unusual row has any."""
        nodes, flags = apply(self.tree.splits, batch.values, rows)
        if batch.unusual.counts[OUT_OF_RANGE_CELL]:
            flags |= batch.unusual.by_row[rows] & OUT_OF_RANGE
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
            unseen = unseen_among(self._explainer.only_seen(leaf), cells)
            path = [
                _copy_step(step, features[column].show(cells[column]))
                for column, step in self._steps_to(leaf, unseen)
            ]
            reason = self._explainer.shared_reason(leaf, unseen)
            set_fields(prediction, _explanation(path, reason, leaf))

    def _answers_as_json(self, nodes: list[int]) -> list[bytes]:
        cached = self._cached_answers
        try:
            return list(map(cached.__getitem__, nodes))
        except KeyError:
            new = list(set(nodes) - cached.keys())
        answers = self._answers_at(np.array(new))
        written = dict(zip(new, self._formatter.as_json(answers), strict=True))
        if (len(cached) + len(written)) * self._answer_bytes <= _CACHE_BYTES:
            cached.update(written)
        return [written[node] if node in written else cached[node] for node in nodes]

    def _answers_at(self, nodes: Ints) -> PredictionArrays:
        if not self.model.classes:
            return PredictionArrays(self.tree.answers.value[nodes], np.empty((len(nodes), 0)))
        return self.model.predictions(self.tree.probabilities(nodes))

    def _filled_templates(
        self, batch: Batch, rows: Ints, nodes: list[int], flags: list[int]
    ) -> list[bytes]:
        """Explained predictions. Those of unusual rows are left empty."""
        features = self.model.features
        predictions = []
        by_row, answers = batch.values.T[rows].tolist(), self._answers_as_json(nodes)
        for cells, node, flag, answer in zip(by_row, nodes, flags, answers, strict=True):
            if flag:
                predictions.append(b"")
                continue
            template = self._templates.get(node) or self._add_template(node, answer)
            text, columns, words, fill, only_seen = template
            if only_seen and (unseen := unseen_among(only_seen, cells)):
                words = self._own_words(node, unseen)
            parts = words.copy()
            for column in columns:
                parts.append(orjson.dumps(features[column].show(cells[column])))
            predictions.append(text % fill(parts))
        return predictions

    def _add_template(self, leaf: int, answer: bytes) -> _Template:
        steps = self._explainer.steps(leaf, ())
        words = _words(steps, self._explainer.shared_reason(leaf, ()))
        word_places = iter(range(len(words)))
        value_places: dict[int, int] = {}  # by column; the values come after the words
        path, places = [], []
        for column, step in steps:
            if _lists_categories(step):
                places.append(next(word_places))
            places.append(value_places.setdefault(column, len(words) + len(value_places)))
            path.append(self._step_with_gaps(step["node"]))
        fill = itemgetter(*places, next(word_places))
        text = with_fields(answer, _explanation(path, orjson.Fragment(_GAP), leaf))
        text = text.replace(b"%", b"%%").replace(_GAP, b"%s")
        size = len(text) + sum(map(len, words))
        if self._templates_bytes + size > _CACHE_BYTES:
            self._templates = {}
            self._templates_bytes = 0
        template = _Template(text, list(value_places), words, fill, self._explainer.only_seen(leaf))
        self._templates[leaf] = template
        self._templates_bytes += size
        return template

    def _find_step_with_gaps(self, node: int) -> orjson.Fragment:
        step, gap = self._explainer.step(node), orjson.Fragment(_GAP)
        with_gaps: Json = {**step, "value": gap}
        if _lists_categories(step):
            with_gaps["condition"] = {**step["condition"], "text": gap}
        return orjson.Fragment(_compact_json(with_gaps))

    def _find_own_words(self, leaf: int, unseen: Unseen) -> list[bytes]:
        explainer = self._explainer
        return _words(explainer.steps(leaf, unseen), explainer.shared_reason(leaf, unseen))


def _words(steps: list[tuple[int, Step]], reason: str) -> list[bytes]:
    """The texts that may name a row's own category, as JSON."""
    texts = [step["condition"]["text"] for _, step in steps if _lists_categories(step)]
    return list(map(_compact_json, (*texts, reason)))


def _compact_json(value: object) -> bytes:
    """A copy to keep, since what orjson returns holds on to a buffer of some kilobytes."""
    return b"%s" % orjson.dumps(value)


def _lists_categories(step: Step) -> bool:
    return step["condition"]["op"] in ("in", "not in")


def _explanation(path: Sequence[object], reason: object, leaf: int) -> Json:
    return {"path": path, "reason": reason, "leaf": leaf}


def _copy_paths(details: Json) -> None:
    """Give an explanation and its branches paths of their own, which a caller may change."""
    for holder in (details, *details.get("branches", ())):
        holder["path"] = [_copy_step(step, step["value"]) for step in holder["path"]]


def _copy_step(step: Step, value: str | float | None) -> Step:
    """The step with a row's value, and with none of the parts that the explainer keeps."""
    copy = step.copy()
    condition = copy["condition"] = step["condition"].copy()
    if isinstance(condition["value"], list):
        condition["value"] = condition["value"].copy()
    if step["distribution"] is not None:
        copy["distribution"] = step["distribution"].copy()
    copy["value"] = value
    return copy
