"""The best cut of each number column at each node.

Unknown values come last in a sorted list. Where they take every branch, the scan leaves them out.
Where they take a learned side, there are two scans. In the first they are on the right, and its
last cut parts them from all known values. In the second they are on the left.
"""

from gaintree.domain.kernels.compiling import inline, inner, kernel
from gaintree.domain.kernels.exact.scans import (
    CHUNK,
    CLASS_WEIGHT,
    WHOLE,
    ScanParams,
    scan_classes,
    scan_gini_of_two,
    scan_means,
)
from gaintree.domain.kernels.exact.sorting import FLAG_BITS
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

C45_LARGEST_SIDE = 25.0  # the most rows that C4.5 asks on each side of a cut


@inner
def _left_excess(left: Ids, moved: Ids, targets: Floats, weights: Floats) -> float:
    """Positive if the instances of these two lists have a higher mean than their node."""
    total = weight = excess = 0.0
    for i in range(len(targets)):
        total += weights[i] * targets[i]
        weight += weights[i]
    mean = total / weight
    for entries in (left, moved):
        for entry in entries:
            instance = entry >> FLAG_BITS
            excess += weights[instance] * (targets[instance] - mean)
    return excess


@inline
def _split_info(weighted: float, known: float, left: float, table: Floats) -> float:
    """The entropy of the weighted counts on the left, unknown, and on the right."""
    parts = xlogx(left, table) + xlogx(weighted - known, table) + xlogx(known - left, table)
    return (xlogx(weighted, table) - parts) / weighted


@kernel
def search_numbers(
    columns: Columns,
    frontier: Frontier,
    summary: NodeStats,
    nodes: Ints,
    search: SearchParams,
    first_slot: int,
    last_slot: int,
    by_class: Floats,
    found: Candidates,
) -> None:
    """Fill row i of `found` for `nodes[i]`, in the number columns of a range of slots.

    `by_class` is scratch, of [BY_CLASS_ROWS, twice the classes].
    """
    whole = by_class[WHOLE]
    class_weight = by_class[CLASS_WEIGHT]
    for index in range(len(nodes)):
        node = nodes[index]
        start, end = frontier.starts[node], frontier.starts[node + 1]
        targets = frontier.targets[start:end]
        weights = frontier.weights[start:end]
        labels = summary.labels[start:end]
        first_run = summary.run_starts[node]
        n_classes = summary.run_starts[node + 1] - first_run
        weighted = summary.weighted_count[node]
        margin = tie_margin(search.tie, search.criterion, summary.impurity[node])
        for label in range(n_classes):
            class_weight[label] = search.class_weights[summary.run_classes[first_run + label]]
        is_entropy_of_two = search.criterion == ENTROPY and n_classes == 2
        is_gini_of_two = search.criterion == GINI and n_classes == 2
        is_gini_of_two = is_gini_of_two and search.plain and class_weight[0] == class_weight[1]
        boundary = summary.run_ends[first_run] if n_classes == 2 else 0  # between the two classes

        for slot in range(first_slot, last_slot):
            column = columns.numbers[slot]
            entries = frontier.lists[slot][frontier.offset + start : frontier.offset + end]
            n_known = len(entries)
            while n_known and entries[n_known - 1] & UNKNOWN:
                n_known -= 1
            unknown = entries[n_known:]

            # What the scans part: the whole node, or only its known values.
            n_samples = summary.n_samples[node]
            scanned_weighted = weighted
            min_samples = search.min_samples_leaf
            for label in range(n_classes):
                whole[label] = summary.run_counts[first_run + label] * class_weight[label]
            if search.fractional:
                for entry in unknown:
                    weight = weights[entry >> FLAG_BITS]
                    label = labels[entry >> FLAG_BITS]
                    n_samples -= weight
                    scanned_weighted -= weight * class_weight[label]
                    whole[label] -= weight * class_weight[label]
                min_samples = max(min_samples, min(search.side_share * n_samples, C45_LARGEST_SIDE))
            scan = ScanParams(n_samples, min_samples - WEIGHT_TOLERANCE, margin)
            weighted_scan = ScanParams(n_samples, scan.min_samples, margin * weighted)

            best = UNUSABLE
            found.cuts[index, column] = 0
            learns_side = not search.fractional and 0 < n_known < len(entries)
            for attempt in range(2 if learns_side else 1):
                unknown_left = attempt == 1
                moved = unknown if unknown_left else unknown[:0]
                # One unknown entry at the end lets the scan cut after the last known value.
                scanned = entries[: n_known + 1 if learns_side and not unknown_left else n_known]
                if search.criterion == SQUARED_ERROR:
                    mean = summary.value[node]
                    cut = scan_means(scanned, moved, targets, weights, search.plain, mean, scan)
                    gain = cut.gain
                elif is_gini_of_two:
                    cut = scan_gini_of_two(scanned, moved, boundary, len(entries), scan)
                    gain = cut.gain
                elif is_entropy_of_two and n_known > 2 * CHUNK:
                    cut = scan_entropy_of_two(
                        scanned, moved, boundary, weights, by_class, weighted_scan, search
                    )
                    gain = cut.gain / weighted
                else:
                    cut = scan_classes(
                        scanned, moved, labels, weights, by_class, n_classes, weighted_scan, search
                    )
                    gain = cut.gain / weighted

                found.cuts[index, column] += cut.n_allowed
                if cut.position == 0 or (best != UNUSABLE and gain <= best + margin):
                    continue
                if len(search.directions) and search.directions[column] and cut.position < n_known:
                    excess = _left_excess(scanned[: cut.position], moved, targets, weights)
                    if search.directions[column] * excess > 0:  # the mean goes the wrong way
                        continue
                best = max(gain, 0.0)
                found.position[index, column] = cut.position
                found.unknown_first[index, column] = unknown_left
                if search.criterion == ENTROPY:
                    found.split_info[index, column] = _split_info(
                        weighted, scanned_weighted, cut.left_weighted, search.xlogx
                    )
            found.gain[index, column] = best
