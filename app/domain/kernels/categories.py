"""The best split of each categorical column at each node."""

from typing import NamedTuple

from numpy import uint64

from app.domain.arrays import Flags, Floats, Ints
from app.domain.kernels.compiling import inline, kernel
from app.domain.kernels.impurity import purity, term, tie_margin, xlogx
from app.domain.kernels.layout import (
    CATEGORY_SET,
    EACH_CATEGORY,
    ENTROPY,
    KNOWN,
    SQUARED_ERROR,
    UNUSABLE,
    WEIGHT_TOLERANCE,
    Candidates,
    Columns,
    Frontier,
    Search,
    Splits,
    Summary,
)
from app.domain.kernels.prefetching import AHEAD, prefetch
from app.domain.kernels.subsets import CLASSES, MASS, NO_SPLIT, ROWS, best_subset, sort_items


class Workspace(NamedTuple):
    counts: Floats  # [codes × classes] zero between nodes
    groups: Floats  # [(most codes + 2) × (classes + 2)]
    weights: Floats  # [classes]
    present: Ints  # all the rest are [most codes]
    order: Ints
    keys: Floats
    chosen: Flags


@inline
def _count(
    columns: Columns,
    frontier: Frontier,
    summary: Summary,
    node: int,
    first_slot: int,
    last_slot: int,
    counts: Floats,
) -> None:
    """Add up each code's rows by class; for squared error, its rows and its residuals."""
    stride = max(2, summary.run_starts[node + 1] - summary.run_starts[node])
    regression = summary.run_starts[node + 1] == summary.run_starts[node]
    code_starts = columns.code_starts[first_slot:last_slot]
    for i in range(frontier.starts[node], frontier.starts[node + 1]):
        ahead = frontier.rows[min(i + AHEAD, len(frontier.rows) - 1)] * len(columns.categorical)
        prefetch(columns.codes, ahead + first_slot)
        prefetch(columns.codes, ahead + last_slot - 1)
        codes = columns.codes[frontier.rows[i]][first_slot:last_slot]
        amount = frontier.amounts[i]
        if regression:
            residual = amount * (frontier.targets[i] - summary.value[node])
            for slot in range(len(codes)):
                counts[(code_starts[slot] + codes[slot]) * 2] += amount
                counts[(code_starts[slot] + codes[slot]) * 2 + 1] += residual
        else:
            by_class = counts[summary.labels[i] :]
            for slot in range(len(codes)):
                by_class[uint64((code_starts[slot] + codes[slot]) * stride)] += amount


