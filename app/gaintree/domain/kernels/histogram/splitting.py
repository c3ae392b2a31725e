"""The best split of one column at one node, from its histogram.

The listed bins are put in some order, and a scan tries each prefix of that order as the first side.
"""

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, inner, int64
from gaintree.domain.kernels.histogram.arithmetic import TINY, xlnx
from gaintree.domain.kernels.histogram.layout import (
    ALL_KNOWN,
    CODES,
    MANY_CATEGORIES,
    NO_COLUMN,
    NODES,
    ONE_OUTPUT,
    SAMPLES,
    SIGNS,
    SUMS,
    WEIGHT,
    Bins,
    ColumnHistogram,
    Node,
    NodePool,
    SplitParams,
)
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR
from gaintree.domain.kernels.sorting import sort_items
from gaintree.domain.types import Floats

NO_GAIN = -1e300  # the gain where there is no split
HAS_GAIN = NO_GAIN / 2  # a figure above this comes from a split
MOST_ORDERS = 3  # in which categories are scanned, where there are many outputs
PARTED_OUTPUTS = 6  # about how many outputs a split in two can tell apart
_ANY_SPREAD = 1e300  # above every spread


@inline
def _one_output_purity(weight: float, total: float, params: SplitParams) -> float:
    if params.criterion == ENTROPY:
        return xlnx(total) + xlnx(weight - total) - xlnx(weight)
    if params.criterion == SIGNS:
        return abs(total)
    return total * total / (weight + params.l2)


@inline
def purity(sums: Floats, n_channels: int, params: SplitParams) -> float:
    """The purity of rows with these sums. A split's gain is its sides' less their parent's."""
    if n_channels == ONE_OUTPUT:
        return _one_output_purity(sums[WEIGHT], sums[SUMS], params)
    terms = 0.0
    if params.criterion == ENTROPY:
        for channel in range(SUMS, n_channels):
            terms += xlnx(sums[channel])
        return float(terms - xlnx(sums[WEIGHT]))
    for channel in range(SUMS, n_channels):
        terms += sums[channel] * sums[channel]
    return float(terms / (sums[WEIGHT] + params.l2))


@inner
def _scan_one_output(
    histogram: ColumnHistogram, n_bins: int, direction: int, params: SplitParams
) -> tuple[float, int]:
    """The purity and the length of the best prefix of `histogram.order`; 0 if none is allowed.

    A `direction` of 1 or -1 allows only cuts across which the mean does not fall, or rise.
    """
    all_samples = histogram.total[SAMPLES]
    all_weight = histogram.total[WEIGHT]
    all_sum = histogram.total[SUMS]
    min_samples = params.min_samples_leaf
    l2 = params.l2
    left_samples = left_weight = left_sum = 0.0
    best = NO_GAIN
    best_length = 0
    for i in range(n_bins - 1):
        at = uint64(histogram.order[i] * ONE_OUTPUT)
        left_samples += histogram.sums[at + uint64(SAMPLES)]
        left_weight += histogram.sums[at + uint64(WEIGHT)]
        left_sum += histogram.sums[at + uint64(SUMS)]
        right_weight = all_weight - left_weight
        right_sum = all_sum - left_sum
        if params.criterion != SQUARED_ERROR:
            score = _one_output_purity(left_weight, left_sum, params)
            score += _one_output_purity(right_weight, right_sum, params)
        else:  # the same sum, with one division for two
            score = left_sum * left_sum * (right_weight + l2)
            score += right_sum * right_sum * (left_weight + l2)
            score /= (left_weight + l2) * (right_weight + l2)
        # `&` has no branch, so it is quicker here than `and`.
        is_allowed = (left_samples >= min_samples) & (all_samples - left_samples >= min_samples)
        is_allowed &= direction * (right_sum * left_weight - left_sum * right_weight) >= 0
        if is_allowed & (score > best):
            best = score
            best_length = i + 1
    return best, best_length


