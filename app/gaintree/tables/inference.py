"""Reading a table for a model that is yet to be trained: each column's role and type."""

from gaintree.domain.messages import joined, quote
from gaintree.domain.schema.features import Feature
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.conventions import check_decimal_is_settled, with_conventions
from gaintree.tables.columns.dashes import read_dashes_as_blanks
from gaintree.tables.columns.header_row import check_header
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.columns.parsed import ParsedColumn
from gaintree.tables.columns.roles import assign_roles
from gaintree.tables.columns.total_row import find_total_row
from gaintree.tables.columns.traces import read_traces_as_blanks
from gaintree.tables.columns.types import STRAY_CELL_ADVICE, ordered_feature
from gaintree.tables.formats.header import no_rows
from gaintree.tables.options import ColumnOptions, ReadOptions
from gaintree.tables.table import Table
from gaintree.types.base import Task

_MOST_FAULTS_SHOWN = 20


def infer_columns(
    table: Table, options: ColumnOptions, read_options: ReadOptions
) -> tuple[list[InputColumn], InputColumn]:
    """All the columns, and the target among them. None is encoded yet.

    Those of numbers, dates or times have their feature. The rest hold every cell as a text.
    """
    columns = [InputColumn(parsed) for parsed in _parsed_columns(table, read_options)]
    target = assign_roles(columns, options, table.source, table.notes)
    read_dashes_as_blanks(columns, target, table.notes)
    faults: dict[InputColumn, str] = {}
    for column in columns:
        is_declared_categorical = column.name in table.source.categorical
        try:
            if column is target:
                column.feature = _target_feature(column, options.task, is_declared_categorical)
            else:
                read_traces_as_blanks(column, table.notes)
                column.feature = _feature(column, is_declared_categorical)
        except InvalidInputError as error:
            faults[column] = str(error)
    if faults:
        raise _refusal_of_all(faults, target)

    ordered = [column.parsed for column in columns if column.feature]
    for column in columns:
        if column.feature:
            column.feature = _with_settled_conventions(column, column.feature, ordered)
        is_read = column.role in ("group", "time") or not column.drop_reason
        if is_read and not column.feature and not column.parsed.column.is_all_texts:
            column.parsed = column.parsed.reread_as_texts()
    return columns, target


def _refusal_of_all(faults: dict[InputColumn, str], target: InputColumn) -> InvalidInputError:
    """One refusal for every column that cannot be read, so that one more try is enough."""
    sentences = list(faults.values())[:_MOST_FAULTS_SHOWN]
    if len(faults) > 1:
        shorter = [sentence.removesuffix(f" {STRAY_CELL_ADVICE}") for sentence in sentences]
        advice = [f"For each cell, {STRAY_CELL_ADVICE.lower()}"] if shorter != sentences else []
        sentences = [f"{len(faults):,} columns cannot be read.", *shorter, *advice]
    if features := [column for column in faults if column is not target and not column.drop_reason]:
        names = joined([quote(column.name) for column in features])
        sentences.append(f"Or leave {names} out with ignore.")
    return InvalidInputError(" ".join(sentences))


def _parsed_columns(table: Table, options: ReadOptions) -> list[ParsedColumn]:
    """The table's columns, with any row of totals emptied."""
    if len(table) == 0 or not table.columns:
        raise no_rows()
    options = options.for_columns(table.names)
    columns = [ParsedColumn.of(table, column, options) for column in table.columns]
    if not table.source.names_are_certain:
        check_header(columns)
    if len(columns) == 1:
        raise InvalidInputError(
            f"The table has only one column, {quote(table.names[0])}. It needs a target and "
            "something to predict it from. If its cells are parted by another character than "
            "a comma, semicolon, tab, bar or space, set separator."
        )
    total_row = find_total_row([parsed.column for parsed in columns])
    if total_row is None:
        return columns
    table.notes.append(f"The totals in {table.source.locate(total_row)} were left out.")
    return [ParsedColumn(table, parsed.column.emptied_at(total_row), options) for parsed in columns]


def _feature(column: InputColumn, is_declared_categorical: bool) -> Feature | None:
    """The column as numbers, dates or times, or None if it is ignored or holds texts."""
    if column.role in ("numeric", "weight"):
        return ordered_feature(column.parsed, forced=True)
    if column.role == "time":
        return ordered_feature(column.parsed)
    if column.role == "group":
        return _numeric_if_all_numbers(column.parsed)
    if column.drop_reason or is_declared_categorical:
        return None
    if column.is_listed_as_categories:
        return _numeric_if_all_numbers(column.parsed)
    return ordered_feature(column.parsed)


def _target_feature(
    column: InputColumn, task: Task | None, is_declared_categorical: bool
) -> Feature | None:
    """The target as numbers, or None if it holds texts. Dates and times count as texts."""
    if column.role == "numeric" or task == "regression":
        feature = ordered_feature(column.parsed, forced=True)
        if feature and feature.type != "numeric":
            raise InvalidInputError(
                f"The target {quote(column.name)} holds {feature.type}s, not numbers."
            )
        return feature
    if is_declared_categorical:
        return None
    if column.role == "categorical" or task == "classification":
        return _numeric_if_all_numbers(column.parsed)
    feature = ordered_feature(column.parsed)
    return feature if feature and feature.type == "numeric" else None


def _numeric_if_all_numbers(parsed: ParsedColumn) -> Feature | None:
    """Categories that are all numbers are first read as such, so that 1,5 and 1.5 are one."""
    try:
        feature = ordered_feature(parsed)
    except InvalidInputError:
        return None
    return feature if feature and feature.type == "numeric" and not feature.unit else None


def _with_settled_conventions(
    column: InputColumn, feature: Feature, ordered: list[ParsedColumn]
) -> Feature | None:
    feature = with_conventions(feature, column.parsed, ordered)
    try:
        check_decimal_is_settled(feature, column.parsed)
    except InvalidInputError:
        if column.is_listed_as_categories:  # categories may stay as they are written
            return None
        raise
    return feature
