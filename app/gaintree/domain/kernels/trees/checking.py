"""Finding the cells that training would not have expected."""

import math

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.types import Floats, Ints

UNKNOWN_CELL, NEVER_SEEN_CELL, OUT_OF_RANGE_CELL = range(3)
COLUMN, LOW, HIGH, IS_FLAG, KIND = range(5)


@kernel
def check_cells(usual: Floats, values: Floats, odd: Ints, counts: Ints) -> None:
    """Set a bit in each row's `odd` for each kind of cell that it has, and count those cells.

    `usual` has a row for each column that is checked: the range of its values, whether only the
    two ends of it are usual, and the kind of any other.
    """
    for place in range(len(usual)):
        cells, low, high = values[int(usual[place, COLUMN])], usual[place, LOW], usual[place, HIGH]
        is_flag = usual[place, IS_FLAG] != 0
        for row in range(len(cells)):
            cell = cells[row]
            if not low <= cell <= high or (is_flag and low < cell < high):
                kind = UNKNOWN_CELL if math.isnan(cell) else int(usual[place, KIND])
                odd[row] |= 1 << kind
                counts[kind] += 1
