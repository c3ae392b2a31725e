"""Choosing the date that validation goes by, and dropping those that a tree would memorise."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.evaluation.cross_validation import HOLD_OUT_FROM
from gaintree.domain.evaluation.probing import Probe, Trial
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.holdout import Fold, Holdout
from gaintree.domain.messages import quote
from gaintree.domain.types import Floats
from gaintree.library.training.screening.evidence import FOLDS, leave_out, sample, sampled_rows
from gaintree.library.training.screening.groups import Groups
from gaintree.library.training.screening.timelines import Timeline
from gaintree.library.training.screening.times import Times, is_in_order, with_blanks_earliest
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn

_LIFETIME = 12  # years; dates that span more, in no order, are likely a trait of the row
_LEAST_LIKENESS = 1 / 3  # of a class's share, or of the target's variance, in the whole table
_FEWEST_EXPECTED = 10  # rows of one among many classes, for its absence to mean something


class _Test(NamedTuple):
    """What a date must do to stay."""

    folds: list[Fold]
    is_passed: Callable[[Trial, Trial], bool]  # given the trials with it and without
    wording: str


def screen_dates(
    timelines: list[Timeline], groups: Groups | None, typed: TypedTable
) -> Times | None:
    """Drop the dates that do not help, and return the likeliest date of record."""
    if groups:
        # New entities are the harder test, and a few years would leave too few of them to score.
        timelines = [timeline for timeline in timelines if not timeline.is_year_alone]
    if not timelines:
        return None
    rows = sampled_rows(typed, trials=sum(len(timeline.columns) for timeline in timelines))
    columns = typed.remaining()
    data = sample(typed, columns, rows)
    probe = Probe.of(data)

    of_record, unlike = [], []
    for timeline in timelines:
        by_time = replace(data, times=with_blanks_earliest(timeline.values[rows]))
        is_trait = _is_trait(timeline, groups)
        if not is_trait and _later_rows_are_alike(timeline, typed):
            of_record.append(timeline)
            test = _Test(_forward_folds(by_time), Trial.clearly_beats, "clearly help on later rows")
        else:
            test = _Test(_folds_of_stretches(by_time), Trial.beats, "help at other times")
            if not is_trait:
                unlike.append(timeline)
        probe = _drop_unless_helpful(timeline, test, probe, columns, typed)

    if of_record:
        best = max(reversed(of_record), key=_likelihood_of_record)
        return Times(best.name, with_blanks_earliest(best.values))
    if unlike and typed.may_guess_time:
        typed.notes.append(_why_not_forward(unlike[0]))
    return None


def _drop_unless_helpful(
    timeline: Timeline, test: _Test, probe: Probe, columns: list[InputColumn], typed: TypedTable
) -> Probe:
    """`columns` are the probe's. Returns it without those that were dropped.

    Of a date in parts the day is tried first, and the month may then stay for its season.
    """
    with_it = None
    for column in reversed(timeline.columns):
        if column.drop_reason or not test.folds or typed.remaining() == [column]:
            continue
        narrower = probe.without(columns.index(column))
        with_it = with_it or probe.trial(test.folds)
        without = narrower.trial(test.folds)
        if test.is_passed(with_it, without):
            continue
        kind = "a date" if len(timeline.columns) == 1 else "part of a date, and one"
        reason = (
            f"It is {kind} that does not {test.wording} than it was learned from: a quick model "
            f"scores {with_it.score} with it, and {without.score} without."
        )
        is_ordered = column.encoded_feature.is_ordered
        leave_out(column, reason, "numeric" if is_ordered else "categorical", typed)
        probe, with_it = narrower, without
    return probe


def _why_not_forward(timeline: Timeline) -> str:
    note = (
        f"Validation does not run forward in time by {quote(timeline.name)}, since the target in "
        "its earlier or later rows is unlike that of the whole table."
    )
    if all(column.drop_reason for column in timeline.columns):
        return note
    return f"{note} If that date follows from the outcome, leave it out with ignore."


def _is_trait(timeline: Timeline, groups: Groups | None) -> bool:
    """Whether it describes the row, as a day of birth or of joining does."""
    if groups and groups.each_has_one(timeline.values):
        return True
    return timeline.years > _LIFETIME and not is_in_order(timeline.values)


def _likelihood_of_record(timeline: Timeline) -> tuple[bool, bool, float]:
    """One that is in order wins, then one that is typed as a date, then the latest."""
    is_date = timeline.columns[0].encoded_feature.type == "date"
    return is_in_order(timeline.values), is_date, float(np.nanmean(timeline.values))


def _forward_folds(data: Dataset) -> list[Fold]:
    return data.holdout.folds(np.arange(len(data)), FOLDS)


def _folds_of_stretches(data: Dataset) -> list[Fold]:
    """A date tells of stretches of time that it has not seen if it acts as age does."""
    rows = np.arange(len(data))
    stretches = data.holdout.clusters(rows)
    return Holdout(data.target, groups=stretches).folds(rows, FOLDS)


def _later_rows_are_alike(timeline: Timeline, typed: TypedTable) -> bool:
    """Whether the rows that would be scored, and those before them, could stand for the table.

    Every row counts here, since a sample could miss a rare class.
    """
    target = typed.kept_values(typed.target_column)
    holdout = Holdout(target, times=with_blanks_earliest(timeline.values))
    folds_used = FOLDS if len(target) < HOLD_OUT_FROM else 1
    folds = holdout.folds(np.arange(len(target)), FOLDS, folds_used)
    if not folds:
        return False
    earlier = target[folds[-1].train]
    later = np.concatenate([target[fold.test] for fold in folds])
    if typed.task == "classification":
        return _has_every_class(earlier, target) and _has_every_class(later, target)
    # A series that grows is in order, and only its later rows show how well it is foretold.
    return bool(later.var() >= _LEAST_LIKENESS * target.var() or is_in_order(timeline.values))


def _has_every_class(part: Floats, target: Floats) -> bool:
    in_all = np.bincount(target.astype(np.int64))
    counts = np.bincount(part.astype(np.int64), minlength=len(in_all))
    expected = in_all * len(part) / len(target)
    matters = (expected >= _FEWEST_EXPECTED) | (len(in_all) == 2)
    return bool((counts >= _LEAST_LIKENESS * expected)[matters].all())
