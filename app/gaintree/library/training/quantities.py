"""Whether a target of a few whole numbers counts or measures something, or names classes."""

import numpy as np

from gaintree.domain.schema.text import number_text
from gaintree.domain.types import Floats
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.columns.unknown_codes import suspected_codes

_MOST_CLASS_NUMBERS = 20  # more different whole numbers than this are a quantity
_MOST_RATINGS = 11  # from 0 to 10
_FEWEST_SPREAD_OUT = 8  # fewer numbers show no pattern in their gaps
_FEWEST_COUNTED = 6  # fewer are as likely the stages of a disease
_MOST_AT_THE_TOP = 0.1  # rows with the highest count, for each row with none
_MOST_IN_A_TAIL = 0.05  # the share of rows in the top quarter of the range
_SAMPLED_ROWS = 2000
# The share of a column's variance that the classes may explain beyond what their order does.
_MOST_BEYOND_ORDER = 0.25


def is_quantity(column: InputColumn, numbers: Floats) -> bool:
    """`numbers` are the encoded column's distinct ones, ascending and whole."""
    values = column.values[~np.isnan(column.values)]
    seldom_repeat = len(numbers) > 2 and len(numbers) > len(values) / 2
    if len(numbers) > _MOST_CLASS_NUMBERS or seldom_repeat:
        return True
    if len(numbers) < _FEWEST_COUNTED:
        return False
    numbers = np.setdiff1d(numbers, suspected_codes(values))
    if _spread_out_as_they_grow(numbers):
        return True
    # A count thins out. So do classes that are numbered by size, which the other columns reveal.
    return _thins_out(values, numbers) and not _order_is_arbitrary(column, numbers)


def _thins_out(values: Floats, numbers: Floats) -> bool:
    """Whether the highest numbers are rare. So few as could be ratings must be commonest at 0."""
    values = values[np.isin(values, numbers)]
    in_tail = values > numbers[-1] - np.ptp(numbers) / 4
    if len(numbers) > _MOST_RATINGS:
        return bool(in_tail.mean() < _MOST_IN_A_TAIL)
    counts = np.unique(values, return_counts=True)[1]
    starts_at_none = numbers[0] == 0 and counts.argmax() == 0
    is_rare = counts[-1] < _MOST_AT_THE_TOP * counts[0]
    return bool(len(numbers) >= _FEWEST_COUNTED and starts_at_none and is_rare)


def _spread_out_as_they_grow(numbers: Floats) -> bool:
    """As 0, 1, 2, 4, 8, 24, 40, 120 do. Codes are evenly spaced, or all of one length."""
    lengths = {len(number_text(abs(number))) for number in numbers.tolist() if number}
    if len(numbers) < _FEWEST_SPREAD_OUT or len(lengths) == 1:
        return False
    gaps = np.diff(numbers)
    half = len(gaps) // 2
    return bool(np.median(gaps[-half:]) > 2 * np.median(gaps[:half]))


def _order_is_arbitrary(target: InputColumn, numbers: Floats) -> bool:
    """Whether some column's mean jumps about from one of the target's numbers to the next."""
    rows = np.flatnonzero(np.isin(target.values, numbers))
    rows = rows[:: len(rows) // _SAMPLED_ROWS + 1]
    places = numbers.searchsorted(target.values[rows])
    for other in target.parsed.table.columns:
        cells = other.values[rows]
        is_known = np.isfinite(cells)
        if other.name == target.name or is_known.sum() <= len(numbers):
            continue
        cells, classes = cells[is_known], places[is_known]
        if np.ptp(cells) == 0 or np.ptp(classes) == 0:
            continue
        cells = cells / np.abs(cells).max()  # so that squares stay finite
        means = np.bincount(classes, cells) / np.bincount(classes).clip(min=1)
        by_class = means[classes].var() / cells.var()
        by_order = np.corrcoef(classes, cells)[0, 1] ** 2
        by_chance = len(numbers) / len(cells)
        if by_class - by_order - by_chance > _MOST_BEYOND_ORDER:
            return True
    return False
