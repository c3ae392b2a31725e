"""Predicting for the rows or the table that a caller gave, evaluating, and measuring drift.

Rows are encoded one at a time, each cell on its own. A table is read by columns, so its cells can
show how their column is written: with which decimal mark, or with the day or the month first.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from gaintree.domain.evaluation.drift import compare_with_training
from gaintree.domain.evaluation.metrics import outcomes, score
from gaintree.domain.evaluation.true_answers import check_true_answers
from gaintree.domain.models.model import Model
from gaintree.domain.schema.rows import RowEncoder
from gaintree.domain.schema.schema import Names
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError
from gaintree.library.options import EvaluateOptions, FileOptions, PredictOptions, checked
from gaintree.library.predictor import Predictor
from gaintree.library.replies.writer import Batch
from gaintree.library.scored_files import (
    JSON_END,
    OutputFormat,
    OutputOptions,
    ScoredOutput,
    accept_table,
    answer_columns,
    json_chunks,
    json_start,
    score_pieces,
    score_table,
)
from gaintree.library.sources import Reserve, TableSource, reserve_nothing
from gaintree.library.uploads import Upload
from gaintree.process.collector import collector_paused
from gaintree.tables.binding import bind, bind_target, bind_weights, with_read_options
from gaintree.tables.columns.weights import as_counts
from gaintree.tables.formats.header import no_rows
from gaintree.tables.formats.json_text import parse_rows
from gaintree.tables.formats.records import Records
from gaintree.tables.options import Limits
from gaintree.tables.pieces import WholeFileNeededError
from gaintree.tables.reading import read_table
from gaintree.tables.table import Table
from gaintree.tables.writing import Frame, added_frame
from gaintree.types import Prediction

_MANY_PREDICTIONS = 1000
_SLICE_CELLS = 10_000


class PredictionSource(Protocol):
    """An upload, or rows or a frame in memory. It is opened once."""

    def open(
        self, kind: type[PredictOptions], limits: Limits
    ) -> tuple[bytes | Records | Table, PredictOptions]:
        """A file's bytes, rows or a table, and the options that came with them."""


def predict(predictor: Predictor, source: PredictionSource, limits: Limits) -> list[Prediction]:
    given, options = source.open(PredictOptions, limits)
    predictor = predictor.deciding_at(options.threshold)
    unanswered_rows = []
    if isinstance(given, Records) and not _is_file(given, source):
        n_rows = len(given.rows) if isinstance(given.rows, list) else 1
        batches = _accept_rows(predictor, given, options, limits, reserve_nothing)
    else:
        table = _as_table(predictor, given, options, limits, reserve_nothing)
        n_rows = len(table)
        batches = iter([accept_table(predictor, table, options, limits)])
        unanswered_rows = table.unanswered_rows.tolist()
    predictions = []
    with collector_paused(is_long=n_rows > _MANY_PREDICTIONS):
        for batch in batches:
            predictions += predictor.as_objects(batch, options.explain)
    for row in unanswered_rows:
        predictions[row] = Prediction(None)
    return predictions


def predict_frame(predictor: Predictor, source: PredictionSource, limits: Limits) -> Frame:
    """The columns that scoring would add to a file."""
    given, options = source.open(PredictOptions, limits)
    predictor = predictor.deciding_at(options.threshold)
    table = _as_table(predictor, given, options, limits, reserve_nothing)
    batch = accept_table(predictor, table, options, limits)
    return added_frame(table, answer_columns(predictor, batch, options.explain))


def answer_upload(
    predictor: Predictor,
    source: PredictionSource,
    format: OutputFormat | None,
    limits: Limits,
    reserve: Reserve = reserve_nothing,
    with_cells: bool = True,
) -> ScoredOutput:
    """Predictions as bytes. Every fault is raised here, before the first of them is made.

    With no `format`, rows get JSON and a file gets CSV. A file's answers stand beside its own
    cells, unless `with_cells` is false.
    """
    # Parquet is never written in pieces, since its row groups depend on the whole table.
    if isinstance(source, Upload) and source.file and format != "parquet":
        # If this fails, the whole file says what it means, or where its first fault is.
        with suppress(WholeFileNeededError, InvalidInputError):
            options = checked(PredictOptions, *source.given)
            output = OutputOptions(format or "csv", options, with_cells)
            return score_pieces(predictor, source.file, output, limits, reserve)
    given, options = source.open(PredictOptions, limits)
    predictor = predictor.deciding_at(options.threshold)
    if isinstance(given, Records) and _gets_json_rows(given, source, format):
        batches = _accept_rows(predictor, given, options, limits, reserve)
        parts = (predictor.as_json(batch, options.explain) for batch in batches)
        return ScoredOutput("json", iter([b"".join(json_chunks(predictor, parts))]), {}, {})
    table = _as_table(predictor, given, options, limits, reserve)
    output = OutputOptions(format or "csv", options, with_cells)
    return score_table(predictor, table, output, limits)


def answer_at_once(
    predictor: Predictor, documents: Sequence[bytes], limits: Limits, explain: bool = False
) -> list[bytes | None]:
    """Answer several JSON documents that hold just `rows`, as one batch.

    None stands for a document that is something else, is faulty, or would take a while.
    """
    most_rows = predictor.most_at_once(limits)
    all_rows: list[tuple[Any, ...]] = []
    spans: list[slice | None] = []  # where each document's rows are among them
    are_typed = True
    for document in documents:
        rows = predictor.typed_rows.parse(document)
        if rows is None:
            rows = _required_cells(predictor, document, limits)
            are_typed = False
        if rows is None or len(rows) > most_rows:
            spans.append(None)
        else:
            spans.append(slice(len(all_rows), len(all_rows) + len(rows)))
            all_rows += rows
    try:
        encoded = predictor.encoder.encode_cells(all_rows, 1, are_typed)
    except InvalidInputError:  # each is then answered alone, and only the faulty one is refused
        return [None] * len(documents)
    batch = predictor.accept_if_quick(encoded, explain)
    if batch is None:
        return [None] * len(documents)
    predictions = predictor.as_json(batch, explain)
    start = json_start(predictor)
    return [
        None if span is None else b"".join((start, b",".join(predictions[span]), JSON_END))
        for span in spans
    ]


