"""A file's rows with their answers: of a table in memory, or of a long file a piece at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Literal, NamedTuple

import numpy as np
import orjson

from gaintree.domain.kernels.trees.checking import NEVER_SEEN_CELL
from gaintree.domain.models.model import Model
from gaintree.domain.models.unusual_cells import never_seen_values
from gaintree.library.options import PredictOptions
from gaintree.library.predictor import Predictor
from gaintree.library.replies.writer import CELLS_AT_ONCE, Batch
from gaintree.library.sources import Reserve
from gaintree.tables.binding import bind, bind_with_conventions
from gaintree.tables.options import Limits
from gaintree.tables.pieces import WholeFileNeededError, read_pieces
from gaintree.tables.table import Table
from gaintree.tables.unanswered import TotalRow, set_aside_unanswered_rows
from gaintree.tables.writing import (
    AddedColumn,
    AddedColumns,
    CsvStyle,
    Labels,
    as_parquet,
    as_records,
    csv_header,
    csv_rows,
    formula_columns,
    style_of,
)

OutputFormat = Literal["json", "csv", "parquet"]

JSON_END = b"]}"
_NO_ANSWER = b'{"value":null}'
_MOST_NEVER_SEEN_CELLS = 1000  # of a column, that are kept to be named


class ScoredOutput(NamedTuple):
    """Predictions as bytes, which are made as they are asked for."""

    format: OutputFormat
    chunks: Iterator[bytes]
    counts: dict[str, int]  # of a file's rows: in all, and with each kind of unusual cell
    never_seen: dict[str, list[str]]  # some of a file's categories that are new, by column


class OutputOptions(NamedTuple):
    """How a scored file is to be written."""

    format: OutputFormat
    options: PredictOptions
    with_cells: bool  # whether the answers stand beside the file's own columns

    def columns_to_write(self, table: Table) -> Table:
        return table if self.with_cells else replace(table, columns=[])

    def csv_style(self, table: Table) -> CsvStyle:
        if self.format == "csv" and self.options.keep_dialect:
            return style_of(table, self.options.for_reading())
        return CsvStyle()

    def columns_to_escape(self, table: Table) -> set[str]:
        return formula_columns(self.columns_to_write(table)) if self.format == "csv" else set()


class _NeverSeenCells:
    """The first cells of each column that training never saw, gathered over a file's pieces."""

    def __init__(self, model: Model) -> None:
        self._model = model
        columns = [column for column in model.required if model.features[column].has_labels]
        self._cells: dict[int, list[object]] = {column: [] for column in columns}
        self._codes = dict.fromkeys(columns, 0.0)  # what such a cell is encoded as

    def add(self, batch: Batch) -> None:
        if not batch.unusual.counts[NEVER_SEEN_CELL]:
            return
        for column, cells in self._cells.items():
            room = _MOST_NEVER_SEEN_CELLS - len(cells)
            values = batch.values[column]
            rows = np.flatnonzero(self._model.features[column].is_never_seen(values))[:room]
            if len(rows):
                self._codes[column] = values[rows[0]]
                cells += [batch.cell(row, column) for row in rows.tolist()]

    def by_column(self) -> dict[str, list[str]]:
        longest = max(map(len, self._cells.values()), default=0)
        values = np.zeros((len(self._model.features), longest))
        for column, cells in self._cells.items():
            values[column, : len(cells)] = self._codes[column]
        return never_seen_values(self._model, values, lambda row, column: self._cells[column][row])


def accept_table(
    predictor: Predictor, table: Table, options: PredictOptions, limits: Limits
) -> Batch:
    """This also sets the table's `unanswered_rows`."""
    limits.check_shape(len(table), predictor.width)
    set_aside_unanswered_rows(table, predictor.model.schema)
    return predictor.accept(bind(predictor.model.schema, table, options.for_reading()))


def score_table(
    predictor: Predictor, table: Table, output: OutputOptions, limits: Limits
) -> ScoredOutput:
    to_escape = output.columns_to_escape(table)
    batch = accept_table(predictor, table, output.options, limits)
    chunks = _chunks(predictor, [(table, batch)], output, output.csv_style(table), to_escape)
    return ScoredOutput(output.format, chunks, _counts(table, batch), _never_seen(predictor, batch))


