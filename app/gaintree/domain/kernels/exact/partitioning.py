"""Partitioning the instances of split nodes among their children.

There are three steps: find each instance's branch, move the instances, and deal out each sorted
list. An instance's *place* is `its number in its child << 1`, plus the lowest bit of its branch.
"""

import math

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, inner, kernel
from gaintree.domain.kernels.exact.codes import code_at, prefetch_code, unknown_code
from gaintree.domain.kernels.exact.sorting import FLAG_BITS, FLAGS
from gaintree.domain.kernels.intrinsics import AHEAD, prefetch
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EVERY_BRANCH,
    HEAVIER_BRANCH,
    KNOWN,
    NEW_VALUE,
    NO_BRANCH,
    THRESHOLD,
    UNKNOWN,
    Columns,
    Frontier,
    FrontierSplits,
    Partition,
)
from gaintree.domain.types import Floats, Ids, Ints

_NODES_AHEAD = 2  # most nodes are too small to prefetch within themselves
_BOTH_SIDES = 0b11  # a bit for each


@inline
def _branch_by_threshold(
    values: Floats, rows: Ids, threshold: float, unknown_branch: int, branches: Ints
) -> None:
    for i in range(len(rows)):
        prefetch(values, rows[min(i + 2 * AHEAD, len(rows) - 1)])
        value = values[rows[i]]
        branches[i] = unknown_branch if math.isnan(value) else int(value > threshold)


@inline
def _branch_by_category(
    columns: Columns,
    slot: int,
    rows: Ids,
    listed: Ints,
    is_set: bool,
    unknown_branch: int,
    offsets: Ints,
    branches: Ints,
) -> None:
    """A set's listed categories take branch 0 and the rest branch 1. Otherwise each has its own.

    `offsets` holds each code's branch less that of the rest, so only listed codes are written.
    """
    unknown = unknown_code(columns.code_starts, slot)
    other_branch = 1 if is_set else 0
    for i in range(len(listed)):
        branch = 0 if is_set else i
        offsets[listed[i]] = branch - other_branch
    offsets[unknown] = unknown_branch - other_branch
    for i in range(len(rows)):
        prefetch_code(columns, rows[min(i + 2 * AHEAD, len(rows) - 1)], slot)
        branches[i] = other_branch + offsets[code_at(columns, rows[i], slot)]
    offsets[unknown] = 0
    for code in listed:
        offsets[code] = 0


@inline
def _size_children(
    branches: Ints, weights: Floats, unknown_branch: int, sizes: Ints, shares: Floats
) -> int:
    """Fill the size of each of a node's children, and its share of an unknown value.

    With HEAVIER_BRANCH, the unknown values get theirs here: on a tie, the second. Returns how many
    copies the unknown values need.
    """
    n_undecided = 0
    decided_weight = 0.0
    for i in range(len(branches)):
        if branches[i] < 0:
            n_undecided += 1
        else:
            sizes[uint64(branches[i])] += 1
            shares[uint64(branches[i])] += weights[i]
            decided_weight += weights[i]
    if unknown_branch == EVERY_BRANCH:
        for child in range(len(sizes)):
            sizes[child] += n_undecided
            shares[child] /= decided_weight
        return n_undecided * len(sizes)

    if unknown_branch == HEAVIER_BRANCH:
        unknown_branch = 0 if shares[0] > shares[1] else 1
        sizes[unknown_branch] += n_undecided
        if n_undecided:
            for i in range(len(branches)):
                if branches[i] == HEAVIER_BRANCH:
                    branches[i] = unknown_branch
    shares[unknown_branch] = 1.0
    shares[1 - unknown_branch] = 0.0
    return 0


