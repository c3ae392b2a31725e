"""A column of row weights."""

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.types import Flags, Floats
from gaintree.errors import InvalidInputError
from gaintree.tables.table import Source

_LARGEST_TOTAL = 1e14  # whole weights that could add up to more are scaled as fractions are
_SMALLEST_WEIGHT = 1e-9  # after scaling


def checked_weights(values: Floats, name: str, source: Source, is_used: Flags) -> Floats:
    """A weight for each row; 0 for a row that is not used, whatever its cell holds."""
    is_invalid = is_used & (np.isnan(values) | (values < 0))
    if is_invalid.any():
        row = int(is_invalid.argmax())
        cell = "blank" if np.isnan(values[row]) else f"{values[row]:g}"
        raise InvalidInputError(
            f"In {source.locate(row)}, the weight {quote(name)} is {cell}. A weight must be "
            "zero or more; zero leaves its row out."
        )
    weights = np.where(is_used, values, 0.0)
    if not weights.any():
        raise InvalidInputError(f"The weight {quote(name)} is zero in every row that has a target.")
    return weights


def as_counts(weights: Floats) -> Floats:
    """Whole weights count rows. Others get a mean of 1, so that their unit does not matter."""
    are_whole = not (weights % 1).any()
    if are_whole and weights.max() < _LARGEST_TOTAL / len(weights):
        return weights
    scaled: Floats = weights / weights.max()  # first, so that their sum cannot overflow
    scaled /= scaled.mean()
    return scaled.clip(min=_SMALLEST_WEIGHT)
