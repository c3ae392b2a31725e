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
    whole = int(x)
    if whole == x and 0 <= whole < len(table):
        return float(table[whole])
    return x * math.log2(x) if x > 0.0 else 0.0


@inline
def term(x: float, criterion: int, table: Floats) -> float:
    return xlogx(x, table) if criterion == ENTROPY else x * x


@inline
def purity(weighted: float, terms: float, criterion: int, table: Floats) -> float:
    if criterion == ENTROPY:
        return terms - xlogx(weighted, table)
    return terms / weighted if weighted > 0.0 else 0.0


@inline
def tie_margin(tie: float, criterion: int, impurity: float) -> float:
    """Gains this close are equal. Bits have a scale of their own; squares have the node's."""
    return tie if criterion == ENTROPY else tie * impurity
