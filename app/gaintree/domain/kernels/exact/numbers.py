"""The best cut of each number column at each node.

Under a learned side the unknown values start on the second side, where the last cut parts them
from all known values, and a second scan starts with them on the first.
"""

from gaintree.domain.kernels.compiling import inner, kernel
from gaintree.domain.kernels.exact.scans import (
    STRETCH,
    WEIGHT,
    WHOLE,
    scan_classes,
    scan_gini_of_two,
    scan_means,
)
from gaintree.domain.kernels.exact.two_classes import scan_entropy_of_two
from gaintree.domain.kernels.impurity import tie_margin, xlogx
from gaintree.domain.kernels.layout import (
    ENTROPY,
    GINI,
    SQUARED_ERROR,
    UNKNOWN,
    UNUSABLE,
    WEIGHT_TOLERANCE,
    Candidates,
    Columns,
    Frontier,
    NodeStats,
    SearchParams,
)
from gaintree.domain.types import Floats, Ids, Ints

C45_LARGEST_SIDE = 25.0


@inner
def _excess(first: Ids, moved: Ids, targets: Floats, weights: Floats) -> float:
    """Positive if the instances of these two lists have a higher mean than their node."""
    total = weight = excess = 0.0
    for i in range(len(targets)):
        total, weight = total + weights[i] * targets[i], weight + weights[i]
    for entries in (first, moved):
        for entry in entries:
            excess += weights[entry >> 2] * (targets[entry >> 2] - total / weight)
    return excess


@kernel
def search_numbers(
    columns: Columns,
    frontier: Frontier,
    summary: NodeStats,
    nodes: Ints,
    search: SearchParams,
    first_slot: int,
    last_slot: int,
    scratch: Floats,
    found: Candidates,
) -> None:
    """Fill `found[i]` for `nodes[i]`. `scratch` is [4, twice the classes]."""
    whole, class_weight = scratch[WHOLE], scratch[WEIGHT]
    for index in range(len(nodes)):
        node = nodes[index]
        start, end = frontier.starts[node], frontier.starts[node + 1]
        targets, weights = frontier.targets[start:end], frontier.weights[start:end]
        labels = summary.labels[start:end]
        first_run = summary.run_starts[node]
        classes = summary.run_starts[node + 1] - first_run
        weighted = summary.weighted_count[node]
        margin = tie_margin(search.tie, search.criterion, summary.impurity[node])
        for label in range(classes):
            class_weight[label] = search.class_weights[summary.run_classes[first_run + label]]
        is_pair = search.criterion == GINI and search.plain and classes == 2
        is_pair = is_pair and class_weight[0] == class_weight[1]

        for slot in range(first_slot, last_slot):
            entries = frontier.lists[slot][frontier.offset + start : frontier.offset + end]
            known = len(entries)
            while known and entries[known - 1] & UNKNOWN:
                known -= 1
            n_samples, known_weighted, least = (
                summary.n_samples[node],
                weighted,
                search.min_samples_leaf,
            )
            for label in range(classes):
                whole[label] = summary.run_counts[first_run + label] * class_weight[label]
            if search.fractional:
                for entry in entries[known:]:
                    label = labels[entry >> 2]
                    n_samples -= weights[entry >> 2]
                    known_weighted -= weights[entry >> 2] * class_weight[label]
                    whole[label] -= weights[entry >> 2] * class_weight[label]
                least = max(least, min(search.side_share * n_samples, C45_LARGEST_SIDE))
            least -= WEIGHT_TOLERANCE

            column = columns.numbers[slot]
            best = UNUSABLE
            found.cuts[index, column] = 0
            has_side = not search.fractional and 0 < known < len(entries)
            for side in range(2 if has_side else 1):
                scanned = entries[: known + 1 if has_side and side == 0 else known]
                moved = entries[known : len(entries) if side else known]
                first_weighted, cuts = 0.0, 0
                if is_pair:
                    boundary = summary.run_ends[first_run]
                    gain, position = scan_gini_of_two(
                        scanned, moved, boundary, len(entries), least, margin
                    )
                elif search.criterion == SQUARED_ERROR:
                    mean = summary.value[node]
                    gain, position = scan_means(
                        scanned,
                        moved,
                        targets,
                        weights,
                        search.plain,
                        mean,
                        n_samples,
                        least,
                        margin,
                    )
                elif classes == 2 and search.criterion == ENTROPY and known > 2 * STRETCH:
                    gain, position, cuts, first_weighted = scan_entropy_of_two(
                        scanned, moved, summary.run_ends[first_run], weights, scratch,
                        n_samples, least, margin * weighted, search,
                    )  # fmt: skip
                    gain /= weighted
                else:
                    gain, position, cuts, first_weighted = scan_classes(
                        scanned, moved, labels, weights, scratch, classes,
                        n_samples, least, margin * weighted, search,
                    )  # fmt: skip
                    gain /= weighted
                found.cuts[index, column] += cuts
                if position == 0 or (best != UNUSABLE and gain <= best + margin):
                    continue
                if len(search.directions) and search.directions[column] and position < known:
                    excess = _excess(scanned[:position], moved, targets, weights)
                    if search.directions[column] * excess > 0:
                        continue
                best = max(gain, 0.0)
                found.position[index, column] = position
                found.unknown_first[index, column] = side == 1
                if search.criterion == ENTROPY:
                    parts = xlogx(first_weighted, search.xlogx) + xlogx(
                        weighted - known_weighted, search.xlogx
                    )
                    parts += xlogx(known_weighted - first_weighted, search.xlogx)
                    found.split_info[index, column] = (
                        xlogx(weighted, search.xlogx) - parts
                    ) / weighted
            found.gain[index, column] = best
