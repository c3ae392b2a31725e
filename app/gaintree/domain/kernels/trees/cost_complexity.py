"""The cost-complexity pruning path, in one pass."""

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.types import Floats, Ints

EMPTY = -1
HEAP, LEFT, RIGHT = range(3)  # the rows of `links`


@inline
def _merge(first: int, second: int, links: Ints, alphas: Floats) -> int:
    """Merge two skew heaps that have the highest alpha on top."""
    root = tail = EMPTY
    while first != EMPTY or second != EMPTY:
        if first == EMPTY or (second != EMPTY and alphas[second] > alphas[first]):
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
def find_ccp_alphas(
    parents: Ints, gains: Floats, sizes: Floats, links: Ints, alphas: Floats
) -> None:
    """Find for each split the alpha per leaf at which it is pruned.

    `gains` and `sizes` are the risk that each split removes and the leaves that it adds. From the
    bottom up, a split joins with the splits below it that pay a better rate, since those last
    exactly as long as it does. `links` is [3, nodes], all EMPTY; `alphas` starts as zeros.
    """
    for node in range(len(parents) - 1, -1, -1):
        if sizes[node] == 0:
            continue
        heap = links[HEAP, node]
        while heap != EMPTY and alphas[heap] >= gains[node] / sizes[node]:
            gains[node] += gains[heap]
            sizes[node] += sizes[heap]
            heap = _merge(links[LEFT, heap], links[RIGHT, heap], links, alphas)
        alphas[node] = gains[node] / sizes[node]
        if node:
            heap = _merge(heap, node, links, alphas)
            links[HEAP, parents[node]] = _merge(links[HEAP, parents[node]], heap, links, alphas)
    for node in range(1, len(parents)):
        alphas[node] = min(alphas[node], alphas[parents[node]])
