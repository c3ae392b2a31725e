"""The arithmetic of the criteria.

Each criterion is written as a *purity*, `purity(weighted count, sum of term(x))` over a side's
classes, such that gain = (purity of the branches - purity of their parent) / weighted count. For
squared error the one `x` is the side's sum of targets.
"""

import math

from gaintree.domain.kernels.compiling import inline
from gaintree.domain.kernels.layout import ENTROPY
from gaintree.domain.types import Floats


@inline
def xlogx(x: float, table: Floats) -> float:
    """x log2 x, looked up in `table` if x is a small whole number."""
    whole = int(x)
    if whole == x and 0 <= whole < len(table):
        return float(table[whole])
    return x * math.log2(x) if x > 0.0 else 0.0


@inline
def term(x: float, criterion: int, table: Floats) -> float:
    """What one class of a side, with the weighted count `x`, adds to the side's terms."""
    return xlogx(x, table) if criterion == ENTROPY else x * x


@inline
def purity(weighted: float, terms: float, criterion: int, table: Floats) -> float:
    if criterion == ENTROPY:
        return terms - xlogx(weighted, table)
    return terms / weighted if weighted > 0.0 else 0.0


@inline
def tie_margin(tie: float, criterion: int, impurity: float) -> float:
    """How close two gains must be to count as equal: in bits, or as a share of the impurity."""
    return tie if criterion == ENTROPY else tie * impurity
