"""Answering the rows or the file that a caller sent, and scoring a labelled table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.domain.evaluation.drift import drift
from gaintree.domain.evaluation.metrics import outcomes, score
from gaintree.domain.models.model import Model
from gaintree.domain.schema.rows import RowEncoder
from gaintree.domain.schema.schema import Names
from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError
from gaintree.library.options import EvaluateOptions, FileOptions, PredictOptions, checked
from gaintree.library.predictor import Predictor
from gaintree.library.scored_files import (
    Output,
    Scored,
    Wanted,
    opening_of,
    score_pieces,
    score_table,
)
from gaintree.library.uploads import Reserve, Upload, reserve_nothing
from gaintree.tables.binding import bind, bind_target, bind_weights
from gaintree.tables.columns.structure import as_counts
from gaintree.tables.formats.header import no_rows
from gaintree.tables.formats.json_text import parse_rows
from gaintree.tables.formats.records import Records
from gaintree.tables.options import Limits
from gaintree.tables.pieces import WholeFileNeededError
from gaintree.tables.reading import read_table
from gaintree.tables.table import Table

_SLICE_CELLS = 10_000


def answer_at_once(
    predictor: Predictor, bodies: Sequence[bytes], limits: Limits, explain: bool = False
) -> list[bytes | None]:
    """The replies to bodies of just `rows`, as one batch.

    None stands for a body that is something else, is faulty, or would take a while.
    """
    most_rows = predictor.most_at_once(limits)
    cells: list[tuple[Any, ...]] = []
    spans: list[slice | None] = []
    are_typed = True
    for body in bodies:
        found = predictor.typed_rows.parse(body)
        if found is None:
            found, are_typed = _required_cells(predictor, body, limits), False
        if found is None or len(found) > most_rows:
            spans.append(None)
        else:
            spans.append(slice(len(cells), len(cells) + len(found)))
            cells += found
    try:
        encoded = predictor.encoder.encode_cells(cells, 1, are_typed)
    except InvalidInputError:  # each is answered alone, so that only the faulty one is refused
        return [None] * len(bodies)
    if not (batch := predictor.accept_if_quick(encoded, explain)):
        return [None] * len(bodies)
    answers = predictor.predictions(batch, explain)
    opening = opening_of(predictor)
    return [span and b"%s%s]}" % (opening, b",".join(answers[span])) for span in spans]


def answer_upload(
    predictor: Predictor,
    upload: Upload,
    output: Output | None,
    limits: Limits,
    reserve: Reserve = reserve_nothing,
    with_cells: bool = True,
) -> Scored:
    """Every fault is raised here, before the first byte of the reply.

    A file's answers stand beside its own cells, unless `with_cells` is false.
    """
    model = predictor.model
    if upload.file and output != "parquet":  # Parquet's row groups depend on the whole table
        # The whole file then says what it means, or where its first fault is.
        with suppress(WholeFileNeededError, InvalidInputError):
            wanted = Wanted(output or "csv", checked(PredictOptions, *upload.given), with_cells)
            return score_pieces(predictor, upload.file, wanted, limits, reserve)
    sent, options = upload.open(PredictOptions, limits)
    predictor = predictor.deciding_at(options.threshold)
    is_rows = isinstance(sent, Records) and (sent.rows == [] or not _is_file(sent, upload))
    if isinstance(sent, Records) and is_rows and (output in (None, "json") or sent.rows == []):
        rows = _listed(sent.rows)
        limits.check_shape(len(rows), predictor.width)
        reserve(len(rows), predictor.width)
        return Scored("json", iter(_answer_rows(predictor, rows, sent.columns, options)), {}, {})

    if isinstance(sent, Records) and isinstance(sent.rows, list):
        predictor.encoder.pick(sent.rows, sent.columns)  # an absent key is not a blank
    table = _read(model, sent, options, limits, reserve)
    return score_table(predictor, table, Wanted(output or "csv", options, with_cells), limits)


def evaluate(
    model: Model, upload: Upload, limits: Limits, reserve: Reserve = reserve_nothing
) -> Json:
    sent, options = upload.open(EvaluateOptions, limits)
    table = _read(model, sent, options, limits, reserve)
    values = bind(model.schema, table, options.for_reading()).values
    target, classes = bind_target(model.schema, table, options.for_reading(), limits)
    is_labelled, method, weights = ~np.isnan(target), "test table", None
    if not is_labelled.any():
        raise InvalidInputError("The table has no rows with a target to compare the answers with.")
    name = options.weight or model.options.get("weight")
    if name and (options.weight or Names(table.names).find(name) is not None):
        weights = bind_weights(name, table, options.for_reading(), is_labelled)
        is_labelled, method = weights > 0, f"{method}, weighted by {name}"
        weights = as_counts(weights[is_labelled])
    decision, rows = model.deciding_at(options.threshold).decision, np.flatnonzero(is_labelled)
    found = outcomes(model.outputs, values, target, rows, len(model.classes), decision)
    return score(found, classes, method, decision, weights)


def measure_drift(
    model: Model, upload: Upload, limits: Limits, reserve: Reserve = reserve_nothing
) -> Json:
    if not model.profiles:
        raise InvalidInputError(
            "This model was trained by a release that kept no training distributions, so there is "
            "nothing to compare the table with. Train it again."
        )
    sent, options = upload.open(FileOptions, limits)
    table = _read(model, sent, options, limits, reserve)
    if len(table) == 0:
        raise no_rows()
    names = Names(table.names)
    sent_too = (at for at, f in enumerate(model.features) if names.find(f.name) is not None)
    schema = replace(model.schema, required=sorted({*model.required, *sent_too}))
    return drift(model, bind(schema, table, options.for_reading()).values, schema.required)


def _required_cells(
    predictor: Predictor, body: bytes, limits: Limits
) -> list[tuple[Any, ...]] | None:
    with suppress(InvalidInputError):
        sent = parse_rows(body, limits)
        if type(sent) is dict and len(sent) == 1 and "rows" in sent:
            return predictor.encoder.pick(_listed(sent["rows"]))
    return None


def _is_file(sent: Records, upload: Upload) -> bool:
    return upload.is_attached or sent.format == "jsonl" or (sent.is_bare and not upload.says_json)


def _read(
    model: Model, sent: bytes | Records, options: FileOptions, limits: Limits, reserve: Reserve
) -> Table:
    table = read_table(sent, options.for_reading(model.columns), limits)
    reserve(len(table), len(table.columns))
    return table


def _encoder_for(predictor: Predictor, options: PredictOptions) -> RowEncoder:
    if not (options.decimal or options.date_order or options.missing):
        return predictor.encoder
    blanks = options.for_reading().blanks
    features = tuple(
        replace(
            feature,
            decimal=options.decimal or feature.decimal,
            date_order=options.date_order or feature.date_order,
            blanks=feature.blanks + blanks,
        )
        for feature in predictor.model.features
    )
    return RowEncoder(replace(predictor.model.schema, features=features))


def _listed(rows: Any) -> list[Any]:
    """One row on its own becomes a list of one."""
    if isinstance(rows, list):
        return [rows] if rows and not isinstance(rows[0], dict | list) else rows
    if isinstance(rows, dict):
        return [rows]
    raise InvalidInputError("rows must be a list of objects or of arrays.")


def _answer_rows(
    predictor: Predictor, rows: list[Any], columns: Sequence[str] | None, options: PredictOptions
) -> list[bytes]:
    """A slice at a time, so that no step holds the GIL for long. The rows are used up."""
    encoder, parts = _encoder_for(predictor, options), [opening_of(predictor)]
    size = _SLICE_CELLS // predictor.width + 1
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        rows[start : start + size] = [None] * len(part)
        batch = predictor.accept(encoder.encode(part, columns, start + 1))
        parts += [b"," * (start > 0), b",".join(predictor.predictions(batch, options.explain))]
    return [b"".join([*parts, b"]}"])]
