"""Partitioning the instances of split nodes among their children."""

import math

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, inner, kernel
from gaintree.domain.kernels.exact.codes import code_at, prefetch_code
from gaintree.domain.kernels.intrinsics import AHEAD, prefetch
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EACH_CATEGORY,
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


@inline
def _prefetch_first_values(
    columns: Columns, frontier: Frontier, splits: FrontierSplits, index: int
) -> None:
    """Most nodes are too small to look ahead within themselves."""
    if splits.kind[index] == THRESHOLD:
        node, values = splits.nodes[index], columns.values[splits.column[index]]
        start = frontier.starts[node]
        for row in frontier.rows[start : min(start + AHEAD, frontier.starts[node + 1])]:
            prefetch(values, row)


@kernel
def assign_branches(
    columns: Columns,
    frontier: Frontier,
    splits: FrontierSplits,
    partition: Partition,
    branch_of: Ints,
    sizes: Ints,
    shares: Floats,
) -> int:
    """Fill `partition.branches`, and each child's size and share of an unknown value.

    `branch_of` is scratch, by code. It and the outputs start as zeros. Returns the number of
    copies that unknown values will need.
    """
    copies = 0
    for index in range(len(splits.nodes)):
        node, kind, column = splits.nodes[index], splits.kind[index], splits.column[index]
        rows = frontier.rows[frontier.starts[node] : frontier.starts[node + 1]]
        weights = frontier.weights[frontier.starts[node] :]
        branches = partition.branches[partition.starts[index] :]
        _prefetch_first_values(columns, frontier, splits, min(index + 2, len(splits.nodes) - 1))
        unknown_branch = splits.unknown_branch[index]
        if unknown_branch == HEAVIER_BRANCH:
            unknown_branch = EVERY_BRANCH
        if kind in (THRESHOLD, KNOWN):
            values = columns.values[column]
            threshold = splits.threshold[index] if kind == THRESHOLD else math.inf
            for i in range(len(rows)):
                prefetch(values, rows[min(i + 2 * AHEAD, len(rows) - 1)])
                value = values[rows[i]]
                branches[i] = unknown_branch if math.isnan(value) else int(value > threshold)
        else:
            slot = columns.slots[column]
            unknown = columns.code_starts[slot + 1] - columns.code_starts[slot] - 1
            listed = splits.categories[
                splits.category_starts[index] : splits.category_starts[index + 1]
            ]
            unlisted = 1 if kind == CATEGORY_SET else 0
            for i in range(len(listed)):
                branch_of[listed[i]] = i if kind == EACH_CATEGORY else -1
            branch_of[unknown] = unknown_branch - unlisted
            for i in range(len(rows)):
                prefetch_code(columns, rows[min(i + 2 * AHEAD, len(rows) - 1)], slot)
                branches[i] = branch_of[code_at(columns, rows[i], slot)] + unlisted
            branch_of[unknown] = 0
            for code in listed:
                branch_of[code] = 0

        size = sizes[partition.child_starts[index] : partition.child_starts[index + 1]]
        share = shares[partition.child_starts[index] :]
        undecided, known_weight = 0, 0.0
        for i in range(len(rows)):
            if branches[i] == EVERY_BRANCH:
                undecided += 1
            else:
                size[uint64(branches[i])] += 1
                share[uint64(branches[i])] += weights[i]
                known_weight += weights[i]
        if splits.unknown_branch[index] == EVERY_BRANCH:
            copies += undecided * len(size)
            for child in range(len(size)):
                size[child] += undecided
                share[child] /= known_weight
        else:
            if unknown_branch == EVERY_BRANCH:
                unknown_branch = 0 if share[0] > share[1] else 1
                size[unknown_branch] += undecided
                for i in range(len(rows) if undecided else 0):
                    if branches[i] == EVERY_BRANCH:
                        branches[i] = unknown_branch
            share[unknown_branch], share[1 - unknown_branch] = 1.0, 0.0
    return copies


