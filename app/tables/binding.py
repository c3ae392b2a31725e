"""Reading a table for a model that exists. No column's type is guessed again."""

from dataclasses import replace

import numpy as np

from app.domain.arrays import Floats
from app.domain.cells.text import cell_text, tidy
from app.domain.errors import InvalidInputError, quote
from app.domain.features import NEVER_SEEN, Feature
from app.domain.model import Model, Names
from app.domain.rows import Encoded
from app.tables.encoding import encode, with_conventions
from app.tables.formats.header import unnamed
from app.tables.meanings import Meanings
from app.tables.options import Limits, ReadOptions
from app.tables.table import Table, distinct


def bind(model: Model, table: Table, options: ReadOptions) -> Encoded:
    _name_by_place(model, table)
    names = Names(table.names)
    places = {column: names.bind(model, model.features[column].name) for column in model.required}
    sources = {
        column: _meanings(table, place, model.features[column], options)
        for column, place in places.items()
    }
    # Every number or date column is evidence of the file's conventions, tested or not.
    evidence = [
        sources.get(column) or Meanings(table, table.columns[place], options)
        for column, feature in enumerate(model.features)
        if feature.is_ordered and (place := names.find(feature.name)) is not None
    ]
    values = np.zeros((len(model.features), len(table)))
    for column, meanings in sources.items():
        encode(
            with_conventions(model.features[column], meanings, evidence), meanings, values[column]
        )
    return Encoded(values, lambda row, column: sources[column].column.cell(row))


def bind_target(
    model: Model, table: Table, options: ReadOptions, limits: Limits
) -> tuple[Floats, tuple[str, ...]]:
    """The true answers, and the model's classes followed by any that it never saw."""
    names, target = Names(table.names), model.target
    place = names.find(target.name)
    if place is None:
        raise InvalidInputError(
            f"The table has no column {quote(target.name)}, which holds the true answers."
        )
    meanings = _meanings(table, place, target, options)
    target = with_conventions(target, meanings, [meanings])
    column = meanings.column
    if target.categories:
        cells = [*column.spellings, *distinct(column.plain_numbers()).tolist()]
        new = {tidy(cell_text(cell)) for cell in cells if target.encode(cell) == NEVER_SEEN}
        limits.check_classes(len(target.categories) + len(new), quote(target.name))
        target = replace(target, categories=target.categories + tuple(sorted(new)))
    values = np.empty(len(table))
    encode(target, meanings, values)
    return values, target.categories


def _meanings(table: Table, place: int, feature: Feature, options: ReadOptions) -> Meanings:
    meanings = Meanings.of(table, table.columns[place], options)
    # Among words, a cell that looks like a number must keep its spelling: +1, 1,5.
    is_words = not feature.is_ordered and not feature.has_number_labels
    column = meanings.column
    is_respelled = is_words and not table.source.is_typed(column.key)
    is_other_kind = column.holds_times != (feature.type == "date")
    return (
        meanings.as_texts() if column.plain_count and (is_respelled or is_other_kind) else meanings
    )


def _name_by_place(model: Model, table: Table) -> None:
    """Columns without names stand in the order of the training table, less its target."""
    if table.names != [unnamed(place) for place in range(len(table.names))]:
        return
    if len(table.names) == len(model.columns):
        for column, name in zip(table.columns, model.columns, strict=True):
            column.name = name
