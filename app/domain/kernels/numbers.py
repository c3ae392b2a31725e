"""The best cut of each number column at each node.

Under a learned side the unknown values start on the second side, where the last cut parts them
from all known values, and a second scan starts with them on the first.
"""

from app.domain.arrays import Floats, Ints
from app.domain.kernels.compiling import kernel
from app.domain.kernels.impurity import tie_margin, xlogx
from app.domain.kernels.layout import (
    ENTROPY,
    GINI,
    SQUARED_ERROR,
    UNKNOWN,
    UNUSABLE,
    WEIGHT_TOLERANCE,
    Candidates,
    Columns,
    Frontier,
    Search,
    Summary,
)
from app.domain.kernels.scans import (
    STRETCH,
    WEIGHT,
    WHOLE,
    scan_classes,
    scan_entropy_of_two,
    scan_gini_of_two,
    scan_means,
)

C45_LARGEST_SIDE = 25.0


@kernel
def search_numbers(
    columns: Columns,
    frontier: Frontier,
    summary: Summary,
    nodes: Ints,
    search: Search,
    first_slot: int,
    last_slot: int,
    scratch: Floats,
    found: Candidates,
) -> None:
    """Fill `found[i]` for `nodes[i]`. `scratch` is [4, twice the classes]."""
    whole, weights = scratch[WHOLE], scratch[WEIGHT]
    for index in range(len(nodes)):
        node = nodes[index]
        start, end = frontier.starts[node], frontier.starts[node + 1]
        targets, amounts = frontier.targets[start:end], frontier.amounts[start:end]
        labels = summary.labels[start:end]
        first_run = summary.run_starts[node]
        classes = summary.run_starts[node + 1] - first_run
        mass = summary.mass[node]
        margin = tie_margin(search.tie, search.criterion, summary.impurity[node])
        for label in range(classes):
            weights[label] = search.class_weights[summary.run_classes[first_run + label]]
        is_pair = search.criterion == GINI and search.plain and classes == 2
        is_pair = is_pair and weights[0] == weights[1]

        for slot in range(first_slot, last_slot):
            entries = frontier.lists[slot][frontier.offset + start : frontier.offset + end]
            known = len(entries)
            while known and entries[known - 1] & UNKNOWN:
                known -= 1
            rows, known_mass, least = summary.rows[node], mass, search.min_rows
            for label in range(classes):
                whole[label] = summary.run_rows[first_run + label] * weights[label]
            if search.fractional:
                for entry in entries[known:]:
                    label = labels[entry >> 2]
                    rows -= amounts[entry >> 2]
                    known_mass -= amounts[entry >> 2] * weights[label]
                    whole[label] -= amounts[entry >> 2] * weights[label]
                least = max(least, min(search.side_share * rows, C45_LARGEST_SIDE))
            least -= WEIGHT_TOLERANCE

            column = columns.numbers[slot]
            best = UNUSABLE
            found.cuts[index, column] = 0
            has_side = not search.fractional and 0 < known < len(entries)
            for side in range(2 if has_side else 1):
                scanned = entries[: known + 1 if has_side and side == 0 else known]
                moved = entries[known : len(entries) if side else known]
                first_mass, cuts = 0.0, 0
                if is_pair:
                    boundary = summary.run_ends[first_run]
                    gain, position = scan_gini_of_two(
                        scanned, moved, boundary, len(entries), least, margin
                    )
                elif search.criterion == SQUARED_ERROR:
                    mean = summary.value[node]
                    gain, position = scan_means(
                        scanned, moved, targets, amounts, search.plain, mean, rows, least, margin
                    )
                elif classes == 2 and search.criterion == ENTROPY and known > 2 * STRETCH:
                    gain, position, cuts, first_mass = scan_entropy_of_two(
                        scanned, moved, summary.run_ends[first_run], amounts, scratch,
                        rows, least, margin * mass, search,
                    )  # fmt: skip
                    gain /= mass
                else:
                    gain, position, cuts, first_mass = scan_classes(
                        scanned, moved, labels, amounts, scratch, classes,
                        rows, least, margin * mass, search,
                    )  # fmt: skip
                    gain /= mass
                found.cuts[index, column] += cuts
                if position == 0 or (best != UNUSABLE and gain <= best + margin):
                    continue
                best = max(gain, 0.0)
                found.position[index, column] = position
                found.unknown_first[index, column] = side == 1
                if search.criterion == ENTROPY:
                    parts = xlogx(first_mass, search.xlogx) + xlogx(mass - known_mass, search.xlogx)
                    parts += xlogx(known_mass - first_mass, search.xlogx)
                    found.split_info[index, column] = (xlogx(mass, search.xlogx) - parts) / mass
            found.gain[index, column] = best
