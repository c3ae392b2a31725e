"""Notes for the caller on how the columns that are used were read."""

import json
from collections.abc import Sequence

from gaintree.domain.messages import joined, quote, quote_all
from gaintree.domain.schema.features import Feature
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.columns.natural_order import evident_order
from gaintree.tables.columns.ordinals import without_blank_markers
from gaintree.tables.columns.spellings import punctuated_twin, twins_note

_MOST_NOTES = 20  # of one kind
_FEWEST_ORDERED = 3  # two labels are split in one way only
_MOST_ORDERED = 100
_LABELS_SHOWN = 8


def notes_on_reading(typed: TypedTable) -> list[str]:
    used = typed.remaining()
    type_notes = [column.parsed.note for column in used if column.parsed.note and not column.role]
    notes = _spelling_notes(typed) + type_notes[:_MOST_NOTES]
    notes += _suspected_blanks_notes([*used, typed.target_column]) + _order_notes(used)
    if not used:
        notes.append("No column is left to test, so the tree is a single leaf.")
    if skipped := typed.table.source.reading.get("lines_skipped"):
        lines = "lines" if skipped > 1 else "line"
        notes.append(f"{skipped} {lines} above the header skipped.")
    return notes


def _spelling_notes(typed: TypedTable) -> list[str]:
    notes = [
        _merged_note(column)
        for column in typed.all_columns
        if column.merged_spellings and not column.drop_reason
    ]
    for column in typed.remaining():
        if twins := punctuated_twin(column.encoded_feature.categories):
            notes.append(twins_note(column.name, twins))
    if len(notes) <= _MOST_NOTES:
        return notes
    return [*notes[:_MOST_NOTES], f"Spellings differ in {len(notes) - _MOST_NOTES} more columns."]


def _merged_note(column: InputColumn) -> str:
    label, spellings = min(column.merged_spellings.items())
    others = len(column.merged_spellings) - 1
    rest = f", and likewise for {others:,} more" if others else ""
    return (
        f"In {quote(column.name)}, spellings were merged: {quote_all(spellings)} into "
        f"{quote(label)}{rest}."
    )


def _suspected_blanks_notes(columns: list[InputColumn]) -> list[str]:
    """One note for all the columns, with an option that can be pasted."""
    suspects = [column for column in columns if column.suspected_blanks]
    if not suspects:
        return []
    by_column = {column.name: column.suspected_blanks for column in suspects[:_MOST_NOTES]}
    places = [
        f"{joined(list(map(_shown, cells)))} in {quote(name)}" for name, cells in by_column.items()
    ]
    if len(suspects) > _MOST_NOTES:
        places.append(f"the like in {len(suspects) - _MOST_NOTES:,} more columns")
    return [
        f"What looks like a code for unknown was read as a real value: {joined(places)}. If it "
        f"means unknown, set missing={json.dumps(by_column, ensure_ascii=False)}."
    ]


def _shown(cell: str | float) -> str:
    return quote(cell) if isinstance(cell, str) else str(cell)


def _order_notes(columns: list[InputColumn]) -> list[str]:
    """The natural orders that were taken, and one note for those that could be."""
    taken = [
        f"{quote(column.name)} is in the order {_in_brief(column.encoded_feature.categories)}. "
        "For another, list its values in ordered."
        for column in columns
        if column.role == "ordered" and column.order is None
    ]
    orders = {
        column.name: order
        for column in columns
        if not column.role and (order := _evident_order(column.encoded_feature))
    }
    if not orders:
        return taken[:_MOST_NOTES]
    names = list(orders)[:_MOST_NOTES]
    shown = joined([f"{quote(name)} ({_in_brief(orders[name])})" for name in names])
    proposal = (
        f"The values of {shown} seem to have an order. To split only between neighbours, set "
        f"ordered={json.dumps(names, ensure_ascii=False)}."
    )
    return [*taken[:_MOST_NOTES], proposal]


def _evident_order(feature: Feature) -> list[str] | None:
    if feature.is_ordered or not _FEWEST_ORDERED <= len(feature.categories) <= _MOST_ORDERED:
        return None
    labels = without_blank_markers(feature.categories)
    return evident_order(labels) if len(labels) >= _FEWEST_ORDERED else None


def _in_brief(labels: Sequence[str]) -> str:
    if len(labels) <= _LABELS_SHOWN:
        return quote_all(labels)
    return f"{quote_all(labels[:3])}, … {quote(labels[-1])}"
