"""Growing after a template: a tree whose splits are each chosen again, for the subtrees below it.

That is a step of tree alternating optimisation. With the two subtrees fixed, each row is better off
in one of them, and the best split is the one that sends the most of that advantage the right way.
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

FREE = -1  # a node that follows none of the template's


class Template(NamedTuple):
    pool: NodePool  # just one, or none
    # [nodes, outputs] what a leaf loses for each unit of an output; with one output, for each unit
    # of weight and of that output.
    losses: Floats
    followed: Ints  # the rest is scratch: for each new node, the template's that it follows
    advantages: Floats  # [rows] of the second subtree over the first
    queue: Ints  # [nodes]


@inner
def _add_losses(
    bins: Bins,
    targets: Targets,
    template: Template,
    top: int,
    rows: Ids,
    sign: float,
    partitioning: PartitionBuffers,
) -> int:
    """Send the rows down from `top`, and add their losses there. Returns the steps taken."""
    spans, queue, advantages = partitioning.spans, template.queue, template.advantages
    for i in range(len(rows)):
        partitioning.rows[i] = rows[i]
    queue[0], spans[0, 0], spans[0, 1] = top, 0, len(rows)
    done, count, steps = 0, 1, 0
    while done < count:
        node, losses = template.pool.nodes[queue[done]], template.losses[queue[done]]
        start, end, done = spans[done, 0], spans[done, 1], done + 1
        own, steps = partitioning.rows[start:end], steps + end - start
        if node.column != NO_COLUMN and start < end:
            middle = start + partition(bins, template.pool, node, own, partitioning)
            queue[count], spans[count, 0], spans[count, 1] = node.first_child, start, middle
            queue[count + 1] = node.first_child + 1
            spans[count + 1, 0], spans[count + 1, 1], count = middle, end, count + 2
        elif len(targets.outputs) == 0:
            for row in own:
                head = targets.stats[row]
                advantages[row] += sign * (head[WEIGHT] * losses[0] + head[SUMS] * losses[1])
        else:
            for row in own:
                for place in range(targets.outputs.shape[1]):
                    loss = losses[uint64(targets.outputs[row, place])]
                    advantages[row] += sign * targets.sums[row, place] * loss
    return steps


@inner
def find_advantages(
    bins: Bins,
    targets: Targets,
    template: Template,
    split: int,
    rows: Ids,
    partitioning: PartitionBuffers,
) -> int:
    """Of these rows, at a split of the template. Returns the steps taken."""
    for row in rows:
        template.advantages[row] = 0.0
    first, steps = template.pool.nodes[split].first_child, 0
    for side in range(2):
        steps += _add_losses(
            bins, targets, template, first + side, rows, 1.0 - 2 * side, partitioning
        )
    return steps


@inner
def suited_split(template: Template, split: int, rows: Ids) -> int:
    """The child of a split that suits these rows; or FREE if that is a leaf."""
    advantage = 0.0
    for row in rows:
        advantage += template.advantages[row]
    child = template.pool.nodes[split].first_child + int(advantage > 0.0)
    return FREE if template.pool.nodes[child].column == NO_COLUMN else int(child)
