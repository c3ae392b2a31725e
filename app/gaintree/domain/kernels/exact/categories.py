"""The best split of each categorical column at each node.

A node's rows are counted by code and class. The codes that have rows then become groups, which
either get a branch each or are parted into two sets. `n_classes` counts the classes at the node,
and is 0 for squared error.
"""

from typing import NamedTuple

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, inner, kernel
from gaintree.domain.kernels.exact.codes import code_at, unknown_code
from gaintree.domain.kernels.exact.subsets import (
    ALL_SAMPLES,
    ALL_WEIGHTED,
    LEFT_SAMPLES,
    LEFT_WEIGHTED,
    MANY_CLASSES,
    NO_SPLIT,
    CategoryGroups,
    SubsetParams,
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
# Asking a row for its code costs about as much as reading this many counts, and starting to ask
# as much as asking this many rows.
_COUNTS_PER_ROW = 8
_ROWS_TO_START = 4
_NO_CODE = -1


class CategoryBuffers(NamedTuple):
    # [all columns' codes × classes, up to MANY_CLASSES] zero between nodes. For squared error a
    # code has two counts: its rows, and the sum of their residuals.
    counts: Floats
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
    """Add the node's rows to the `counts` of a range of columns."""
    n_classes = summary.run_starts[node + 1] - summary.run_starts[node]
    stride = max(2, n_classes)
    code_starts = columns.code_starts[first_slot:last_slot]
    for i in range(frontier.starts[node], frontier.starts[node + 1]):
        ahead = frontier.rows[min(i + AHEAD, len(frontier.rows) - 1)] * len(columns.categorical)
        prefetch(all_codes, ahead + first_slot)
        prefetch(all_codes, ahead + last_slot - 1)
        codes = all_codes[frontier.rows[i]][first_slot:last_slot]
        weight = frontier.weights[i]
        if n_classes == 0:
            residual = weight * (frontier.targets[i] - summary.value[node])
            for slot in range(len(codes)):
                at = (code_starts[slot] + codes[slot]) * 2
                counts[at] += weight
                counts[at + 1] += residual
        else:
            class_counts = counts[summary.labels[i] :]
            for slot in range(len(codes)):
                class_counts[uint64((code_starts[slot] + codes[slot]) * stride)] += weight


@inline
def _list_codes(
    columns: Columns, rows: Ids, slot: int, n_classes: int, buffers: CategoryBuffers
) -> int:
    """List in `present`, ascending, the codes that these rows may have. Returns how many."""
    n_codes = unknown_code(columns.code_starts, slot) + 1
    cost_of_asking = _COUNTS_PER_ROW * (len(rows) + _ROWS_TO_START)
    if n_classes <= MANY_CLASSES and n_codes * max(2, n_classes) <= cost_of_asking:
        for code in range(n_codes):
            buffers.present[code] = code
        return n_codes
    n_present = 0
    for row in rows:
        code = code_at(columns, row, slot)
        if not buffers.seen[code]:
            buffers.seen[code] = 1.0
            buffers.present[n_present] = code
            n_present += 1
    for i in range(n_present):
        buffers.seen[buffers.present[i]] = 0.0
    sort_items(buffers.present[:n_present], buffers.seen)  # the keys are all equal, so by code
    return n_present


@inline
def _groups_from_counts(
    counts: Floats,
    n_codes: int,
    n_classes: int,
    left_out: int,
    buffers: CategoryBuffers,
    groups: CategoryGroups,
) -> int:
    """Make a group of each listed code that has rows, apart from the one that is `left_out`.

    This clears the column's `counts`. Returns how many groups there are.
    """
    n_groups = 0
    all_samples = all_weighted = 0.0
    for label in range(max(1, n_classes)):
        groups.whole[label] = 0.0
    for i in range(n_codes):
        code = buffers.present[i]
        cells = counts[code * max(2, n_classes) :]
        n_samples = weighted = 0.0
        entry = groups.starts[n_groups]
        if n_classes == 0:
            n_samples = weighted = cells[0]
            groups.labels[entry] = 0
            groups.weighted_class_counts[entry] = cells[1]
            cells[0] = cells[1] = 0.0
            entry += 1
        for label in range(n_classes):
            if n_classes > FEW_CLASSES and cells[label] == 0.0:
                continue
            groups.labels[entry] = label
            groups.weighted_class_counts[entry] = cells[label] * buffers.class_weight[label]
            n_samples += cells[label]
            weighted += groups.weighted_class_counts[entry]
            cells[label] = 0.0
            entry += 1
        if n_samples == 0.0 or code == left_out:
            continue

        for at in range(groups.starts[n_groups], entry):
            groups.whole[groups.labels[at]] += groups.weighted_class_counts[at]
        groups.n_samples[n_groups] = n_samples
        groups.weighted_count[n_groups] = weighted
        buffers.present[n_groups] = code
        all_samples += n_samples
        all_weighted += weighted
        n_groups += 1
        groups.starts[n_groups] = entry
    groups.sums[ALL_SAMPLES] = all_samples
    groups.sums[ALL_WEIGHTED] = all_weighted
    return n_groups


@inner
def _groups_from_rows(
    columns: Columns,
    rows: Ids,
    weights: Floats,
    labels: Ids,
    slot: int,
    n_codes: int,
    n_classes: int,
    left_out: int,
    buffers: CategoryBuffers,
    groups: CategoryGroups,
) -> int:
    """As `_groups_from_counts`, where a count for each code and class would be mostly zeros.

    Rows are sorted by class, so a group's entry for a class is always its latest.
    """
    n_groups = n_codes - 1 if buffers.present[n_codes - 1] == left_out else n_codes
    ends = groups.order
    last_label = groups.keys

    # The first pass counts each group's entries, to find where they start.
    for group in range(n_groups):
        buffers.group_of[buffers.present[group]] = group
        ends[group] = 0
        last_label[group] = -1.0
    for i in range(len(rows)):
        code = code_at(columns, rows[i], slot)
        if code != left_out:
            group = buffers.group_of[code]
            ends[group] += last_label[group] != labels[i]
            last_label[group] = labels[i]
    for group in range(n_groups):
        groups.starts[group + 1] = groups.starts[group] + ends[group]
        groups.n_samples[group] = groups.weighted_count[group] = 0.0
        ends[group] = groups.starts[group]
        last_label[group] = -1.0

    for label in range(n_classes):
        groups.whole[label] = 0.0
    for i in range(len(rows)):
        code = code_at(columns, rows[i], slot)
        if code == left_out:
            continue
        group = buffers.group_of[code]
        row_label = labels[i]
        is_new = last_label[group] != row_label
        last_label[group] = row_label
        ends[group] += is_new  # with no branch, which could not be predicted
        entry = ends[group] - 1
        weighted = weights[i] * buffers.class_weight[row_label]
        weighted_before = 0.0 if is_new else groups.weighted_class_counts[entry]
        groups.labels[entry] = row_label
        groups.weighted_class_counts[entry] = weighted_before + weighted
        groups.n_samples[group] += weights[i]
        groups.weighted_count[group] += weighted
        groups.whole[row_label] += weighted

    groups.sums[ALL_SAMPLES] = groups.sums[ALL_WEIGHTED] = 0.0
    for group in range(n_groups):
        groups.sums[ALL_SAMPLES] += groups.n_samples[group]
        groups.sums[ALL_WEIGHTED] += groups.weighted_count[group]
    return n_groups


@inline
def _branch_per_group(
    groups: CategoryGroups, n_groups: int, search: SearchParams
) -> tuple[float, float]:
    """The purity of that split or NO_SPLIT, and the sum of x log x over its branches' weights."""
    split_purity = branch_terms = 0.0
    n_large = 0
    for group in range(n_groups):
        terms = 0.0
        for entry in range(groups.starts[group], groups.starts[group + 1]):
            terms += term(groups.weighted_class_counts[entry], search.criterion, search.xlogx)
        split_purity += purity(groups.weighted_count[group], terms, search.criterion, search.xlogx)
        branch_terms += xlogx(groups.weighted_count[group], search.xlogx)
        if groups.n_samples[group] >= search.min_samples_leaf - WEIGHT_TOLERANCE:
            n_large += 1
    if n_large < 2 or (search.every_branch and n_large < n_groups):
        split_purity = NO_SPLIT
    return split_purity, branch_terms


@inline
def _complete(
    splits: FrontierSplits,
    index: int,
    present: Ints,
    unknown: int,
    groups: CategoryGroups,
    multiway: bool,
) -> None:
    """Write a split's categories, its kind and its branch for unknown values.

    Of two sets the lighter is listed, so that a new category joins the heavier. If they weigh the
    same, it is the one with the first category.
    """
    left_lead = 2 * groups.sums[LEFT_SAMPLES] - groups.sums[ALL_SAMPLES]
    lists_left = groups.chosen[0] if left_lead == 0 else left_lead < 0
    start = end = splits.category_starts[index]
    for group in range(len(present)):
        is_listed = multiway or groups.chosen[group] == lists_left
        if present[group] == unknown:
            splits.unknown_branch[index] = 0 if is_listed else 1
        elif is_listed:
            splits.categories[end] = present[group]
            end += 1
    if not multiway:
        n_known = len(present) - 1 if present[-1] == unknown else len(present)
        if 0 < end - start < n_known:
            splits.kind[index] = CATEGORY_SET
        else:  # the unknown values are a set by themselves
            splits.kind[index] = KNOWN
            splits.unknown_branch[index] = 1
            end = start
    splits.category_starts[index + 1] = end


@kernel
def search_categories(
    columns: Columns,
    frontier: Frontier,
    summary: NodeStats,
    nodes: Ints,
    search: SearchParams,
    first_slot: int,
    last_slot: int,
    buffers: CategoryBuffers,
    groups: CategoryGroups,
    found: Candidates,
    splits: FrontierSplits,
    completing: bool,
) -> None:
    """Fill row i of `found` for `nodes[i]`, in the categorical columns of a range of slots.

    If it is `completing`, it fills in those `splits` whose kind is EACH_CATEGORY instead. It then
    searches the chosen column again, which is cheaper than keeping the sets of all the columns
    that lost. One kernel does both so that the search is compiled once.
    """
    criterion, table = search.criterion, search.xlogx
    sums = groups.sums
    for index in range(len(nodes)):
        node = nodes[index]
        if completing:
            splits.category_starts[index + 1] = splits.category_starts[index]
            if splits.kind[index] != EACH_CATEGORY:
                continue
            first_slot = columns.slots[splits.column[index]]
            last_slot = first_slot + 1
        start, end = frontier.starts[node], frontier.starts[node + 1]
        rows = frontier.rows[start:end]
        weighted = summary.weighted_count[node]
        first_run = summary.run_starts[node]
        n_classes = summary.run_starts[node + 1] - first_run
        for label in range(n_classes):
            class_code = summary.run_classes[first_run + label]
            buffers.class_weight[label] = search.class_weights[class_code]
        subset_params = SubsetParams(
            criterion=criterion,
            xlogx=table,
            n_classes=max(1, n_classes),
            min_samples=search.min_samples_leaf - WEIGHT_TOLERANCE,
            margin=tie_margin(search.tie, criterion, summary.impurity[node]) * weighted,
        )
        counts = buffers.counts
        has_counts = n_classes <= MANY_CLASSES
        if has_counts and len(columns.byte_codes):
            _count(
                columns, columns.byte_codes, frontier, summary, node, first_slot, last_slot, counts
            )
        elif has_counts:
            _count(columns, columns.codes, frontier, summary, node, first_slot, last_slot, counts)

        for slot in range(first_slot, last_slot):
            column = columns.categorical[slot]
            unknown = unknown_code(columns.code_starts, slot)
            left_out = unknown if search.fractional else _NO_CODE
            n_codes = _list_codes(columns, rows, slot, n_classes, buffers)
            if has_counts:
                column_counts = counts[columns.code_starts[slot] * max(2, n_classes) :]
                n_groups = _groups_from_counts(
                    column_counts, n_codes, n_classes, left_out, buffers, groups
                )
            else:
                n_groups = _groups_from_rows(
                    columns, rows, frontier.weights[start:end], summary.labels[start:end],
                    slot, n_codes, n_classes, left_out, buffers, groups,
                )  # fmt: skip

            split_purity = NO_SPLIT
            branch_terms = 0.0
            if n_groups > 1 and search.multiway:
                split_purity, branch_terms = _branch_per_group(groups, n_groups, search)
            elif n_groups > 1:
                split_purity = best_subset(groups, n_groups, subset_params)
                right_weighted = sums[ALL_WEIGHTED] - sums[LEFT_WEIGHTED]
                branch_terms = xlogx(sums[LEFT_WEIGHTED], table) + xlogx(right_weighted, table)

            if completing:
                present = buffers.present[:n_groups]
                _complete(splits, index, present, unknown, groups, search.multiway)
            elif split_purity == NO_SPLIT:
                found.gain[index, column] = UNUSABLE
            else:
                terms = 0.0
                for label in range(subset_params.n_classes):
                    terms += term(groups.whole[label], criterion, table)
                gain = split_purity - purity(sums[ALL_WEIGHTED], terms, criterion, table)
                found.gain[index, column] = max(gain / weighted, 0.0)
                found.cuts[index, column] = n_groups
                if criterion == ENTROPY:  # values that were left out count as one more branch
                    branch_terms += xlogx(weighted - sums[ALL_WEIGHTED], table)
                    split_info = xlogx(weighted, table) - branch_terms
                    found.split_info[index, column] = split_info / weighted
