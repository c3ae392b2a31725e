"""The best tree of every size at once, among two-way trees in which a node may have rivals.

A *rival* holds the same rows as its node, with another split, and comes later in the arrays. A
node's list has the least loss for at most 1, 2, 3, … leaves, and is found from its children's.
"""

import math
from typing import NamedTuple

from numpy import uint64

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.types import Floats, Ints

NONE = -1  # no child, or no rival
AS_LEAF, AS_ALTERNATIVE, AS_FEWER = 0, -1, -2  # any other choice is the leaves of the first child


class Knapsack(NamedTuple):
    starts: Ints  # [nodes] each node's list
    lengths: Ints
    losses: Floats
    choices: Ints


@kernel
def fill_knapsack(
    first_child: Ints, alternatives: Ints, leaf_losses: Floats, max_leaves: int, found: Knapsack
) -> bool:
    """Returns False if the lists need more room."""
    used = 0
    for node in range(len(first_child) - 1, -1, -1):
        child, alternative = first_child[node], alternatives[node]
        length = 1 if child == NONE else found.lengths[child] + found.lengths[child + 1]
        length = min(
            max_leaves, max(length, 1 if alternative == NONE else found.lengths[alternative])
        )
        if used + length > len(found.losses):
            return False
        losses, choices = found.losses[used : used + length], found.choices[used:]
        for at in range(length):
            losses[at], choices[at] = math.inf, AS_LEAF
        losses[0] = leaf_losses[node]
        for first in range(0 if child == NONE else min(found.lengths[child], length - 1)):
            loss = found.losses[found.starts[child] + first]
            seconds, sums, chosen = (
                found.losses[found.starts[child + 1] :],
                losses[first + 1 :],
                choices[first + 1 :],
            )
            for at in range(uint64(min(found.lengths[child + 1], len(sums)))):
                is_better = loss + seconds[at] < sums[at]
                chosen[at] = first + 1 if is_better else chosen[at]
                sums[at] = loss + seconds[at] if is_better else sums[at]
        for at in range(1, 0 if alternative == NONE else found.lengths[alternative]):
            loss = found.losses[found.starts[alternative] + at]
            if loss < losses[at] * (1 - 1e-12):
                losses[at], choices[at] = loss, AS_ALTERNATIVE
        useful = 1
        for at in range(1, length):
            if losses[at] < losses[at - 1] * (1 - 1e-12):
                useful = at + 1
            else:
                losses[at], choices[at] = losses[at - 1], AS_FEWER
        found.starts[node], found.lengths[node] = used, useful
        used += useful
    return True


@kernel
def read_knapsack(
    first_child: Ints, alternatives: Ints, found: Knapsack, leaves: int, tree: Ints
) -> int:
    """List the best tree of at most `leaves` in level order, and return how many nodes it has.

    `tree` is [nodes, 3]: a node, the one among it and its rivals that is split or NONE, and its
    leaves.
    """
    tree[0, 0], tree[0, 2] = 0, leaves
    done, count = 0, 1
    while done < count:
        node = tree[done, 0]
        leaves = min(tree[done, 2], found.lengths[node])
        choice = found.choices[found.starts[node] + leaves - 1]
        while choice < 0:
            node, leaves = (
                (alternatives[node], leaves) if choice == AS_ALTERNATIVE else (node, leaves - 1)
            )
            choice = found.choices[found.starts[node] + leaves - 1]
        tree[done, 1], tree[done, 2] = NONE if choice == AS_LEAF else node, leaves
        if choice != AS_LEAF:
            tree[count, 0], tree[count, 2] = first_child[node], choice
            tree[count + 1, 0], tree[count + 1, 2] = first_child[node] + 1, leaves - choice
            count += 2
        done += 1
    return count
