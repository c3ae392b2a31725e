"""What is kept of a table for the fit: its encoded columns, and what a model says of them."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners.learner import Learner
from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Floats, Ints
from gaintree.errors import InvalidInputError, TooLargeError
from gaintree.library.training.notes import notes_on_reading
from gaintree.library.training.screening.groups import Groups
from gaintree.library.training.screening.times import Times
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.options import Limits
from gaintree.types.tables import Ignored, Reading


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """It must not refer to the table, whose texts and bytes are freed before the fit."""

    data: Dataset
    learner: Learner
    features: tuple[Feature, ...]
    target: Feature
    columns: tuple[str, ...]  # the table's, without the target
    directions: Ints | None  # by feature: 1 if increasing, -1 if decreasing
    weight_name: str  # the column of `data.weights`, if there are any
    group_name: str  # the column of `data.groups`, if there are any
    time_name: str  # the column of `data.times`
    ignored: tuple[Ignored, ...]
    notes: list[str]
    reading: Reading


def build_training_set(
    typed: TypedTable, learner: Learner, groups: Groups | None, times: Times | None, limits: Limits
) -> TrainingSet:
    used = typed.remaining()
    target_values = typed.target_column.values[typed.kept]  # a copy, since packing overwrites it
    values = _pack(typed, used)
    features = tuple(
        replace(column.encoded_feature, missing=int(np.count_nonzero(np.isnan(cells))))
        for column, cells in zip(used, values, strict=True)
    )
    data = Dataset(
        values=values,
        categories=np.array([feature.n_unordered_categories for feature in features], np.int64),
        target=target_values,
        classes=len(typed.target.categories),
        weights=typed.weights,
        groups=groups.codes if groups else None,
        times=times.values if times else None,
        time_columns=tuple(
            index for index, feature in enumerate(features) if feature.type in ("date", "time")
        ),
    )
    _check_category_pairs(data, limits)
    weight_column = typed.with_role("weight")
    return TrainingSet(
        data=data,
        learner=learner,
        features=features,
        target=typed.target,
        columns=tuple(column.name for column in typed.columns),
        directions=_directions(used),
        weight_name=weight_column.name if weight_column else "",
        group_name=groups.name if groups else "",
        time_name=times.name if times else "",
        ignored=tuple(
            {"name": column.name, "reason": column.drop_reason}
            for column in typed.columns
            if column.drop_reason
        ),
        notes=typed.notes + notes_on_reading(typed),
        reading=_reading(typed),
    )


def _pack(typed: TypedTable, columns: list[InputColumn]) -> Floats:
    """The kept rows of these columns, moved to the front of the table's own memory."""
    shape = (len(columns), typed.kept_count)
    packed = typed.table.cells.reshape(-1)[: shape[0] * shape[1]].reshape(shape)
    for destination, column in zip(packed, columns, strict=True):
        values = typed.kept_values(column)
        if destination.ctypes.data != values.ctypes.data:
            destination[:] = values
    return packed


def _check_category_pairs(data: Dataset, limits: Limits) -> None:
    pairs = int(data.categories.sum()) * data.classes
    if pairs > limits.max_cells:
        raise TooLargeError(
            f"The table's categories and classes make {pairs:,} pairs, more than the limit of "
            f"{limits.max_cells:,} (GAINTREE_MAX_CELLS). Ignore the columns with most categories."
        )


def _directions(columns: list[InputColumn]) -> Ints | None:
    for column in columns:
        if column.direction and not column.encoded_feature.is_ordered:
            raise InvalidInputError(
                "increasing and decreasing take numbers, dates, times, booleans and ordered "
                f"categories, and {quote(column.name)} holds categories with no order. If they "
                "have one, list it in ordered."
            )
    directions = np.array([column.direction for column in columns], np.int64)
    return directions if directions.any() else None


def _reading(typed: TypedTable) -> Reading:
    merged = sum(
        len(spellings)
        for column in typed.all_columns
        if not column.drop_reason
        for spellings in column.merged_spellings.values()
    )
    dropped = len(typed.table) - typed.kept_count
    return typed.table.source.reading | {"rows_dropped": dropped, "spellings_merged": merged}
