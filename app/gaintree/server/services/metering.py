"""A predictor whose rows are counted in the metrics."""

from functools import cached_property
from typing import Any

import numpy as np

from gaintree.domain.schema.features import NEVER_SEEN
from gaintree.domain.schema.rows import Encoded
from gaintree.library.predictor import Predictor
from gaintree.server.services import metrics


class MeteredPredictor(Predictor):
    @cached_property
    def _categorical(self) -> list[int]:
        return [c for c in self.model.required if not self.model.features[c].is_ordered]

    @cached_property
    def _counters(self) -> tuple[Any, Any, Any]:
        rows, unknown, never_seen = (counter.labels(self.id) for counter in metrics.BY_MODEL)
        return rows, unknown, never_seen

    def observe(self, encoded: Encoded) -> None:
        rows, unknown, never_seen = self._counters
        values = encoded.values
        rows.inc(values.shape[1])
        if blanks := np.count_nonzero(values != values):
            unknown.inc(blanks)
        is_new = values == NEVER_SEEN
        if np.count_nonzero(is_new) and (new := np.count_nonzero(is_new[self._categorical])):
            never_seen.inc(new)
