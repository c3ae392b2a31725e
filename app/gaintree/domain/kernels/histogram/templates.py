"""Growing after a template: a tree whose splits are each chosen again, for the subtrees below it.

That is a step of tree alternating optimisation. With the two subtrees fixed, each row is better off
in one of them. Its *advantage* is its loss in the first less its loss in the second, and the best
split is the one that sends the most of that advantage the right way.
"""

from typing import NamedTuple

from numpy import uint64

from gaintree.domain.kernels.compiling import inner
from gaintree.domain.kernels.histogram.layout import (
    NO_COLUMN,
    SUMS,
    WEIGHT,
    Bins,
    NodePool,
    PartitionBuffers,
    Targets,
)
from gaintree.domain.kernels.histogram.partitioning import partition
from gaintree.domain.types import Floats, Ids, Ints

FREE = -1  # what a new node follows if it follows no split of the template


class Template(NamedTuple):
    pool: NodePool  # one tree, or none
    # [nodes, outputs] what a leaf loses for each unit of an output. With one output it is
    # [nodes, 2]: for each unit of weight, and for each unit of that output.
    losses: Floats
    # The rest is scratch.
    followed: Ints  # [new nodes] the template's split that each follows, or FREE
    advantages: Floats  # [rows]
    queue: Ints  # [nodes]


@inner
def _add_leaf_losses(
    targets: Targets, losses: Floats, rows: Ids, sign: float, advantages: Floats
) -> None:
    """Add to each row's advantage `sign` times its loss at a leaf with these `losses`."""
    if len(targets.outputs) == 0:
        for row in rows:
            stats = targets.stats[row]
            advantages[row] += sign * (stats[WEIGHT] * losses[0] + stats[SUMS] * losses[1])
    else:
        for row in rows:
            for place in range(targets.outputs.shape[1]):
                loss = losses[uint64(targets.outputs[row, place])]
                advantages[row] += sign * targets.sums[row, place] * loss


@inner
def find_advantages(
    bins: Bins,
    targets: Targets,
    template: Template,
    split: int,
    rows: Ids,
    buffers: PartitionBuffers,
) -> int:
    """Fill these rows' advantages at a split of the template, by sending them all down both of its
    subtrees. Returns how many steps they took."""
    queue = template.queue
    spans = buffers.spans  # by place in the queue
    for row in rows:
        template.advantages[row] = 0.0
    steps = 0
    for side in range(2):
        sign = 1.0 if side == 0 else -1.0
        for i in range(len(rows)):
            buffers.rows[i] = rows[i]
        queue[0] = template.pool.nodes[split].first_child + side
        spans[0, 0], spans[0, 1] = 0, len(rows)
        done = 0
        queued = 1
        while done < queued:
            index = queue[done]
            start, end = spans[done, 0], spans[done, 1]
            done += 1
            steps += end - start
            node = template.pool.nodes[index]
            node_rows = buffers.rows[start:end]
            if node.column == NO_COLUMN:
                losses = template.losses[index]
                _add_leaf_losses(targets, losses, node_rows, sign, template.advantages)
            elif start < end:
                middle = start + partition(bins, template.pool, node, node_rows, buffers)
                queue[queued] = node.first_child
                spans[queued, 0], spans[queued, 1] = start, middle
                queue[queued + 1] = node.first_child + 1
                spans[queued + 1, 0], spans[queued + 1, 1] = middle, end
                queued += 2
    return steps


@inner
def split_to_follow(template: Template, split: int, rows: Ids) -> int:
    """What a new child with these rows follows, if its parent followed `split`.

    It is the child of that split in which they lose less, or FREE if that is a leaf.
    """
    if split == FREE:
        return FREE
    advantage = 0.0
    for row in rows:
        advantage += template.advantages[row]
    first_child = int(template.pool.nodes[split].first_child)
    child = first_child + 1 if advantage > 0.0 else first_child
    return FREE if template.pool.nodes[child].column == NO_COLUMN else child
