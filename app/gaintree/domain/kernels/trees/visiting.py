"""What rows leave at each node on their way from the root to a leaf."""

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.kernels.layout import THRESHOLD, Routes, Shares
from gaintree.domain.types import Floats, Ints


@kernel
def find_ranges(
    routes: Routes, parents: Ints, values: Floats, leaves: Ints, lows: Floats, highs: Floats
) -> None:
    """Find the least and greatest value that each child of a threshold gets of its column."""
    for row in range(len(leaves)):
        node = leaves[row]
        while node:
            parent = parents[node]
            if routes.kind[parent] == THRESHOLD:
                value = values[routes.column[parent], row]
                lows[node] = value if value < lows[node] else lows[node]
                highs[node] = value if value > highs[node] else highs[node]
            node = parent


@kernel
def add_matches(shares: Shares, leaves: Ints, labels: Ints, weights: Floats, sums: Floats) -> None:
    """At each node that a row passes, add its weight times that node's share of its class."""
    for row in range(len(leaves)):
        node = leaves[row]
        while node >= 0:
            low, high = shares.starts[node], shares.starts[node + 1] - 1
            while low < high:
                middle = (low + high) >> 1
                if shares.classes[middle] < labels[row]:
                    low = middle + 1
                else:
                    high = middle
            if shares.classes[low] == labels[row]:
                sums[node] += weights[row] * shares.shares[low]
            node = shares.parents[node]
