"""The best split of one column at one node, from the sums of its bins."""

from numpy import uint64

from gaintree.domain.kernels.compiling import inline, inner
from gaintree.domain.kernels.histogram.arithmetic import xlnx
from gaintree.domain.kernels.histogram.layout import (
    ALL_KNOWN,
    CODES,
    MANY_CATEGORIES,
    NO_COLUMN,
    NODES,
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

NO_GAIN = -1e300
MOST_ORDERS = 3  # of categories, among over two classes
PARTED_OUTPUTS = 6  # about how many a split in two can part


@inline
def _pair_purity(weight: float, total: float, params: SplitParams) -> float:
    if params.criterion == ENTROPY:
        return xlnx(total) + xlnx(weight - total) - xlnx(weight)
    return abs(total) if params.criterion == SIGNS else total * total / (weight + params.l2)


@inline
def purity(sums: Floats, width: int, params: SplitParams) -> float:
    """A split's gain is the purity of its sides less that of their parent."""
    if width == SUMS + 1:
        return _pair_purity(sums[WEIGHT], sums[SUMS], params)
    terms, is_entropy = 0.0, params.criterion == ENTROPY
    for channel in range(SUMS, width):
        terms += xlnx(sums[channel]) if is_entropy else sums[channel] ** 2
    return terms - xlnx(sums[WEIGHT]) if is_entropy else terms / (sums[WEIGHT] + params.l2)


@inner
def _scan_one(
    groups: ColumnHistogram, count: int, direction: int, params: SplitParams
) -> tuple[float, int]:
    """The purity and the length of the best prefix of `order`, for one output."""
    all_samples, all_weight, total = groups.total[SAMPLES], groups.total[WEIGHT], groups.total[SUMS]
    n_samples = weight = left = 0.0
    best, length = NO_GAIN, 0
    least, l2 = params.min_samples_leaf, params.l2
    for i in range(count - 1):
        at = uint64(groups.order[i] * (SUMS + 1))
        n_samples += groups.sums[at + uint64(SAMPLES)]
        weight += groups.sums[at + uint64(WEIGHT)]
        left += groups.sums[at + uint64(SUMS)]
        rest, right = all_weight - weight, total - left
        if params.criterion != SQUARED_ERROR:
            score = _pair_purity(weight, left, params) + _pair_purity(rest, right, params)
        else:
            score = left * left * (rest + l2) + right * right * (weight + l2)
            score /= (weight + l2) * (rest + l2)
        is_open = (n_samples >= least) & (all_samples - n_samples >= least)
        is_open &= direction * (right * weight - left * rest) >= 0
        if is_open & (score > best):
            best, length = score, i + 1
    return best, length


@inner
def _scan_many(
    groups: ColumnHistogram, count: int, width: int, params: SplitParams
) -> tuple[float, int]:
    left, total = groups.left[:width], groups.total[:width]
    terms = groups.left[width : 2 * width]  # a class's changes only when a bin holds some of it
    for channel in range(width):
        left[channel] = 0.0
        terms[channel] = xlnx(total[channel]) if params.criterion == ENTROPY else 0.0
    all_terms = 0.0
    for channel in range(SUMS, width):
        all_terms += terms[channel]
    best, length = NO_GAIN, 0
    for i in range(count - 1):
        sums = groups.sums[groups.order[i] * width :]
        left[SAMPLES] += sums[SAMPLES]
        left[WEIGHT] += sums[WEIGHT]
        rest = total[WEIGHT] - left[WEIGHT]
        if params.criterion == ENTROPY:
            for channel in range(uint64(SUMS), uint64(width)):
                if sums[channel] != 0.0:
                    left[channel] += sums[channel]
                    term = xlnx(left[channel]) + xlnx(total[channel] - left[channel])
                    all_terms += term - terms[channel]
                    terms[channel] = term
            score = all_terms - xlnx(left[WEIGHT]) - xlnx(rest)
        else:
            first = second = 0.0
            for channel in range(uint64(SUMS), uint64(width)):
                left[channel] += sums[channel]
                first += left[channel] ** 2
                second += (total[channel] - left[channel]) ** 2
            score = first / (left[WEIGHT] + params.l2) + second / (rest + params.l2)
        least = params.min_samples_leaf
        if score > best and least <= left[SAMPLES] <= total[SAMPLES] - least:
            best, length = score, i + 1
    return best, length


@inline
def _order_categories(
    groups: ColumnHistogram, count: int, width: int, channel: int, params: SplitParams
) -> None:
    mean = groups.total[channel] / groups.total[WEIGHT]
    for group in range(count):
        sums = groups.sums[group * width :]
        groups.order[group] = group
        excess = sums[channel] - mean * sums[WEIGHT]
        groups.keys[group] = excess / (sums[WEIGHT] + params.category_prior)
    sort_items(groups.order[:count], groups.keys)


@inline
def _most_varied(
    groups: ColumnHistogram, count: int, width: int, below: float
) -> tuple[int, float]:
    """The output whose mean differs most between the groups, of those that do so less than this.

    Every output's spread is left in `groups.left`.
    """
    spreads = groups.left[:width]
    for channel in range(SUMS, width):
        spreads[channel] = -(groups.total[channel] ** 2) / groups.total[WEIGHT]
    for group in range(count):
        sums = groups.sums[group * width :]
        inverse = 1.0 / sums[WEIGHT]
        for channel in range(uint64(SUMS), uint64(width)):
            spreads[channel] += sums[channel] ** 2 * inverse
    found, greatest = SUMS, NO_GAIN
    for channel in range(SUMS, width):
        if greatest < spreads[channel] < below:
            found, greatest = channel, spreads[channel]
    return found, greatest


@inline
def _category_cost(groups: ColumnHistogram, count: int, width: int, params: SplitParams) -> float:
    """A split removes little of the squared error of many outputs, even on a column that gives the
    class away. So there the cost falls as far as the categories differ by more than chance."""
    usual = params.category_cost * (count - 2)
    cost = usual + params.many_cost * max(0, count - MANY_CATEGORIES)
    if params.criterion == ENTROPY or width - SUMS <= PARTED_OUTPUTS:
        return cost
    _most_varied(groups, count, width, -NO_GAIN)
    spread = 0.0
    for channel in range(SUMS, width):
        spread += groups.left[channel]
    return cost * min(1.0, max(PARTED_OUTPUTS / (width - SUMS), 2 * usual / (spread + 1e-300)))


@inline
def _keep_split(
    bins: Bins,
    column: int,
    groups: ColumnHistogram,
    count: int,
    width: int,
    length: int,
    node: Node,
) -> None:
    """Write down the split whose first side is that `length` of the groups' order."""
    order, unknown, weight = groups.order, bins.counts[column], 0.0
    has_unknown, unknown_first = groups.bins[count - 1] == unknown, False
    for i in range(length):
        weight += groups.sums[order[i] * width + WEIGHT]
        unknown_first |= groups.bins[order[i]] == unknown
    is_heavier = 2 * weight > groups.total[WEIGHT]
    node.column, node.cut, node.set_start, node.set_end = column, 0, 0, 0
    node.unknown_first = unknown_first if has_unknown else is_heavier
    if has_unknown and (length if unknown_first else count - length) == 1:
        node.cut, node.unknown_first = ALL_KNOWN, False
    elif bins.is_categorical[column]:
        # The lighter side is listed, so that a category with no rows here joins the heavier.
        node.unknown_first = node.unknown_first != is_heavier
        for i in range(length if is_heavier else 0, count if is_heavier else length):
            groups.chosen[node.set_end] = groups.bins[order[i]]
            node.set_end += groups.bins[order[i]] != unknown
    else:
        node.cut = (groups.bins[order[length - 1]] + groups.bins[order[length]] - 1) >> 1


@inner
def offer_column(
    bins: Bins,
    column: int,
    groups: ColumnHistogram,
    count: int,
    width: int,
    params: SplitParams,
    handicap: float,
    node: Node,
) -> float:
    """Make the column's best split the node's, if its purity less `handicap` beats `node.gain`.

    Numbers are scanned with the unknown values last and then first. Categories are scanned in
    order of their mean, which holds the best set for one output. Returns that figure.
    """
    if count < 2:
        return NO_GAIN
    is_categorical, tries = bins.is_categorical[column] and count > 2, 1
    if is_categorical:
        handicap += _category_cost(groups, count, width, params)
        tries = min(MOST_ORDERS, width - SUMS)
    elif groups.bins[count - 1] == bins.counts[column]:
        tries = 2
    best, spread = NO_GAIN, -NO_GAIN
    for attempt in range(tries):
        if is_categorical:
            channel = SUMS
            if width > SUMS + 1:
                channel, spread = _most_varied(groups, count, width, spread)
            _order_categories(groups, count, width, channel, params)
        else:
            for group in range(count):
                groups.order[group] = group - attempt
            groups.order[0] = attempt * (count - 1)
        if width == SUMS + 1:
            direction = bins.directions[column] * (params.criterion != SIGNS)
            score, length = _scan_one(groups, count, direction, params)
        else:
            score, length = _scan_many(groups, count, width, params)
        if length and score - handicap > node.gain:
            node.gain = score - handicap
            _keep_split(bins, column, groups, count, width, length, node)
        best = max(best, score - handicap)
    return best


@inline
def store_set(pool: NodePool, groups: ColumnHistogram, node: Node) -> bool:
    """Move the chosen categories into the trees, if there is room."""
    start, size = pool.used[CODES], node.set_end
    if start + size > len(pool.codes):
        return False
    for i in range(size):
        groups.keys[groups.chosen[i]] = 0.0
    sort_items(groups.chosen[:size], groups.keys)
    for i in range(size):
        pool.codes[start + i] = groups.chosen[i]
    node.set_start, node.set_end, pool.used[CODES] = start, start + size, start + size
    return True


@inline
def add_node(pool: NodePool, parent: int, depth: int, start: int, end: int) -> int:
    index = int(pool.used[NODES])
    node = pool.nodes[index]
    node.column, node.parent, node.depth, node.start, node.end = (
        NO_COLUMN,
        parent,
        depth,
        start,
        end,
    )
    node.cut = node.set_start = node.set_end = node.unknown_first = node.first_child = 0
    pool.used[NODES] += 1
    return index
