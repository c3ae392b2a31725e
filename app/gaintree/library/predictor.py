"""The one prediction path: a loaded model, ready to answer encoded rows."""

from typing import Any

import numpy as np

from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.models.unusual_cells import CellChecker
from gaintree.domain.schema.rows import Encoded, RowEncoder
from gaintree.domain.threads import unlocked_property
from gaintree.domain.types import Ints
from gaintree.library.replies.ensembles import EnsembleWriter
from gaintree.library.replies.trees import TreeWriter
from gaintree.library.replies.writer import CELLS_AT_ONCE, Batch, Writer
from gaintree.tables.formats.typed_rows import TypedRows
from gaintree.tables.options import Limits
from gaintree.types import Prediction

QUICK_MICROSECONDS = 4000  # the most work that is done at once, while other callers wait

# Rough sizes in memory, in bytes.
_LABEL_BYTES, _LETTER_BYTES = 400, 4  # of a category, with its spellings that are remembered
_CONFUSION_CELL_BYTES = 8
_COLUMN_BYTES = 1000
_MODEL_BYTES = 20_000


class Predictor:
    def __init__(self, model_id: str, model: Model) -> None:
        self.id = model_id
        self.model = model
        self.encoder = RowEncoder(model.schema)
        self.width = max(len(model.features), len(model.classes), 1)  # cells of work for a row
        self._checker = CellChecker(model, model.required)
        self.writer: Writer
        if model.ensemble:
            self.writer = EnsembleWriter(model, model.ensemble, self._checker)
        else:
            self.writer = TreeWriter(model, self._checker)
        self._with_other_threshold: Predictor | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.id, self.model)  # without the caches

    @unlocked_property
    def nbytes(self) -> int:
        """Roughly the memory that it holds once its caches have filled."""
        model = self.model
        labels = sum(
            _LABEL_BYTES + _LETTER_BYTES * len(label)
            for feature in (*model.features, model.target)
            for label in feature.categories
        )
        confusion_matrix = _CONFUSION_CELL_BYTES * len(model.classes) ** 2
        summary = _MODEL_BYTES + _COLUMN_BYTES * len(model.columns) + confusion_matrix
        trees = 2 * model.estimator.nbytes  # their arrays, and those that are derived from them
        return trees + self.writer.nbytes + labels + summary

    @unlocked_property
    def typed_rows(self) -> TypedRows:
        return TypedRows(self.model.schema)

    def deciding_at(self, threshold: float | None) -> "Predictor":
        """One with another threshold. Callers mostly keep to theirs, so the last is kept."""
        other = self.ready_for(threshold)
        if other is None:
            other = type(self)(self.id, self.model.deciding_at(threshold))
            self._with_other_threshold = other
        return other

    def ready_for(self, threshold: float | None) -> "Predictor | None":
        """As `deciding_at`, but None if that would have to make a new predictor."""
        if threshold is None or threshold == self.model.decision.threshold:
            return self
        other = self._with_other_threshold
        return other if other and other.model.decision.threshold == threshold else None

    def warm_up(self) -> None:
        """Derive now what the first quick answer would derive, while other callers waited."""
        _ = self.typed_rows
        blanks = (None,) * len(self.model.required)
        batch = self.checked(self.encoder.encode_cells([blanks]))
        self.as_json(batch, explain=False)
        if self.writer.microseconds(batch, explain=True) <= QUICK_MICROSECONDS:
            self.as_json(batch, explain=True)

    def most_at_once(self, limits: Limits) -> int:
        """The most rows that may be answered while other callers wait."""
        return min(CELLS_AT_ONCE, limits.max_rows, limits.max_cells) // self.width

    def observe(self, batch: Batch) -> None:
        """Told of rows that are about to be answered. A server counts them."""

    def checked(self, encoded: Encoded) -> Batch:
        """The rows with their unusual cells found. They are not observed."""
        return Batch(encoded.values, encoded.cell, self._checker.check(encoded.values))

    def accept(self, encoded: Encoded) -> Batch:
        """Check and observe rows that are about to be answered."""
        batch = self.checked(encoded)
        self.observe(batch)
        return batch

    def accept_if_quick(self, encoded: Encoded, explain: bool) -> Batch | None:
        batch = self.checked(encoded)
        if self.writer.microseconds(batch, explain) > QUICK_MICROSECONDS:
            return None
        self.observe(batch)
        return batch

    def answers(self, batch: Batch) -> PredictionArrays:
        return self.writer.answers(batch, _all_rows(batch))

    def as_json(self, batch: Batch, explain: bool) -> list[bytes]:
        """A JSON object for each row."""
        return self.writer.as_json(batch, _all_rows(batch), explain)

    def as_objects(self, batch: Batch, explain: bool) -> list[Prediction]:
        """They are made in parts, so that what only leads up to them takes little memory."""
        rows = _all_rows(batch)
        size = CELLS_AT_ONCE // self.width + 1
        predictions = []
        for start in range(0, len(rows), size):
            predictions += self.writer.as_objects(batch, rows[start : start + size], explain)
        return predictions


def _all_rows(batch: Batch) -> Ints:
    return np.arange(batch.values.shape[1])
