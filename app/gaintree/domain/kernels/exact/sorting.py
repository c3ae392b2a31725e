"""Laying number columns out for growing, as sorted lists."""

import math

import numpy as np
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.kernels.intrinsics import AHEAD, prefetch
from gaintree.domain.kernels.layout import NEW_VALUE, UNKNOWN
from gaintree.domain.types import Floats, Ids

Keys = NDArray[np.uint64]


@kernel
def pack_keys(values: Floats, instance_of: Ids, id_bits: int, keys: Keys, lost: Ids) -> None:
    """Make integers that sort as the values do, with the instance in place of the lowest bits.

    NumPy sorts plain integers several times as fast as it finds the order of floats. Each
    instance's own lowest bits go to `lost`.
    """
    bits = values.view(np.uint64)
    sign = np.uint64(1 << 63)
    kept = ~np.uint64((1 << id_bits) - 1)
    for row in range(len(values)):
        key = ~bits[row] if values[row] < 0.0 else bits[row] | sign
        if math.isnan(values[row]):
            key = kept
        keys[row], lost[instance_of[row]] = key & kept | np.uint64(instance_of[row]), key & ~kept


@kernel
def unpack_keys(keys: Keys, lost: Ids, id_bits: int, entries: Ids) -> bool:
    """Turn sorted keys into entries, and order the values that differ only in the lost bits.

    Gives up, returning False, when that is so many that a real sort is quicker.
    """
    shift, mask = np.uint64(id_bits), np.uint64((1 << id_bits) - 1)
    unknown, moves_left = ~np.uint64(0) >> shift, 8 * len(keys)
    start, last_prefix, greatest = 0, np.uint64(0), 0
    for end in range(len(keys)):
        prefetch(lost, keys[min(end + AHEAD, len(keys) - 1)] & mask)
        prefix, instance = keys[end] >> shift, np.int64(keys[end] & mask)
        is_first, own, at = prefix != last_prefix, int(lost[instance]), end
        # No branch depends on ties, which are common and cannot be guessed.
        start, greatest = start + (end - start) * is_first, greatest * (1 - is_first) - is_first
        is_new = own > greatest
        if own < greatest:
            while at > start and lost[entries[at - 1] >> 2] > own:
                entries[at] = entries[at - 1]
                at -= 1
            is_new = at == start or lost[entries[at - 1] >> 2] < own
            if (moves_left := moves_left - (end - at)) < 0:
                return False
        entries[at] = instance << 2 | UNKNOWN * (prefix == unknown) | NEW_VALUE * is_new
        last_prefix, greatest = prefix, max(greatest, own)
    return True
