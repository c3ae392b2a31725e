"""A file's rows with their answers: of a table in memory, or of a long file a piece at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import IO, Literal, NamedTuple

import numpy as np
import orjson

from gaintree.domain.models.checking import KINDS, never_seen_values
from gaintree.library.options import PredictOptions
from gaintree.library.predictor import Predictor
from gaintree.library.replies.writer import CELLS_AT_ONCE, Batch
from gaintree.library.uploads import Reserve
from gaintree.tables.binding import bind, bind_with_conventions
from gaintree.tables.options import Limits
from gaintree.tables.pieces import WholeFileNeededError, read_pieces
from gaintree.tables.table import Table
from gaintree.tables.writing import (
    Added,
    CsvStyle,
    Labels,
    as_parquet,
    as_records,
    csv_header,
    csv_rows,
    risky_columns,
    style_of,
)

Output = Literal["json", "csv", "parquet"]
_Piece = tuple[Table, Batch]


class Scored(NamedTuple):
    output: Output
    chunks: Iterator[bytes]
    counts: dict[str, int]  # of a file's rows: in all, and with each kind of odd cell
    never_seen: dict[str, list[str]]  # some of a file's, by column


class Wanted(NamedTuple):
    output: Output
    options: PredictOptions
    with_cells: bool

    def shown(self, table: Table) -> Table:
        return table if self.with_cells else replace(table, columns=[])

    def style(self, table: Table) -> CsvStyle:
        keeps_dialect = self.output == "csv" and self.options.keep_dialect
        return style_of(table, self.options.for_reading()) if keeps_dialect else CsvStyle()

    def risky(self, table: Table) -> set[str]:
        return risky_columns(self.shown(table)) if self.output == "csv" else set()


def score_table(predictor: Predictor, table: Table, wanted: Wanted, limits: Limits) -> Scored:
    limits.check_shape(len(table), predictor.width)
    batch = predictor.accept(bind(predictor.model.schema, table, wanted.options.for_reading()))
    chunks = _written(predictor, [(table, batch)], wanted, wanted.style(table), wanted.risky(table))
    return Scored(wanted.output, chunks, _counts(table, batch), _never_seen(predictor, batch))


def score_pieces(
    predictor: Predictor, file: IO[bytes], wanted: Wanted, limits: Limits, reserve: Reserve
) -> Scored:
    """Reads the file twice: now for its faults, counts and conventions, and then for the reply."""
    predictor = predictor.deciding_at(wanted.options.threshold)
    schema = predictor.model.schema
    reading = wanted.options.for_reading(schema.columns)
    counts, risky, agreed = Counter[str](), set[str](), None
    never_seen: dict[str, list[str]] = {}
    for table in read_pieces(file, reading, limits):
        reserve(len(table), len(table.columns))
        encoded, conventions = bind_with_conventions(schema, table, reading)
        batch = predictor.checked(encoded)
        counts.update(_counts(table, batch))
        never_seen = never_seen or _never_seen(predictor, batch)
        limits.check_shape(counts["rows"], max(predictor.width, len(table.source.names)))
        risky |= wanted.risky(table)
        style = wanted.style(table)
        decided = conventions(), style
        if agreed not in (None, decided):
            raise WholeFileNeededError
        agreed = decided
    pieces = (
        (table, predictor.accept(bind(schema, table, reading)))
        for table in read_pieces(file, reading, limits)
    )
    chunks = _written(predictor, pieces, wanted, style, risky)
    return Scored(wanted.output, chunks, dict(counts), never_seen)


def opening_of(predictor: Predictor) -> bytes:
    return b'{"model_id":"%s","predictions":[' % predictor.id.encode()


def _counts(table: Table, batch: Batch) -> dict[str, int]:
    return {"rows": len(table)} | batch.unusual.rows()


def _never_seen(predictor: Predictor, batch: Batch) -> dict[str, list[str]]:
    if not batch.unusual.counts[KINDS.index("never_seen")]:
        return {}
    return never_seen_values(predictor.model, batch.values, batch.cell)


def _written(
    predictor: Predictor, pieces: Iterable[_Piece], wanted: Wanted, style: CsvStyle, risky: set[str]
) -> Iterator[bytes]:
    """Parquet takes only one piece."""
    shown = ((wanted.shown(table), batch) for table, batch in pieces)
    explain = wanted.options.explain
    if wanted.output == "json":
        yield opening_of(predictor)
        parts = (part for piece in shown for part in _json_parts(predictor, *piece, explain))
        yield from (b"," * (at > 0) + part for at, part in enumerate(parts))
        yield b"]}"
        return
    for at, (table, batch) in enumerate(shown):
        added = _added_columns(predictor, batch, explain)
        if wanted.output == "parquet":
            yield from as_parquet(table, added)
            continue
        if at == 0:
            yield csv_header(table, added, style)
        yield from csv_rows(table, added, style, risky)


def _json_parts(predictor: Predictor, table: Table, batch: Batch, explain: bool) -> Iterator[bytes]:
    records = chain.from_iterable(as_records(table)) if table.columns else None
    size = CELLS_AT_ONCE // max(predictor.width, len(table.columns)) + 1
    for start in range(0, len(table), size):
        rows = np.arange(start, min(start + size, len(table)))
        replies = predictor.predictions(batch, explain, rows)
        if records:
            replies = [b'%s,"row":%s}' % (r[:-1], orjson.dumps(next(records))) for r in replies]
        yield b",".join(replies)


def _added_columns(predictor: Predictor, batch: Batch, explain: bool) -> Added:
    classes = predictor.model.classes

    def columns(start: int, stop: int) -> list[np.ndarray | Labels]:
        rows = np.arange(start, stop)
        answers = predictor.answers(batch, rows)
        prediction = Labels(answers.values.astype(np.int64), classes) if classes else answers.values
        added = [prediction, *np.ascontiguousarray(answers.probabilities.T)]
        return [*added, *predictor.writer.reasons(batch, rows)] if explain else added

    names = ["prediction", *(f"probability_{label}" for label in classes)]
    return Added(names + predictor.writer.reason_columns * explain, columns)
