"""Laying categorical columns out for growing.

A row's codes lie together, so counting a row costs one trip to memory. Where every column has few
categories they are bytes, and far more rows fit in the cache.
"""

import math

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.intrinsics import prefetch
from gaintree.domain.kernels.layout import Columns


@kernel
def gather_codes(columns: Columns, start: int, stop: int) -> None:
    for block in range(start, stop, 256):
        for slot in range(len(columns.categorical)):
            values = columns.values[columns.categorical[slot]]
            unknown = columns.code_starts[slot + 1] - columns.code_starts[slot] - 1
            for row in range(block, min(block + 256, stop)):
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