@inner
def _scan_many_outputs(
    histogram: ColumnHistogram, n_bins: int, n_channels: int, params: SplitParams
) -> tuple[float, int]:
    """The purity and the length of the best prefix of `histogram.order`; 0 if none is allowed."""
    total = histogram.total[:n_channels]
    left = histogram.by_channel[:n_channels]
    # Each class's part in the entropy of both sides. It changes only at a bin with that class.
    terms = histogram.by_channel[n_channels : 2 * n_channels]
    for channel in range(n_channels):
        left[channel] = 0.0
        terms[channel] = xlnx(total[channel]) if params.criterion == ENTROPY else 0.0
    all_terms = 0.0
    for channel in range(SUMS, n_channels):
        all_terms += terms[channel]

    min_samples = params.min_samples_leaf
    best = NO_GAIN
    best_length = 0
    for i in range(n_bins - 1):
        sums = histogram.sums[histogram.order[i] * n_channels :]
        left[SAMPLES] += sums[SAMPLES]
        left[WEIGHT] += sums[WEIGHT]
        right_weight = total[WEIGHT] - left[WEIGHT]
        if params.criterion == ENTROPY:
            for channel in range(uint64(SUMS), uint64(n_channels)):
                if sums[channel] != 0.0:
                    left[channel] += sums[channel]
                    term = xlnx(left[channel]) + xlnx(total[channel] - left[channel])
                    all_terms += term - terms[channel]
                    terms[channel] = term
            score = all_terms - xlnx(left[WEIGHT]) - xlnx(right_weight)
        else:
            left_squares = right_squares = 0.0
            for channel in range(uint64(SUMS), uint64(n_channels)):
                left[channel] += sums[channel]
                right = total[channel] - left[channel]
                left_squares += left[channel] * left[channel]
                right_squares += right * right
            score = left_squares / (left[WEIGHT] + params.l2)
            score += right_squares / (right_weight + params.l2)
        if score > best and min_samples <= left[SAMPLES] <= total[SAMPLES] - min_samples:
            best = score
            best_length = i + 1
    return best, best_length


@inline
def _order_by_mean(
    histogram: ColumnHistogram, n_bins: int, n_channels: int, channel: int, prior: float
) -> None:
    """Order the bins by their mean of one output, pulled toward the node's by a `prior` weight."""
    mean = histogram.total[channel] / histogram.total[WEIGHT]
    for place in range(n_bins):
        sums = histogram.sums[place * n_channels :]
        histogram.order[place] = place
        histogram.keys[place] = (sums[channel] - mean * sums[WEIGHT]) / (sums[WEIGHT] + prior)
    sort_items(histogram.order[:n_bins], histogram.keys)


@inline
def _most_spread(
    histogram: ColumnHistogram, n_bins: int, n_channels: int, below: float
) -> tuple[int, float]:
    """The channel with the greatest spread that is `below` a limit, and that spread.

    An output's spread is the weighted sum of squares of the bins' means about the node's. All
    are left in `histogram.by_channel`.
    """
    total = histogram.total
    spreads = histogram.by_channel[:n_channels]
    for channel in range(SUMS, n_channels):
        spreads[channel] = -(total[channel] * total[channel]) / total[WEIGHT]
    for place in range(n_bins):
        sums = histogram.sums[place * n_channels :]
        inverse_weight = 1.0 / sums[WEIGHT]
        for channel in range(uint64(SUMS), uint64(n_channels)):
            spreads[channel] += sums[channel] * sums[channel] * inverse_weight
    found = SUMS
    greatest = NO_GAIN
    for channel in range(SUMS, n_channels):
        if greatest < spreads[channel] < below:
            found = channel
            greatest = spreads[channel]
    return found, greatest


@inline
def _category_cost(
    histogram: ColumnHistogram, n_bins: int, n_channels: int, params: SplitParams
) -> float:
    """What is taken off the gain of a split of categories, for what luck would gain among them."""
    usual_cost = params.category_cost * (n_bins - 2)
    cost = usual_cost + params.many_cost * max(0, n_bins - MANY_CATEGORIES)
    n_outputs = n_channels - SUMS
    if params.criterion == ENTROPY or n_outputs <= PARTED_OUTPUTS:
        return cost
    # A split removes little of the squared error of many outputs, even on a column that gives the
    # class away. So the cost falls as far as the categories differ by more than chance.
    _most_spread(histogram, n_bins, n_channels, _ANY_SPREAD)
    spread = 0.0
    for channel in range(SUMS, n_channels):
        spread += histogram.by_channel[channel]
    share_by_chance = 2 * usual_cost / (spread + TINY)
    return cost * min(1.0, max(PARTED_OUTPUTS / n_outputs, share_by_chance))


