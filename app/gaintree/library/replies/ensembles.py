"""An ensemble's predictions, and with `explain` what each column contributed."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from gaintree.domain.kernels.trees.checking import NEVER_SEEN_CELL
from gaintree.domain.models import attributing
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.models.unusual_cells import OUT_OF_RANGE, CellChecker
from gaintree.domain.trees.contributions import Contributions, contributions
from gaintree.domain.trees.ensemble import Ensemble
from gaintree.domain.types import Floats, Ints, Json
from gaintree.library.replies.writer import AnswerFormatter, Batch, set_fields, with_fields
from gaintree.tables.writing import AddedColumn, Labels
from gaintree.types import Prediction

_ALWAYS_NOTED = (1 << NEVER_SEEN_CELL) | OUT_OF_RANGE

# Rough costs, in microseconds.
_STEP_COST = 0.003  # of passing one split
_LEAF_COST = 0.001  # of adding one output of one tree
_NODE_COST = 0.01  # of one node's part in one row's contributions
_NOTE_COST, _NOTE_COLUMN_COST = 2, 0.25  # of a row's notes: once, and for each column
_SETUP_ROWS = 3  # getting ready to explain costs as much as explaining so many rows


class EnsembleWriter:
    nbytes = 0

    def __init__(self, model: Model, ensemble: Ensemble, checker: CellChecker) -> None:
        self.model = model
        self.ensemble = ensemble
        self.checker = checker
        contribution_names = [f"contribution_{model.features[c].name}" for c in model.required]
        self.explanation_names = ["reason", "base", *contribution_names]
        self._formatter = AnswerFormatter(model.classes)
        steps = ensemble.n_samples[ensemble.splits.is_split].sum() / ensemble.n_samples[0]
        self._row_cost = _STEP_COST * steps + _LEAF_COST * ensemble.n_trees * len(ensemble.base)
        self._never_blank = np.array(
            [column for column in model.required if not model.features[column].missing], np.int64
        )

    def microseconds(self, batch: Batch, explain: bool) -> float:
        n_rows = batch.values.shape[1]
        n_columns = len(self.model.required)
        n_noted = min(n_rows, sum(batch.unusual.counts))
        cost = n_rows * self._row_cost + n_noted * (_NOTE_COST + _NOTE_COLUMN_COST * n_columns)
        if explain:
            n_nodes = len(self.ensemble.n_samples)
            cost += (n_rows + _SETUP_ROWS) * n_nodes * _NODE_COST + n_rows * n_columns
        return float(cost)

    def answers(self, batch: Batch, rows: Ints) -> PredictionArrays:
        return self._answers(self.ensemble.totals(batch.values, rows))

    def as_json(self, batch: Batch, rows: Ints, explain: bool) -> list[bytes]:
        answers, details = self._predict(batch, rows, explain)
        predictions = self._formatter.as_json(answers)
        for place, fields in details.items():
            predictions[place] = with_fields(predictions[place], fields)
        return predictions

    def as_objects(self, batch: Batch, rows: Ints, explain: bool) -> list[Prediction]:
        answers, details = self._predict(batch, rows, explain)
        predictions = self._formatter.as_objects(answers)
        for place, fields in details.items():
            set_fields(predictions[place], fields)
        return predictions

    def explanation_columns(self, batch: Batch, rows: Ints) -> Sequence[AddedColumn]:
        totals = self.ensemble.totals(batch.values, rows)
        answers = self._answers(totals)
        found = self._contributions(batch, rows, totals, answers)
        reasons = [each["reason"] for each in self._explanations(batch, rows, answers, found)]
        by_column = found.by_column.T[self.model.required]
        return [Labels(np.arange(len(rows)), reasons), found.base, *by_column]

    def _predict(
        self, batch: Batch, rows: Ints, explain: bool
    ) -> tuple[PredictionArrays, dict[int, Json]]:
        """The answers, and the details of those that have any, by their place in `rows`."""
        totals = self.ensemble.totals(batch.values, rows)
        answers = self._answers(totals)
        details = self._notes(batch, rows)
        if explain:
            found = self._contributions(batch, rows, totals, answers)
            for place, explanation in enumerate(self._explanations(batch, rows, answers, found)):
                details[place] = details.get(place, {}) | explanation
        return answers, details

    def _answers(self, totals: Floats) -> PredictionArrays:
        return self.model.predictions(self.ensemble.linked(totals))

    def _contributions(
        self, batch: Batch, rows: Ints, totals: Floats, answers: PredictionArrays
    ) -> Contributions:
        """Of two classes the positive one is explained, and of more the one that is answered."""
        if len(self.model.classes) > 2:
            classes = answers.values.astype(np.int64)
        else:
            classes = np.full(len(rows), self.model.decision.positive)
        return contributions(self.ensemble, batch.values, rows, totals, classes)

    def _explanations(
        self, batch: Batch, rows: Ints, answers: PredictionArrays, found: Contributions
    ) -> Iterator[Json]:
        cells = batch.values.T[rows].tolist()
        values = answers.values.tolist()
        probabilities = answers.probabilities.tolist()
        bases = found.base.tolist()
        by_column = found.by_column.tolist()
        for place, row in enumerate(rows.tolist()):
            as_sent = partial(batch.cell, row)
            listed = attributing.listed(self.model, cells[place], as_sent, by_column[place])
            reason = attributing.reason(self.model, values[place], probabilities[place], listed)
            yield {
                "reason": reason,
                "base": bases[place],
                "scale": self.ensemble.scale,
                "contributions": listed,
            }

    def _notes(self, batch: Batch, rows: Ints) -> dict[int, Json]:
        """A blank gets a note only in a column that had none in training."""
        if not any(batch.unusual.counts):
            return {}
        kinds = batch.unusual.by_row[rows]
        has_new_blank = np.isnan(batch.values[self._never_blank[:, None], rows]).any(axis=0)
        has_notes = has_new_blank | (kinds & _ALWAYS_NOTED != 0)
        details = {}
        for place in has_notes.nonzero()[0].tolist():
            row = int(rows[place])
            cells = batch.values[:, row]
            notes = attributing.notes(self.model, cells.tolist(), partial(batch.cell, row))
            if kinds[place] & OUT_OF_RANGE:
                notes += self.checker.range_notes(cells)
            details[place] = {"notes": notes}
        return details