@kernel
def search_categories(
    columns: Columns,
    frontier: Frontier,
    summary: Summary,
    nodes: Ints,
    search: Search,
    first_slot: int,
    last_slot: int,
    space: Workspace,
    found: Candidates,
    splits: Splits,
) -> None:
    """Fill `found[i]` for `nodes[i]`; or, if there are `splits`, complete the categorical ones.

    Completing sets the kind, the categories and the side for unknown values. It searches the
    chosen column again, which is cheaper than keeping the sets of all the columns that lost.
    """
    criterion, table = search.criterion, search.xlogx
    least = search.min_rows - WEIGHT_TOLERANCE
    completing = len(splits.nodes) > 0
    listed = 0
    for index in range(len(nodes)):
        node = nodes[index]
        if completing:
            splits.category_starts[index + 1] = listed
            if splits.kind[index] != EACH_CATEGORY:
                continue
            first_slot = columns.slots[splits.column[index]]
            last_slot = first_slot + 1
        _count(columns, frontier, summary, node, first_slot, last_slot, space.counts)
        start, end = frontier.starts[node], frontier.starts[node + 1]
        first_run = summary.run_starts[node]
        classes = summary.run_starts[node + 1] - first_run
        stride, width = max(2, classes), CLASSES + max(1, classes)
        for label in range(classes):
            space.weights[label] = search.class_weights[summary.run_classes[first_run + label]]
        mass = summary.mass[node]
        whole, left, groups = space.groups[:width], space.groups[width:], space.groups[2 * width :]

        for slot in range(first_slot, last_slot):
            counts = space.counts[columns.code_starts[slot] * stride :]
            unknown = columns.code_starts[slot + 1] - columns.code_starts[slot] - 1
            codes = unknown + 1
            if codes > 4 * (end - start) + 16:  # cheaper to ask the rows than to try every code
                codes = 0
                for i in range(start, end):
                    code = columns.codes[frontier.rows[i], slot]
                    if space.keys[code] != -1e300:
                        space.keys[code], space.present[codes] = -1e300, code
                        codes += 1
                sort_items(space.present[:codes], space.keys)
                for i in range(codes):
                    space.keys[space.present[i]] = 0.0
            else:
                for i in range(codes):
                    space.present[i] = i

            count = heavy = 0
            after = parts = 0.0
            for i in range(width):
                whole[i] = 0.0
            for i in range(codes):
                code = space.present[i]
                cells, group = counts[code * stride :], groups[count * width :]
                rows = group_mass = terms = 0.0
                if criterion == SQUARED_ERROR:
                    rows, group_mass, group[CLASSES] = cells[0], cells[0], cells[1]
                    cells[0] = cells[1] = 0.0
                for label in range(classes):
                    rows += cells[label]
                    group[CLASSES + label] = cells[label] * space.weights[label]
                    group_mass += group[CLASSES + label]
                    cells[label] = 0.0
                if rows == 0.0 or (code == unknown and search.fractional):
                    continue
                group[ROWS], group[MASS] = rows, group_mass
                for at in range(width):
                    whole[at] += group[at]
                if search.multiway:
                    for at in range(CLASSES, width):
                        terms += term(group[at], criterion, table)
                    after += purity(group_mass, terms, criterion, table)
                    parts += xlogx(group_mass, table)
                heavy += rows >= least
                space.present[count] = code
                count += 1

            if count < 2:
                after = NO_SPLIT
            elif not search.multiway:
                margin = tie_margin(search.tie, criterion, summary.impurity[node]) * mass
                after = best_subset(
                    groups, whole, least, margin, search,
                    left[:width], space.keys, space.order[:count], space.chosen,
                )  # fmt: skip
                if criterion == ENTROPY:
                    parts = xlogx(left[MASS], table) + xlogx(whole[MASS] - left[MASS], table)
            elif heavy < 2 or (search.every_branch and heavy < count):
                after = NO_SPLIT

            if completing:
                # The listed set is the lighter one, so a new category joins the heavier.
                lead = 2 * left[ROWS] - whole[ROWS]
                lighter = space.chosen[0] if lead == 0 else lead < 0
                for i in range(count):
                    is_listed = search.multiway or space.chosen[i] == lighter
                    if space.present[i] == unknown:
                        splits.unknown_branch[index] = 0 if is_listed else 1
                    elif is_listed:
                        splits.categories[listed] = space.present[i]
                        listed += 1
                if not search.multiway:
                    splits.kind[index] = CATEGORY_SET
                    known = count - (space.present[count - 1] == unknown)
                    if listed - splits.category_starts[index] in (0, known):
                        listed = splits.category_starts[index]
                        splits.kind[index], splits.unknown_branch[index] = KNOWN, 1
                splits.category_starts[index + 1] = listed
            elif after == NO_SPLIT:
                found.gain[index, columns.categorical[slot]] = UNUSABLE
            else:
                column, terms = columns.categorical[slot], 0.0
                for at in range(CLASSES, width):
                    terms += term(whole[at], criterion, table)
                gain = (after - purity(whole[MASS], terms, criterion, table)) / mass
                found.gain[index, column] = max(gain, 0.0)
                found.cuts[index, column] = count
                if criterion == ENTROPY:
                    parts += xlogx(mass - whole[MASS], table)
                    found.split_info[index, column] = (xlogx(mass, table) - parts) / mass