def evaluate(
    model: Model, source: TableSource, limits: Limits, reserve: Reserve = reserve_nothing
) -> Json:
    table, options = source.read(EvaluateOptions, limits, model.columns)
    reserve(len(table), len(table.columns))
    reading = options.for_reading()
    values = bind(model.schema, table, reading).values
    target, classes = bind_target(model.schema, table, reading, limits)
    is_used = ~np.isnan(target)
    notes = check_true_answers(model, target, classes)
    method = "test table"
    weights = None
    if weight_column := options.weight or _own_weight_column(model, table):
        all_weights = bind_weights(weight_column, table, reading, is_used)
        is_used = all_weights > 0
        weights = as_counts(all_weights[is_used])
        method += f", weighted by {weight_column}"
    decision = model.deciding_at(options.threshold).decision
    rows = np.flatnonzero(is_used)
    found = outcomes(model.outputs, values, target, rows, len(model.classes), decision)
    return {**score(found, classes, method, decision, weights), "notes": notes}


def measure_drift(
    model: Model, source: TableSource, limits: Limits, reserve: Reserve = reserve_nothing
) -> Json:
    """Of the columns that the model needs, and of any other of its features that the table has."""
    if not model.profiles:
        raise InvalidInputError(
            "This model was trained by a release that kept no training distributions, so there is "
            "nothing to compare the table with. Train it again."
        )
    table, options = source.read(FileOptions, limits, model.columns)
    reserve(len(table), len(table.columns))
    if len(table) == 0:
        raise no_rows()
    names = Names(table.names)
    present = {at for at, f in enumerate(model.features) if names.find(f.name) is not None}
    schema = replace(model.schema, required=sorted(present.union(model.required)))
    values = bind(schema, table, options.for_reading()).values
    weights = None
    weight_column = _own_weight_column(model, table)
    if weight_column and model.profiles[-1].is_weighted:
        every_row = np.ones(len(table), np.bool_)
        weights = bind_weights(weight_column, table, options.for_reading(), every_row)
        values, weights = values.compress(weights > 0, axis=1), as_counts(weights[weights > 0])
    return compare_with_training(model, values, schema.required, weights).as_reply()


def _own_weight_column(model: Model, table: Table) -> str | None:
    """The one that the model was trained with, if the table has it."""
    name: str | None = model.options.get("weight")
    return name if name and Names(table.names).find(name) is not None else None


def _is_file(records: Records, source: PredictionSource) -> bool:
    """Whether JSON is a file of records, which is read as a table like any other file."""
    if not isinstance(source, Upload) or records.rows == []:
        return False
    is_bare_list = records.is_bare and not source.says_json
    return source.is_attached or records.format == "jsonl" or is_bare_list


def _gets_json_rows(
    records: Records, source: PredictionSource, format: OutputFormat | None
) -> bool:
    if records.rows == []:  # they make no table, whatever the format
        return True
    return format in (None, "json") and not _is_file(records, source)


def _as_table(
    predictor: Predictor,
    given: bytes | Records | Table,
    options: PredictOptions,
    limits: Limits,
    reserve: Reserve,
) -> Table:
    if isinstance(given, Table):
        return given
    if isinstance(given, Records) and isinstance(given.rows, list):
        # This refuses a row that lacks a required key. In a table that would become a blank.
        predictor.encoder.pick(given.rows, given.columns)
    table = read_table(given, options.for_reading(predictor.model.columns), limits)
    reserve(len(table), len(table.columns))
    return table


def _accept_rows(
    predictor: Predictor,
    records: Records,
    options: PredictOptions,
    limits: Limits,
    reserve: Reserve,
) -> Iterator[Batch]:
    """A slice at a time, so that no step holds the GIL for long.

    The list of rows is emptied as it is read, since letting go of them all at once takes long too.
    """
    rows = _as_list_of_rows(records.rows)
    limits.check_shape(len(rows), predictor.width)
    reserve(len(rows), predictor.width)
    encoder = _encoder_for(predictor, options)
    size = _SLICE_CELLS // predictor.width + 1
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        rows[start : start + size] = [None] * len(part)
        yield predictor.accept(encoder.encode(part, records.columns, first=start + 1))


def _as_list_of_rows(rows: Any) -> list[Any]:
    """One row on its own becomes a list of one."""
    if isinstance(rows, dict):
        return [rows]
    if not isinstance(rows, list):
        raise InvalidInputError("rows must be a list of objects or of arrays.")
    is_one_row = len(rows) > 0 and not isinstance(rows[0], dict | list)
    return [rows] if is_one_row else rows


def _encoder_for(predictor: Predictor, options: PredictOptions) -> RowEncoder:
    """The predictor's own, unless the options say how cells are written."""
    if not (options.decimal or options.date_order or options.missing):
        return predictor.encoder
    return RowEncoder(with_read_options(predictor.model.schema, options.for_reading()))


def _required_cells(
    predictor: Predictor, document: bytes, limits: Limits
) -> list[tuple[Any, ...]] | None:
    with suppress(InvalidInputError):
        parsed = parse_rows(document, limits)
        if type(parsed) is dict and len(parsed) == 1 and "rows" in parsed:
            return predictor.encoder.pick(_as_list_of_rows(parsed["rows"]))
    return None
