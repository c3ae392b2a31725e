"""The best split of each categorical column at each node."""

from typing import NamedTuple

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, inner, kernel
from gaintree.domain.kernels.exact.codes import code_at
from gaintree.domain.kernels.exact.subsets import (
    ALL_SAMPLES,
    ALL_WEIGHTED,
    MANY_CLASSES,
    NO_SPLIT,
    SAMPLES,
    WEIGHTED,
    CategoryGroups,
    best_subset,
)
from gaintree.domain.kernels.impurity import purity, term, tie_margin, xlogx
from gaintree.domain.kernels.intrinsics import AHEAD, prefetch
from gaintree.domain.kernels.layout import (
    CATEGORY_SET,
    EACH_CATEGORY,
    ENTROPY,
    KNOWN,
    UNUSABLE,
    WEIGHT_TOLERANCE,
    Candidates,
    Columns,
    Frontier,
    FrontierSplits,
    NodeStats,
    SearchParams,
)
from gaintree.domain.kernels.sorting import sort_items
from gaintree.domain.types import Bytes, Floats, Ids, Ints

FEW_CLASSES = 4  # up to here, listing a class that a group lacks is cheaper than testing for it


class CategoryBuffers(NamedTuple):
    counts: Floats  # [codes × classes, up to MANY_CLASSES] zero between nodes
    class_weight: Floats  # [classes]
    present: Ints  # [most codes] the code of each group
    seen: Floats  # [most codes] zero between columns
    group_of: Ints  # [most codes]


