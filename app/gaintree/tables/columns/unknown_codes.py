"""Numbers that seem to stand for unknown, such as -999. Only the caller can say that they do."""

import re

import numpy as np

from gaintree.domain.schema.text import number_text
from gaintree.domain.types import Floats, Ints

# A field filled with nines, with its neighbours 97 and 98 and its like 888; or an integer's limit.
_FILLED = r"9+[6-9](?:\.9+)?|8{3,}|7{3,}|3276[78]|65535|214748364[78]"
_HIGH_CODE = re.compile(_FILLED)
_LOW_CODE = re.compile(rf"-(?:{_FILLED}|[1-9]|[1-9]00+|77|88|9\.9+)")
_SAMPLED_ROWS = 20_000
_MOST_CODES = 3  # at one end: surveys tell "refused" from "not asked" and "does not know"
_FEWEST_REPEATS = 3
_FEWEST_MEASURED = 5  # different values; fewer, beside -1, are a scale such as -1, 0, 1
_LEAST_SHARE_AT_MINUS_ONE = 0.02  # a tail that merely ends at -1 has less there


def suspected_codes(values: Floats) -> list[float]:
    """Those at either end of a column that look like codes, and stand apart from the rest."""
    sample = values[:: len(values) // _SAMPLED_ROWS + 1]
    lowest, highest = np.fmin.reduce(sample), np.fmax.reduce(sample)
    if not (_looks_like_code(lowest) or _looks_like_code(highest)):
        return []
    numbers, counts = np.unique(sample[~np.isnan(sample)], return_counts=True)

    may_be_low = _count_leading_codes(numbers[numbers < 0])
    may_be_high = _count_leading_codes(numbers[numbers > 0][::-1])
    # Each end is judged without the other's candidates, which would stretch the range.
    end = len(numbers) - may_be_high
    low = _count_apart(numbers[:end], counts[:end], may_be_low)
    low = _count_among_positives(numbers[:end], counts[:end], may_be_low) or low
    high = _count_apart(numbers[low:][::-1], counts[low:][::-1], may_be_high)
    if high and _are_prices(numbers[low:-high]):
        high = 0
    return [*numbers[:low].tolist(), *numbers[len(numbers) - high :].tolist()]


def _looks_like_code(number: float) -> bool:
    pattern = _LOW_CODE if number < 0 else _HIGH_CODE
    return bool(pattern.fullmatch(number_text(number)))


def _count_leading_codes(numbers: Floats) -> int:
    count = 0
    while count < min(_MOST_CODES, len(numbers)) and _looks_like_code(numbers[count]):
        count += 1
    return count


def _count_apart(numbers: Floats, counts: Ints, most: int) -> int:
    """How many of the first numbers lie beyond a gap that is wide beside the range of the rest.

    A long tail has such gaps too, but its values there do not repeat.
    """
    for count in range(min(most, len(numbers) - 2), 0, -1):
        last_code, nearest, farthest = numbers[[count - 1, count, -1]].tolist()
        gap, spread = abs(nearest - last_code), abs(farthest - nearest)
        do_repeat = counts[:count].sum() >= _FEWEST_REPEATS
        least_gap = spread / 2 if do_repeat else 2 * spread
        if gap > least_gap and _skips_steps(gap, numbers[count:]):
            return count
    return 0


def _count_among_positives(numbers: Floats, counts: Ints, most: int) -> int:
    """How many of the first numbers are the only negative ones, where that is no mere tail."""
    count = int(np.count_nonzero(numbers < 0))
    rest = numbers[count:]
    if not 0 < count <= most or len(rest) < _FEWEST_MEASURED:
        return 0
    cells = counts[:count].sum()
    gap = rest[0] - numbers[count - 1]
    if _skips_steps(gap, rest) and cells >= _FEWEST_REPEATS:
        return count
    is_common = cells >= max(_FEWEST_REPEATS, _LEAST_SHARE_AT_MINUS_ONE * counts.sum())
    is_far_from_centred = rest[-1] >= 2 * _FEWEST_MEASURED
    return count if numbers[0] == -1 and is_common and is_far_from_centred else 0


def _skips_steps(gap: float, rest: Floats) -> bool:
    """Whether it is more than the next step of a scale, as that from 0 to -1 may be."""
    return bool(gap > 2 * np.median(np.abs(np.diff(rest))))


def _are_prices(numbers: Floats) -> bool:
    """Among 199, 299 and 49.99, a 999 is one more price."""
    largest = numbers[-_FEWEST_REPEATS:].tolist()
    return all(number_text(number).endswith("9") for number in largest)
