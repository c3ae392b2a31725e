"""Encoding the features. Ids and constants are dropped on the way."""

from collections.abc import Callable

import numpy as np

from gaintree.domain.learners.learner import Learner
from gaintree.domain.threads import in_slices
from gaintree.domain.types import Floats
from gaintree.library.options import TrainOptions
from gaintree.library.training.screening.constants import drop_if_constant
from gaintree.library.training.screening.ids import drop_ids, why_number_id, why_text_id
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.columns.ordinals import is_no_or_yes
from gaintree.tables.columns.types import FEW_VALUES
from gaintree.tables.table import distinct

_GLANCE_ROWS = 200  # enough to see that most columns have many values, without sorting them


def encode_features(typed: TypedTable, learner: Learner, options: TrainOptions) -> None:
    id_reasons: dict[InputColumn, str] = {}

    def encode_unless_text_id(column: InputColumn) -> None:
        # Texts that seldom repeat are slow to encode, so they are recognised first.
        reason = why_text_id(column)
        if not reason:
            _encode(column, typed)
            reason = why_number_id(column)
        if reason:
            id_reasons[column] = reason

    _for_each_remaining(typed, encode_unless_text_id)
    drop_ids(typed.remaining(), id_reasons)
    for column in typed.remaining():
        if not column.feature:  # an id that stays, as the only feature
            _encode(column, typed)
    if learner.few_whole_numbers_are_categories:
        is_stand_in = learner.name != options.algorithm
        _for_each_remaining(typed, lambda column: _convert_if_codes(column, typed, is_stand_in))
    _note_rows_without_target(typed)


def _for_each_remaining(typed: TypedTable, work: Callable[[InputColumn], None]) -> None:
    """On several threads, if the table is large."""
    columns = typed.remaining()

    def work_on_slice(start: int, stop: int) -> None:
        for column in columns[start:stop]:
            work(column)

    in_slices(work_on_slice, len(columns), cells=len(columns) * len(typed.table))


def _encode(column: InputColumn, typed: TypedTable) -> None:
    column.encode()
    drop_if_constant(column, typed.kept_values(column))
    if column.drop_reason:
        return
    if column.is_listed_as_categories and column.is_numeric:
        column.convert_to_categories()
    elif column.is_numeric:
        column.find_suspected_codes()
    if column.role == "ordered" or (column.direction and is_no_or_yes(column.encoded_feature)):
        column.convert_to_ordinal()


def _convert_if_codes(column: InputColumn, typed: TypedTable, is_stand_in: bool) -> None:
    """Make categories of a few whole numbers, for a learner that takes them so."""
    if column.role or not column.is_numeric:
        return
    values = typed.kept_values(column)
    # If nobody asked for this learner, only the textbooks' codes 0, 1 and 2 give up their order.
    if is_stand_in and not np.isin(distinct(values), (0, 1, 2)).all():
        return
    n_samples = typed.kept_count if typed.weights is None else float(typed.weights.sum())
    if _are_few_whole_numbers(values, n_samples):
        column.convert_to_categories()


def _are_few_whole_numbers(values: Floats, n_samples: float) -> bool:
    if len(distinct(values[:_GLANCE_ROWS])) > FEW_VALUES:
        return False
    numbers = distinct(values)
    return len(numbers) <= min(FEW_VALUES, n_samples / 2) and not (numbers % 1).any()


def _note_rows_without_target(typed: TypedTable) -> None:
    """A row that is blank throughout is not worth a note."""
    if typed.keeps_every_row:
        return
    has_value = np.zeros(len(typed.table), np.bool_)
    for column in typed.columns:
        has_value |= ~np.isnan(column.values)
    count = np.count_nonzero(has_value & np.isnan(typed.target_column.values))
    if count == 1:
        typed.notes.append("1 row has no target and was left out.")
    elif count:
        typed.notes.append(f"{count:,} rows have no target and were left out.")
