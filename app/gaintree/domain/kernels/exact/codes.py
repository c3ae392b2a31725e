"""Laying categorical columns out for growing.

A row's codes lie together, so counting a row costs one trip to memory. Where every column has few
categories they are bytes, and far more rows fit in the cache.
"""

import math

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.intrinsics import prefetch
from gaintree.domain.kernels.layout import Columns
from gaintree.domain.types import Ints

_ROWS_AT_ONCE = 256  # few enough for their codes to stay in the cache


@inline
def unknown_code(code_starts: Ints, slot: int) -> int:
    """A column's last code, which stands for an unknown value."""
    return int(code_starts[slot + 1] - code_starts[slot] - 1)


@kernel
def gather_codes(columns: Columns, start: int, stop: int) -> None:
    """Fill the codes of the rows from `start` up to `stop`."""
    for block in range(start, stop, _ROWS_AT_ONCE):
        for slot in range(len(columns.categorical)):
            values = columns.values[columns.categorical[slot]]
            unknown = unknown_code(columns.code_starts, slot)
            for row in range(block, min(block + _ROWS_AT_ONCE, stop)):
                code = unknown if math.isnan(values[row]) else int(values[row])
                if len(columns.byte_codes):
                    columns.byte_codes[row, slot] = code
                else:
                    columns.codes[row, slot] = code


@inline
def code_at(columns: Columns, row: int, slot: int) -> int:
    if len(columns.byte_codes):
        return int(columns.byte_codes[row, slot])
    return int(columns.codes[row, slot])


@inline
def prefetch_code(columns: Columns, row: int, slot: int) -> None:
    at = row * len(columns.categorical) + slot
    if len(columns.byte_codes):
        prefetch(columns.byte_codes, at)
    else:
        prefetch(columns.codes, at)
