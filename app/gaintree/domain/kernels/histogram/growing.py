"""Growing a whole tree level by level, for a forest and for the search among trees."""

from typing import NamedTuple

from numpy import int32, uint64
from numpy.typing import NDArray

from gaintree.domain.kernels.compiling import inline, inner, int64, kernel
from gaintree.domain.kernels.histogram.arithmetic import uniform
from gaintree.domain.kernels.histogram.binning import bin_at, bytes_of
from gaintree.domain.kernels.histogram.layout import (
    ANY_CUT,
    CELLS_READ,
    NO_COLUMN,
    NODES,
    ONE_OUTPUT,
    PURITY,
    SAMPLES,
    SIGNS,
    STATS_PER_ROW,
    SUMS,
    WEIGHT,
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
    HAS_GAIN,
    NO_GAIN,
    add_children,
    purity,
    store_set,
    try_column,
)
from gaintree.domain.kernels.histogram.templates import (
    FREE,
    Template,
    find_advantages,
    split_to_follow,
)
from gaintree.domain.kernels.intrinsics import add_four, lowest_bit
from gaintree.domain.types import Floats, Ids, Ints

SMALL_GAIN = 0.25  # a gain under this share of `min_gain` is small
# A split of small gain may lead to columns that matter only together. It is made if the node's
# impurity would pay for this many leaves.
INTERACTION_LEAVES = 8.0
# Each column gives up a little more of its gain than the one tried before it, up to this share of
# the impurity. So the first wins a tie, and rounding does not decide.
TIE_SHARE = 1e-9

_ROW, _CHANNEL = range(2)  # the columns of `GrowthBuffers.entries`


class GrowthParams(NamedTuple):
    max_depth: int
    max_columns: int  # tried at a node, drawn at random; those that cannot split it do not count
    min_gain: float  # the impurity that a further leaf should remove
    seed: int


class GrowthBuffers(NamedTuple):
    """Scratch for one node at a time.

    With many outputs, a node has channels only for those that its rows list. An *entry* is one
    output that one of its rows lists.
    """

    all_bins: Floats  # [bins × (channels + 1)] a column's full histogram; zero between columns
    stats: Floats  # [rows, STATS_PER_ROW] the node's rows of `Targets.stats`, side by side
    entries: Ints  # [entries, 2]
    entry_sums: Floats  # [entries]
    channel_of: Ints  # [outputs] zero between nodes
    output_of: Ints  # [channels]
    occupied: Ints  # a bit for each bin; zero between columns
    columns: Ints  # [columns] in the order of the draw
    gains: Floats  # [columns] at the node that was searched last


@inline
def _list_entries(
    targets: Targets, rows: Ids, total: Floats, buffers: GrowthBuffers
) -> tuple[int, int]:
    """List the rows' entries, give their outputs channels, and add those up in `total`.

    Returns how many channels and entries there are.
    """
    n_channels = SUMS
    n_entries = 0
    for row in rows:
        for place in range(targets.outputs.shape[1]):
            output = targets.outputs[row, place]
            amount = targets.sums[row, place]
            if amount == 0.0:
                break
            if buffers.channel_of[output] == 0:
                buffers.channel_of[output] = n_channels
                buffers.output_of[n_channels] = output
                total[n_channels] = 0.0
                n_channels += 1
            channel = buffers.channel_of[output]
            total[channel] += amount
            buffers.entries[n_entries, _ROW] = row
            buffers.entries[n_entries, _CHANNEL] = channel
            buffers.entry_sums[n_entries] = amount
            n_entries += 1
    return n_channels, n_entries


@inline
def _is_mixed(classes: NDArray[int32], rows: Ids) -> bool:
    """Whether the real rows differ in class. Numbers are taken to differ."""
    for row in rows:
        if row >= len(classes):  # the rest are made up
            break
        if classes[row] != classes[rows[0]]:
            return True
    return len(classes) == 0