@inline
def _record_split(
    bins: Bins,
    column: int,
    histogram: ColumnHistogram,
    n_bins: int,
    n_channels: int,
    length: int,
    node: Node,
) -> None:
    """Give the node the split whose left side is the first `length` bins of `histogram.order`.

    If the node has no unknown values, later ones will go to its heavier side. A set of categories
    waits in `histogram.best_set` for `store_set`, with its size in `node.set_end`.
    """
    order = histogram.order
    unknown = bins.counts[column]
    has_unknown = histogram.bins[n_bins - 1] == unknown
    unknown_left = False
    left_weight = 0.0
    for i in range(length):
        left_weight += histogram.sums[order[i] * n_channels + WEIGHT]
        unknown_left |= histogram.bins[order[i]] == unknown
    left_is_heavier = 2 * left_weight > histogram.total[WEIGHT]
    if not has_unknown:
        unknown_left = left_is_heavier
    bins_on_unknown_side = length if unknown_left else n_bins - length

    node.column = column
    node.cut = node.set_start = node.set_end = 0
    if has_unknown and bins_on_unknown_side == 1:
        node.cut = ALL_KNOWN
        node.unknown_first = False
    elif bins.is_categorical[column]:
        # The lighter side is listed and goes first, so a category with no rows joins the heavier.
        lighter = order[length:n_bins] if left_is_heavier else order[:length]
        node.unknown_first = unknown_left != left_is_heavier
        for place in lighter:
            if histogram.bins[place] != unknown:
                histogram.best_set[node.set_end] = histogram.bins[place]
                node.set_end += 1
    else:
        # The cut lies midway through any empty bins between the sides.
        last_left = histogram.bins[order[length - 1]]
        first_right = histogram.bins[order[length]]
        node.cut = (last_left + first_right - 1) >> 1
        node.unknown_first = unknown_left


@inner
def try_column(
    bins: Bins,
    column: int,
    histogram: ColumnHistogram,
    n_bins: int,
    n_channels: int,
    params: SplitParams,
    baseline: float,
    node: Node,
) -> float:
    """Find the column's best split, give it to the node if it beats `node.gain`, and return its
    gain. That is its purity less `baseline`.

    Numbers are scanned with the unknown bin last, and again with it first. Categories are scanned
    in order of their mean. With one output, the best of all sets is a prefix of that order. With
    many, the outputs that differ most between the categories each give an order.
    """
    if n_bins < 2:
        return NO_GAIN
    order_by_mean = bins.is_categorical[column] and n_bins > 2
    if order_by_mean:
        baseline += _category_cost(histogram, n_bins, n_channels, params)
        n_scans = min(MOST_ORDERS, n_channels - SUMS)
    else:
        has_unknown = histogram.bins[n_bins - 1] == bins.counts[column]
        n_scans = 2 if has_unknown else 1
    direction = 0 if params.criterion == SIGNS else bins.directions[column]

    best = NO_GAIN
    spread = _ANY_SPREAD
    for scan in range(n_scans):
        if order_by_mean:
            channel = SUMS
            if n_channels > ONE_OUTPUT:
                channel, spread = _most_spread(histogram, n_bins, n_channels, spread)
            _order_by_mean(histogram, n_bins, n_channels, channel, params.category_prior)
        else:
            for place in range(n_bins):
                histogram.order[place] = place - scan
            if scan == 1:  # the known bins have moved up, to make room for the unknown one
                histogram.order[0] = n_bins - 1
        if n_channels == ONE_OUTPUT:
            score, length = _scan_one_output(histogram, n_bins, direction, params)
        else:
            score, length = _scan_many_outputs(histogram, n_bins, n_channels, params)
        gain = score - baseline
        if length and gain > node.gain:
            node.gain = gain
            _record_split(bins, column, histogram, n_bins, n_channels, length, node)
        best = max(best, gain)
    return best


@inline
def store_set(pool: NodePool, histogram: ColumnHistogram, node: Node) -> bool:
    """Move the categories of the node's split into the pool. Returns False if they do not fit."""
    start = pool.used[CODES]
    size = node.set_end
    if start + size > len(pool.codes):
        return False
    codes = histogram.best_set[:size]
    for code in codes:
        histogram.keys[code] = 0.0  # with equal keys, they are sorted by code
    sort_items(codes, histogram.keys)
    for i in range(size):
        pool.codes[start + i] = codes[i]
    node.set_start = start
    node.set_end = pool.used[CODES] = start + size
    return True


@inline
def add_leaf(pool: NodePool, parent: int, depth: int, start: int, end: int) -> None:
    """Add a leaf that holds the rows from `start` up to `end` of the tree's list."""
    node = pool.nodes[pool.used[NODES]]
    pool.used[NODES] += 1
    node.column = NO_COLUMN
    node.cut = node.set_start = node.set_end = node.unknown_first = node.first_child = 0
    node.parent = parent
    node.depth = depth
    node.start = start
    node.end = end


@inline
def add_children(pool: NodePool, parent: int, middle: int) -> None:
    """Add the two children of a node whose rows have been partitioned at `middle`."""
    node = pool.nodes[parent]
    node.first_child = pool.used[NODES]
    add_leaf(pool, parent, node.depth + 1, int64(node.start), middle)
    add_leaf(pool, parent, node.depth + 1, middle, int64(node.end))
