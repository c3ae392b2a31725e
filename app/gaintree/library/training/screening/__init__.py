"""Finding the columns that would mislead a learner, or flatter its scores.

A column's name and shape make it a suspect, and a quick model on held-out rows says what it is
worth. Constants and plain ids need no such trial, and go while the features are encoded.
"""

from gaintree.library.training.screening.dates import screen_dates
from gaintree.library.training.screening.entities import drop_entities
from gaintree.library.training.screening.groups import Groups, groups_of
from gaintree.library.training.screening.ids import drop_serial_numbers
from gaintree.library.training.screening.timelines import find_timelines
from gaintree.library.training.screening.times import Times, given_times
from gaintree.library.training.typed_table import TypedTable


def screen(typed: TypedTable) -> tuple[Groups | None, Times | None]:
    """Drop entities and unhelpful dates, and find the groups and times that validation respects.

    A group or a time that the caller names comes before any guess.
    """
    timelines = find_timelines(typed)
    dates = {column for timeline in timelines for column in timeline.columns}
    others = [column for column in typed.columns if not column.role and column not in dates]
    drop_serial_numbers(others, typed)

    groups = None
    if group_column := typed.with_role("group"):
        group_column.encode()
        groups = groups_of(group_column, typed)
    elif typed.may_guess_group:
        groups = drop_entities(others, typed)

    if time_column := typed.with_role("time"):
        screen_dates(timelines, groups, typed)  # the other dates are tried all the same
        return groups, given_times(time_column, typed)
    if typed.may_guess_time:
        return groups, screen_dates(timelines, groups, typed)
    return groups, None
