"""Growing a whole tree level by level, for a forest and for the search among trees."""

from typing import NamedTuple

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, inner, kernel
from gaintree.domain.kernels.histogram.arithmetic import uniform
from gaintree.domain.kernels.histogram.binning import bin_at, bytes_of
from gaintree.domain.kernels.histogram.layout import (
    ANY_CUT,
    NO_COLUMN,
    NODES,
    SAMPLES,
    SIGNS,
    SUMS,
    WEIGHT,
    WORK,
    Bins,
    ColumnHistogram,
    Node,
    NodePool,
    PartitionBuffers,
    SplitParams,
    Targets,
)
from gaintree.domain.kernels.histogram.partitioning import partition
from gaintree.domain.kernels.histogram.splitting import (
    NO_GAIN,
    add_node,
    offer_column,
    purity,
    store_set,
)
from gaintree.domain.kernels.histogram.templates import (
    FREE,
    Template,
    find_advantages,
    suited_split,
)
from gaintree.domain.kernels.intrinsics import add_four, lowest_bit
from gaintree.domain.types import Floats, Ids, Ints

# A node is split at a small gain only if its impurity would pay for this many leaves, as it may
# when columns matter only together.
INTERACTION_LEAVES, SMALL_GAIN = 8.0, 0.25


class GrowthParams(NamedTuple):
    max_depth: int
    max_columns: int  # tried at a node, drawn at random
    min_gain: float  # what a leaf must remove of the impurity
    seed: int


class GrowthBuffers(NamedTuple):
    histogram: Floats  # [bins × channels] zero between columns
    stats: Floats  # [rows, 4] in the node's order
    entries: Ints  # [rows × listed, 2] a row and a channel
    sums: Floats  # [rows × listed]
    channel_of: Ints  # [outputs] zero between nodes
    output_of: Ints  # [channels]
    occupied: Ints  # a bit for each bin; zero between columns
    columns: Ints  # in the order of the draw
    gains: Floats  # [columns] at the node that was searched last


_PURITY = 3


@inner
def _describe(
    targets: Targets,
    rows: Ids,
    params: SplitParams,
    node: Node,
    groups: ColumnHistogram,
    space: GrowthBuffers,
) -> tuple[int, int, bool]:
    """Fill the node's figures and copy its targets.

    Returns its channels, its entries, and whether its real rows differ in class.
    """
    total, width, entries = groups.total, SUMS, 0
    n_samples = weight = first_sum = own_purity = 0.0
    for i in range(len(rows)):
        head, copy = targets.stats[rows[i]], space.stats[i]
        copy[SAMPLES], copy[WEIGHT], copy[SUMS] = head[SAMPLES], head[WEIGHT], head[SUMS]
        n_samples += head[SAMPLES]
        weight += head[WEIGHT]
        first_sum += head[SUMS]
        own_purity += head[_PURITY]
    total[SAMPLES], total[WEIGHT], total[SUMS] = n_samples, weight, first_sum
    for row in rows[: len(rows) if len(targets.outputs) else 0]:
        for place in range(targets.outputs.shape[1]):
            output, amount = targets.outputs[row, place], targets.sums[row, place]
            if amount == 0.0:
                break
            if space.channel_of[output] == 0:
                space.channel_of[output], space.output_of[width] = width, output
                total[width] = 0.0
                width += 1
            channel = space.channel_of[output]
            total[channel] += amount
            space.entries[entries, 0], space.entries[entries, 1] = row, channel
            space.sums[entries] = amount
            entries += 1

    right, is_mixed = 0.0, len(targets.classes) == 0
    for row in rows:
        if row >= len(targets.classes):
            break
        is_mixed |= targets.classes[row] != targets.classes[rows[0]]
        if len(targets.outputs) == 0:
            right = max(right, first_sum if targets.classes[row] else weight - first_sum)
        elif space.channel_of[targets.classes[row]]:
            right = max(right, total[space.channel_of[targets.classes[row]]])
    for channel in range(SUMS, width):
        space.channel_of[space.output_of[channel]] = 0
    width = max(width, SUMS + 1)
    node.n_samples, node.weight, node.error = n_samples, weight, weight - right
    node.total, node.impurity = first_sum, own_purity - purity(total, width, params)
    return width, entries, is_mixed


