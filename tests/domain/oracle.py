"""ID3 as a textbook gives it: small, plain and slow. Rows are (cells, class, weight)."""

from collections import Counter
from itertools import pairwise
from math import log2

TIE = 1e-9


def weight(rows):
    return sum(w for _, _, w in rows)


def entropy(rows):
    totals = Counter()
    for _, label, w in rows:
        totals[label] += w
    return -sum(w / weight(rows) * log2(w / weight(rows)) for w in totals.values())


def ways_to_split(known, column, is_number):
    values = sorted({cells[column] for cells, _, _ in known})
    if not is_number:
        yield [[row for row in known if row[0][column] == value] for value in values]
        return
    for low, _ in pairwise(values):
        yield [[row for row in known if (row[0][column] <= low) == side] for side in (True, False)]


def best_split(rows, column, is_number):
    known = [row for row in rows if row[0][column] is not None]
    best = (-1, None)
    for parts in ways_to_split(known, column, is_number):
        if sum(weight(part) >= 0.1 - 1e-6 for part in parts) >= 2:
            after = sum(weight(part) * entropy(part) for part in parts)
            gain = (weight(known) * entropy(known) - after) / weight(rows)
            best = (max(gain, 0), parts) if gain > best[0] + TIE else best
    return best


def id3(rows, numbers):
    """A leaf is its weight. A split is (column, [subtrees])."""
    if len({label for _, label, _ in rows}) == 1 or weight(rows) < 1.001 - 1e-6:
        return round(weight(rows), 6)
    offers = [best_split(rows, column, is_number) for column, is_number in enumerate(numbers)]
    most = max(gain for gain, _ in offers)
    if most < 0:
        return round(weight(rows), 6)
    column = next(c for c, (gain, _) in enumerate(offers) if gain >= max(0, most - TIE))
    parts, unknown = offers[column][1], [row for row in rows if row[0][column] is None]
    known = sum(map(weight, parts))
    spread = [part + [(c, y, w * weight(part) / known) for c, y, w in unknown] for part in parts]
    return column, [id3(part, numbers) for part in spread]
