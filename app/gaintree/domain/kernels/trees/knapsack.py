"""The best tree of every size at once, among two-way trees in which a node may have alternatives.

An *alternative* holds the same rows as its node, with another split, and comes later in the arrays.
Each node gets a list of its least losses with at most 1, 2, 3, … leaves. That follows from the
lists of its children and its alternative, so the nodes are visited from last to first.
"""

import math
from typing import NamedTuple

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.types import Flags, Floats, Ints

NONE = -1  # no child, or no alternative

# How a node reaches a loss. A positive choice is its own split, with that many leaves below the
# first child.
AS_LEAF = 0
AS_ALTERNATIVE = -1
AS_FEWER = -2  # in the same way as with one leaf fewer

NODE, SPLIT, LEAVES = range(3)  # the columns of the tree that `read_knapsack` lists
_CLEARLY_LESS = 1 - 1e-12  # a loss must be under this share of another, so rounding decides nothing


class Knapsack(NamedTuple):
    starts: Ints  # [nodes] where each node's list starts in `losses` and `choices`
    lengths: Ints  # [nodes]
    losses: Floats
    choices: Ints


@inline
def _leaf_only(losses: Floats) -> int:
    """For how many sizes a node's best tree is the node alone."""
    count = 1
    while count < len(losses) and losses[count] == losses[0]:
        count += 1
    return count


@inline
def _share_leaves(
    first_losses: Floats, second_losses: Floats, losses: Floats, choices: Ints, needs_split: bool
) -> None:
    """Try every way of sharing each number of leaves between the two children.

    If the node `needs_split` below it, they may not both be leaves.
    """
    first_as_leaf = _leaf_only(first_losses) if needs_split else 0
    second_as_leaf = _leaf_only(second_losses) if needs_split else 0
    for first in range(min(len(first_losses), len(losses) - 1)):
        first_leaves = first + 1
        first_loss = first_losses[first]
        totals = losses[first_leaves:]
        chosen = choices[first_leaves:]
        start = second_as_leaf if first < first_as_leaf else 0
        for second in range(uint64(start), uint64(min(len(second_losses), len(totals)))):
            # Without a branch, the processor takes several of these at once.
            total = first_loss + second_losses[second]
            is_better = total < totals[second]
            chosen[second] = first_leaves if is_better else chosen[second]
            totals[second] = total if is_better else totals[second]


@kernel
def fill_knapsack(
    first_child: Ints,
    alternatives: Ints,
    needs_split: Flags,
    leaf_losses: Floats,
    max_leaves: int,
    knapsack: Knapsack,
) -> bool:
    """Fill every node's list. Returns False if the lists need more room."""
    starts, lengths = knapsack.starts, knapsack.lengths
    used = 0
    for node in range(len(first_child) - 1, -1, -1):
        child = first_child[node]
        alternative = alternatives[node]
        length = 1 if child == NONE else lengths[child] + lengths[child + 1]
        if alternative != NONE:
            length = max(length, lengths[alternative])
        length = min(max_leaves, length)
        if used + length > len(knapsack.losses):
            return False

        losses = knapsack.losses[used : used + length]
        choices = knapsack.choices[used:]
        for at in range(length):
            losses[at] = math.inf
            choices[at] = AS_LEAF
        losses[0] = leaf_losses[node]
        if child != NONE:
            first = knapsack.losses[starts[child] : starts[child] + lengths[child]]
            second = knapsack.losses[starts[child + 1] : starts[child + 1] + lengths[child + 1]]
            _share_leaves(first, second, losses, choices, needs_split[node])
        if alternative != NONE:
            for at in range(1, lengths[alternative]):
                loss = knapsack.losses[starts[alternative] + at]
                if loss < losses[at] * _CLEARLY_LESS:
                    losses[at] = loss
                    choices[at] = AS_ALTERNATIVE

        useful = 1  # the list ends with the last leaf that lowers the loss
        for at in range(1, length):
            if losses[at] < losses[at - 1] * _CLEARLY_LESS:
                useful = at + 1
            else:
                losses[at] = losses[at - 1]
                choices[at] = AS_FEWER
        starts[node] = used
        lengths[node] = useful
        used += useful
    return True


@kernel
def read_knapsack(
    first_child: Ints, alternatives: Ints, knapsack: Knapsack, max_leaves: int, tree: Ints
) -> int:
    """List the best tree of at most `max_leaves` in level order, and return how many nodes it has.

    `tree` is [nodes, 3]. SPLIT is the node itself, the alternative whose split it takes, or NONE
    for a leaf. LEAVES counts those below it.
    """
    tree[0, NODE] = 0
    tree[0, LEAVES] = max_leaves
    done = 0
    count = 1
    while done < count:
        node = tree[done, NODE]
        leaves = min(tree[done, LEAVES], knapsack.lengths[node])
        choice = knapsack.choices[knapsack.starts[node] + leaves - 1]
        while choice < 0:
            if choice == AS_ALTERNATIVE:
                node = alternatives[node]
            else:
                leaves -= 1
            choice = knapsack.choices[knapsack.starts[node] + leaves - 1]
        tree[done, LEAVES] = leaves
        if choice == AS_LEAF:
            tree[done, SPLIT] = NONE
        else:
            tree[done, SPLIT] = node
            tree[count, NODE] = first_child[node]
            tree[count, LEAVES] = choice
            tree[count + 1, NODE] = first_child[node] + 1
            tree[count + 1, LEAVES] = leaves - choice
            count += 2
        done += 1
    return count
