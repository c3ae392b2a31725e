"""The cost-complexity pruning path, in one pass."""

from app.domain.arrays import Floats, Ints
from app.domain.kernels.compiling import inline, kernel

EMPTY = -1
HEAP, LEFT, RIGHT = range(3)  # the rows of `links`


@inline
def _merge(first: int, second: int, links: Ints, prices: Floats) -> int:
    """Merge two skew heaps that have the highest price on top."""
    root = tail = EMPTY
    while first != EMPTY or second != EMPTY:
        if first == EMPTY or (second != EMPTY and prices[second] > prices[first]):
            first, second = second, first
        if tail == EMPTY:
            root = first
        else:
            links[LEFT, tail] = first
        if second == EMPTY:
            break
        tail, first = first, links[RIGHT, first]
        links[RIGHT, tail] = links[LEFT, tail]
    return root


@kernel
def price_splits(parents: Ints, gains: Floats, sizes: Floats, links: Ints, prices: Floats) -> None:
    """Find for each split the price per leaf at which it is pruned.

    `gains` and `sizes` are the risk that each split removes and the leaves that it adds. From the
    bottom up, a split joins with the splits below it that pay a better rate, since those last
    exactly as long as it does. `links` is [3, nodes], all EMPTY; `prices` starts as zeros.
    """
    for node in range(len(parents) - 1, -1, -1):
        if sizes[node] == 0:
            continue
        heap = links[HEAP, node]
        while heap != EMPTY and prices[heap] >= gains[node] / sizes[node]:
            gains[node] += gains[heap]
            sizes[node] += sizes[heap]
            heap = _merge(links[LEFT, heap], links[RIGHT, heap], links, prices)
        prices[node] = gains[node] / sizes[node]
        if node:
            heap = _merge(heap, node, links, prices)
            links[HEAP, parents[node]] = _merge(links[HEAP, parents[node]], heap, links, prices)
    for node in range(1, len(parents)):
        prices[node] = min(prices[node], prices[parents[node]])
