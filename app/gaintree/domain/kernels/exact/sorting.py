"""Laying a table out for growing: number columns as sorted lists, categories as codes."""

import math

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.kernels.layout import NEW_VALUE, UNKNOWN, Columns
from gaintree.domain.types import Floats, Ids

Keys = NDArray[np.uint64]


@kernel
def pack_keys(values: Floats, instance_of: Ids, id_bits: int, keys: Keys) -> None:
    """Make integers that sort as the values do, with the instance in place of the lowest bits.

    NumPy sorts plain integers several times as fast as it finds the order of floats.
    """
    bits = values.view(np.uint64)
    sign = np.uint64(1 << 63)
    kept = ~np.uint64((1 << id_bits) - 1)
    for row in range(len(values)):
        key = ~bits[row] if values[row] < 0.0 else bits[row] | sign
        if math.isnan(values[row]):
            key = kept
        keys[row] = key & kept | np.uint64(instance_of[row])


@kernel
def unpack_keys(keys: Keys, values: Floats, rows: Ids, id_bits: int, entries: Ids) -> bool:
    """Turn sorted keys into entries, and order the values that differ only in the lost bits.

    Gives up, returning False, when that is so many that a real sort is quicker.
    """
    shift = np.uint64(id_bits)
    mask = np.uint64((1 << id_bits) - 1)
    unknown = ~np.uint64(0) >> shift
    moves_left = 8 * len(keys)
    start = 0
    while start < len(keys):
        prefix = keys[start] >> shift
        flags = UNKNOWN if prefix == unknown else 0
        entries[start] = np.int64(keys[start] & mask) << 2 | flags | NEW_VALUE
        end = start + 1
        while end < len(keys) and keys[end] >> shift == prefix:
            instance = np.int64(keys[end] & mask)
            value = values[rows[instance]]
            at = end
            while at > start and values[rows[entries[at - 1] >> 2]] > value:
                entries[at] = entries[at - 1]
                at -= 1
            is_new = at == start or values[rows[entries[at - 1] >> 2]] < value
            entries[at] = instance << 2 | flags | is_new
            moves_left -= end - at
            if moves_left < 0:
                return False
            end += 1
        start = end
    return True


@kernel
def gather_codes(columns: Columns, start: int, stop: int) -> None:
    """Fill `codes`. A row's codes lie together, so counting a row costs one trip to memory."""
    for block in range(start, stop, 256):
        for slot in range(len(columns.categorical)):
            values = columns.values[columns.categorical[slot]]
            unknown = columns.code_starts[slot + 1] - columns.code_starts[slot] - 1
            for row in range(block, min(block + 256, stop)):
                columns.codes[row, slot] = unknown if math.isnan(values[row]) else int(values[row])
