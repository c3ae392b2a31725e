"""What the caller, or the file, says of each column: the target, the weights, those to ignore."""

import re
from collections.abc import Iterator

from gaintree.domain.messages import quote
from gaintree.domain.schema.schema import Names
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.inputs import InputColumn, Role
from gaintree.tables.options import ColumnOptions
from gaintree.tables.table import Source

# The roles of columns that are no features, each with the reason that the caller is given.
_DROP_REASONS: dict[Role, str] = {
    "ignore": "It is listed in ignore.",
    "weight": "It holds the rows' weights.",
    "group": "It is the group: its rows stay together in every validation.",
    "time": "It is the time: validation learns from earlier rows and scores later ones.",
}
_NO_COLUMN = "none"  # as the group or the time, it turns off the search for one
_TARGET_HEADER = re.compile(r"(?i)y|class|label|target|outcome")
_FEWEST_ROWS_FOR_STAMP = 30  # fewer rows may well be all of one class


def assign_roles(
    columns: list[InputColumn], options: ColumnOptions, source: Source, notes: list[str]
) -> InputColumn:
    """Set each column's role and direction, and drop those that are no features.

    Returns the target.
    """
    names = Names([column.name for column in columns])

    def find(name: str, option: str) -> InputColumn:
        return columns[names.named_in(option, name)]

    for role, name in _named_roles(options, names.names):
        column = find(name, option=role)
        # A column in `ignore` may also be the weight, the group or the time.
        replaces_ignore = column.role == "ignore" and role in _DROP_REASONS
        orders_categories = column.role == "categorical" and role == "ordered"
        if column.role not in (None, role) and not (replaces_ignore or orders_categories):
            raise InvalidInputError(f"{quote(name)} is in both {column.role} and {role}.")
        column.role = role
        if role == "ordered":
            column.order = options.ordered[name]

    if options.target is None:
        target = _default_target(columns, source, notes)
    else:
        target = find(options.target, option="target")
    if target.role in _DROP_REASONS or target.role == "ordered":
        raise InvalidInputError(
            f"{quote(target.name)} is the target, so it cannot be in {target.role}."
        )

    for name in options.increasing:
        _set_direction(find(name, option="increasing"), "increasing", target)
    for name in options.decreasing:
        _set_direction(find(name, option="decreasing"), "decreasing", target)

    for column in columns:
        if column.role:
            column.drop_reason = _DROP_REASONS.get(column.role)
        elif column.name in source.ignored and column is not target:
            column.drop_reason = "The file declares that it is no feature."
        elif source.keeps_every_column and column is not target:
            column.role = "feature"
    return target


def _named_roles(options: ColumnOptions, names: list[str]) -> Iterator[tuple[Role, str]]:
    yield from (("ignore", name) for name in options.ignore)
    yield from (("categorical", name) for name in options.categorical)
    yield from (("ordered", name) for name in options.ordered)
    yield from (("numeric", name) for name in options.numeric)
    if options.weight:
        yield "weight", options.weight
    if options.group and not _says_no_column(options.group, names):
        yield "group", options.group
    if options.time and not _says_no_column(options.time, names):
        yield "time", options.time


def _says_no_column(name: str, names: list[str]) -> bool:
    return name.lower() == _NO_COLUMN and name not in names


def _default_target(columns: list[InputColumn], source: Source, notes: list[str]) -> InputColumn:
    """The column that the file declares so, or else the last that varies and has no other use."""
    candidates = [
        column
        for column in columns
        if column.role not in _DROP_REASONS and column.name not in source.ignored
    ]
    for column in candidates:
        if column.name == source.target:
            return column
    if not candidates:
        return columns[-1]
    last = candidates[-1]
    # Passing over it must leave a target and a feature.
    target = next((column for column in reversed(candidates[1:]) if not _is_stamp(column)), last)
    if target is not last:
        notes.append(
            f"The target is {quote(target.name)}, since {quote(last.name)} is the same in every "
            "row; target changes that."
        )
    return target


def _is_stamp(column: InputColumn) -> bool:
    """Whether it is one value throughout, such as an export's date, and no target of one class."""
    values = column.values
    if len(values) < _FEWEST_ROWS_FOR_STAMP or _TARGET_HEADER.fullmatch(column.name):
        return False
    is_of_one_kind = column.parsed.column.plain_count in (0, len(values))
    return bool(is_of_one_kind and (values == values[0]).all() and not column.parsed.is_blank.any())


def _set_direction(column: InputColumn, option: str, target: InputColumn) -> None:
    direction = 1 if option == "increasing" else -1
    if column is target:
        conflict = "the target"
    elif column.role in _DROP_REASONS or column.direction == -direction:
        conflict = f"in {column.role or 'increasing'}"
    else:
        column.direction = direction
        return
    raise InvalidInputError(f"{quote(column.name)} is {conflict}, so it cannot be in {option}.")