@inner
def _describe(
    targets: Targets,
    rows: Ids,
    params: SplitParams,
    node: Node,
    total: Floats,
    buffers: GrowthBuffers,
) -> tuple[int, int, bool]:
    """Fill the node's figures and its `total` of each channel, and copy its rows' targets.

    Returns how many channels and entries it has, and whether its real rows differ in class.
    """
    n_samples = weight = output_sum = rows_purity = 0.0
    for i in range(len(rows)):
        stats = targets.stats[rows[i]]
        copy = buffers.stats[i]
        copy[SAMPLES], copy[WEIGHT], copy[SUMS] = stats[SAMPLES], stats[WEIGHT], stats[SUMS]
        n_samples += stats[SAMPLES]
        weight += stats[WEIGHT]
        output_sum += stats[SUMS]
        rows_purity += stats[PURITY]
    node.n_samples = total[SAMPLES] = n_samples
    node.weight = total[WEIGHT] = weight
    node.total = total[SUMS] = output_sum

    n_channels = SUMS
    n_entries = 0
    if len(targets.outputs):
        n_channels, n_entries = _list_entries(targets, rows, total, buffers)
    for channel in range(SUMS, n_channels):
        buffers.channel_of[buffers.output_of[channel]] = 0
    n_channels = max(n_channels, ONE_OUTPUT)
    node.impurity = rows_purity - purity(total, n_channels, params)
    return n_channels, n_entries, _is_mixed(targets.classes, rows)


@inline
def _build_histogram(
    bins: Bins,
    column: int,
    rows: Ids,
    n_channels: int,
    n_entries: int,
    histogram: ColumnHistogram,
    buffers: GrowthBuffers,
) -> int:
    """Sum the node's rows by bin, and list the bins that hold any. Returns how many those are."""
    low, high = bytes_of(bins, column)
    first_bin = bin_at(low, high, rows[0])
    for row in rows:
        if bin_at(low, high, row) != first_bin:
            break
    else:  # deep in a tree, most columns of few values are constant, and need no sums
        return 1

    all_bins = buffers.all_bins
    stride = n_channels + 1  # `add_four` adds a zero to the channel after the first three
    for i in range(len(rows)):
        add_four(all_bins, bin_at(low, high, rows[i]) * stride, buffers.stats, STATS_PER_ROW * i)
    for i in range(n_entries):
        code = bin_at(low, high, uint64(buffers.entries[i, _ROW]))
        all_bins[uint64(code * stride + buffers.entries[i, _CHANNEL])] += buffers.entry_sums[i]

    n_bins = 0
    last_bin = bins.counts[column]
    if len(rows) > last_bin:
        for code in range(last_bin + 1):  # with no branch: the next bin overwrites an empty one
            histogram.bins[uint64(n_bins)] = code
            n_bins += all_bins[uint64(code * stride + WEIGHT)] != 0.0
    else:  # it is cheaper to ask the rows than to look at every bin
        for row in rows:
            code = bin_at(low, high, row)
            buffers.occupied[uint64(code >> 6)] |= 1 << (code & 63)
        for word in range((last_bin >> 6) + 1):
            bits = buffers.occupied[word]
            buffers.occupied[word] = 0
            while bits:
                histogram.bins[uint64(n_bins)] = (word << 6) + lowest_bit(bits)
                n_bins += 1
                bits &= bits - 1

    for place in range(n_bins):
        source = all_bins[histogram.bins[place] * stride :]
        sums = histogram.sums[place * n_channels :]
        if n_channels == ONE_OUTPUT:  # the usual case, which is quicker without a loop
            sums[SAMPLES], sums[WEIGHT], sums[SUMS] = source[SAMPLES], source[WEIGHT], source[SUMS]
            source[SAMPLES] = source[WEIGHT] = source[SUMS] = 0.0
        else:
            for channel in range(n_channels):
                sums[channel] = source[channel]
                source[channel] = 0.0
    return n_bins


