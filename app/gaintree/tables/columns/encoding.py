"""Turning a column's cells into a feature's values, in training and at prediction alike."""

from dataclasses import replace

import numpy as np

from gaintree.domain.schema.dates import DAY
from gaintree.domain.schema.features import CellError, Feature
from gaintree.domain.schema.numbers import POINT
from gaintree.domain.types import Floats
from gaintree.tables.columns.meanings import Meanings, agreed


def with_conventions(feature: Feature, own: Meanings, file: list[Meanings]) -> Feature:
    """The feature, set to read this file.

    The caller's word comes first, then the column's own evidence, then that of the file's other
    columns of numbers or dates, and last what the feature had.
    """
    options = own.options
    feature = replace(feature, blanks=tuple(dict.fromkeys(feature.blanks + own.blanks)))
    if feature.type == "date":
        order = options.date_order or agreed([own.proved_orders])
        if not order and not own.proved_orders:
            order = agreed(other.proved_orders for other in file if other.may_hold_dates)
        return replace(feature, date_order=order or feature.date_order)
    if feature.type != "numeric" and not feature.has_number_labels:
        return feature
    mark = options.decimal or agreed([own.proved_marks])
    if not mark and not own.proved_marks:
        doubtful = [t for t, n in zip(own.texts, own.numbers, strict=True) if n and n.is_ambiguous]
        if doubtful and own.table.source.point_is_usual and all(POINT in t for t in doubtful):
            mark = POINT
        else:
            mark = agreed(other.proved_marks for other in file if other.may_hold_numbers)
    return replace(feature, decimal=mark or feature.decimal)


def encode(feature: Feature, meanings: Meanings, out: Floats) -> None:
    """Write the column's values to `out`, or refuse the first cell that has none."""
    column = meanings.column
    of_texts = np.empty(len(column.texts))
    exact = feature if column.clocks is None else replace(feature, has_time=True)
    faults: dict[int, CellError] = {}
    for code, text in enumerate(column.spellings):
        try:
            of_texts[code] = exact.encode(text)
        except CellError as fault:
            faults[code] = fault
    if faults:
        code = meanings.earliest(np.isin(np.arange(len(of_texts)), list(faults)))
        raise meanings.refusal(code, str(faults[code]))

    def of_numbers(numbers: Floats) -> Floats:
        return np.array([feature.encode(number) for number in numbers.tolist()], np.float64)

    column.encode(of_texts, out, None if feature.is_ordered else of_numbers)
    if column.clocks is not None:
        out += column.clocks
    if feature.type == "date" and not feature.has_time and not column.is_all_texts:
        out -= out % DAY
    if feature.type == "numeric" and feature.blank_numbers:
        out[np.isin(out, feature.blank_numbers)] = np.nan
