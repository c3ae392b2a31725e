"""Answering a frame or a matrix of this process with arrays, and no reply to write and parse."""

from typing import Any

import numpy as np
import orjson

from gaintree import frames
from gaintree.cells import pandas_json, rows_json
from gaintree.domain.schema.rows import Encoded
from gaintree.domain.trees.traversal import Answers
from gaintree.forking import with_polars
from gaintree.library.predictor import Predictor
from gaintree.payloads import FEW_CELLS
from gaintree.tables.binding import bind
from gaintree.tables.formats.parquet import read_frame
from gaintree.tables.options import ReadOptions


def answers_to(predictor: Predictor, table: Any, names: list[str]) -> Answers:
    """`names` are those of the table's columns. A few rows go as rows do, and more as a file."""
    if table.shape[0] * table.shape[1] > FEW_CELLS:
        return with_polars(_by_columns, predictor, table, names)
    return predictor.answers(predictor.accept(_by_rows(predictor, table, names)))


def _by_rows(predictor: Predictor, table: Any, names: list[str]) -> Encoded:
    if isinstance(table, np.ndarray):
        rows = rows_json(np.ascontiguousarray(table))
    else:
        rows = (
            pandas_json(table) if hasattr(table, "iloc") else rows_json(frames.polars_rows(table))
        )
    return predictor.encoder.encode(orjson.loads(rows), names)


def _by_columns(predictor: Predictor, table: Any, names: list[str]) -> Answers:
    schema = predictor.model.schema
    frame = frames.as_polars(table)
    frame = frame.rename(dict(zip(frame.columns, names, strict=True)))
    encoded = bind(schema, read_frame(frame, ReadOptions()), ReadOptions())
    return predictor.answers(predictor.accept(encoded))