@inline
def _count(
    columns: Columns,
    all_codes: Ids | Bytes,
    frontier: Frontier,
    summary: NodeStats,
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
        prefetch(all_codes, ahead + first_slot)
        prefetch(all_codes, ahead + last_slot - 1)
        codes = all_codes[frontier.rows[i]][first_slot:last_slot]
        weight = frontier.weights[i]
        if regression:
            residual = weight * (frontier.targets[i] - summary.value[node])
            for slot in range(len(codes)):
                counts[(code_starts[slot] + codes[slot]) * 2] += weight
                counts[(code_starts[slot] + codes[slot]) * 2 + 1] += residual
        else:
            by_class = counts[summary.labels[i] :]
            for slot in range(len(codes)):
                by_class[uint64((code_starts[slot] + codes[slot]) * stride)] += weight


@inline
def _list_codes(
    columns: Columns, rows: Ids, slot: int, codes: int, classes: int, space: CategoryBuffers
) -> int:
    """List in `present`, ascending, codes among which are all that these rows have."""
    if classes <= MANY_CLASSES and codes * classes <= 8 * len(rows) + 32:
        for code in range(codes):
            space.present[code] = code
        return codes
    count = 0  # it is cheaper to ask the rows than to try every code
    for row in rows:
        code = code_at(columns, row, slot)
        if not space.seen[code]:
            space.seen[code], space.present[count] = 1.0, code
            count += 1
    for i in range(count):
        space.seen[space.present[i]] = 0.0
    sort_items(space.present[:count], space.seen)
    return count


@inline
def _gather(
    counts: Floats,
    codes: int,
    classes: int,
    left_out: int,
    space: CategoryBuffers,
    groups: CategoryGroups,
) -> int:
    """Move the counts of the listed codes into groups, and return how many there are."""
    count = 0
    all_samples = all_weighted = 0.0
    for label in range(max(1, classes)):
        groups.whole[label] = 0.0
    for i in range(codes):
        code = space.present[i]
        cells = counts[code * max(2, classes) :]
        n_samples = weighted = 0.0
        entry = groups.starts[count]
        if classes == 0:
            n_samples, weighted, groups.labels[entry], groups.weighted_class_counts[entry] = (
                cells[0],
                cells[0],
                0,
                cells[1],
            )
            cells[0] = cells[1] = 0.0
            entry += 1
        for label in range(classes):
            if classes > FEW_CLASSES and cells[label] == 0.0:
                continue
            groups.labels[entry], groups.weighted_class_counts[entry] = (
                label,
                cells[label] * space.class_weight[label],
            )
            n_samples += cells[label]
            weighted += groups.weighted_class_counts[entry]
            cells[label] = 0.0
            entry += 1
        if n_samples == 0.0 or code == left_out:
            continue
        for at in range(groups.starts[count], entry):
            groups.whole[groups.labels[at]] += groups.weighted_class_counts[at]
        groups.n_samples[count], groups.weighted_count[count], space.present[count] = (
            n_samples,
            weighted,
            code,
        )
        all_samples += n_samples
        all_weighted += weighted
        count += 1
        groups.starts[count] = entry
    groups.state[ALL_SAMPLES], groups.state[ALL_WEIGHTED] = all_samples, all_weighted
    return count


@inner
def _gather_from_rows(
    columns: Columns,
    frontier: Frontier,
    summary: NodeStats,
    node: int,
    slot: int,
    codes: int,
    left_out: int,
    space: CategoryBuffers,
    groups: CategoryGroups,
) -> int:
    """As `_gather`, where a count for each code and class would be mostly zeros.

    Rows are sorted by class, so a group's entry for a class is always its latest.
    """
    count = codes - (space.present[codes - 1] == left_out)
    ends, latest = groups.order, groups.keys
    groups.whole[: summary.run_starts[node + 1] - summary.run_starts[node]] = 0.0
    for group in range(count):
        space.group_of[space.present[group]], ends[group] = group, 0
    for is_filling in (False, True):  # the first pass only counts each group's entries
        latest[:count] = -1.0
        for i in range(frontier.starts[node], frontier.starts[node + 1]):
            code, label = code_at(columns, frontier.rows[i], slot), summary.labels[i]
            if code == left_out:
                continue
            group, weighted = space.group_of[code], frontier.weights[i] * space.class_weight[label]
            is_new, latest[group] = latest[group] != label, label
            ends[group] += is_new
            if is_filling:
                entry = ends[group] - 1
                weighted_before = 0.0 if is_new else groups.weighted_class_counts[entry]
                groups.labels[entry] = label
                groups.weighted_class_counts[entry] = weighted_before + weighted
                groups.n_samples[group] += frontier.weights[i]
                groups.weighted_count[group] += weighted
                groups.whole[label] += weighted
        for group in range(0 if is_filling else count):
            groups.starts[group + 1] = groups.starts[group] + ends[group]
            ends[group] = groups.starts[group]
            groups.n_samples[group] = groups.weighted_count[group] = 0.0
    groups.state[ALL_SAMPLES] = groups.n_samples[:count].sum()
    groups.state[ALL_WEIGHTED] = groups.weighted_count[:count].sum()
    return int(count)


@inline
def _branch_per_group(
    groups: CategoryGroups, count: int, search: SearchParams
) -> tuple[float, float]:
    """The purity of that split, and the sum of x log x over its branches' weights."""
    after = parts = 0.0
    heavy = 0
    for group in range(count):
        terms = 0.0
        for entry in range(groups.starts[group], groups.starts[group + 1]):
            terms += term(groups.weighted_class_counts[entry], search.criterion, search.xlogx)
        after += purity(groups.weighted_count[group], terms, search.criterion, search.xlogx)
        parts += xlogx(groups.weighted_count[group], search.xlogx)
        heavy += groups.n_samples[group] >= search.min_samples_leaf - WEIGHT_TOLERANCE
    return NO_SPLIT if heavy < 2 or (search.every_branch and heavy < count) else after, parts


@inline
def _complete(
    splits: FrontierSplits,
    index: int,
    present: Ints,
    unknown: int,
    groups: CategoryGroups,
    multiway: bool,
) -> None:
    """The listed set is the lighter one, so that a new category joins the heavier."""
    lead = 2 * groups.state[SAMPLES] - groups.state[ALL_SAMPLES]
    lighter = groups.chosen[0] if lead == 0 else lead < 0
    first = listed = splits.category_starts[index]
    for i in range(len(present)):
        is_listed = multiway or groups.chosen[i] == lighter
        if present[i] == unknown:
            splits.unknown_branch[index] = 0 if is_listed else 1
        elif is_listed:
            splits.categories[listed] = present[i]
            listed += 1
    if not multiway:
        splits.kind[index] = CATEGORY_SET
        if listed == first or listed - first == len(present) - (present[-1] == unknown):
            listed, splits.kind[index], splits.unknown_branch[index] = first, KNOWN, 1
    splits.category_starts[index + 1] = listed


@kernel
def search_categories(
    columns: Columns,
    frontier: Frontier,
    summary: NodeStats,
    nodes: Ints,
    search: SearchParams,
    first_slot: int,
    last_slot: int,
    space: CategoryBuffers,
    groups: CategoryGroups,
    found: Candidates,
    splits: FrontierSplits,
) -> None:
    """Fill `found[i]` for `nodes[i]`; or, if there are `splits`, complete the categorical ones.

    Completing sets the kind, the categories and the side for unknown values. It searches the
    chosen column again, which is cheaper than keeping the sets of all the columns that lost.
    """
    criterion, table, state = search.criterion, search.xlogx, groups.state
    least = search.min_samples_leaf - WEIGHT_TOLERANCE
    completing = len(splits.nodes) > 0
    for index in range(len(nodes)):
        node = nodes[index]
        if completing:
            splits.category_starts[index + 1] = splits.category_starts[index]
            if splits.kind[index] != EACH_CATEGORY:
                continue
            first_slot = columns.slots[splits.column[index]]
            last_slot = first_slot + 1
        rows = frontier.rows[frontier.starts[node] : frontier.starts[node + 1]]
        first_run, weighted = summary.run_starts[node], summary.weighted_count[node]
        classes = summary.run_starts[node + 1] - first_run
        counted = (frontier, summary, node, first_slot, last_slot, space.counts)
        if classes <= MANY_CLASSES and len(columns.byte_codes):
            _count(columns, columns.byte_codes, *counted)
        elif classes <= MANY_CLASSES:
            _count(columns, columns.codes, *counted)
        for label in range(classes):
            space.class_weight[label] = search.class_weights[summary.run_classes[first_run + label]]
        margin = tie_margin(search.tie, criterion, summary.impurity[node]) * weighted

        for slot in range(first_slot, last_slot):
            unknown = columns.code_starts[slot + 1] - columns.code_starts[slot] - 1
            codes = _list_codes(columns, rows, slot, unknown + 1, max(2, classes), space)
            left_out = unknown if search.fractional else -1
            if classes <= MANY_CLASSES:
                counts = space.counts[columns.code_starts[slot] * max(2, classes) :]
                count = _gather(counts, codes, classes, left_out, space, groups)
            else:
                count = _gather_from_rows(
                    columns, frontier, summary, node, slot, codes, left_out, space, groups
                )
            after, parts = NO_SPLIT, 0.0
            if count > 1 and search.multiway:
                after, parts = _branch_per_group(groups, count, search)
            elif count > 1:
                after = best_subset(groups, count, max(1, classes), least, margin, criterion, table)
                parts = xlogx(state[WEIGHTED], table) + xlogx(
                    state[ALL_WEIGHTED] - state[WEIGHTED], table
                )
            column = columns.categorical[slot]
            if completing:
                _complete(splits, index, space.present[:count], unknown, groups, search.multiway)
            elif after == NO_SPLIT:
                found.gain[index, column] = UNUSABLE
            else:
                terms = 0.0
                for label in range(max(1, classes)):
                    terms += term(groups.whole[label], criterion, table)
                gain = (after - purity(state[ALL_WEIGHTED], terms, criterion, table)) / weighted
                found.gain[index, column], found.cuts[index, column] = max(gain, 0.0), count
                if criterion == ENTROPY:
                    parts += xlogx(weighted - state[ALL_WEIGHTED], table)
                    found.split_info[index, column] = (xlogx(weighted, table) - parts) / weighted
