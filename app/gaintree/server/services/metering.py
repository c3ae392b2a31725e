"""A predictor for the server: it is warmed up, and its rows are counted in the metrics."""

from typing import Any

from gaintree.domain.models.model import Model
from gaintree.domain.threads import unlocked_property
from gaintree.library.predictor import Predictor
from gaintree.library.replies.writer import Batch
from gaintree.server.services import metrics


class MeteredPredictor(Predictor):
    def __init__(self, model_id: str, model: Model) -> None:
        super().__init__(model_id, model)
        self.warm_up()

    @unlocked_property
    def _counters(self) -> list[Any]:
        return [counter.labels(self.id) for counter in metrics.BY_MODEL]

    def observe(self, batch: Batch) -> None:
        # In the order of `metrics.BY_MODEL`: the rows, then the cells of each unusual kind.
        counts = (batch.values.shape[1], *batch.unusual.counts)
        for counter, count in zip(self._counters, counts):  # noqa: B905 - a keyword is slow
            if count:
                counter.inc(count)
