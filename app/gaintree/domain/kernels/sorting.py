"""Sorting in place, for kernels, which cannot allocate."""

from gaintree.domain.kernels.compiling import inner
from gaintree.domain.types import Floats, Ints


@inner
def sort_items(items: Ints, keys: Floats) -> None:
    """Shell sort by `keys[item]`, then by item. Each gap is about 4/9 of the one before."""
    gap = 1
    while gap * 3 < len(items):
        gap = gap * 9 // 4 + 1
    while gap:
        for i in range(gap, len(items)):
            item = items[i]
            at = i
            while at >= gap:
                other = items[at - gap]
                if keys[other] < keys[item] or (keys[other] == keys[item] and other < item):
                    break
                items[at] = other
                at -= gap
            items[at] = item
        gap = 0 if gap == 1 else max(1, gap * 4 // 9)
