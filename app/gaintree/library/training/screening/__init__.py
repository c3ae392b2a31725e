"""Finding the columns that would mislead a learner, or flatter its scores.

Each guess has a module. Those about ids and constants are made while the features are encoded.
"""

from gaintree.library.training.screening.dates import drop_unhelpful_dates
from gaintree.library.training.screening.entities import drop_entities
from gaintree.library.training.screening.groups import Groups, groups_of
from gaintree.library.training.screening.times import Times, given_times, guessed_times
from gaintree.library.training.typed_table import TypedTable


def screen(typed: TypedTable) -> tuple[Groups | None, Times | None]:
    """Drop entities and unhelpful dates, and find the groups and times that validation respects.

    A group or a time that the caller names comes before any guess.
    """
    group_column = typed.with_role("group")
    if group_column:
        group_column.encode()
    else:
        group_column = drop_entities(typed)
    groups = groups_of(group_column, typed) if group_column else None

    record_dates = drop_unhelpful_dates(typed)
    if time_column := typed.with_role("time"):
        return groups, given_times(time_column, typed)
    return groups, guessed_times(record_dates, groups, typed)
