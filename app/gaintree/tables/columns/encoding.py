"""Turning a column's cells into a feature's values, in training and at prediction alike."""

from dataclasses import replace

import numpy as np

from gaintree.domain.schema.dates import DAY
from gaintree.domain.schema.features import CellError, Feature
from gaintree.domain.types import Floats
from gaintree.tables.columns.parsed import ParsedColumn


def encode(feature: Feature, parsed: ParsedColumn, out: Floats) -> None:
    """Write the column's values to `out`, or refuse the first cell that has none."""
    column = parsed.column

    def encode_numbers(numbers: Floats) -> Floats:
        return np.array([feature.encode(number) for number in numbers.tolist()], np.float64)

    text_values = _encode_texts(feature, parsed)
    column.write_values(text_values, out, encode_numbers if feature.has_labels else None)

    # `Feature.encode` has not seen the cells that Polars converted, so its rules are applied here.
    if column.times_of_day is not None:
        out += column.times_of_day
    if feature.type == "date" and not feature.has_time and not column.is_all_texts:
        out -= out % DAY
    if feature.type == "numeric" and feature.blank_numbers:
        out[np.isin(out, feature.blank_numbers)] = np.nan


def _encode_texts(feature: Feature, parsed: ParsedColumn) -> Floats:
    """The value of each distinct text."""
    column = parsed.column
    if column.times_of_day is not None:
        # A zone or a PM moves such a text off midnight, and must count until the rest is added.
        feature = replace(feature, has_time=True)
    values = np.empty(len(column.texts))
    errors: dict[int, CellError] = {}
    for code, text in enumerate(column.raw_texts):
        try:
            values[code] = feature.encode(text)
        except CellError as error:
            errors[code] = error
    if errors:
        is_faulty = np.isin(np.arange(len(values)), list(errors))
        raise parsed.error_at_first(is_faulty, str(errors[column.first_code(is_faulty)]))
    return values
