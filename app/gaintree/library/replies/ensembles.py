"""An ensemble's predictions, and with `explain` what each column contributed."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import orjson

from gaintree.domain.kernels.trees.checking import UNKNOWN_CELL
from gaintree.domain.models import attributing
from gaintree.domain.models.checking import OUT_OF_RANGE, Checker
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.trees.contributions import Contributions, contributions
from gaintree.domain.trees.ensemble import Ensemble
from gaintree.domain.types import Floats, Ints, Json
from gaintree.library.replies.writer import Batch, Column, Openings
from gaintree.tables.writing import Labels


class EnsembleWriter:
    nbytes = 0

    def __init__(self, model: Model, ensemble: Ensemble, checker: Checker) -> None:
        self.model, self.ensemble, self.checker = model, ensemble, checker
        tested = [model.features[column] for column in model.required]
        self.reason_columns = ["reason", "base", *(f"contribution_{f.name}" for f in tested)]
        self._openings = Openings(model)
        steps = ensemble.n_samples[ensemble.splits.is_split].sum() / ensemble.n_samples[0]
        self._row_work = 0.003 * steps + 0.001 * ensemble.n_trees * len(ensemble.base)
        self._never_blank = np.array(
            [c for c in model.required if not model.features[c].missing], np.int64
        )

    def work(self, batch: Batch, explain: bool) -> float:
        rows, columns = batch.values.shape[1], len(self.model.required)
        explaining = (rows + 3) * len(self.ensemble.n_samples) / 100 + rows * columns
        noting = min(rows, sum(batch.unusual.counts)) * (2 + columns / 4)
        return float(rows * self._row_work + noting + explain * explaining)

    def answers(self, batch: Batch, rows: Ints) -> PredictionArrays:
        return self._answers(self.ensemble.totals(batch.values, rows))

    def replies(self, batch: Batch, rows: Ints, explain: bool) -> list[bytes]:
        totals = self.ensemble.totals(batch.values, rows)
        answers = self._answers(totals)
        replies, extras = self._openings.of(answers, b"}"), dict(self._notes(batch, rows))
        if explain:
            found = self._contributions(batch, rows, totals, answers)
            for at, explanation in enumerate(self._explanations(batch, rows, answers, found)):
                extras[at] = extras.get(at, {}) | explanation
        for at, extra in extras.items():
            replies[at] = b"%s,%s" % (replies[at][:-1], orjson.dumps(extra)[1:])
        return replies

    def reasons(self, batch: Batch, rows: Ints) -> Sequence[Column]:
        totals = self.ensemble.totals(batch.values, rows)
        answers = self._answers(totals)
        found = self._contributions(batch, rows, totals, answers)
        texts = [each["reason"] for each in self._explanations(batch, rows, answers, found)]
        return (
            Labels(np.arange(len(rows)), texts),
            found.base,
            *found.by_column.T[self.model.required],
        )

    def _answers(self, totals: Floats) -> PredictionArrays:
        return self.model.predictions(self.ensemble.linked(totals))

    def _contributions(
        self, batch: Batch, rows: Ints, totals: Floats, answers: PredictionArrays
    ) -> Contributions:
        classes = np.full(len(rows), self.model.decision.positive)
        if len(self.model.classes) > 2:
            classes = answers.values.astype(np.int64)
        return contributions(self.ensemble, batch.values, rows, totals, classes)

    def _explanations(
        self, batch: Batch, rows: Ints, answers: PredictionArrays, found: Contributions
    ) -> Iterator[Json]:
        by_row = (rows, batch.values.T[rows], *answers, *found)
        for index, row, value, shares, base, added in zip(
            *(a.tolist() for a in by_row), strict=True
        ):
            listed = attributing.listed(self.model, row, partial(batch.cell, index), added)
            yield {
                "reason": attributing.reason(self.model, value, shares, listed),
                "base": base,
                "scale": self.ensemble.scale,
                "contributions": listed,
            }

    def _notes(self, batch: Batch, rows: Ints) -> Iterator[tuple[int, Json]]:
        if not any(batch.unusual.counts):
            return
        odd = batch.unusual.by_row[rows]
        is_noted = odd >> UNKNOWN_CELL + 1 != 0
        is_noted |= np.isnan(batch.values[self._never_blank[:, None], rows]).any(axis=0)
        for at in is_noted.nonzero()[0].tolist():
            row = batch.values[:, rows[at]]
            notes = attributing.notes(self.model, row.tolist(), partial(batch.cell, int(rows[at])))
            yield (
                at,
                {
                    "notes": notes
                    + (self.checker.range_notes(row) if odd[at] & OUT_OF_RANGE else [])
                },
            )