@kernel
def assign_branches(
    columns: Columns,
    frontier: Frontier,
    splits: FrontierSplits,
    partition: Partition,
    scratch: Ints,
    sizes: Ints,
    shares: Floats,
) -> int:
    """Fill `partition.branches`, and each child's size and share of an unknown value.

    `scratch` is by code. It and the outputs start as zeros. Returns the number of copies that
    unknown values will need.
    """
    n_copies = 0
    for index in range(len(splits.nodes)):
        ahead = min(index + _NODES_AHEAD, len(splits.nodes) - 1)
        if splits.kind[ahead] == THRESHOLD:
            node = splits.nodes[ahead]
            for row in frontier.rows[frontier.starts[node] : frontier.starts[node + 1]][:AHEAD]:
                prefetch(columns.values[splits.column[ahead]], row)

        node = splits.nodes[index]
        kind = splits.kind[index]
        column = splits.column[index]
        unknown_branch = splits.unknown_branch[index]
        start, end = frontier.starts[node], frontier.starts[node + 1]
        rows = frontier.rows[start:end]
        branches = partition.branches[partition.starts[index] : partition.starts[index + 1]]
        if kind in (THRESHOLD, KNOWN):
            threshold = splits.threshold[index] if kind == THRESHOLD else math.inf
            _branch_by_threshold(columns.values[column], rows, threshold, unknown_branch, branches)
        else:
            first, last = splits.category_starts[index], splits.category_starts[index + 1]
            _branch_by_category(
                columns, columns.slots[column], rows, splits.categories[first:last],
                kind == CATEGORY_SET, unknown_branch, scratch, branches,
            )  # fmt: skip
        first, last = partition.child_starts[index], partition.child_starts[index + 1]
        weights = frontier.weights[start:end]
        n_copies += _size_children(
            branches, weights, unknown_branch, sizes[first:last], shares[first:last]
        )
    return n_copies


@kernel
def partition_instances(
    frontier: Frontier, partition: Partition, shares: Floats, filled: Ids, children: Frontier
) -> None:
    """Fill the children's instances, and the places in `partition`. `filled` is zeros, by child."""
    n_copies = 0
    for index in range(len(partition.nodes)):
        start = frontier.starts[partition.nodes[index]]
        rows = frontier.rows[start:]
        targets = frontier.targets[start:]
        weights = frontier.weights[start:]
        branches = partition.branches[partition.starts[index] : partition.starts[index + 1]]
        places = partition.places[partition.starts[index] :]
        first_child, last_child = partition.child_starts[index], partition.child_starts[index + 1]
        for i in range(len(branches)):
            if branches[i] == EVERY_BRANCH:
                places[i] = n_copies
                for child in range(first_child, last_child):
                    at = uint64(children.starts[child] + filled[child])
                    children.rows[at] = rows[i]
                    children.targets[at] = targets[i]
                    children.weights[at] = weights[i] * shares[child]
                    partition.copies[n_copies] = filled[child]
                    filled[child] += 1
                    n_copies += 1
            elif branches[i] != NO_BRANCH:
                only_child = uint64(first_child + branches[i])
                at = uint64(children.starts[only_child] + filled[only_child])
                children.rows[at] = rows[i]
                children.targets[at] = targets[i]
                children.weights[at] = weights[i]
                places[i] = (filled[only_child] << 1) | (branches[i] & 1)
                filled[only_child] += 1


@inner
def _deal_two_ways(entries: Ids, dealt: Ids, left: int, right: int) -> None:
    """Deal entries that hold places for instances into `dealt`, from `left` and from `right` on.

    An entry starts a new value in its child if any has started since that child's last entry.
    A side cannot be predicted, so it is used in arithmetic and never in a branch.
    """
    has_new_value = 0  # a bit for each side
    for i in range(len(entries)):
        entry = entries[i]
        place = entry >> FLAG_BITS
        side = place & 1
        has_new_value |= (entry & NEW_VALUE) * _BOTH_SIDES
        flags = (entry & UNKNOWN) | ((has_new_value >> side) & 1)
        at = left + ((right - left) & -side)  # `right` if the side is 1
        dealt[uint64(at)] = ((place >> 1) << FLAG_BITS) | flags
        has_new_value &= 2 - side  # only the other side's bit stays
        left += 1 - side
        right += side


@inner
def _pair_places(branches: Ints, places: Ids, copies: Ids, pairs: Ids) -> None:
    """Two places for each instance: one on each side if it is copied, or else its own twice."""
    for i in range(len(branches)):
        pairs[2 * i] = pairs[2 * i + 1] = places[i]
        if branches[i] == EVERY_BRANCH:
            pairs[2 * i] = copies[places[i]] << 1
            pairs[2 * i + 1] = (copies[places[i] + 1] << 1) | 1


