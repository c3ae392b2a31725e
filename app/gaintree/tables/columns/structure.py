"""How a table's rows hang together: their weights, their groups and their order in time."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.messages import quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.errors import InvalidInputError
from gaintree.tables.columns import dates
from gaintree.tables.columns.encoding import encode
from gaintree.tables.columns.entities import find_entity, group_codes, is_named_as_entity
from gaintree.tables.columns.roles import InputColumn, encode_texts
from gaintree.tables.table import Source

LARGEST_COUNT = 1e14  # whole weights that add up to more are taken as any others are
SMALLEST_SHARE = 1e-9  # of the mean weight
PROBED_CELLS, FEWEST_PROBED = 400_000, 3000


class Structure(NamedTuple):
    """The arrays are by kept row."""

    groups: Ints | None = None
    group: str = ""
    times: Floats | None = None
    time: str = ""


def checked_weights(values: Floats, name: str, source: Source, is_used: Flags) -> Floats:
    """By row; 0 where it is not used."""
    if (is_bad := is_used & ~(values >= 0)).any():
        row = int(is_bad.argmax())
        cell = "blank" if np.isnan(values[row]) else f"{values[row]:g}"
        raise InvalidInputError(
            f"In {source.locate(row)}, the weight {quote(name)} is {cell}. A weight must be "
            "zero or more; zero leaves its row out."
        )
    weights = np.where(is_used, values, 0.0)
    if not weights.any():
        raise InvalidInputError(f"The weight {quote(name)} is zero in every row that has a target.")
    return weights


def as_counts(weights: Floats) -> Floats:
    """Whole weights count rows. Others get a mean of 1, so that their unit does not matter."""
    if not (weights % 1).any() and weights.max() * len(weights) < LARGEST_COUNT:
        return weights
    scaled: Floats = weights / weights.max()
    scaled /= scaled.mean()
    return scaled.clip(SMALLEST_SHARE)


def encoded(column: InputColumn) -> Floats:
    """The cells of a column that has a role, and is no feature."""
    if column.feature:
        encode(column.feature, column.meanings, column.values)
    else:
        column.feature = encode_texts(column)
    return column.values


def find_structure(
    others: list[InputColumn], target: Floats, classes: int, kept: Flags
) -> Structure:
    """What the caller says, or else what the columns show. Those that would mislead are
    left out."""
    by_role = {column.role: column for column in others}
    group = by_role.get("group")
    if group:
        encoded(group)
    else:
        group = _left_out_as_entity(others, target, kept)
    found = Structure(group_codes(group.values[kept]), group.name) if group else Structure()
    recorded = _screen_dates(others, target, classes, kept, found.groups)
    if time := by_role.get("time"):
        return found._replace(times=_given_times(time, kept), time=time.name)
    if recorded:
        return found._replace(times=dates.as_times(recorded.values[kept]), time=recorded.name)
    return found


def _features(others: list[InputColumn]) -> list[tuple[InputColumn, Feature]]:
    return [(column, column.feature) for column in others if column.feature and not column.left_out]


def _left_out_as_entity(
    others: list[InputColumn], target: Floats, kept: Flags
) -> InputColumn | None:
    free = [column for column in others if column.role in (None, "ignore")]
    first = None
    while column := find_entity(free, target, kept):
        free.remove(column)
        if (
            not column.left_out
            and len(_features(others)) == 1
            and not is_named_as_entity(column.name)
        ):
            break  # the only feature stays
        count = len(np.unique(column.values[kept]))
        together = "" if first else " Its rows stay together in every validation."
        column.left_out = (
            column.left_out
            or f"It names {count:,} entities of few rows each, which tells nothing of new ones."
        ) + together
        first = first or column
    return first


def _screen_dates(
    others: list[InputColumn], target: Floats, classes: int, kept: Flags, groups: Ints | None
) -> InputColumn | None:
    """Leave out the dates that do not help on later rows. Returns the day of record, if any."""
    used = _features(others)
    places = [
        place
        for place, (column, feature) in enumerate(used)
        if not (column.role or column.direction)
        and dates.may_be_time(feature, column.values if kept.all() else column.values[kept])
    ]
    if not places:
        return None
    size = max(FEWEST_PROBED, PROBED_CELLS // (len(used) * len(places) + 10))
    chosen = np.sort(np.random.default_rng(0).permutation(np.count_nonzero(kept))[:size])
    rows = np.flatnonzero(kept)[chosen]
    sample = Dataset(
        np.array([column.values[rows] for column, _ in used]),
        np.array(
            [0 if place in places else len(f.categories) for place, (_, f) in enumerate(used)]
        ),
        target[rows],
        classes,
    )
    recorded: list[tuple[bool, float, int]] = []
    for place in places:
        (column, feature), values = used[place], used[place][0].values[kept]
        is_long = dates.spans_a_lifetime(feature, values)
        is_helpful = dates.helps_later_rows(sample, place)
        if is_long and (is_helpful or dates.helps_other_spans(sample, place)):
            continue
        # A later period's label is a category that was never seen, so it cannot help.
        if not (is_helpful and feature.is_ordered) and len(_features(others)) > 1:
            column.left_out = (
                "It is a date that does not help on later rows than it was learned from."
            )
        if not (is_long or _is_fixed_by(values, groups)):
            recorded.append((dates.is_in_order(values), float(np.nanmean(values)), place))
    return used[max(recorded)[2]][0] if recorded else None


def _is_fixed_by(values: Floats, groups: Ints | None) -> bool:
    """Whether each group has one value, as a customer has one day of joining."""
    if groups is None:
        return False
    of_group = np.empty(groups.max() + 1)
    of_group[groups] = values
    return bool(np.array_equal(of_group[groups], values, equal_nan=True))


def _given_times(column: InputColumn, kept: Flags) -> Floats:
    values, name = encoded(column), quote(column.name)
    if column.feature and not (column.feature.is_ordered or dates.is_period(column.feature)):
        raise InvalidInputError(
            f"time: {name} must hold dates, numbers, or periods such as 2024-03 or 2024Q1."
        )
    if (is_blank := kept & np.isnan(values)).any():
        where = column.meanings.table.source.locate(int(is_blank.argmax()))
        raise InvalidInputError(
            f"In {where}, the time {name} is blank. Fill it in, or remove the row."
        )
    if np.ptp(values[kept]) == 0:
        raise InvalidInputError(f"time: {name} is the same in every row, so no rows are later.")
    return values[kept]
