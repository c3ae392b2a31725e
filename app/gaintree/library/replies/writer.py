"""What the writers for a tree and for an ensemble have in common."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import orjson

from gaintree.domain.models.model import PredictionArrays
from gaintree.domain.models.unusual_cells import UnusualCells
from gaintree.domain.types import Floats, Ints, Json
from gaintree.tables.writing import AddedColumn
from gaintree.types import Prediction

CELLS_AT_ONCE = 100_000

Item = TypeVar("Item")


class Batch(NamedTuple):
    """Encoded rows that have been checked against training."""

    values: Floats  # [features, rows]
    cell: Callable[[int, int], object]  # what was sent in a row for a feature
    unusual: UnusualCells


class Writer(Protocol):
    """A prediction is an answer (its value and probabilities) and, for some rows, details (its
    notes and its explanation). `rows` are indexes into the batch."""

    explanation_names: list[str]  # of the columns that `explain` adds to a scored file

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it holds once its caches have filled."""

    def microseconds(self, batch: Batch, explain: bool) -> float:
        """About how long `as_json` would take, beyond the time that any ordinary row takes."""

    def answers(self, batch: Batch, rows: Ints) -> PredictionArrays: ...

    def as_json(self, batch: Batch, rows: Ints, explain: bool) -> list[bytes]:
        """A JSON object for each row."""

    def as_objects(self, batch: Batch, rows: Ints, explain: bool) -> list[Prediction]:
        """The same as objects, which share no list or dictionary."""

    def explanation_columns(self, batch: Batch, rows: Ints) -> Sequence[AddedColumn]:
        """One for each of the `explanation_names`."""


class AnswerFormatter:
    """Gives each row's value and probabilities, as a JSON object or as a `Prediction`."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._labels = [orjson.dumps(label).replace(b"%", b"%%") for label in classes]
        self._probabilities = b",".join(label + b":%s" for label in self._labels)

    def as_json(self, answers: PredictionArrays) -> list[bytes]:
        """The numbers are written all at once and then put into templates, which is far quicker
        than dumping a dictionary for each row."""
        if not self._classes:
            return [b'{"value":%s}' % number for number in _numbers_as_json(answers.values)]
        codes = answers.values.astype(np.int64).tolist()
        templates = {
            code: b'{"value":%s,"probabilities":{%s}}' % (self._labels[code], self._probabilities)
            for code in set(codes)
        }
        rows = _in_tuples(_numbers_as_json(answers.probabilities.ravel()), len(self._classes))
        return [templates[code] % row for code, row in zip(codes, rows)]  # noqa: B905 - a keyword is slow

    def as_objects(self, answers: PredictionArrays) -> list[Prediction]:
        classes = self._classes
        if not classes:
            return list(map(Prediction, answers.values.tolist()))
        labels = [classes[code] for code in answers.values.astype(np.int64).tolist()]
        rows = _in_tuples(answers.probabilities.ravel().tolist(), len(classes))
        probabilities = [dict(zip(classes, row)) for row in rows]  # noqa: B905 - a keyword is slow
        return list(map(Prediction, labels, probabilities))


def set_fields(prediction: Prediction, fields: Json) -> None:
    for name, value in fields.items():
        setattr(prediction, name, value)


def with_fields(json_object: bytes, fields: Json) -> bytes:
    """The object with these fields added at its end. Neither may be empty."""
    return b"%s,%s" % (json_object[:-1], orjson.dumps(fields)[1:])


def _in_tuples(items: list[Item], size: int) -> Iterator[tuple[Item, ...]]:
    """Zipping one iterator with itself deals out its items, and makes no list for each row."""
    return zip(*[iter(items)] * size, strict=True)


def _numbers_as_json(numbers: Floats) -> list[bytes]:
    if len(numbers) == 0:
        return []
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[1:-1].split(b",")
