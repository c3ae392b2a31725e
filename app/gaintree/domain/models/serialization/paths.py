"""Refusing a tree with a branch that no row could take, such as `> 20` and then `<= 14.5`."""

from collections.abc import Sequence

import numpy as np

from gaintree.domain.arrays import owners
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EACH_CATEGORY,
    EVERY_BRANCH,
    KNOWN,
    THRESHOLD,
)
from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.splits import NO_PARENT, Splits
from gaintree.domain.types import Ints
from gaintree.errors import InvalidInputError

_MASK_BITS = 63  # a column with more categories than a mask has bits is not checked
_ANY_CATEGORY = -1


def check_paths(splits: Splits, features: Sequence[Feature]) -> None:
    """The splits have passed the other checks. Arrays are by node, of the branch that leads to it.

    A root's entries are those of the last node, a leaf, which asks nothing.
    """
    nodes, parents = np.arange(len(splits)), splits.parents
    kind, column = splits.kind[parents], splits.column[parents]
    is_first = nodes == splits.first_child[parents]
    above = np.where((kind == THRESHOLD) & ~is_first, splits.threshold[parents], -np.inf)
    up_to = np.where((kind == THRESHOLD) & is_first, splits.threshold[parents], np.inf)
    categories = _category_masks(splits, features)
    categories[(kind == KNOWN) & ~is_first] = 0
    unknown_child = splits.unknown_child[parents]
    had_unknown = np.array([feature.missing > 0 for feature in features] + [False])[column]
    takes_unknown = had_unknown & ((unknown_child == nodes) | (unknown_child == EVERY_BRANCH))

    # Each branch takes on the bounds of an earlier one, and then looks twice as far up.
    earlier = _earlier_branches(parents, column)
    while len(later := np.flatnonzero(earlier != NO_PARENT)):
        before = earlier[later]
        above[later] = np.maximum(above[later], above[before])
        up_to[later] = np.minimum(up_to[later], up_to[before])
        categories[later] &= categories[before]
        takes_unknown[later] &= takes_unknown[before]
        earlier[later] = earlier[before]

    is_possible = ((above < up_to) & (categories != 0)) | takes_unknown
    if not is_possible.all():
        node = int(is_possible.argmin())
        raise InvalidInputError(
            f"The document's tree is not valid: no row can reach node {node}, as the tests of "
            f"{quote(features[column[node]].name)} on its path contradict each other."
        )


def _earlier_branches(parents: Ints, column: Ints) -> Ints:
    """For each branch, the nearest one above it that is on the same column, or NO_PARENT."""
    earlier = np.full(len(parents), NO_PARENT)
    nodes = np.flatnonzero(parents != NO_PARENT)
    ancestors = parents[nodes]
    while len(nodes):
        is_found = column[ancestors] == column[nodes]
        earlier[nodes[is_found]] = ancestors[is_found]
        ancestors = parents[ancestors]
        goes_on = ~is_found & (ancestors != NO_PARENT)
        nodes, ancestors = nodes[goes_on], ancestors[goes_on]
    return earlier


def _category_masks(splits: Splits, features: Sequence[Feature]) -> Ints:
    """A bit for each category that a branch takes."""
    masks = np.full(len(splits), _ANY_CATEGORY)
    fits = np.array([len(feature.categories) <= _MASK_BITS for feature in features] + [False])
    owner = owners(splits.category_starts)
    entries = np.flatnonzero(fits[splits.column[owner]])
    owner, bits = owner[entries], 1 << splits.categories[entries]

    is_own_branch = splits.kind[owner] == EACH_CATEGORY
    branches = splits.first_child[owner] + entries - splits.category_starts[owner]
    masks[branches[is_own_branch]] = bits[is_own_branch]

    listed = np.zeros(len(splits), np.int64)
    np.bitwise_or.at(listed, owner, bits)
    sets = np.flatnonzero((splits.kind == CATEGORY_SET) & fits[splits.column])
    masks[splits.first_child[sets]] = listed[sets]
    masks[splits.first_child[sets] + 1] = ~listed[sets]
    return masks
