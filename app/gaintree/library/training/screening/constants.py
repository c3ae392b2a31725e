"""Columns that can tell no two rows apart."""

import numpy as np

from gaintree.domain.types import Floats
from gaintree.library.training.screening.evidence import GLANCE_ROWS
from gaintree.tables.columns.inputs import InputColumn


def drop_if_constant(column: InputColumn, values: Floats) -> None:
    """`values` are the column's, encoded. One that the caller listed stays unless it is blank."""
    first = values[0]
    if np.isnan(first):
        if np.isnan(values).all():
            column.drop_reason = "It is blank in every row."
    elif not column.role and (values[:GLANCE_ROWS] == first).all() and (values == first).all():
        column.drop_reason = "It is constant: every row has the same value."
