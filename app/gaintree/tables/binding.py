"""Reading a table for a model that exists. No column's type is guessed again."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.features import NEVER_SEEN, Feature
from gaintree.domain.schema.rows import Encoded
from gaintree.domain.schema.schema import Names, Schema
from gaintree.domain.schema.text import cell_text, tidy
from gaintree.domain.types import Flags, Floats
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.encoding import encode, with_conventions
from gaintree.tables.columns.meanings import Meanings
from gaintree.tables.columns.structure import checked_weights
from gaintree.tables.formats.header import unnamed
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Table, distinct


class Conventions(NamedTuple):
    """What a table's cells decided. If all pieces of a file decide alike, so would the whole."""

    columns: list[str]
    features: list[Feature]  # the required ones, as they were set to read it
    reread: list[bool]  # of those, the ones whose later cells belied the first
    marks: set[str]  # the decimal marks that it proves


def bind(schema: Schema, table: Table, options: ReadOptions) -> Encoded:
    return bind_with_conventions(schema, table, options)[0]


def bind_with_conventions(
    schema: Schema, table: Table, options: ReadOptions
) -> tuple[Encoded, Callable[[], Conventions]]:
    """The conventions cost a look at columns that may be untested, so they are found on demand."""
    _name_by_place(schema, table)
    names = Names(table.names)
    places = {
        column: names.bind(schema, schema.features[column].name) for column in schema.required
    }
    found = {at: Meanings.of(table, table.columns[place], options) for at, place in places.items()}
    sources = {at: _suited(meanings, schema.features[at]) for at, meanings in found.items()}
    # Every number or date column is evidence of the file's conventions, tested or not.
    evidence = [
        sources.get(column) or Meanings(table, table.columns[place], options)
        for column, feature in enumerate(schema.features)
        if feature.is_ordered and (place := names.find(feature.name)) is not None
    ]
    values = np.zeros((len(schema.features), len(table)))
    features = []
    for column, meanings in sources.items():
        features.append(with_conventions(schema.features[column], meanings, evidence))
        encode(features[-1], meanings, values[column])

    def conventions() -> Conventions:
        reread = [found[at].column is not table.columns[place] for at, place in places.items()]
        marks = {mark for m in evidence if m.may_hold_numbers for mark in m.proved_marks}
        return Conventions(table.names, features, reread, marks)

    return Encoded(values, lambda row, column: sources[column].column.cell(row)), conventions


def bind_target(
    schema: Schema, table: Table, options: ReadOptions, limits: Limits
) -> tuple[Floats, tuple[str, ...]]:
    """The true answers, and the model's classes followed by any that it never saw."""
    names, target = Names(table.names), schema.target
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
    return _suited(Meanings.of(table, table.columns[place], options), feature)


def _suited(meanings: Meanings, feature: Feature) -> Meanings:
    # Among words, a cell that looks like a number must keep its spelling: +1, 1,5.
    is_words = not feature.is_ordered and not feature.has_number_labels
    column = meanings.column
    is_respelled = is_words and not meanings.table.source.is_typed(column.key)
    is_other_kind = (column.holds_times or column.clocks is not None) != (feature.type == "date")
    needs_texts = is_respelled or is_other_kind or feature.type == "time"
    return meanings.as_texts() if needs_texts and not column.is_all_texts else meanings


def _name_by_place(schema: Schema, table: Table) -> None:
    """Columns without names stand in the order of the training table, less its target."""
    if table.names != [unnamed(place) for place in range(len(table.names))]:
        return
    if len(table.names) == len(schema.columns):
        for column, name in zip(table.columns, schema.columns, strict=True):
            column.name = name


def bind_weights(name: str, table: Table, options: ReadOptions, is_used: Flags) -> Floats:
    place = Names(table.names).find(name)
    if place is None:
        raise InvalidInputError(f"weight: the table has no column {quote(name)}.")
    feature, values = Feature(name, "numeric"), np.empty(len(table))
    meanings = _meanings(table, place, feature, options)
    encode(with_conventions(feature, meanings, [meanings]), meanings, values)
    return checked_weights(values, name, table.source, is_used)
