"""Notes for the caller on how the columns that are used were read."""

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.features import Feature
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn

_MOST_NOTES = 20  # of one kind


def notes_on_reading(typed: TypedTable) -> list[str]:
    used = typed.remaining()
    type_notes = [column.parsed.note for column in used if column.parsed.note and not column.role]
    notes = _spelling_notes(typed) + type_notes[:_MOST_NOTES]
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
        if note := _trailing_dot_note(column.encoded_feature):
            notes.append(note)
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


def _trailing_dot_note(feature: Feature) -> str | None:
    labels = set(feature.categories)
    for label in feature.categories:
        if label.endswith(".") and label[:-1] in labels:
            return (
                f"In {quote(feature.name)}, {quote(label)} and {quote(label[:-1])} are two "
                "categories. If they mean the same, correct the table."
            )
    return None
