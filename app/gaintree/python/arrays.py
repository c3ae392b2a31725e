"""The estimators' answers to a frame or a matrix, as arrays.

They want no notes and no reasons, so they can pass over most of what reading a table does: only the
columns that the model tests are looked at, and plain numbers and words are encoded where they lie.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaintree.domain.models.model import PredictionArrays
from gaintree.domain.schema.features import CellError, Feature
from gaintree.domain.schema.rows import Encoded
from gaintree.domain.schema.schema import Names, Schema
from gaintree.domain.types import Floats
from gaintree.library.predictor import Predictor
from gaintree.process.forking import with_polars
from gaintree.python import frames
from gaintree.python.arguments import is_pandas
from gaintree.python.cells import pandas_rows, plain_cells, plain_rows
from gaintree.tables.binding import bind
from gaintree.tables.formats.frames import read_frame
from gaintree.tables.options import ReadOptions

FEW_ROWS = 50  # up to here, rows are quicker than columns
_CELLS_AT_ONCE = 2**17  # they stay in the cache between being encoded and being read
_FEWEST_ROWS_AT_ONCE = 1000
_PLAIN_DTYPES = ("float64", "int64", "int32")


class _EncodedColumn(NamedTuple):
    cells: np.ndarray  # encoded values, or else codes into `distinct`
    distinct: Floats | None = None

    def between(self, start: int, stop: int) -> np.ndarray:
        cells = self.cells[start:stop]
        return cells if self.distinct is None else self.distinct.take(cells)


def answers_to(predictor: Predictor, table: Any, names: list[str]) -> PredictionArrays:
    """`names` are those of the table's columns."""
    n_rows = table.shape[0]
    if n_rows <= FEW_ROWS:
        encoded = predictor.encoder.encode(plain_rows(_rows(table)), names)
        return predictor.answers(predictor.accept(encoded))
    schema = predictor.model.schema
    columns = _encode_columns(schema, table, names)
    size = max(_FEWEST_ROWS_AT_ONCE, _CELLS_AT_ONCE // predictor.width)
    parts = []
    for start in range(0, n_rows, size):
        stop = min(start + size, n_rows)
        values = np.zeros((len(schema.features), stop - start))
        for feature, column in columns.items():
            values[feature] = column.between(start, stop)
        parts.append(predictor.answers(predictor.accept(Encoded(values, _no_cell))))
    return PredictionArrays(
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.probabilities for part in parts]),
    )


def _no_cell(_row: int, _feature: int) -> None:
    """Only notes and reasons ask what a cell was before it was encoded."""


def _rows(table: Any) -> Any:
    if isinstance(table, np.ndarray):
        return np.ascontiguousarray(table)
    return pandas_rows(table) if is_pandas(table) else frames.polars_rows(table)


def _encode_columns(schema: Schema, table: Any, names: list[str]) -> dict[int, _EncodedColumn]:
    """The required ones, by feature. Any that is not plain, or is faulty, is read as a table."""
    table_names = Names(names)
    encoded = {}
    others = {}
    for index in schema.required:
        feature = schema.features[index]
        place = table_names.bind(schema, feature.name)
        cells = table.iloc[:, place] if is_pandas(table) else table[:, place]
        column = _words(feature, cells) if feature.has_labels else _plain_numbers(feature, cells)
        if column is None:
            others[index] = cells
        else:
            encoded[index] = column
    if others:
        encoded |= with_polars(_read_as_table, schema, others)
    return encoded


def _plain_numbers(feature: Feature, cells: Any) -> _EncodedColumn | None:
    if feature.type != "numeric" or feature.blank_numbers:
        return None
    if str(cells.dtype).lower() not in _PLAIN_DTYPES:  # NumPy, pandas and Polars differ in case
        return None
    numbers = np.asarray(cells)
    if numbers.dtype == object or np.isinf(numbers).any():
        return None
    return _EncodedColumn(numbers)


def _words(feature: Feature, cells: Any) -> _EncodedColumn | None:
    if not is_pandas(cells):
        return None
    codes, distinct = frames.factorize(cells)
    try:
        values = [feature.encode(cell) for cell in plain_cells(distinct)]
    except CellError:
        return None
    return _EncodedColumn(codes, np.array([*values, np.nan]))  # the code -1 picks that blank


def _read_as_table(schema: Schema, columns: dict[int, Any]) -> dict[int, _EncodedColumn]:
    by_name = {schema.features[index].name: cells for index, cells in columns.items()}
    table = read_frame(frames.from_columns(by_name), ReadOptions())
    values = bind(replace(schema, required=list(columns)), table, ReadOptions()).values
    return {index: _EncodedColumn(values[index]) for index in columns}