@kernel
def partition_instances(
    frontier: Frontier, partition: Partition, shares: Floats, filled: Ids, children: Frontier
) -> None:
    """Fill the children's instances, and the places in `partition`. `filled` is zeros, by child."""
    copy = 0
    for index in range(len(partition.nodes)):
        start = frontier.starts[partition.nodes[index]]
        rows, targets = frontier.rows[start:], frontier.targets[start:]
        weights = frontier.weights[start:]
        branches = partition.branches[partition.starts[index] : partition.starts[index + 1]]
        places = partition.places[partition.starts[index] :]
        first, last = partition.child_starts[index], partition.child_starts[index + 1]
        for i in range(len(branches)):
            if branches[i] == EVERY_BRANCH:
                places[i] = copy
                for child in range(first, last):
                    at = uint64(children.starts[child] + filled[child])
                    children.rows[at], children.targets[at] = rows[i], targets[i]
                    children.weights[at] = weights[i] * shares[child]
                    partition.copies[copy] = filled[child]
                    filled[child] += 1
                    copy += 1
            elif branches[i] != NO_BRANCH:
                only = uint64(first + branches[i])
                at = uint64(children.starts[only] + filled[only])
                children.rows[at], children.targets[at] = rows[i], targets[i]
                children.weights[at] = weights[i]
                places[i] = filled[only] << 1 | branches[i] & 1
                filled[only] += 1


@inner
def _partition_two_ways(entries: Ids, partitioned: Ids, left: int, right: int) -> None:
    """Each entry has its place for an instance. There is no branch for the processor to guess."""
    owed = 0  # a bit for each side that has yet to learn of a new value
    for i in range(len(entries)):
        entry = entries[i]
        side = entry >> 2 & 1
        owed |= (entry & NEW_VALUE) * 3
        partitioned[uint64(left + (right - left & -side))] = (
            entry >> 3 << 2 | entry & UNKNOWN | owed >> side & 1
        )
        owed &= 2 - side
        left += 1 - side
        right += side


@inner
def _pair_places(branches: Ints, places: Ids, copies: Ids, pairs: Ids) -> None:
    """Two places for each instance: one on each side if it is copied, or else its own twice."""
    for i in range(len(branches)):
        pairs[2 * i] = pairs[2 * i + 1] = places[i]
        if branches[i] == EVERY_BRANCH:
            pairs[2 * i], pairs[2 * i + 1] = copies[places[i]] << 1, copies[places[i] + 1] << 1 | 1


@inner
def _copy_two_ways(entries: Ids, pairs: Ids, partitioned: Ids, left: int, right: int) -> None:
    """As `_partition_two_ways`, where some instances go to both sides."""
    owed = 0
    for i in range(len(entries)):
        prefetch(pairs, entries[min(i + AHEAD, len(entries) - 1)] >> 2 << 1)
        entry = entries[i]
        owed |= (entry & NEW_VALUE) * 3
        one, other = pairs[uint64(entry >> 2 << 1)], pairs[uint64(entry >> 2 << 1 | 1)]
        for place in (one, other):
            flags = entry & UNKNOWN | owed >> (place & 1) & 1
            partitioned[uint64(left + (right - left & -(place & 1)))] = place >> 1 << 2 | flags
        owed &= 2 - (one & 1) & 2 - (other & 1)
        left += 1 - (one & 1)
        right += other & 1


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
        starts = children.starts[
            partition.child_starts[index] : partition.child_starts[index + 1] + 1
        ]
        count = len(starts) - 1
        has_pairs = count == 2 and starts[2] - starts[0] > len(branches)
        if has_pairs:
            _pair_places(branches, places, partition.copies, spare)
        for slot in range(first_slot, last_slot):
            source, entries = frontier.lists[slot][start:], spare[: len(branches)]
            partitioned = children.lists[slot][children.offset :]
            if has_pairs:
                _copy_two_ways(source[: len(entries)], spare, partitioned, starts[0], starts[1])
                continue
            if count == 2 and starts[2] - starts[0] == len(entries):
                # The usual case. Looking up all the places first lets those reads overlap.
                for i in range(len(entries)):
                    entries[i] = places[source[i] >> 2] << 2 | source[i] & 3
                _partition_two_ways(entries, partitioned, starts[0], starts[1])
                continue
            for i in range(len(entries)):
                entries[i] = source[i]
            value = 0
            for child in range(count):
                cursors[child], last_values[child] = starts[child], 0
            for i in range(len(entries)):
                entry = entries[i]
                ahead = entries[min(i + AHEAD, len(entries) - 1)] >> 2
                prefetch(branches, ahead)
                prefetch(places, ahead)
                value += entry & NEW_VALUE
                branch, place = branches[entry >> 2], places[entry >> 2]
                if branch >= 0:
                    flags = entry & UNKNOWN | (last_values[branch] != value)
                    partitioned[uint64(cursors[branch])] = place >> 1 << 2 | flags
                    cursors[branch] += 1
                    last_values[branch] = value
                elif branch == EVERY_BRANCH:
                    for child in range(count):
                        flags = entry & UNKNOWN | (last_values[child] != value)
                        partitioned[uint64(cursors[child])] = (
                            partition.copies[place + child] << 2 | flags
                        )
                        cursors[child] += 1
                        last_values[child] = value
