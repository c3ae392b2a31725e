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
from gaintree.tables.columns.conventions import with_conventions
from gaintree.tables.columns.encoding import encode
from gaintree.tables.columns.parsed import ParsedColumn
from gaintree.tables.columns.weights import checked_weights
from gaintree.tables.formats.header import unnamed
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Table, distinct


class Conventions(NamedTuple):
    """What a table's cells decided. If all pieces of a file decide alike, so would the whole."""

    columns: list[str]
    features: list[Feature]  # the required ones, as they were set to read it
    were_reread: list[bool]  # for each of those, whether later cells cast doubt on the first
    decimals: set[str]  # the decimal marks that it proves


def bind(schema: Schema, table: Table, options: ReadOptions) -> Encoded:
    return bind_with_conventions(schema, table, options)[0]


def bind_with_conventions(
    schema: Schema, table: Table, options: ReadOptions
) -> tuple[Encoded, Callable[[], Conventions]]:
    """The conventions cost a look at columns that may be untested, so they are found on demand."""
    _name_unnamed_columns(schema, table)
    options = options.for_columns(table.names, optional=_all_names(schema))
    names = Names(table.names)
    # These dictionaries are by the index of a required feature.
    columns = {
        index: table.columns[names.bind(schema, schema.features[index].name)]
        for index in schema.required
    }
    parsed: dict[int, ParsedColumn] = {}
    were_reread = []
    for index, column in columns.items():
        checked = ParsedColumn.of(table, column, options)
        were_reread.append(checked.column is not column)
        parsed[index] = _reread_if_unsuited(checked, schema.features[index])

    # Every number or date column is evidence of the file's conventions, tested or not.
    evidence = [
        parsed.get(index) or ParsedColumn(table, table.columns[position], options)
        for index, feature in enumerate(schema.features)
        if not feature.has_labels and (position := names.find(feature.name)) is not None
    ]
    values = np.zeros((len(schema.features), len(table)))
    features = []
    for index, own in parsed.items():
        feature = with_conventions(schema.features[index], own, evidence)
        encode(feature, own, out=values[index])
        features.append(feature)

    def conventions() -> Conventions:
        decimals = [other.proved_decimals for other in evidence if other.may_hold_numbers]
        return Conventions(table.names, features, were_reread, set[str]().union(*decimals))

    return Encoded(values, lambda row, index: parsed[index].column.cell(row)), conventions


def with_read_options(schema: Schema, options: ReadOptions) -> Schema:
    """The schema, set to read rows of Python values that are written as the caller says."""
    options = options.for_columns(_all_names(schema))
    features = tuple(
        replace(
            feature,
            decimal=options.decimal or feature.decimal,
            date_order=options.date_order or feature.date_order,
            blanks=feature.blanks + options.blanks_of(feature.name),
        )
        for feature in schema.features
    )
    return replace(schema, features=features)


def bind_target(
    schema: Schema, table: Table, options: ReadOptions, limits: Limits
) -> tuple[Floats, tuple[str, ...]]:
    """The true answers, and the model's classes followed by any that it never saw."""
    target = schema.target
    parsed = _find(target, table, options)
    if parsed is None:
        raise InvalidInputError(
            f"The table has no column {quote(target.name)}, which holds the true answers."
        )
    target = with_conventions(target, parsed, [parsed])
    if target.categories:
        cells = [*parsed.column.raw_texts, *distinct(parsed.column.plain_numbers()).tolist()]
        new = {tidy(cell_text(cell)) for cell in cells if target.encode(cell) == NEVER_SEEN}
        limits.check_classes(len(target.categories) + len(new), quote(target.name))
        target = replace(target, categories=target.categories + tuple(sorted(new)))
    values = np.empty(len(table))
    encode(target, parsed, out=values)
    return values, target.categories


def bind_weights(name: str, table: Table, options: ReadOptions, is_used: Flags) -> Floats:
    feature = Feature(name, "numeric")
    parsed = _find(feature, table, options)
    if parsed is None:
        raise InvalidInputError(f"weight: the table has no column {quote(name)}.")
    values = np.empty(len(table))
    encode(with_conventions(feature, parsed, [parsed]), parsed, out=values)
    return checked_weights(values, name, table.source, is_used)


def _all_names(schema: Schema) -> tuple[str, ...]:
    return (*schema.columns, schema.target.name)


def _find(feature: Feature, table: Table, options: ReadOptions) -> ParsedColumn | None:
    # `bind` refuses a name in `missing` that no column has.
    options = options.for_columns(table.names, optional=list(options.missing_by_column))
    position = Names(table.names).find(feature.name)
    if position is None:
        return None
    return _reread_if_unsuited(ParsedColumn.of(table, table.columns[position], options), feature)


def _reread_if_unsuited(parsed: ParsedColumn, feature: Feature) -> ParsedColumn:
    """The column as texts, if Polars converted cells in a way that this feature cannot use."""
    column = parsed.column
    if column.is_all_texts:
        return parsed
    # Among words, a cell that looks like a number must keep its spelling: +1, 1,5.
    is_words = feature.has_labels and not feature.has_number_labels
    lost_spellings = is_words and not parsed.table.source.is_typed(column.key)
    was_read_as_dates = column.holds_timestamps or column.times_of_day is not None
    is_other_kind = feature.type == "time" or was_read_as_dates != (feature.type == "date")
    if lost_spellings or is_other_kind or parsed.were_blanks_converted(feature.blanks):
        return parsed.reread_as_texts()
    return parsed


def _name_unnamed_columns(schema: Schema, table: Table) -> None:
    """Columns without names stand in the order of the training table, less its target."""
    numbered = [unnamed(position) for position in range(len(schema.columns))]
    if table.names == numbered:
        for column, name in zip(table.columns, schema.columns, strict=True):
            column.name = name
