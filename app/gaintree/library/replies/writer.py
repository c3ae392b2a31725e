"""What both writers are given, and what they give."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import orjson

from gaintree.domain.models.checking import UnusualCells
from gaintree.domain.models.model import Model, PredictionArrays
from gaintree.domain.types import Floats, Ints
from gaintree.tables.writing import Labels

CELLS_AT_ONCE = 100_000
Column = np.ndarray | Labels


class Batch(NamedTuple):
    """Encoded rows that have been checked against training."""

    values: Floats  # [features, rows]
    cell: Callable[[int, int], object]  # what was sent in a row for a feature
    unusual: UnusualCells


class Writer(Protocol):
    reason_columns: list[str]  # what `explain` adds to a scored file

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it holds once its caches have filled."""

    def work(self, batch: Batch, explain: bool) -> float:
        """About how many microseconds `replies` would take, beyond those of any plain row."""

    def answers(self, batch: Batch, rows: Ints) -> PredictionArrays: ...

    def replies(self, batch: Batch, rows: Ints, explain: bool) -> list[bytes]:
        """A JSON object for each row."""

    def reasons(self, batch: Batch, rows: Ints) -> Sequence[Column]:
        """One for each of the `reason_columns`."""


class Openings:
    """Writes the start of each row's JSON object: its value and probabilities, left open."""

    def __init__(self, model: Model) -> None:
        self._labels = [as_template(label) for label in model.classes]
        shares = b",".join(b"%s:%%s" % label for label in self._labels)
        self._rest = b',"probabilities":{%s}' % shares

    def of(self, answers: PredictionArrays, end: bytes = b"") -> list[bytes]:
        """Numbers are written all at once, which is far quicker than an object for each row."""
        if not self._labels:
            return [b'{"value":%s%s' % (number, end) for number in _numbers(answers.values)]
        codes, width = answers.values.astype(np.int64).tolist(), len(self._labels)
        templates = {
            code: b'{"value":' + self._labels[code] + self._rest + end for code in set(codes)
        }
        rows = zip(*[iter(_numbers(answers.probabilities.ravel()))] * width, strict=True)
        return list(map(bytes.__mod__, map(templates.__getitem__, codes), rows))


def as_template(value: object) -> bytes:
    """JSON that may stand to the left of %."""
    return orjson.dumps(value).replace(b"%", b"%%")


def _numbers(numbers: Floats) -> list[bytes]:
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[1:-1].split(b",") if len(numbers) else []
