"""Holding the nodes of a tree that was grown on a teacher's answers to its real rows."""

import math

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.histogram.arithmetic import xlnx
from gaintree.domain.kernels.histogram.layout import NO_COLUMN, NODES, Node, NodePool, Targets
from gaintree.domain.types import Floats, Ids

# The rows of the scratch, which has a column for each class.
FIRST_ROWS, SECOND_ROWS, REAL_WEIGHTS, TAUGHT_WEIGHTS = range(4)


@kernel
def differ_by_chance(rows: Floats, answer: int) -> bool:
    """Whether two leaves' shares of their answer differ by no more than chance, at the 5% level.

    The first two rows of `rows` are the leaves' rows by class. The G test must find a difference,
    and so must Pearson's with Yates's correction, which is near Fisher's on few rows. Each further
    class that is present adds a degree of freedom.
    """
    first = second = freedom = 0.0
    for code in range(rows.shape[1]):
        first += rows[0, code]
        second += rows[1, code]
        if rows[0, code] + rows[1, code] > 0:
            freedom += 1
    if freedom < 2:
        return True
    total, hits = first + second, rows[0, answer] + rows[1, answer]
    g = xlnx(total) - xlnx(first) - xlnx(second) - xlnx(hits) - xlnx(total - hits)
    g += xlnx(rows[0, answer]) + xlnx(first - rows[0, answer])
    g += xlnx(rows[1, answer]) + xlnx(second - rows[1, answer])
    gap = max(0.0, abs(rows[0, answer] * second - rows[1, answer] * first) - total / 2)
    pearson = total * gap * gap / (first * second * hits * (total - hits))
    # Wilson and Hilferty's quantile of chi-squared, raised a little so that it is never too low.
    spread = 2 / (9 * (freedom - 1))
    critical = (freedom - 1) * (1 - spread + 1.68 * math.sqrt(spread)) ** 3
    return not min(2 * g, pearson) >= critical


@inline
def _answer(targets: Targets, weights: Floats, rows: Ids, node: Node, scratch: Floats) -> int:
    """The class of most of its real rows, and in a tie the teacher's choice among those.

    It leaves the node's weights by class in the scratch.
    """
    real, taught = scratch[REAL_WEIGHTS], scratch[TAUGHT_WEIGHTS]
    for code in range(len(real)):
        real[code] = taught[code] = 0.0
    for row in rows[node.start : node.end]:
        if row < len(weights):
            real[targets.classes[row]] += weights[row]
        if len(targets.outputs):
            for place in range(targets.outputs.shape[1]):
                taught[targets.outputs[row, place]] += targets.sums[row, place]
    if len(targets.outputs) == 0:
        taught[0], taught[1] = node.weight - node.total, node.total
    best = 0
    for code in range(1, len(real)):
        is_tie = abs(real[code] - real[best]) <= 1e-9 * real[best]
        if (is_tie and taught[code] > taught[best]) or (not is_tie and real[code] > real[best]):
            best = code
    return best


@inline
def _count_real_rows(targets: Targets, rows: Ids, node: Node, counts: Floats) -> None:
    for code in range(len(counts)):
        counts[code] = 0.0
    for row in rows[node.start : node.end]:
        if row < len(targets.classes):
            counts[targets.classes[row]] += 1.0


@kernel
def judge_nodes(
    targets: Targets, weights: Floats, rows: Ids, pool: NodePool, root: int, scratch: Floats
) -> None:
    """Fill `answer`, `error` and `is_by_chance` in the pool's last tree, which starts at `root`.

    `rows` are as growing left them, and `weights` are those of the real rows.
    """
    for index in range(pool.used[NODES] - 1, root - 1, -1):
        node = pool.nodes[index]
        node.answer = _answer(targets, weights, rows, node, scratch)
        node.error = node.weight - scratch[TAUGHT_WEIGHTS, node.answer]
        node.is_by_chance = False
        if node.column == NO_COLUMN:
            continue
        first, second = pool.nodes[node.first_child], pool.nodes[node.first_child + 1]
        if first.answer == second.answer:
            _count_real_rows(targets, rows, first, scratch[FIRST_ROWS])
            _count_real_rows(targets, rows, second, scratch[SECOND_ROWS])
            node.is_by_chance = differ_by_chance(scratch, first.answer + 0)
