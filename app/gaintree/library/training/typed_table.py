"""Typing a table's columns, encoding its target, and finding the rows to learn from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaintree.domain.learners import LEARNERS
from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Flags, Floats
from gaintree.library.options import TrainOptions
from gaintree.library.training.frequencies import find_count_column
from gaintree.library.training.targets import encode_target, without_absent_classes
from gaintree.tables.columns.inputs import InputColumn, Role
from gaintree.tables.columns.weights import as_counts, checked_weights
from gaintree.tables.inference import infer_columns
from gaintree.tables.options import Limits
from gaintree.tables.table import Table
from gaintree.types.base import Task


@dataclass(eq=False)
class TypedTable:
    """A table on its way to being a training set. Later stages encode and drop its columns."""

    table: Table
    all_columns: list[InputColumn]  # with the target's
    target_column: InputColumn
    target: Feature
    kept: Flags  # by row: whether it has a target and a weight above zero
    weights: Floats | None = None  # by kept row
    # Each is false if the caller has named the column, or has said that there is none.
    may_guess_group: bool = True
    may_guess_time: bool = True

    @property
    def task(self) -> Task:
        return "classification" if self.target.categories else "regression"

    @property
    def notes(self) -> list[str]:
        return self.table.notes

    @cached_property
    def columns(self) -> list[InputColumn]:
        """All but the target's, whether they are dropped or not."""
        return [column for column in self.all_columns if column is not self.target_column]

    @cached_property
    def kept_count(self) -> int:
        return int(np.count_nonzero(self.kept))

    @property
    def keeps_every_row(self) -> bool:
        return self.kept_count == len(self.kept)

    def remaining(self) -> list[InputColumn]:
        """The columns that have not been dropped so far."""
        return [column for column in self.columns if not column.drop_reason]

    def with_role(self, role: Role) -> InputColumn | None:
        return next((column for column in self.columns if column.role == role), None)

    def kept_values(self, column: InputColumn) -> Floats:
        """The column in the kept rows. If they are all, this is its own memory and no copy."""
        return column.values if self.keeps_every_row else column.values[self.kept]


def type_columns(table: Table, options: TrainOptions, limits: Limits) -> TypedTable:
    columns, target_column = infer_columns(table, options.for_columns(), options.for_reading())
    learner = LEARNERS[options.algorithm]
    target = encode_target(target_column, options.task, learner, limits, table.notes)
    has_target = ~np.isnan(target_column.values)
    typed = TypedTable(
        table,
        columns,
        target_column,
        target,
        kept=has_target,
        may_guess_group=not options.group,
        may_guess_time=not options.time,
    )

    weight_column = typed.with_role("weight") or _counts_as_weights(typed)
    if weight_column is None:
        return typed

    weight_column.encode()
    weights = checked_weights(weight_column.values, weight_column.name, table.source, has_target)
    kept = weights > 0
    if weightless := np.count_nonzero(has_target & ~kept):
        table.notes.append(f"Rows whose weight is zero were left out: {weightless:,}.")
    target = without_absent_classes(target_column, target, kept)
    return replace(typed, target=target, kept=kept, weights=as_counts(weights[kept]))


def _counts_as_weights(typed: TypedTable) -> InputColumn | None:
    """In a table of counts, give their column the role of the weight."""
    column = find_count_column(typed.all_columns, typed.target_column)
    if column:
        column.role, column.drop_reason = "weight", "It says how many times each row was observed."
        typed.notes.append(
            f"This is a table of counts, so each row counts as many times as {quote(column.name)} "
            "says. To make that column a feature instead, list it in numeric."
        )
    return column
