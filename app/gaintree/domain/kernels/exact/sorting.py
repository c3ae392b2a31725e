"""Laying number columns out for growing, as sorted lists.

NumPy sorts plain integers several times as fast as it finds the order of floats. So each value
becomes a *key*: an integer that sorts as the value does, with its instance in place of its lowest
bits. The few values that differ only in those bits are put in order afterwards.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.kernels.intrinsics import AHEAD, prefetch
from gaintree.domain.kernels.layout import NEW_VALUE, UNKNOWN
from gaintree.domain.types import Floats, Ids

Keys = NDArray[np.uint64]

FLAG_BITS = 2  # an entry of a sorted list is `instance << FLAG_BITS | flags`
FLAGS = NEW_VALUE | UNKNOWN
_MOST_MOVES = 8  # for each key, on average; past that a real sort is quicker


@kernel
def pack_keys(values: Floats, instance_of: Ids, id_bits: int, keys: Keys, low_bits: Ids) -> None:
    """Fill `keys`, by row. The `id_bits` that each value gives up go to `low_bits`, by instance."""
    bits = values.view(np.uint64)
    sign = np.uint64(1 << 63)
    high_mask = ~np.uint64((1 << id_bits) - 1)
    for row in range(len(values)):
        # The bits of positive floats sort as they do, and those of negative ones in reverse.
        key = ~bits[row] if values[row] < 0.0 else bits[row] | sign
        if math.isnan(values[row]):
            key = high_mask  # the greatest
        instance = instance_of[row]
        keys[row] = (key & high_mask) | np.uint64(instance)
        low_bits[instance] = key & ~high_mask


@kernel
def unpack_keys(keys: Keys, low_bits: Ids, id_bits: int, entries: Ids) -> bool:
    """Turn sorted keys into entries. A run of keys with equal high bits is sorted by insertion.

    Gives up, returning False, if that takes too many moves.
    """
    shift = np.uint64(id_bits)
    id_mask = np.uint64((1 << id_bits) - 1)
    unknown_high = ~np.uint64(0) >> shift
    moves_left = _MOST_MOVES * len(keys)
    last_high = np.uint64(0)
    run_start = 0
    greatest_low = 0  # in the run so far
    for end in range(len(keys)):
        prefetch(low_bits, keys[min(end + AHEAD, len(keys) - 1)] & id_mask)
        high = keys[end] >> shift
        instance = np.int64(keys[end] & id_mask)
        low = int(low_bits[instance])
        # A new run starts here, with a greatest of -1. This is arithmetic, not a branch, because
        # ties are common and cannot be predicted.
        starts_run = high != last_high
        run_start += (end - run_start) * starts_run
        greatest_low = greatest_low * (1 - starts_run) - starts_run

        at = end
        is_new = low > greatest_low
        if low < greatest_low:
            while at > run_start and low_bits[entries[at - 1] >> FLAG_BITS] > low:
                entries[at] = entries[at - 1]
                at -= 1
            is_new = at == run_start or low_bits[entries[at - 1] >> FLAG_BITS] < low
            moves_left -= end - at
            if moves_left < 0:
                return False
        flags = UNKNOWN * (high == unknown_high) | NEW_VALUE * is_new
        entries[at] = (instance << FLAG_BITS) | flags
        last_high = high
        greatest_low = max(greatest_low, low)
    return True