@inner
def _deal_pairs(entries: Ids, pairs: Ids, dealt: Ids, left: int, right: int) -> None:
    """As `_deal_two_ways`, where some instances go to both sides. The others are written twice."""
    has_new_value = 0
    for i in range(len(entries)):
        prefetch(pairs, 2 * (entries[min(i + AHEAD, len(entries) - 1)] >> FLAG_BITS))
        entry = entries[i]
        instance = entry >> FLAG_BITS
        has_new_value |= (entry & NEW_VALUE) * _BOTH_SIDES
        one = pairs[uint64(2 * instance)]
        other = pairs[uint64(2 * instance + 1)]
        for place in (one, other):
            side = place & 1
            flags = (entry & UNKNOWN) | ((has_new_value >> side) & 1)
            at = left + ((right - left) & -side)
            dealt[uint64(at)] = ((place >> 1) << FLAG_BITS) | flags
        has_new_value &= (2 - (one & 1)) & (2 - (other & 1))
        left += 1 - (one & 1)
        right += other & 1


@inline
def _deal_any_way(
    entries: Ids,
    branches: Ints,
    places: Ids,
    copies: Ids,
    dealt: Ids,
    cursors: Ints,
    last_values: Ints,
) -> None:
    """Deal entries into `dealt`, from each child's cursor on. `last_values` is scratch."""
    value = 0  # how many distinct values there have been
    for child in range(len(cursors)):
        last_values[child] = 0
    for i in range(len(entries)):
        ahead = entries[min(i + AHEAD, len(entries) - 1)] >> FLAG_BITS
        prefetch(branches, ahead)
        prefetch(places, ahead)
        entry = entries[i]
        value += entry & NEW_VALUE
        branch = branches[entry >> FLAG_BITS]
        place = places[entry >> FLAG_BITS]
        if branch >= 0:
            flags = (entry & UNKNOWN) | NEW_VALUE * (last_values[branch] != value)
            dealt[uint64(cursors[branch])] = ((place >> 1) << FLAG_BITS) | flags
            cursors[branch] += 1
            last_values[branch] = value
        elif branch == EVERY_BRANCH:
            for child in range(len(cursors)):
                flags = (entry & UNKNOWN) | NEW_VALUE * (last_values[child] != value)
                dealt[uint64(cursors[child])] = (copies[place + child] << FLAG_BITS) | flags
                cursors[child] += 1
                last_values[child] = value


@kernel
def partition_lists(
    frontier: Frontier,
    partition: Partition,
    first_slot: int,
    last_slot: int,
    cursors: Ints,
    last_values: Ints,
    spare: Ids,
    children: Frontier,
) -> None:
    """Fill the children's lists, which stay sorted. `cursors` and `last_values` are by branch.

    `spare` has room for twice the largest node. Where no instance is copied, each list is first put
    there, so the children may take the place of their parents.
    """
    for index in range(len(partition.nodes)):
        start = frontier.offset + frontier.starts[partition.nodes[index]]
        branches = partition.branches[partition.starts[index] : partition.starts[index + 1]]
        places = partition.places[partition.starts[index] :]
        size = len(branches)
        n_children = partition.child_starts[index + 1] - partition.child_starts[index]
        starts = children.starts[partition.child_starts[index] :]
        children_size = starts[n_children] - starts[0]
        has_pairs = n_children == 2 and children_size > size
        if has_pairs:
            _pair_places(branches, places, partition.copies, spare)
        for slot in range(first_slot, last_slot):
            source = frontier.lists[slot][start:]
            dealt = children.lists[slot][children.offset :]
            entries = spare[:size]
            if has_pairs:
                _deal_pairs(source[:size], spare, dealt, starts[0], starts[1])
            elif n_children == 2 and children_size == size:
                # The usual case. Looking up all the places first lets those reads overlap.
                for i in range(size):
                    entries[i] = (places[source[i] >> FLAG_BITS] << FLAG_BITS) | (source[i] & FLAGS)
                _deal_two_ways(entries, dealt, starts[0], starts[1])
            else:
                for i in range(size):
                    entries[i] = source[i]
                for child in range(n_children):
                    cursors[child] = starts[child]
                _deal_any_way(
                    entries, branches, places, partition.copies,
                    dealt, cursors[:n_children], last_values,
                )  # fmt: skip
