"""The one prediction path: a loaded model, ready to answer encoded rows."""

from functools import cached_property
from typing import Any

import numpy as np

from gaintree.domain.models.checking import Checker
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.schema.rows import Encoded, RowEncoder
from gaintree.domain.types import Ints
from gaintree.library.replies.ensembles import EnsembleWriter
from gaintree.library.replies.trees import TreeWriter
from gaintree.library.replies.writer import CELLS_AT_ONCE, Batch, Writer
from gaintree.tables.formats.typed_rows import TypedRows
from gaintree.tables.options import Limits

QUICK_MICROSECONDS = 4000  # the most that is done at once, while other requests wait


class Predictor:
    def __init__(self, model_id: str, model: Model) -> None:
        self.id, self.model = model_id, model
        self.encoder, self._checker = RowEncoder(model.schema), Checker(model, model.required)
        self.width = max(len(model.features), len(model.classes), 1)  # cells of work for a row
        self.writer: Writer = (
            EnsembleWriter(model, model.ensemble, self._checker)
            if model.ensemble
            else TreeWriter(model, self._checker)
        )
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
        figures = 8 * len(model.classes) ** 2 + 1000 * len(model.columns) + 20_000
        return 2 * model.estimator.nbytes + self.writer.nbytes + labels + figures

    @cached_property
    def typed_rows(self) -> TypedRows:
        return TypedRows(self.model.schema)

    def deciding_at(self, threshold: float | None) -> "Predictor":
        """One with another threshold. Callers mostly keep to theirs, so the last is kept."""
        if not (other := self.ready_for(threshold)):
            other = type(self)(self.id, self.model.deciding_at(threshold))
            self._with_other_threshold = other
        return other

    def ready_for(self, threshold: float | None) -> "Predictor | None":
        if threshold is None or threshold == self.model.decision.threshold:
            return self
        other = self._with_other_threshold
        return other if other and other.model.decision.threshold == threshold else None

    def most_at_once(self, limits: Limits) -> int:
        """The most rows that may be answered while other requests wait."""
        return min(CELLS_AT_ONCE, limits.max_rows, limits.max_cells) // self.width

    def observe(self, batch: Batch) -> None:
        """Told of rows that are about to be answered. A server counts them."""

    def checked(self, encoded: Encoded) -> Batch:
        return Batch(*encoded, self._checker.check(encoded.values))

    def accept(self, encoded: Encoded) -> Batch:
        batch = self.checked(encoded)
        self.observe(batch)
        return batch

    def accept_if_quick(self, encoded: Encoded, explain: bool) -> Batch | None:
        batch = self.checked(encoded)
        if self.writer.work(batch, explain) > QUICK_MICROSECONDS:
            return None
        self.observe(batch)
        return batch

    def answers(self, batch: Batch, rows: Ints | None = None) -> PredictionArrays:
        return self.writer.answers(
            batch, np.arange(batch.values.shape[1]) if rows is None else rows
        )

    def predictions(self, batch: Batch, explain: bool, rows: Ints | None = None) -> list[bytes]:
        """A JSON object for each row."""
        rows = np.arange(batch.values.shape[1]) if rows is None else rows
        return self.writer.replies(batch, rows, explain)