@inner
def _find_split(
    bins: Bins,
    pool: NodePool,
    index: int,
    rows: Ids,
    n_channels: int,
    n_entries: int,
    params: SplitParams,
    growth: GrowthParams,
    histogram: ColumnHistogram,
    buffers: GrowthBuffers,
) -> None:
    """Give a node its best split, or make it a leaf. If it has a column, only that is tried."""
    node = pool.nodes[index]
    given_column = node.column
    node.column = NO_COLUMN
    columns = buffers.columns
    node_purity = purity(histogram.total, n_channels, params)
    n_usable = 0
    for place in range(len(columns)):
        if growth.max_columns < len(columns):
            if n_usable >= growth.max_columns:
                break
            draw = uniform(growth.seed, (index + 1) * len(columns) + place)
            other = place + int(draw * (len(columns) - place))
            columns[place], columns[other] = columns[other], columns[place]
        column = columns[place]
        if given_column != NO_COLUMN and column != given_column:
            continue
        n_bins = _build_histogram(bins, column, rows, n_channels, n_entries, histogram, buffers)
        baseline = node_purity + TIE_SHARE * node.impurity * place / len(columns)
        gain = try_column(bins, column, histogram, n_bins, n_channels, params, baseline, node)
        buffers.gains[column] = gain
        if gain > HAS_GAIN:
            n_usable += 1
        pool.used[CELLS_READ] += len(rows) + n_entries + n_bins * n_channels

    if node.column != NO_COLUMN:
        is_small = given_column == NO_COLUMN and node.gain < SMALL_GAIN * growth.min_gain
        is_futile = is_small and node.impurity < INTERACTION_LEAVES * growth.min_gain
        if is_futile or not store_set(pool, histogram, node):
            node.column = NO_COLUMN


@inline
def _use_as_output(values: Floats, rows: Ids, total: Floats, stats: Floats) -> None:
    """Make `values`, which are by the table's rows, the one output of the node's rows."""
    total[SUMS] = 0.0
    for i in range(len(rows)):
        stats[i, SUMS] = values[rows[i]]
        total[SUMS] += stats[i, SUMS]


@kernel
def grow_tree(
    bins: Bins,
    targets: Targets,
    rows: Ids,
    params: SplitParams,
    growth: GrowthParams,
    template: Template,
    pool: NodePool,
    histogram: ColumnHistogram,
    partitioning: PartitionBuffers,
    buffers: GrowthBuffers,
) -> None:
    """Grow a tree from the last node of the pool, which keeps any column or split that it has.

    With a template the tree follows that, and grows on freely below its leaves.

    `rows` are ascending, so the real ones come first. They are left sorted by leaf.
    """
    has_template = len(template.pool.nodes) > 1
    for column in range(len(buffers.columns)):
        buffers.columns[column] = column
    root = pool.used[NODES] - 1
    next_index = root
    while next_index < pool.used[NODES]:  # new nodes join the end of the pool, which is the queue
        index = next_index
        next_index += 1
        node = pool.nodes[index]
        node_rows = rows[node.start : node.end]
        node.gain = NO_GAIN
        n_channels, n_entries, is_mixed = _describe(
            targets, node_rows, params, node, histogram.total, buffers
        )
        if (
            not is_mixed
            or node.depth >= growth.max_depth
            or node.n_samples < 2 * params.min_samples_leaf
            or node.impurity <= growth.min_gain
            or pool.used[NODES] + 2 > len(pool.nodes)
        ):
            node.column = NO_COLUMN
            continue

        node_params = params
        followed = template.followed[index - root] if has_template else int64(FREE)
        if followed != FREE:  # the split is to part the rows by the sign of their advantage
            steps = find_advantages(bins, targets, template, followed, node_rows, partitioning)
            pool.used[CELLS_READ] += steps
            _use_as_output(template.advantages, node_rows, histogram.total, buffers.stats)
            node_params = SplitParams(SIGNS, *params[1:])
            n_channels = int64(ONE_OUTPUT)
            n_entries = int64(0)
        if node.column == NO_COLUMN or node.cut == ANY_CUT:
            _find_split(
                bins, pool, index, node_rows, n_channels, n_entries,
                node_params, growth, histogram, buffers,
            )  # fmt: skip
        if node.column == NO_COLUMN:
            continue

        n_first = partition(bins, pool, node, node_rows, partitioning)
        if n_first == 0 or n_first == len(node_rows):
            node.column = NO_COLUMN
            continue
        add_children(pool, index, node.start + n_first)
        if has_template:
            child = node.first_child - root
            template.followed[child] = split_to_follow(template, followed, node_rows[:n_first])
            template.followed[child + 1] = split_to_follow(template, followed, node_rows[n_first:])
