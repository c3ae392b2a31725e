"""Answering a frame or a matrix of this process with arrays, and no reply to write and parse."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import orjson

from gaintree.domain.models.model import PredictionArrays
from gaintree.domain.schema.features import CellError, Feature
from gaintree.domain.schema.rows import Encoded
from gaintree.domain.schema.schema import Names, Schema
from gaintree.domain.types import Floats
from gaintree.library.predictor import Predictor
from gaintree.process.forking import with_polars
from gaintree.python import frames
from gaintree.python.cells import pandas_json, plain_cells, rows_json
from gaintree.tables.binding import bind
from gaintree.tables.formats.parquet import read_frame
from gaintree.tables.options import ReadOptions

FEW_ROWS = 50  # up to here, rows are quicker than columns
_CELLS_AT_ONCE = 2**17  # they stay in the cache between being encoded and being read


class _Column(NamedTuple):
    cells: np.ndarray
    meanings: Floats | None = None  # if the cells are codes


def answers_to(predictor: Predictor, table: Any, names: list[str]) -> PredictionArrays:
    """`names` are those of the table's columns."""
    count, schema = table.shape[0], predictor.model.schema
    if count <= FEW_ROWS:
        encoded = predictor.encoder.encode(orjson.loads(_rows_json(table)), names)
        return predictor.answers(predictor.accept(encoded))
    columns, parts = _columns(schema, table, names), []
    size = max(1000, _CELLS_AT_ONCE // predictor.width)
    for start in range(0, count, size):
        values = np.zeros((len(schema.features), min(size, count - start)))
        for at, (cells, meanings) in columns.items():
            part = cells[start : start + size]
            values[at] = part if meanings is None else meanings.take(part)
        parts.append(predictor.answers(predictor.accept(Encoded(values, lambda *_: None))))
    return PredictionArrays(*map(np.concatenate, zip(*parts, strict=True)))


def _rows_json(table: Any) -> bytes:
    if isinstance(table, np.ndarray):
        return rows_json(np.ascontiguousarray(table))
    return pandas_json(table) if hasattr(table, "iloc") else rows_json(frames.polars_rows(table))


def _columns(schema: Schema, table: Any, names: list[str]) -> dict[int, _Column]:
    """The required ones. Plain numbers and words are taken where they lie; the rest, and whatever
    is to be refused, is read as a file's columns are."""
    found, others, finder = {}, {}, Names(names)
    for at in schema.required:
        feature = schema.features[at]
        place = finder.bind(schema, feature.name)
        cells = table.iloc[:, place] if hasattr(table, "iloc") else table[:, place]
        if column := _numbers(feature, cells) or _words(feature, cells):
            found[at] = column
        else:
            others[at] = cells
    return found | (with_polars(_bound, schema, others) if others else {})


def _numbers(feature: Feature, cells: Any) -> _Column | None:
    is_plain = feature.type == "numeric" and not feature.blank_numbers
    if not is_plain or str(cells.dtype).lower() not in ("float64", "int64", "int32"):
        return None
    numbers = np.asarray(cells)
    return None if numbers.dtype == object or np.isinf(numbers).any() else _Column(numbers)


def _words(feature: Feature, cells: Any) -> _Column | None:
    if feature.is_ordered or not hasattr(cells, "iloc"):
        return None
    codes, distinct = frames.factorized(cells)
    try:  # a blank's code is -1, which picks the last
        return _Column(codes, np.array([*map(feature.encode, plain_cells(distinct)), np.nan]))
    except CellError:
        return None


def _bound(schema: Schema, columns: dict[int, Any]) -> dict[int, _Column]:
    frame = frames.of_columns({schema.features[at].name: cells for at, cells in columns.items()})
    table = read_frame(frame, ReadOptions())
    values = bind(replace(schema, required=list(columns)), table, ReadOptions()).values
    return {at: _Column(values[at]) for at in columns}