def score_pieces(
    predictor: Predictor, file: IO[bytes], output: OutputOptions, limits: Limits, reserve: Reserve
) -> ScoredOutput:
    """Reads the file twice: now for its faults, counts and conventions, and then for the output."""
    predictor = predictor.deciding_at(output.options.threshold)
    schema = predictor.model.schema
    reading = output.options.for_reading(schema.columns)
    counts = Counter[str]()
    never_seen = _NeverSeenCells(predictor.model)
    to_escape: set[str] = set()
    decided_so_far = None
    total_row = None
    n_pieces = 0
    for table in read_pieces(file, reading, limits):
        reserve(len(table), len(table.columns))
        to_escape |= output.columns_to_escape(table)
        if total_row:  # it ended a piece, but perhaps not the file
            raise WholeFileNeededError
        total_row = set_aside_unanswered_rows(table, schema)
        if len(table) - len(table.unanswered_rows) == 1:  # totals are known by the rows above them
            raise WholeFileNeededError
        n_pieces += 1
        encoded, conventions = bind_with_conventions(schema, table, reading)
        batch = predictor.checked(encoded)
        counts.update(_counts(table, batch))
        never_seen.add(batch)
        limits.check_shape(counts["rows"], max(predictor.width, len(table.source.names)))
        style = output.csv_style(table)
        decided = (conventions(), style)
        if decided_so_far is not None and decided != decided_so_far:
            raise WholeFileNeededError
        decided_so_far = decided
    if total_row:
        _check_label_is_new(total_row, islice(read_pieces(file, reading, limits), n_pieces - 1))
    pieces = (
        (table, accept_table(predictor, table, output.options, limits))
        for table in read_pieces(file, reading, limits)
    )
    chunks = _chunks(predictor, pieces, output, style, to_escape)
    return ScoredOutput(output.format, chunks, dict(counts), never_seen.by_column())


def answer_columns(predictor: Predictor, batch: Batch, explain: bool) -> AddedColumns:
    """The columns that scoring adds to a file."""
    classes = predictor.model.classes
    names = ["prediction", *(f"probability_{label}" for label in classes)]
    if explain:
        names += predictor.writer.explanation_names

    def between(start: int, stop: int) -> list[AddedColumn]:
        rows = np.arange(start, stop)
        answers = predictor.writer.answers(batch, rows)
        prediction = Labels(answers.values.astype(np.int64), classes) if classes else answers.values
        columns = [prediction, *np.ascontiguousarray(answers.probabilities.T)]
        if explain:
            columns += predictor.writer.explanation_columns(batch, rows)
        return columns

    return AddedColumns(names, between)


def json_start(predictor: Predictor) -> bytes:
    """What comes before the predictions. `JSON_END` comes after them."""
    return b'{"model_id":"%s","predictions":[' % predictor.id.encode()


def json_chunks(predictor: Predictor, parts: Iterable[list[bytes]]) -> Iterator[bytes]:
    """One JSON document, from lists of predictions that are each JSON and are not empty."""
    yield json_start(predictor)
    separator = b""
    for predictions in parts:
        yield separator + b",".join(predictions)
        separator = b","
    yield JSON_END


def _check_label_is_new(total_row: TotalRow, earlier_pieces: Iterable[Table]) -> None:
    """A label that other rows have too marks no totals."""
    for table in earlier_pieces:
        column = table.columns[total_row.label_column]
        if column.has_text(total_row.label.strip()):
            raise WholeFileNeededError


def _counts(table: Table, batch: Batch) -> dict[str, int]:
    """A row that gets no answer is one of the rows, but none of its cells is unusual."""
    by_row = np.delete(batch.unusual.by_row, table.unanswered_rows)
    return {"rows": len(table)} | batch.unusual._replace(by_row=by_row).rows()


def _never_seen(predictor: Predictor, batch: Batch) -> dict[str, list[str]]:
    if not batch.unusual.counts[NEVER_SEEN_CELL]:
        return {}
    return never_seen_values(predictor.model, batch.values, batch.cell)


def _chunks(
    predictor: Predictor,
    pieces: Iterable[tuple[Table, Batch]],
    output: OutputOptions,
    style: CsvStyle,
    to_escape: set[str],
) -> Iterator[bytes]:
    """Parquet takes only one piece."""
    pieces = ((output.columns_to_write(table), batch) for table, batch in pieces)
    explain = output.options.explain
    if output.format == "json":
        yield from json_chunks(predictor, _json_parts(predictor, pieces, explain))
        return
    for number, (table, batch) in enumerate(pieces):
        added = answer_columns(predictor, batch, explain)
        if output.format == "parquet":
            yield as_parquet(table, added)
            continue
        if number == 0:
            yield csv_header(table, added, style)
        yield from csv_rows(table, added, style, to_escape)


def _json_parts(
    predictor: Predictor, pieces: Iterable[tuple[Table, Batch]], explain: bool
) -> Iterator[list[bytes]]:
    """Each prediction has the file's own cells, if it has any, under `row`."""
    for table, batch in pieces:
        records = chain.from_iterable(as_records(table)) if table.columns else None
        size = CELLS_AT_ONCE // max(predictor.width, len(table.columns)) + 1
        for start in range(0, len(table), size):
            rows = np.arange(start, min(start + size, len(table)))
            predictions = predictor.writer.as_json(batch, rows, explain)
            for place in np.flatnonzero(np.isin(rows, table.unanswered_rows)):
                predictions[place] = _NO_ANSWER
            if records is not None:
                predictions = [
                    b'%s,"row":%s}' % (prediction[:-1], orjson.dumps(next(records)))
                    for prediction in predictions
                ]
            yield predictions