@inline
def _gather(
    bins: Bins,
    column: int,
    rows: Ids,
    width: int,
    entries: int,
    groups: ColumnHistogram,
    space: GrowthBuffers,
) -> int:
    """Sum the node's rows by bin, and move the occupied bins into the groups."""
    (low, high), histogram, stride = bytes_of(bins, column), space.histogram, width + 1
    count, unknown, first = 0, bins.counts[column], bin_at(low, high, rows[0])
    for row in rows:
        if bin_at(low, high, row) != first:
            break
    else:  # deep in a tree, most columns of few values are constant
        return 1
    for i in range(len(rows)):
        add_four(histogram, bin_at(low, high, rows[i]) * stride, space.stats, 4 * i)
    for i in range(entries):
        at = bin_at(low, high, uint64(space.entries[i, 0])) * stride + space.entries[i, 1]
        histogram[uint64(at)] += space.sums[i]
    if len(rows) > unknown:
        for code in range(unknown + 1):
            groups.bins[uint64(count)] = code
            count += histogram[uint64(code * stride + WEIGHT)] != 0.0
    else:  # it is cheaper to ask the rows than to look at every bin
        for row in rows:
            code = bin_at(low, high, row)
            space.occupied[uint64(code >> 6)] |= 1 << (code & 63)
        for word in range((unknown >> 6) + 1):
            bits, space.occupied[word] = space.occupied[word], 0
            while bits:
                groups.bins[uint64(count)] = (word << 6) + lowest_bit(bits)
                count, bits = count + 1, bits & (bits - 1)
    for group in range(count):
        source, sums = histogram[groups.bins[group] * stride :], groups.sums[group * width :]
        if width == SUMS + 1:
            sums[SAMPLES], sums[WEIGHT], sums[SUMS] = source[SAMPLES], source[WEIGHT], source[SUMS]
            source[SAMPLES] = source[WEIGHT] = source[SUMS] = 0.0
            continue
        for channel in range(width):
            sums[channel], source[channel] = source[channel], 0.0
    return count


@kernel
def grow_tree(
    bins: Bins,
    targets: Targets,
    rows: Ids,
    params: SplitParams,
    growth: GrowthParams,
    template: Template,
    pool: NodePool,
    groups: ColumnHistogram,
    partitioning: PartitionBuffers,
    space: GrowthBuffers,
) -> None:
    """Grow from the last node of `pool`, which keeps any column or split that it was given.

    With a template it follows that, and grows on freely below its leaves.

    `rows` are ascending, so the real ones come first. They are left sorted by leaf.
    """
    root = index = pool.used[NODES] - 1
    columns, has_template = space.columns, len(template.pool.nodes) > 1
    for column in range(len(columns)):
        columns[column] = column
    while index < pool.used[NODES]:
        node, index = pool.nodes[index], index + 1
        own = rows[node.start : node.end]
        width, entries, is_mixed = _describe(targets, own, params, node, groups, space)
        given, is_given = node.column, node.column != NO_COLUMN and node.cut != ANY_CUT
        node.column, node.gain = given if is_given else NO_COLUMN, NO_GAIN
        if (
            not is_mixed
            or node.depth >= growth.max_depth
            or node.n_samples < 2 * params.min_samples_leaf
            or node.impurity <= growth.min_gain
            or pool.used[NODES] + 2 > len(pool.nodes)
        ):
            node.column = NO_COLUMN
            continue
        split, followed = params, template.followed[index - 1 - root] if has_template else FREE
        if followed != FREE:
            pool.used[WORK] += 2 * find_advantages(
                bins, targets, template, followed, own, partitioning
            )
            split, width, entries = SplitParams(SIGNS, *params[1:]), SUMS + 1, 0
            groups.total[SUMS] = 0.0
            for i in range(len(own)):
                space.stats[i, SUMS] = template.advantages[own[i]]
                groups.total[SUMS] += space.stats[i, SUMS]
        before, tried = purity(groups.total, width, split), 0
        for place in range(0 if is_given else len(columns)):
            if growth.max_columns < len(columns):
                if tried >= growth.max_columns:
                    break
                draw = uniform(growth.seed, index * len(columns) + place)
                other = place + int(draw * (len(columns) - place))
                columns[place], columns[other] = columns[other], columns[place]
            column = columns[place]
            if given in (NO_COLUMN, column):
                count = _gather(bins, column, own, width, entries, groups, space)
                # Rounding must not decide between equal gains, so the leftmost column gets them.
                handicap = before + 1e-9 * node.impurity * place / len(columns)
                gain = offer_column(bins, column, groups, count, width, split, handicap, node)
                space.gains[column], tried = gain, tried + (gain > 0.5 * NO_GAIN)
                pool.used[WORK] += len(own) + entries + 4 * count * width + 40
        if not is_given and node.column != NO_COLUMN:
            is_small = node.gain < SMALL_GAIN * growth.min_gain and given == NO_COLUMN
            is_hopeless = is_small and node.impurity < INTERACTION_LEAVES * growth.min_gain
            if is_hopeless or not store_set(pool, groups, node):
                node.column = NO_COLUMN
        if node.column != NO_COLUMN:
            middle = node.start + partition(bins, pool, node, own, partitioning)
            if node.start < middle < node.end:
                node.first_child = add_node(pool, index - 1, node.depth + 1, node.start, middle)
                add_node(pool, index - 1, node.depth + 1, middle, node.end)
                for child in range(node.first_child, pool.used[NODES] if has_template else 0):
                    part = rows[pool.nodes[child].start : pool.nodes[child].end]
                    template.followed[child - root] = (
                        FREE if followed == FREE else suited_split(template, followed, part)
                    )
            else:
                node.column = NO_COLUMN
