"""Making numbers that differ only by rounding one number, so that no tree can cut between them.

0.1 + 0.2 is not 0.3, and the sine of pi is not 0. A cut between such numbers would give another
answer once they had been written with fewer digits, or worked out in another order.
"""

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.thresholds import ROUNDING_SHARE
from gaintree.domain.threads import in_slices
from gaintree.domain.types import Floats

# Two numbers are near if they agree but for the last of the 15 digits that a spreadsheet keeps,
RELATIVE_TOLERANCE = 1e-14
# or to this much, since a sum or a sine errs by the size of its inputs and not of its result. In a
# column whose range is under 1, it is a share of that range.
ABSOLUTE_TOLERANCE = 1e-11
# Most columns are written with few decimals. Up to this size no two such numbers are near.
_FEW_DECIMALS = 6
_LARGEST_PLAIN = 1e7
_ROWS_AT_ONCE = 1 << 14  # which stay in the cache


def merge_near_numbers(data: Dataset) -> None:
    """In place, each run of near numbers becomes the greatest of them."""
    numbers = np.setdiff1d(np.flatnonzero(data.categories == 0), data.time_columns).astype(int)

    def merge(start: int, stop: int) -> None:
        for column in numbers[start:stop]:
            if not _has_few_decimals(data.values[column]):  # which is far quicker than sorting
                _merge(data.values[column])

    in_slices(merge, len(numbers), len(numbers) * len(data))


def _has_few_decimals(values: Floats) -> bool:
    for start in range(0, len(values), _ROWS_AT_ONCE):
        part = values[start : start + _ROWS_AT_ONCE]
        plain = part.clip(-_LARGEST_PLAIN, _LARGEST_PLAIN).round(_FEW_DECIMALS)
        if not ((plain == part) | np.isnan(part)).all():
            return False
    return True


def _merge(values: Floats) -> None:
    lows, highs = _near_runs(values)
    if len(lows):
        run = (lows.searchsorted(values, "right") - 1).clip(0)
        np.copyto(values, highs[run], where=(lows[run] <= values) & (values <= highs[run]))


@np.errstate(over="ignore")
def _near_runs(values: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest number of each run, ascending.

    A run must also stand far apart from all other numbers. So a column that is finely graded, or
    spans many powers of ten, keeps its detail.
    """
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    none = np.empty(0)
    if len(ordered) < 2:
        return none, none
    least_tolerance = ABSOLUTE_TOLERANCE * min(1.0, ordered[-1] - ordered[0])
    most_tolerance = max(least_tolerance, RELATIVE_TOLERANCE * max(-ordered[0], ordered[-1]))
    gaps = np.diff(ordered)
    places = np.flatnonzero((gaps > 0) & (gaps <= most_tolerance))
    if len(places) == 0:
        return none, none

    def tolerance_at(numbers: Floats) -> Floats:
        return np.maximum(least_tolerance, RELATIVE_TOLERANCE * np.abs(numbers))

    belows, aboves = ordered[places], ordered[places + 1]
    are_whole = (belows % 1 == 0) & (aboves % 1 == 0)  # ids or counts, however long
    is_near = (gaps[places] <= tolerance_at(aboves)) & ~are_whole
    belows, aboves = belows[is_near], aboves[is_near]
    # Pairs that share a number are of one run.
    lows, highs = np.setdiff1d(belows, aboves), np.setdiff1d(aboves, belows)
    padded = np.concatenate(([-np.inf], ordered, [np.inf]))
    clearances = np.minimum(
        lows - padded[ordered.searchsorted(lows)],
        padded[ordered.searchsorted(highs, "right") + 1] - highs,
    )
    is_merged = highs - lows <= np.minimum(2 * tolerance_at(highs), ROUNDING_SHARE * clearances)
    return lows[is_merged], highs[is_merged]
