"""Ids, row numbers, names and free text: a new row will seldom have a value that was seen."""

import numpy as np

from gaintree.domain.evaluation.probing import Probe
from gaintree.domain.schema.text import EXACT_WHOLE
from gaintree.domain.types import Floats
from gaintree.library.training.screening import evidence
from gaintree.library.training.screening.evidence import GLANCE_ROWS
from gaintree.library.training.screening.headers import NAME_HEADER, NUMBERING_HEADER
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.table import distinct, span_of

_FEWEST_ROWS = 10  # in fewer, real values are often all different
_FEW_TEXTS = 20  # so many are categories, unless they all differ
_MOST_GAPS = 0.05  # for each row: the numbers of rows that were removed from a numbered table
_MANY_CELLS = 1000
_PROSE_SPACES = 4  # in a text, on average
_TELLING_REPEATS = 10  # if chance would give a measure so many, one with none is no measure


def drop_ids(remaining: list[InputColumn], id_reasons: dict[InputColumn, str]) -> None:
    """The only feature stays, and so do numbers if nothing but ids would be left."""
    if len(remaining) == 1:
        return
    has_other_features = any(column not in id_reasons for column in remaining)
    for column, reason in id_reasons.items():
        if has_other_features or not column.is_numeric:
            column.drop_reason = reason


def why_number_id(column: InputColumn) -> str | None:
    """Why an encoded column of numbers is an id, if it is one."""
    if column.role or column.drop_reason or not column.is_numeric:
        return None
    if not _are_distinct_whole_numbers(column.values):
        return None
    numbers = distinct(column.values)
    if NUMBERING_HEADER.fullmatch(column.name):
        return "It is an id or a row number: whole numbers that never repeat."
    gaps = span_of(numbers) + 1 - len(numbers)
    counts_up = numbers[0] in (0, 1) and gaps <= _MOST_GAPS * len(numbers)
    if counts_up and len(numbers) >= _FEWEST_ROWS:
        return "It is a row number: it counts the rows."
    return None


def why_text_id(column: InputColumn) -> str | None:
    """Why a column of texts, not yet encoded, holds ids, names or free text, if it does."""
    if column.role or column.feature:
        return None
    raw = column.parsed.column
    has_many_cells = len(raw.values) - raw.empty_count > _MANY_CELLS
    if len(raw.texts) <= _FEW_TEXTS and has_many_cells and not column.parsed.is_blank.any():
        return None  # they repeat, which spares counting them
    counts = raw.counts_without_blanks()
    texts, cells = len(counts), int(counts.sum())
    is_named = NUMBERING_HEADER.fullmatch(column.name) or NAME_HEADER.fullmatch(column.name)
    all_differ = texts == cells and cells > 1 and (cells >= _FEWEST_ROWS or is_named)
    seldom_repeat = texts > _FEW_TEXTS and 2 * texts > cells
    if not (all_differ or seldom_repeat):
        return None
    # By the first rows, since the order of the distinct texts differs from run to run.
    first_codes = raw.values[~np.isnan(raw.values)][:GLANCE_ROWS].astype(np.int64)
    spaces = np.mean([text.count(" ") for text in raw.texts.gather(first_codes)])
    kind = "free text" if spaces >= _PROSE_SPACES else "names or ids"
    return f"It holds {kind}: {texts:,} different values in {cells:,} cells."


def drop_serial_numbers(columns: list[InputColumn], typed: TypedTable) -> None:
    """Drop those of these columns whose numbers were handed out, though they are no plain ids."""
    for column in columns:
        if column.drop_reason or column.direction or not column.is_numeric:
            continue
        reason = _why_serial_in_class(column, typed) or _why_unnamed_id(column, typed)
        if reason and typed.remaining() != [column]:
            evidence.leave_out(column, reason, "numeric", typed)


def _why_serial_in_class(column: InputColumn, typed: TypedTable) -> str | None:
    """A count that starts again in each class tells only which class is the largest."""
    head = column.values[:GLANCE_ROWS]
    if typed.task != "classification" or (head % 1 > 0).any():
        return None
    head_in_class = head[typed.target_column.values[:GLANCE_ROWS] == 0]
    if len(distinct(head_in_class)) < np.count_nonzero(~np.isnan(head_in_class)):
        return None
    values, target = typed.kept_values(column), typed.kept_values(typed.target_column)
    sizes = np.bincount(target.astype(np.int64))
    if sizes.max() < _FEWEST_ROWS or span_of(values) + 1 != sizes.max():
        return None
    # In classes of one size it gives nothing away, and may well be a dose or a day.
    if sizes.min() == sizes.max() and not NUMBERING_HEADER.fullmatch(column.name):
        return None
    first = np.fmin.reduce(values)
    counts = np.concatenate([first + np.arange(size) for size in sizes])
    if np.array_equal(values[np.lexsort((values, target))], counts):
        return "It is a row number: it counts the rows of each class."
    return None


def _why_unnamed_id(column: InputColumn, typed: TypedTable) -> str | None:
    """Whole numbers that lie too close together to differ by chance, and that do not help."""
    if typed.kept_count < evidence.FEWEST_ROWS or not _are_distinct_whole_numbers(column.values):
        return None
    numbers = distinct(column.values)
    if span_of(numbers) >= EXACT_WHOLE:  # floats this large are all whole, and are no ids
        return None
    repeats_by_chance = len(numbers) / 2 / np.median(np.diff(numbers))
    if repeats_by_chance < _TELLING_REPEATS:
        return None
    columns = typed.remaining()
    data = evidence.sample(typed, columns, evidence.sampled_rows(typed, trials=len(columns)))
    folds = data.holdout.folds(np.arange(len(data)), evidence.FOLDS)
    probe = Probe.of(data)
    with_it, without = probe.trial(folds), probe.without(columns.index(column)).trial(folds)
    if with_it.clearly_beats(without):
        return None
    return (
        "It is an id: whole numbers that never repeat, and do not clearly help. A quick model "
        f"scores {with_it.score} with it, and {without.score} without."
    )


def _are_distinct_whole_numbers(values: Floats) -> bool:
    for part in (values[:GLANCE_ROWS], values):
        numbers = distinct(part)
        if (numbers % 1).any() or len(numbers) < np.count_nonzero(~np.isnan(part)):
            return False
    return len(numbers) > 1
